package api

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"

	"github.com/boombuler/barcode/qr"
	"github.com/danielgtaylor/huma/v2"

	"shortlist/internal/account"
	"shortlist/internal/fault"
)

// quietZone is the margin that scanners need around a QR code, in modules.
const quietZone = 4

type qrRequest struct {
	LinkRef

	Format string `query:"format" enum:"png,svg" default:"png"`
	Size   int    `query:"size" minimum:"64" maximum:"4096" default:"512" doc:"Width and height in pixels."`
}

type file struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

func qrResponses() map[string]*huma.Response {
	return map[string]*huma.Response{"200": {
		Description: "The short URL as a QR code",
		Content:     map[string]*huma.MediaType{"image/png": {}, "image/svg+xml": {}},
	}}
}

func (s *server) linkQR(ctx context.Context, caller account.Caller, in *qrRequest) (*file, error) {
	l, err := s.Links.Get(ctx, caller, in.Domain, in.Code)
	if err != nil {
		return nil, err
	}
	modules, err := qr.Encode(s.Links.Domains.ShortURL(&l), qr.M, qr.Auto)
	if err != nil {
		return nil, fault.Field("code", "makes a short URL that is too long for a QR code")
	}
	if in.Format == "svg" {
		return &file{"image/svg+xml", qrSVG(modules, in.Size)}, nil
	}
	picture, err := qrPNG(modules, in.Size)
	return &file{"image/png", picture}, err
}

func isDark(c color.Color) bool {
	red, _, _, _ := c.RGBA()
	return red == 0
}

// qrPNG gives every module the same whole number of pixels, and leaves the rest
// to the margin.
func qrPNG(modules image.Image, size int) ([]byte, error) {
	side := modules.Bounds().Dx()
	scale := size / (side + 2*quietZone)
	if scale == 0 {
		return nil, fault.Field("size", "must be at least %d for this link", side+2*quietZone)
	}
	margin := (size - side*scale) / 2
	picture := image.NewPaletted(image.Rect(0, 0, size, size), color.Palette{color.White, color.Black})
	for y := range side * scale {
		for x := range side {
			if isDark(modules.At(x, y/scale)) {
				start := picture.PixOffset(margin+x*scale, margin+y)
				for i := range scale {
					picture.Pix[start+i] = 1
				}
			}
		}
	}
	var out bytes.Buffer
	err := png.Encode(&out, picture)
	return out.Bytes(), err
}

func qrSVG(modules image.Image, size int) []byte {
	side := modules.Bounds().Dx()
	out := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[1]d" viewBox="0 0 %[2]d %[2]d" shape-rendering="crispEdges">`+
		`<rect width="%[2]d" height="%[2]d" fill="#fff"/><path d="`, size, side+2*quietZone)
	for y := range side {
		for x := range side {
			if isDark(modules.At(x, y)) {
				out = fmt.Appendf(out, "M%d %dh1v1h-1z", x+quietZone, y+quietZone)
			}
		}
	}
	return append(out, `"/></svg>`...)
}

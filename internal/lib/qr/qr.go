// Package qr draws QR codes.
//
// A library encodes them. This package adds the margin, and the SVG and text forms, which that library lacks.
package qr

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"strings"

	"github.com/boombuler/barcode/qr"

	"shortlist/internal/lib/fault"
)

// quietZone is the margin that scanners need around a QR code, in modules (the code's small squares).
const quietZone = 4

// Draw returns the QR code of a short URL, size pixels wide and high. It is an SVG if format is "svg", and otherwise a
// PNG.
func Draw(shortURL, format string, size int) (picture []byte, contentType string, err error) {
	modules, err := encode(shortURL)
	if err != nil {
		return nil, "", err
	}
	if format == "svg" {
		return drawSVG(modules, size), "image/svg+xml", nil
	}
	picture, err = drawPNG(modules, size)
	return picture, "image/png", err
}

// DrawForTerminal returns the QR code of a short URL as lines of text, with two modules to a character. Each line sets
// its own colours, black on white, since many scanners cannot read light on dark.
func DrawForTerminal(shortURL string) (string, error) {
	modules, err := encode(shortURL)
	if err != nil {
		return "", err
	}
	bit := func(x, y int) int {
		if image.Pt(x, y).In(modules.Bounds()) && isDark(modules.At(x, y)) {
			return 1
		}
		return 0
	}
	var out strings.Builder
	end, blocks := modules.Bounds().Dx()+quietZone, []rune(" ▀▄█")
	for y := -quietZone; y < end; y += 2 {
		out.WriteString("\x1b[30;107m")
		for x := -quietZone; x < end; x++ {
			out.WriteRune(blocks[bit(x, y)+2*bit(x, y+1)])
		}
		out.WriteString("\x1b[0m\n")
	}
	return out.String(), nil
}

func encode(shortURL string) (image.Image, error) {
	modules, err := qr.Encode(shortURL, qr.M, qr.Auto)
	if err != nil {
		return nil, fault.TooLong.Field("code", "makes a short URL that is too long for a QR code")
	}
	return modules, nil
}

func isDark(c color.Color) bool {
	red, _, _, _ := c.RGBA()
	return red == 0
}

// drawPNG gives every module the same whole number of pixels, and leaves the rest to the margin.
func drawPNG(modules image.Image, size int) ([]byte, error) {
	side := modules.Bounds().Dx()
	scale := size / (side + 2*quietZone)
	if scale == 0 {
		return nil, fault.OutOfRange.Field("size", "must be at least %d for this link", side+2*quietZone)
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

func drawSVG(modules image.Image, size int) []byte {
	side := modules.Bounds().Dx()
	out := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[1]d" `+
		`viewBox="0 0 %[2]d %[2]d" shape-rendering="crispEdges">`+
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

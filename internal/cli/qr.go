package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"shortlist/client"
	"shortlist/internal/lib/qr"
)

type linkQR struct {
	LinkArg

	File   string `arg:"" optional:"" help:"A file to write. Without one, a terminal shows the code, and a pipe gets the picture."`
	Format string `enum:",png,svg" default:"" placeholder:"png|svg" help:"By default, what the file's name ends in, or else png."`
	Size   int    `default:"512" help:"Width and height in pixels, from 64 to 4096."`
	Force  bool   `short:"f" help:"Replace the file if it exists."`
}

func (q *linkQR) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	toFile := q.File != "" && q.File != "-"
	format := cmp.Or(q.Format, strings.TrimPrefix(strings.ToLower(filepath.Ext(q.File)), "."), "png")
	switch {
	case format != "png" && format != "svg":
		return failWith(exitUsage, "a QR code is PNG or SVG; end the name %s in .png or .svg, or give --format", q.File)
	case r.JSON && !toFile:
		return failWith(exitUsage, "a QR code is a picture; with --json, name a file for it")
	case q.File == "" && q.Format == "" && isTerminal(c.out):
		return q.show(ctx, c, server)
	}
	if err := checkOutputFile(q.File, q.Force); err != nil {
		return err
	}
	picture, err := onLink(q.LinkArg, func(ref client.LinkRef) ([]byte, error) {
		return server.LinkQR(ctx, ref, format, q.Size)
	})
	if err != nil {
		return err
	}
	if !toFile {
		_, err = c.out.Write(picture)
		return err
	}
	if err := os.WriteFile(q.File, picture, 0o666); err != nil { //nolint:gosec // It is for showing to others.
		return err
	}
	return r.printLine(c, map[string]string{"file": q.File, "format": format}, "Wrote %s", q.File)
}

// show draws the code in the terminal, where a phone can scan it.
func (q *linkQR) show(ctx context.Context, c console, server *client.Client) error {
	found, err := q.read(ctx, server)
	if err != nil {
		return err
	}
	text, err := qr.DrawForTerminal(found.ShortURL)
	if err != nil {
		return err
	}
	_, err = io.WriteString(c.out, text+printable(unescapedURL(found.ShortURL))+"\n")
	return err
}

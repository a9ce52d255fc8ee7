package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/pace"
)

// followInterval is how often --follow asks for new clicks.
const followInterval = time.Second

type clicksCommand struct {
	remote

	Format     string `placeholder:"csv|jsonl" help:"CSV, which is the default, or JSON Lines, as with --json."`
	Cursor     string `placeholder:"ID|now" help:"Start after the click with this id, or with new ones. By default, at the oldest that is kept."`
	CursorFile string `placeholder:"FILE" help:"Save in this file how far it has got. If the file exists, go on from there, whatever --cursor says."`
	Follow     bool   `short:"f" help:"Go on printing new clicks, until interrupted."`
	InWorkspace
}

// Run outlasts a restart of the server if it follows, but fails at once if its first request does.
func (k *clicksCommand) Run(ctx context.Context, c console, server *client.Client) error {
	out := clickPrinter{out: bufio.NewWriter(c.out), format: cmp.Or(k.Format, "csv")}
	if k.Format == "" && k.JSON {
		out.format = "jsonl"
	}
	if out.format != "csv" && out.format != "jsonl" {
		return failWith(exitUsage, "--format must be csv or jsonl")
	}
	saved, err := k.readCursor()
	if err != nil {
		return err
	}
	out.cursor = cmp.Or(saved, k.Cursor)
	for lost := false; ; pace.Wait(ctx, followInterval) {
		err := out.printNew(ctx, server)
		if err := out.out.Flush(); err != nil { // the cursor must not pass what has not been written
			return err
		}
		if out.answered && out.cursor != saved {
			if err := k.saveCursor(out.cursor); err != nil {
				return err
			}
			saved = out.cursor
		}
		switch {
		case k.Follow && ctx.Err() != nil:
			return nil //nolint:nilerr // An interrupt is the normal way to end.
		case client.CodeOf(err) == client.CodeCursorExpired:
			return reword(err, "some of the clicks after the cursor are no longer kept; "+
				"to start from the oldest that are, leave out --cursor, and delete any --cursor-file")
		case !k.Follow, err != nil && (!out.answered || !client.Temporary(err)):
			return err
		case err != nil && !lost:
			fmt.Fprintln(c.err, "Lost the server; trying again.")
		}
		lost = err != nil
	}
}

// readCursor returns the text of the --cursor-file. It makes a missing one, so that a wrong path fails at once.
func (k *clicksCommand) readCursor() (string, error) {
	if err := checkOutputFile(k.CursorFile, true); err != nil || k.CursorFile == "" {
		return "", err
	}
	text, err := os.ReadFile(k.CursorFile)
	if errors.Is(err, fs.ErrNotExist) {
		return "", k.saveCursor("")
	}
	return strings.TrimSpace(string(text)), err
}

func (k *clicksCommand) saveCursor(cursor string) error {
	if k.CursorFile == "" {
		return nil
	}
	partial := k.CursorFile + ".new"
	if err := os.WriteFile(partial, []byte(cursor+"\n"), 0o600); err != nil {
		return err
	}
	return os.Rename(partial, k.CursorFile)
}

// clickPrinter prints the lines of one stream of clicks after another, as if they were one.
type clickPrinter struct {
	out                 *bufio.Writer
	format              string
	cursor              string // for the clicks after those that it has printed
	answered, hasHeader bool
}

// printNew prints the clicks after the cursor, and moves that on. If the stream breaks, it prints only whole lines.
func (p *clickPrinter) printNew(ctx context.Context, server *client.Client) error {
	stream, next, err := server.ExportClicks(ctx, p.format, p.cursor)
	if err != nil {
		return err
	}
	defer stream.Close()
	p.answered = true
	var last []byte
	for lines, isHeader := bufio.NewReader(stream), p.format == "csv"; ; isHeader = false {
		line, err := lines.ReadSlice('\n')
		switch {
		case errors.Is(err, io.EOF) && len(line) == 0:
			p.cursor = next
			return nil
		case err != nil:
			p.cursor = cmp.Or(p.idOf(last), p.cursor)
			return failWith(exitUnavailable, "the clicks were cut short: %w", err)
		case !isHeader:
			last = append(last[:0], line...)
		case p.hasHeader:
			continue
		}
		p.hasHeader = true
		if _, err := p.out.Write(line); err != nil {
			return err
		}
	}
}

// idOf returns the ID of the click in a line, or "" for no line.
func (p *clickPrinter) idOf(line []byte) string {
	if p.format == "csv" {
		id, _, _ := bytes.Cut(line, []byte(","))
		return string(id)
	}
	var c client.Click
	_ = json.Unmarshal(line, &c) // fails only for no line
	return c.ID
}

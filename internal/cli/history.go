package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"shortlist/client"
)

type linkHistory struct{ LinkArg }

func (h *linkHistory) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	entries, err := onLink(h.LinkArg, func(ref client.LinkRef) ([]client.HistoryEntry, error) {
		return collect(server.LinkHistory(ctx, ref))
	})
	if err != nil {
		return err
	}
	rows := [][]string{{"VERSION", "WHEN", "WHO", "WHAT"}}
	for _, e := range entries {
		row := []string{fmt.Sprint(e.Version), formatTime(e.At, "-"), "-"}
		if e.By != nil {
			row[2] = *e.By
		}
		for _, line := range describeEntry(&e) {
			rows, row = append(rows, append(slices.Clip(row), line)), []string{"", "", ""}
		}
	}
	return r.print(c, entries, rows)
}

// describeEntry returns a line for each thing that a version has done.
func describeEntry(e *client.HistoryEntry) (lines []string) {
	if e.Kind != "edited" {
		lines = []string{e.Kind}
	}
	for _, change := range e.Changes {
		switch {
		case e.Kind == "created" || e.Kind == "earliest":
			lines = append(lines, change.Field+": "+shortValue(change.To))
		case change.Field != "deleted":
			lines = append(lines, change.Field+": "+shortValue(change.From)+" → "+shortValue(change.To))
		}
	}
	return lines
}

func shortValue(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil || text == "" {
		text = string(value)
	}
	return truncate(text, 100)
}

type linkRevert struct {
	LinkArg

	Version int64 `arg:"" help:"A version that link history shows."`
}

func (l *linkRevert) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	reverted, err := onLink(l.LinkArg, func(ref client.LinkRef) (client.Link, error) {
		return server.RevertLink(ctx, ref, l.Version)
	})
	if err != nil {
		return err
	}
	return printLink(ctx, c, r, server, reverted)
}

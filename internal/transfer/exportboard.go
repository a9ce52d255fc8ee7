package transfer

import (
	"context"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/board"
	"shortlist/internal/transfer/table"
)

// ExportBoard returns an export of a period's ranking as csv or jsonl, both of which ScoreFile reads. The ranking is as
// of one instant. A large one takes minutes to sort, during which nothing is written.
func ExportBoard(
	ctx context.Context, boards *board.Service, caller account.Caller, name, period, format string,
) Export {
	return newExport(name, format, byteOrderMark, rankColumns, func(yield func([]client.Entry, error) bool) {
		sorter := newSorter(runBytes)
		defer sorter.Close()
		var page []client.Entry
		for entries, err := range boards.Export(ctx, caller, name, period, sorter) {
			page = page[:0]
			for _, e := range entries {
				page = append(page, PresentEntry(e))
			}
			if !yield(page, err) {
				return
			}
		}
	})
}

var rankColumns = []exportColumn[client.Entry]{
	{"rank", func(e *client.Entry) string { return countCell(&e.Rank) }},
	{"member", func(e *client.Entry) string { return table.EscapeFormula(e.Member) }},
	{"score", func(e *client.Entry) string { return countCell(&e.Score) }},
	{"reached_at", func(e *client.Entry) string { return timeCell(&e.ReachedAt) }},
}

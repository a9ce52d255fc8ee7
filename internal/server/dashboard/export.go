package dashboard

import (
	"cmp"
	"context"

	"shortlist/internal/server/respond"
	"shortlist/internal/transfer"
)

func exportLinks(v *viewContext) (*view, error) {
	return nil, respond.Download(v.Out,
		transfer.ExportLinks(v.Context(), v.Links, v.Caller, v.Query("user"), cmp.Or(v.Query("format"), "csv")))
}

func exportBoard(v *viewContext) (*view, error) {
	return nil, respond.SlowDownload(v.Serving, v.Out, func(ctx context.Context) transfer.Export {
		format := cmp.Or(v.Query("format"), "csv")
		return transfer.ExportBoard(ctx, v.Boards, v.Caller, v.PathValue("name"), v.Query("period"), format)
	})
}

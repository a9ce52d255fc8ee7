package api

import (
	"context"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/lib/calendar"
)

type trendingRequest struct {
	Period string `query:"period" default:"day" enum:"day,week,month" doc:"The present one, in UTC. A week begins on Monday."`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"100"`
}

func (s *server) trending(
	ctx context.Context, caller account.Caller, in *trendingRequest,
) (*huma.StreamResponse, error) {
	top, err := s.Statistics.Clicks.Trending(ctx, caller, calendar.Unit(in.Period))
	if err != nil {
		return nil, err
	}
	ids, now := mapSlice(top, func(l click.TrendingLink) int64 { return l.Link }), s.Links.Now()
	return &huma.StreamResponse{Body: streamList(s, "items", func(yield func(client.TrendingLink, error) bool) {
		var item client.TrendingLink
		for l, err := range s.Links.EachByID(ctx, caller, ids) {
			if err == nil {
				item = client.TrendingLink{
					Rank: item.Rank + 1, Clicks: top[slices.Index(ids, l.ID)].Clicks, Link: s.presentLink(l, now),
				}
			}
			if !yield(item, err) || item.Rank == in.Limit {
				return
			}
		}
	})}, nil
}

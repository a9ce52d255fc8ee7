package api

import (
	"context"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/calendar"
	"shortlist/internal/click"
)

type trendingRequest struct {
	Period string `query:"period" default:"day" enum:"day,week,month" doc:"The present one, in UTC. A week begins on Monday."`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"100"`
}

func (s *server) trending(ctx context.Context, caller account.Caller, in *trendingRequest) (*body[client.Trending], error) {
	leaders, err := s.Reports.Trending(ctx, caller, calendar.Unit(in.Period))
	if err != nil {
		return nil, err
	}
	links, err := s.Links.ByID(ctx, caller, each(leaders, func(l click.Leader) int64 { return l.Link }))
	items, now := []client.TrendingLink{}, s.Links.Now()
	for _, leader := range leaders {
		if l := links[leader.Link]; l != nil && len(items) < in.Limit {
			items = append(items, client.TrendingLink{Rank: len(items) + 1, Clicks: leader.Clicks, Link: s.present(l, now)})
		}
	}
	return &body[client.Trending]{client.Trending{Items: items}}, err
}

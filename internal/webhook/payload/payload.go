// Package payload says what webhooks send: the types of event, the data of each, and the formats for chats.
package payload

import (
	"context"
	"errors"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/board"
	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/job"
	"shortlist/internal/lib/event"
	"shortlist/internal/link"
	"shortlist/internal/link/moderation"
	"shortlist/internal/transfer"
	"shortlist/internal/webhook"
)

// The names of the types.
const (
	LinkCreated       = "link.created"
	LinkUpdated       = "link.updated"
	LinkDeleted       = "link.deleted"
	LinkExpiring      = "link.expiring"
	LinkExhausted     = "link.exhausted"
	LinkReported      = "link.reported"
	Clicks            = "clicks"
	ConversionCreated = "conversion.created"
	LeaderChanged     = "board.leader_changed"
	BoardFinal        = "board.final"
	JobFinished       = "job.finished"
)

// jobScopes are those that it takes to see every kind of job in a workspace, with its result.
const jobScopes = account.ReadLinks | account.WriteLinks |
	account.ReadBoards | account.WriteBoards | account.WriteScores

// Sources are where the data comes from.
type Sources struct {
	Links  *link.Service
	Clicks *click.RawClicks
	Jobs   job.Store
	// PresentJob returns a job as the API shows it.
	PresentJob func(job.Job) client.Job
}

// Types returns every type of event that a webhook can ask for.
func (s *Sources) Types() []webhook.Type {
	ofLink := func(name, description string, feed ...string) webhook.Type {
		return webhook.Type{
			Name: name, Description: description, Scopes: account.ReadLinks,
			Shapes: []any{client.Link{}, client.GoneLink{}}, Feed: feed, Data: s.links,
		}
	}
	return []webhook.Type{
		ofLink(LinkCreated, "A link is made or imported", link.Created.Name),
		ofLink(LinkUpdated, "A link is changed, restored or moved here", link.Updated.Name, link.Restored.Name),
		ofLink(LinkDeleted, "A link is deleted or moved away", link.Deleted.Name, link.MovedOut.Name),
		ofLink(LinkExpiring, "A link will expire within a week", link.Expiring.Name),
		ofLink(LinkExhausted, "A link's last allowed visit is used", link.LastVisitUsed.Name),
		ofLink(LinkReported, "A visitor reports a link as abusive", moderation.Reported.Name),
		{
			Name: Clicks, Description: "Links are clicked; sent in batches", Scopes: account.ReadStats,
			Shapes: []any{client.ClickBatch{}}, Source: clickSource{s.Clicks},
		},
		{
			Name: ConversionCreated, Description: "A conversion is counted", Scopes: account.ReadStats,
			Shapes: []any{client.CountedConversion{}}, Feed: []string{conversion.Created.Name}, Data: s.conversions,
		},
		{
			Name: LeaderChanged, Description: "A board has a new leader", Scopes: account.ReadBoards,
			Shapes: []any{client.LeaderChange{}}, Feed: []string{board.LeaderChanged.Name},
			Data: each(board.LeaderChanged, leaderChange),
		},
		{
			Name: BoardFinal, Description: "A board's period is final, with its winners", Scopes: account.ReadBoards,
			Shapes: []any{client.FinalRanking{}}, Feed: []string{board.Final.Name}, Data: each(board.Final, finalRanking),
		},
		{
			Name: JobFinished, Description: "A job, such as an import, has ended", Scopes: jobScopes,
			Shapes: []any{client.Job{}}, Feed: []string{job.Finished.Name}, Data: each(job.Finished, s.finishedJob),
		},
	}
}

// each makes a webhook.Type's Data of a function for one event and its decoded data.
func each[T any](
	kind event.Type[T], present func(context.Context, *event.Event, T) (any, error),
) func(context.Context, []event.Event) ([]any, error) {
	return func(ctx context.Context, events []event.Event) ([]any, error) {
		all := make([]any, len(events))
		for i := range events {
			data, err := kind.Decode(&events[i])
			if err == nil {
				all[i], err = present(ctx, &events[i], data)
			}
			if err != nil {
				return nil, err
			}
		}
		return all, nil
	}
}

func leaderChange(_ context.Context, _ *event.Event, a board.Announcement) (any, error) {
	r := &a.Ranking
	change := client.LeaderChange{
		Board: a.Name, Period: r.Period, Leader: transfer.PresentEntry(r.Entries[0]), Total: r.Total,
	}
	if a.FormerLeader != "" {
		change.FormerLeader = &a.FormerLeader
	}
	return change, nil
}

func finalRanking(_ context.Context, _ *event.Event, a board.Announcement) (any, error) {
	return client.FinalRanking{Board: a.Name, Top: transfer.PresentTop(&a.Ranking)}, nil
}

// finishedJob skips a job that only administrators see. Of one that is no longer kept, it gives what the event has.
func (s *Sources) finishedJob(ctx context.Context, e *event.Event, data job.FinishedData) (any, error) {
	j, err := s.Jobs.Job(ctx, e.Subject)
	if errors.Is(err, job.ErrNotFound) {
		j, err = job.Job{ID: e.Subject, Kind: data.Kind, State: data.State, CreatedAt: e.At, FinishedAt: e.At}, nil
	}
	if err != nil || j.Scope == account.Admin {
		return nil, err
	}
	return s.PresentJob(j), nil
}

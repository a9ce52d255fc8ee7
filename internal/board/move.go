package board

import (
	"context"
	"errors"
	"fmt"

	"shortlist/internal/account"
	"shortlist/internal/lib/unit"
)

// ErrTooManyMembers is the other error of CheckQuotas.
var ErrTooManyMembers = errors.New("the owner's boards have too many members")

// CheckQuotas is the unit.Write that follows the UpdateBoard of a move. It fails with ErrTooManyBoards or
// ErrTooManyMembers if the board takes its new owner past a quota.
type CheckQuotas struct {
	Board  *Board
	Quotas account.BoardQuotas
}

// move is a board's way from one workspace to another.
type move struct {
	from   int64
	to     account.Workspace
	quotas account.BoardQuotas // of to
}

// prepareMove checks that the caller may move a board to the workspace with a slug, and has the members of both
// workspaces counted. It returns nil if the slug is nil, or the board is there already.
func (s *Service) prepareMove(ctx context.Context, caller account.Caller, name string, slug *string) (*move, error) {
	if slug == nil {
		return nil, nil
	}
	_, b, err := s.findManaged(ctx, caller, account.WriteBoards, name)
	if err != nil {
		return nil, err
	}
	m := &move{from: b.Owner}
	if m.to, err = s.MoveTarget(ctx, &caller, m.from, *slug, false); err != nil || m.to.ID == m.from {
		return nil, err
	}
	if m.quotas, err = s.Quotas(ctx, m.to.ID); err != nil || m.quotas.Members == 0 {
		return m, err
	}
	ctx, cancel := context.WithTimeout(ctx, quotaTimeout)
	defer cancel()
	if err := s.Intake.drain(ctx, b.Partition, quotaTimeout); err != nil {
		return nil, err
	}
	for _, count := range s.recount(m) {
		if _, err := count.wait(ctx); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (s *Service) recount(m *move) [2]*count {
	return [...]*count{s.memberQuotaOf(m.from).requestCount(), s.memberQuotaOf(m.to.ID).requestCount()}
}

// apply gives a board its new owner, and returns the writes to commit after it.
func (m *move) apply(b *Board) []unit.Write {
	if m == nil || b.Owner == m.to.ID {
		return nil
	}
	b.setOwner(m.to.ID)
	return []unit.Write{m.to.Addition(), CheckQuotas{b, m.quotas}}
}

// setOwner gives a board to a workspace, which is not told of the periods that have closed before.
func (b *Board) setOwner(owner int64) { b.Owner, b.AnnouncedBefore = owner, b.ClosedBefore }

// finishMove words the error of a move's commit. After a success it brings both workspaces' use of their quotas up to
// date.
func (s *Service) finishMove(ctx context.Context, m *move, err error) error {
	refuse := func(quota int64, of string) error {
		s.overQuota.Add(1)
		return overQuota(fmt.Sprintf("the board would take the workspace %s past its quota of %d %s; "+
			"make room there, or ask an administrator for more", m.to.Slug, quota, of))
	}
	switch {
	case m == nil:
	case errors.Is(err, ErrTooManyBoards):
		return refuse(m.quotas.Boards, "boards")
	case errors.Is(err, ErrTooManyMembers):
		return refuse(m.quotas.Members, "members over all boards and kept periods")
	case err == nil:
		for _, count := range s.recount(m) {
			count.waitBriefly(ctx)
		}
	}
	return err
}

package board

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

const (
	// AnnounceInterval is how often AnnounceLeaders and AnnounceFinals should run.
	AnnounceInterval = time.Second
	// MaxWinners is how many entries of a final ranking are announced.
	MaxWinners = topSize
)

// The feed events that announce what has happened in a period. They are published only for Subscribers.
var (
	LeaderChanged = event.Define[Announcement]("board.leader_changed")
	Final         = event.Define[Announcement]("board.final")
)

// Announcement is the data of LeaderChanged and Final.
type Announcement struct {
	Name string `json:"name"` // of the board
	// Ranking has the new leader, or up to MaxWinners entries.
	Ranking Ranking `json:"ranking"`
	// FormerLeader is empty for a period's first leader, and in Final.
	FormerLeader string `json:"former_leader,omitempty"`
}

// Subscribers are the owners who want some feed event about their boards, each with the time since when they have.
type Subscribers map[int64]time.Time

// WatchedPeriod is a period that has scores, on a subscriber's board.
type WatchedPeriod struct {
	Board        Board
	Period       Period
	LastPosition int64
	Checked      LeaderCheck
}

func (p *WatchedPeriod) key() PeriodKey { return PeriodKey{p.Board.ID, p.Period} }

// LeaderCheck is who led a period once it had the batches up to a position. The zero LeaderCheck is that of a period
// that has never been checked.
type LeaderCheck struct {
	Position int64
	Leader   []byte // nil for nobody
}

// SaveLeader is the unit.Write that stores a period's LeaderCheck. It is a conflict unless the stored one is Old.
type SaveLeader struct {
	PeriodKey

	Old, New LeaderCheck
}

// AnnounceFinals closes the subscribers' periods that are due, which otherwise happens only when a board is used. It
// publishes Final once for each, whichever nodes run it.
func (s *Service) AnnounceFinals(ctx context.Context, subscribers Subscribers) error {
	subscribers, err := s.withFinalsDue(ctx, subscribers)
	if err != nil {
		return err
	}
	var waiting int64 // a board whose later periods must wait for an earlier one
	return s.watch(ctx, subscribers, s.Histories.PeriodsToAnnounce, func(periods []WatchedPeriod) (failures error) {
		for i := range periods {
			var err error
			switch p := &periods[i]; {
			case p.Board.ID == waiting:
			case p.Period < p.Board.ClosedBefore:
				err = s.announceFinal(ctx, p, subscribers[p.Board.Owner])
			case p.Period < p.Board.closedBefore(s.closingTime()):
				// It is announced in the next round. Until it is closed, an earlier period could still get its first score.
				err = s.closeDuePeriods(ctx, &p.Board)
			}
			if err != nil {
				waiting, failures = periods[i].Board.ID, errors.Join(failures, unlessTransient(err))
			}
		}
		return failures
	})
}

// withFinalsDue returns those subscribers who have a period to close or to announce. Mostly none has, and finding that
// out costs far less than reading their boards.
func (s *Service) withFinalsDue(ctx context.Context, subscribers Subscribers) (Subscribers, error) {
	due := Subscribers{}
	for owners := range slices.Chunk(slices.Collect(maps.Keys(subscribers)), pageSize) {
		earliest, err := s.Histories.EarliestToAnnounce(ctx, owners)
		if err != nil {
			return nil, err
		}
		for i := range earliest {
			if b := &earliest[i].Board; earliest[i].Period < b.closedBefore(s.closingTime()) {
				due[b.Owner] = subscribers[b.Owner]
			}
		}
	}
	return due, nil
}

// firstToAnnounce returns the first period whose time was not up when the board was made, or when its owner subscribed.
func (b *Board) firstToAnnounce(since time.Time) Period {
	if since.Before(b.CreatedAt) {
		since = b.CreatedAt
	}
	return b.periodOf(since.Add(-max(b.Grace, 0)))
}

// requireFinalsAnnounced returns an error while a board's owner is owed a Final, which a move would take from them.
func (s *Service) requireFinalsAnnounced(ctx context.Context, b *Board) error {
	subscribers, err := s.FinalSubscribers(ctx)
	since, subscribed := subscribers[b.Owner]
	if !subscribed || err != nil {
		return err
	}
	next, err := s.Histories.PeriodsToAnnounce(ctx, []int64{b.Owner}, PeriodKey{b.ID, b.firstToAnnounce(since) - 1}, 1)
	if len(next) == 1 && next[0].Board.ID == b.ID && next[0].Period < b.closedBefore(s.closingTime()) {
		return fault.BoardNotReady.New("the board's final ranking is about to be sent to a webhook; try again shortly")
	}
	return err
}

// announceFinal announces a closed period. It passes over all before firstToAnnounce.
func (s *Service) announceFinal(ctx context.Context, p *WatchedPeriod, since time.Time) error {
	seen := &p.Board
	var events []event.Event
	next := min(seen.firstToAnnounce(since), seen.ClosedBefore)
	if p.Period >= next {
		r, err := s.Top(ctx, account.Server, seen.Name, seen.name(p.Period), "", MaxWinners)
		if err != nil {
			return err
		}
		if !r.Final { // this node has yet to hear that it is closed
			return unit.ErrConflict
		}
		events = append(events, Final.New(s.Now(), seen.Owner, seen.ID, Announcement{Name: seen.Name, Ranking: r}))
		next = p.Period + 1
	}
	return s.change(ctx, account.Server, seen.Name, func(_ *cachedBoard, b *Board) error {
		if b.ID != seen.ID || b.Owner != seen.Owner || p.Period < b.AnnouncedBefore {
			return nil
		}
		b.AnnouncedBefore = next
		return s.update(ctx, b, events)
	})
}

// AnnounceLeaders publishes LeaderChanged for each of the subscribers' current periods that has another leader than
// when it was last checked.
func (s *Service) AnnounceLeaders(ctx context.Context, subscribers Subscribers) error {
	return s.watch(ctx, subscribers, s.Histories.PeriodsToCheckLeader, func(periods []WatchedPeriod) (err error) {
		var writes []unit.Write
		for i := range periods {
			more, failure := s.checkLeader(ctx, &periods[i], subscribers[periods[i].Board.Owner])
			writes, err = append(writes, more...), errors.Join(err, unlessTransient(failure))
		}
		if len(writes) == 0 {
			return err
		}
		return errors.Join(err, unlessTransient(s.Store.Commit(ctx, writes...)))
	})
}

// checkLeader returns the writes that store a period's leader, and announce them if they are new.
func (s *Service) checkLeader(ctx context.Context, p *WatchedPeriod, since time.Time) ([]unit.Write, error) {
	b, now := &p.Board, s.Now()
	save := SaveLeader{p.key(), p.Checked, LeaderCheck{Position: p.LastPosition}}
	switch current := b.periodOf(now); {
	case p.Period > current: // it is checked once it has begun
		return nil, nil
	case p.Period < current:
		return []unit.Write{save}, nil
	}
	top, err := s.queryAsOf(ctx, &settings{Board: *b}, p.Period, time.Now(), func(state *viewState) (Page, error) {
		return state.top, nil
	})
	if err != nil {
		return nil, err
	}
	if len(top.Entries) == 0 {
		return []unit.Write{save}, nil
	}
	leader, former := top.Entries[0], string(p.Checked.Leader)
	save.New.Leader = []byte(leader.Member)
	ledAlready := p.Checked.Position == 0 && b.CreatedAt.Before(since) && leader.ReachedAt < EventTime(since)
	if leader.Member == former || ledAlready {
		return []unit.Write{save}, nil
	}
	r := Ranking{Page: Page{Entries: []Entry{leader}, Total: top.Total}, Period: b.name(p.Period)}
	return []unit.Write{save, LeaderChanged.New(now, b.Owner, b.ID, Announcement{b.Name, r, former})}, nil
}

// watch passes each page of a list of the subscribers' periods to a function. An error of that does not stop it.
func (s *Service) watch(
	ctx context.Context, subscribers Subscribers,
	list func(context.Context, []int64, PeriodKey, int) ([]WatchedPeriod, error), each func([]WatchedPeriod) error,
) (failures error) {
	for owners := range slices.Chunk(slices.Collect(maps.Keys(subscribers)), pageSize) {
		for after, more := (PeriodKey{}), true; more; {
			periods, err := list(ctx, owners, after, pageSize)
			if err != nil {
				return err
			}
			failures = errors.Join(failures, each(periods))
			if more = len(periods) == pageSize; more {
				after = periods[pageSize-1].key()
			}
		}
	}
	return failures
}

// unlessTransient returns nil for an error that needs nobody's attention, since a later round will get past it.
func unlessTransient(err error) error {
	if err == nil || unit.IsConflict(err) || isIndexGone(err) || fault.Is(err, fault.NotFound) ||
		fault.From(err).Code() == fault.BoardNotReady {
		return nil
	}
	return err
}

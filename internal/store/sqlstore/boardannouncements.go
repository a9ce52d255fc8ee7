package sqlstore

import (
	"context"

	"shortlist/internal/board"
	"shortlist/internal/lib/unit"
)

const isToAnnounce = `unit <> 'all' AND period >= announced_before AND (grace >= 0 OR period < closed_before)`

// EarliestToAnnounce implements board.HistoryStore.
func (s *Store) EarliestToAnnounce(ctx context.Context, owners []int64) ([]board.WatchedPeriod, error) {
	fields := func(p *board.WatchedPeriod) []any {
		b := &p.Board
		return []any{&b.Owner, &b.Unit, storedZone{&b.Zone}, &b.Grace, &b.ClosedBefore, &p.Period}
	}
	const group = `owner, unit, zone, grace, closed_before`
	in, args := inList(owners)
	return list(ctx, s, fields, `SELECT `+group+`, min(period) FROM boards JOIN board_periods ON board = id
		WHERE owner IN `+in+` AND `+isToAnnounce+` GROUP BY `+group, args...)
}

// PeriodsToAnnounce implements board.HistoryStore.
func (s *Store) PeriodsToAnnounce(
	ctx context.Context, owners []int64, after board.PeriodKey, limit int,
) ([]board.WatchedPeriod, error) {
	return s.watchedPeriods(ctx, isToAnnounce, owners, after, limit)
}

// PeriodsToCheckLeader implements board.HistoryStore.
func (s *Store) PeriodsToCheckLeader(
	ctx context.Context, owners []int64, after board.PeriodKey, limit int,
) ([]board.WatchedPeriod, error) {
	return s.watchedPeriods(ctx, `period >= closed_before AND head > leader_at`, owners, after, limit)
}

func (s *Store) watchedPeriods(
	ctx context.Context, where string, owners []int64, after board.PeriodKey, limit int,
) ([]board.WatchedPeriod, error) {
	fields := func(p *board.WatchedPeriod) []any {
		return append(boardFields(&p.Board), &p.Period, &p.LastPosition, &p.Checked.Position, &p.Checked.Leader)
	}
	in, args := inList(owners)
	return list(ctx, s, fields, `SELECT `+boardColumns+`, period, head, leader_at, leader
		FROM boards JOIN board_periods ON board = id
		WHERE owner IN `+in+` AND id >= ? AND (id > ? OR period > ?) AND `+where+` ORDER BY id, period LIMIT ?`,
		append(args, after.Board, after.Board, int64(after.Period), limit)...)
}

func (s executor) saveLeader(w board.SaveLeader) error {
	n, err := s.exec(`UPDATE board_periods SET leader = ?, leader_at = ? WHERE board = ? AND period = ? AND leader_at = ?`,
		w.New.Leader, w.New.Position, w.Board, int64(w.Period), w.Old.Position)
	return unlessChanged(n, err, unit.ErrConflict)
}

package sqlstore

import (
	"context"
	"database/sql"

	"shortlist/internal/board"
)

// BoardUsage implements board.Store.
func (s *Store) BoardUsage(ctx context.Context, owner int64) (boards, members int64, err error) {
	err = s.scan(ctx, `SELECT count(*), CAST(coalesce(sum(counted_members), 0) AS BIGINT)
		FROM boards WHERE owner = ?`, []any{owner}, func(rows *sql.Rows) error { return rows.Scan(&boards, &members) })
	return boards, members, err
}

// checkBoardQuotas takes turns with creates, so that two cannot both take the last of a quota.
func (s executor) checkBoardQuotas(w board.CheckQuotas) error {
	if err := s.lockCounter("boards"); err != nil {
		return err
	}
	var boards, members, brought int64
	_, err := s.row(`SELECT count(*), CAST(sum(counted_members) AS BIGINT),
		(SELECT counted_members FROM boards WHERE id = ?) FROM boards WHERE owner = ?`,
		[]any{w.Board.ID, w.Board.Owner}, &boards, &members, &brought)
	switch q := w.Quotas; {
	case q.Boards > 0 && boards > q.Boards:
		return board.ErrTooManyBoards
	case q.Members > 0 && members > q.Members && brought > 0:
		return board.ErrTooManyMembers
	default:
		return err
	}
}

// PeriodsToCount implements board.HistoryStore.
func (s *Store) PeriodsToCount(
	ctx context.Context, owner int64, after board.PeriodKey, limit int,
) ([]board.NamedPeriod, error) {
	return list(ctx, s, namedPeriodFields, selectNamedPeriods+`
		WHERE board IN (SELECT id FROM boards WHERE owner = ? AND id >= ?)
			AND head > counted_at AND (board > ? OR period > ?)
		ORDER BY board, period LIMIT ?`,
		owner, after.Board, after.Board, int64(after.Period), limit)
}

// putCount updates the board's row before the period's, as every other write does, so that they cannot deadlock.
func (s executor) putCount(c board.PeriodCount) error {
	const older = `board = ? AND period = ? AND counted_at < ?`
	_, err := s.exec(`UPDATE boards SET counted_members = counted_members +
		coalesce((SELECT ? - p.counted_members FROM board_periods p WHERE `+older+`), 0) WHERE id = ?`,
		c.Members, c.Board, int64(c.Period), c.Position, c.Board)
	if err == nil {
		_, err = s.exec(`UPDATE board_periods SET counted_at = ?, counted_members = ? WHERE `+older,
			c.Position, c.Members, c.Board, int64(c.Period), c.Position)
	}
	return err
}

package sqlstore

import (
	"context"
	"database/sql"
	"time"

	"shortlist/internal/board"
	"shortlist/internal/lib/unit"
)

const (
	// historyColumns are those of historyFields, and selectNamedPeriods reads those of namedPeriodFields.
	historyColumns     = `period, head, tail_weight, due_weight, snapshot, blocks, members`
	selectNamedPeriods = `SELECT board, period, (SELECT name FROM boards WHERE id = board) FROM board_periods`

	// How many batches, and how many blocks, one statement of DeleteGarbage deletes.
	garbageBatches = 32
	garbageBlocks  = 4
)

func historyFields(h *board.History) []any {
	return []any{
		&h.Period, &h.LastPosition, &h.TailBytes, &h.CompactAtBytes, &h.Snapshot.Position, &h.Snapshot.Blocks,
		&h.Snapshot.Members,
	}
}

func namedPeriodFields(d *board.NamedPeriod) []any { return []any{&d.Board, &d.Period, &d.Name} }

// History implements board.HistoryStore.
func (s *Store) History(ctx context.Context, key board.PeriodKey) (board.History, error) {
	h := board.History{PeriodKey: key}
	_, err := s.lookup(ctx, `SELECT `+historyColumns+` FROM board_periods WHERE board = ? AND period = ?`,
		[]any{key.Board, int64(key.Period)}, historyFields(&h)...)
	return h, err
}

// Histories implements board.HistoryStore.
func (s *Store) Histories(ctx context.Context, id int64) ([]board.History, error) {
	fields := func(h *board.History) []any { return append(historyFields(h), &h.Board) }
	return list(ctx, s, fields, `SELECT `+historyColumns+`, board FROM board_periods WHERE board = ? ORDER BY period`, id)
}

// PeriodsToCompact implements board.HistoryStore.
func (s *Store) PeriodsToCompact(ctx context.Context, after board.PeriodKey, limit int) ([]board.NamedPeriod, error) {
	return list(ctx, s, namedPeriodFields, selectNamedPeriods+`
		WHERE tail_weight >= due_weight AND (board, period) > (?, ?) ORDER BY board, period LIMIT ?`,
		after.Board, int64(after.Period), limit)
}

// Block implements board.HistoryStore.
func (s *Store) Block(ctx context.Context, key board.PeriodKey, position int64, number int) (data []byte, err error) {
	err = s.scan(ctx, `SELECT data FROM board_blocks WHERE board = ? AND period = ? AND position = ? AND number = ?`,
		[]any{key.Board, int64(key.Period), position, number}, func(rows *sql.Rows) error { return rows.Scan(&data) })
	return data, err
}

// PutBlock implements board.HistoryStore. It overwrites a block that an interrupted attempt has left.
func (s *Store) PutBlock(ctx context.Context, h *board.History, position int64, number int, data []byte) error {
	return s.transact(ctx, func(tx executor) error {
		if err := tx.lockHistory(h); err != nil {
			return err
		}
		_, err := tx.exec(`INSERT INTO board_blocks (board, period, position, number, data) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT (board, period, position, number) DO UPDATE SET data = excluded.data`,
			h.Board, int64(h.Period), position, number, data)
		return err
	})
}

// PutSnapshot implements board.HistoryStore.
func (s *Store) PutSnapshot(
	ctx context.Context, h *board.History, snapshot board.Snapshot, compacted, next int64,
) error {
	return s.transact(ctx, func(tx executor) error {
		if err := tx.lockHistory(h); err != nil {
			return err
		}
		if _, err := tx.exec(`UPDATE board_periods SET snapshot = ?, blocks = ?, members = ?,
			tail_weight = tail_weight - ?, due_weight = ? WHERE board = ? AND period = ?`,
			snapshot.Position, snapshot.Blocks, snapshot.Members, compacted, next, h.Board, int64(h.Period)); err != nil {
			return err
		}
		_, err := tx.exec(`INSERT INTO board_sweeps (board, period, position, created_at) VALUES (?, ?, ?, ?)`,
			h.Board, int64(h.Period), snapshot.Position, micros(time.Now()))
		return err
	})
}

// lockHistory locks the period's board. It returns unit.ErrConflict unless the period still has h's snapshot.
func (s executor) lockHistory(h *board.History) error {
	found, err := s.row(`SELECT 1 FROM boards WHERE id = ? FOR UPDATE`, []any{h.Board}, new(int))
	if found {
		found, err = s.row(`SELECT 1 FROM board_periods WHERE board = ? AND period = ? AND snapshot = ?`,
			[]any{h.Board, int64(h.Period), h.Snapshot.Position}, new(int))
	}
	return unlessFound(found, err, unit.ErrConflict)
}

// ListGarbage implements board.HistoryStore.
func (s *Store) ListGarbage(
	ctx context.Context, after board.Garbage, from, to time.Time, limit int,
) ([]board.Garbage, error) {
	fields := func(g *board.Garbage) []any { return []any{&g.Board, &g.Period, &g.Position} }
	return list(ctx, s, fields, `SELECT board, period, position FROM board_sweeps
		WHERE (board, period, position) > (?, ?, ?) AND (created_at <= ? OR created_at > ?)
		ORDER BY board, period, position LIMIT ?`,
		after.Board, int64(after.Period), after.Position, from.UnixMicro(), to.UnixMicro(), limit)
}

// DeleteGarbage implements board.HistoryStore.
func (s *Store) DeleteGarbage(ctx context.Context, garbage []board.Garbage) (finished int, err error) {
	err = s.transact(ctx, func(tx executor) error {
		finished = 0
		for start := time.Now(); finished < len(garbage) && time.Since(start) < groupTime; {
			done, err := tx.deleteGarbage(garbage[finished])
			if err != nil {
				return err
			}
			if done {
				finished++
			}
		}
		return nil
	})
	return finished, err
}

func (s executor) deleteGarbage(g board.Garbage) (done bool, err error) {
	period := int64(g.Period)
	dropped, err := s.dropBatches(g.Stream(), g.Position, garbageBatches)
	if dropped == garbageBatches || err != nil {
		return false, err
	}
	dropped, err = s.exec(`DELETE FROM board_blocks WHERE (board, period, position, number) IN (
		SELECT board, period, position, number FROM board_blocks WHERE board = ? AND period = ? AND position < ?
		ORDER BY position, number LIMIT ?)`,
		g.Board, period, g.Position, garbageBlocks)
	if dropped == garbageBlocks || err != nil {
		return false, err
	}
	_, err = s.exec(`DELETE FROM board_sweeps WHERE board = ? AND period = ? AND position = ?`, g.Board, period,
		g.Position)
	return true, err
}

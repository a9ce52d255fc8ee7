package sqlstore

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/board"
)

// Append implements board.Store. The board's lock keeps positions in order.
func (s *Store) Append(_ context.Context, b *board.Board, batches []board.PeriodBatch, r *board.Receipt, log *account.Entry) error {
	return s.logged(log, func(tx session) error {
		n, err := tx.exec(`UPDATE boards SET stamp = CASE WHEN stamp < ? THEN ? ELSE stamp END WHERE id = ? AND version = ?`, b.Stamp, b.Stamp, b.ID, b.Version)
		if n > 0 && r != nil {
			n, err = tx.exec(`INSERT INTO board_receipts (board, key, fingerprint, created_at) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`,
				b.ID, r.Key, r.Fingerprint, micros(r.CreatedAt))
		}
		err = unlessChanged(n, err, board.ErrStale)
		for rest := batches; len(rest) > 0 && err == nil; {
			some := insertRows(len(rest))
			err, rest = tx.appendToPeriods(b.ID, rest[:some]), rest[some:]
		}
		return err
	})
}

func (s session) appendToPeriods(id int64, batches []board.PeriodBatch) error {
	const columns = `board, period, stream, head, tail_weight, due_weight`
	var heads, appended []any
	data := make(map[string][]byte, len(batches))
	for _, batch := range batches {
		stream := board.PeriodKey{Board: id, Period: batch.Period}.Stream()
		heads, data[stream] = append(heads, id, int64(batch.Period), stream, int64(1), board.Weight(batch.Data), int64(board.MinDueWeight)), batch.Data
	}
	err := s.rows(`INSERT INTO board_periods (`+columns+`) VALUES `+tuple(columns)+strings.Repeat(", "+tuple(columns), len(batches)-1)+`
		ON CONFLICT (board, period) DO UPDATE SET head = board_periods.head + 1, tail_weight = board_periods.tail_weight + excluded.tail_weight
		RETURNING stream, head`, heads, func(rows *sql.Rows) error {
		var stream string
		var position int64
		err := rows.Scan(&stream, &position)
		appended = append(appended, stream, position, data[stream])
		return err
	})
	if err == nil {
		_, err = s.insert(`ledger_batches`, `stream, position, data`, ``, appended)
	}
	return err
}

// Fingerprint implements board.Store.
func (s *Store) Fingerprint(ctx context.Context, id int64, key string) (fingerprint []byte, err error) {
	_, err = s.lookup(ctx, `SELECT fingerprint FROM board_receipts WHERE board = ? AND key = ?`, []any{id, key}, &fingerprint)
	return fingerprint, err
}

// DropBoardReceipts implements board.HistoryStore.
func (s *Store) DropBoardReceipts(ctx context.Context, before time.Time, limit int) (int, error) {
	if found, err := s.lookup(ctx, `SELECT 1 FROM board_receipts WHERE created_at < ? LIMIT 1`, []any{before.UnixMicro()}, new(int)); !found {
		return 0, err
	}
	return s.execAlone(ctx, `DELETE FROM board_receipts WHERE (board, key) IN (
		SELECT board, key FROM board_receipts WHERE created_at < ? ORDER BY created_at LIMIT ?)`, before.UnixMicro(), limit)
}

package sqlstore

import (
	"context"

	"shortlist/internal/board"
)

// ImportRecord implements board.Store.
func (s *Store) ImportRecord(
	ctx context.Context, boardID int64, digest []byte, id string,
) (r board.ImportRecord, found bool, _ error) {
	found, err := s.lookup(ctx, `SELECT board, digest, id, done, left_out, updated_at FROM board_imports
		WHERE board = ? AND digest = ? ORDER BY id = ? DESC, updated_at DESC, done LIMIT 1`,
		[]any{boardID, digest, id}, &r.Board, &r.Digest, &r.ID, &r.Done, &r.LeftOut, (*storedTime)(&r.At))
	return r, found, err
}

func (s executor) saveImportRecord(r *board.ImportRecord) error {
	if exists, err := s.row(`SELECT 1 FROM boards WHERE id = ?`, []any{r.Board}, new(int)); !exists || err != nil {
		return err
	}
	_, err := s.exec(`INSERT INTO board_imports (board, digest, id, done, left_out, updated_at)
		VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (board, digest, id)
		DO UPDATE SET done = excluded.done, left_out = excluded.left_out, updated_at = excluded.updated_at
		WHERE excluded.done > board_imports.done`,
		r.Board, r.Digest, r.ID, int64(r.Done), int64(r.LeftOut), micros(r.At))
	if err != nil || r.Done > board.ImportBatch { // only an import's first batch can add a row
		return err
	}
	_, err = s.exec(`DELETE FROM board_imports WHERE board = ? AND updated_at <
		(SELECT updated_at FROM board_imports WHERE board = ? ORDER BY updated_at DESC LIMIT 1 OFFSET ?)`,
		r.Board, r.Board, int64(board.MaxImportRecords-1))
	return err
}

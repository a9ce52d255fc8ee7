package sqlstore

import (
	"context"
	"database/sql"

	"shortlist/internal/lib/ledger"
)

// appendBatch locks the stream's row until the commit, so that positions become visible in order.
func (s executor) appendBatch(w ledger.Append) error {
	var position int64
	_, err := s.row(`INSERT INTO ledger_streams (stream, head) VALUES (?, 1)
		ON CONFLICT (stream) DO UPDATE SET head = ledger_streams.head + 1 RETURNING head`, []any{w.Stream}, &position)
	if err == nil {
		_, err = s.exec(`INSERT INTO ledger_batches (stream, position, data) VALUES (?, ?, ?)`, w.Stream, position, w.Data)
	}
	return err
}

func (s executor) commitOffset(w ledger.OffsetCommit) error {
	n, err := s.exec(`INSERT INTO ledger_sources (source, position, epoch) VALUES (?, ?, ?)
		ON CONFLICT (source) DO UPDATE SET position = excluded.position, epoch = excluded.epoch
		WHERE ledger_sources.position = ?`, w.Source, w.To, w.Epoch, w.From)
	return unlessChanged(n, err, ledger.ErrOffsetMoved)
}

// CommittedOffset implements kafkaqueue.Store.
func (s *Store) CommittedOffset(ctx context.Context, source string) (offset ledger.OffsetCommit, err error) {
	_, err = s.lookup(ctx, `SELECT position, epoch FROM ledger_sources WHERE source = ?`,
		[]any{source}, &offset.To, &offset.Epoch)
	return offset, err
}

// Batches implements ledger.Store.
func (s *Store) Batches(
	ctx context.Context, stream string, span ledger.Span, limit, maxBytes int,
) (batches []ledger.Batch, err error) {
	// The inner queries find how many batches fit from their lengths, which the store knows without reading the data.
	err = s.scan(ctx, `SELECT position, data FROM ledger_batches WHERE stream = ? AND position > ? AND position <= (
			SELECT max(position) FROM (
				SELECT position, sum(size) OVER (ORDER BY position) - size AS before FROM (
					SELECT position, length(data) AS size FROM ledger_batches
					WHERE stream = ? AND position > ? AND position <= ? ORDER BY position LIMIT ?) AS sizes) AS sums
			WHERE before < ?)
		ORDER BY position`,
		[]any{stream, span.After, stream, span.After, span.Last, limit, maxBytes}, func(rows *sql.Rows) error {
			var b ledger.Batch
			err := rows.Scan(&b.Position, &b.Data)
			batches = append(batches, b)
			return err
		})
	return batches, err
}

// Round implements ledger.Store.
func (s *Store) Round(ctx context.Context, stream, follower string) (round ledger.Span, err error) {
	_, err = s.lookup(ctx, `SELECT finished, target FROM ledger_followers WHERE stream = ? AND follower = ?`,
		[]any{stream, follower}, &round.After, &round.Last)
	return round, err
}

// MoveRound implements ledger.Store.
func (s *Store) MoveRound(ctx context.Context, stream, follower string, from, to ledger.Span) (bool, error) {
	moved, err := s.execAlone(ctx, `INSERT INTO ledger_followers (stream, follower, finished, target) VALUES (?, ?, ?, ?)
		ON CONFLICT (stream, follower) DO UPDATE SET finished = excluded.finished, target = excluded.target
		WHERE ledger_followers.finished = ? AND ledger_followers.target = ?`,
		stream, follower, to.After, to.Last, from.After, from.Last)
	return moved == 1, err
}

// BatchesAt implements click.IndexStore.
func (s *Store) BatchesAt(ctx context.Context, stream string, positions []int64) ([]ledger.Batch, error) {
	in, args := inList(positions)
	return list(ctx, s, func(b *ledger.Batch) []any { return []any{&b.Position, &b.Data} },
		`SELECT position, data FROM ledger_batches WHERE position IN `+in+` AND stream = ? ORDER BY position`,
		append(args, stream)...)
}

// BatchChecksum implements click.IndexStore.
func (s *Store) BatchChecksum(ctx context.Context, stream string, position int64) (uint32, error) {
	var end []byte
	_, err := s.lookup(ctx, `SELECT substr(data, length(data) - 3) FROM ledger_batches WHERE stream = ? AND position = ?`,
		[]any{stream, position}, &end)
	return ledger.ChecksumOf(end), err
}

// dropBatches deletes at most limit of a stream's first batches, up to a position.
func (s executor) dropBatches(stream string, through int64, limit int) (int, error) {
	return s.exec(`DELETE FROM ledger_batches WHERE stream = ? AND position IN (
		SELECT position FROM ledger_batches WHERE stream = ? AND position <= ? ORDER BY position LIMIT ?)`,
		stream, stream, through, limit)
}

package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"sync"
	"time"

	"shortlist/internal/board"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/unit"
)

// boardColumns are the columns of boardFields.
const boardColumns = `id, version, name, owner, operator, ordering, ties, unit, zone, grace, public, created_at,
	closed_before, kept_from, stamp, lane, announced_before`

// zones caches time zones by name. There are only some hundreds, so it needs no bound.
var zones sync.Map

// storedZone scans a time zone's name.
type storedZone struct{ zone **time.Location }

func (z storedZone) Scan(value any) error {
	zone, found := zones.Load(value)
	if !found {
		loaded, err := calendar.Zone(fmt.Sprint(value))
		if err != nil {
			return err
		}
		zone, _ = zones.LoadOrStore(value, loaded)
	}
	*z.zone = zone.(*time.Location)
	return nil
}

func boardFields(b *board.Board) []any {
	return []any{
		&b.ID, &b.Version, &b.Name, &b.Owner, &b.Operator, &b.Order, &b.Ties, &b.Unit,
		storedZone{&b.Zone},
		&b.Grace, &b.Public, (*storedTime)(&b.CreatedAt), &b.ClosedBefore, &b.KeptFrom, &b.NextTimestamp, &b.Partition,
		&b.AnnouncedBefore,
	}
}

func (s executor) createBoard(w board.CreateBoard) (err error) {
	b := w.Board
	// The counter's lock also makes creates take turns, so that two cannot both take the last of a quota.
	if b.ID, err = s.incrementCounter("boards"); err != nil {
		return err
	}
	n, err := s.insert(`boards`, boardColumns, `ON CONFLICT DO NOTHING`, []any{
		b.ID, b.Version, b.Name, b.Owner, string(b.Operator), string(b.Order), string(b.Ties), string(b.Unit),
		b.Zone.String(), int64(b.Grace), b.Public, micros(b.CreatedAt), int64(b.ClosedBefore), int64(b.KeptFrom),
		b.NextTimestamp, int64(b.Partition), int64(b.AnnouncedBefore),
	})
	if err = unlessChanged(n, err, board.ErrTaken); err != nil || w.Quota == 0 {
		return err
	}
	over, err := s.row(`SELECT 1 FROM boards WHERE owner = ? LIMIT 1 OFFSET ?`, []any{b.Owner, w.Quota}, new(int))
	return unlessFound(!over, err, board.ErrTooManyBoards)
}

// Board implements board.Store.
func (s *Store) Board(ctx context.Context, name string) (b board.Board, err error) {
	found, err := s.lookup(ctx, `SELECT `+boardColumns+` FROM boards WHERE name = ?`, []any{name}, boardFields(&b)...)
	return b, unlessFound(found, err, board.ErrNotFound)
}

// Boards implements board.Store.
func (s *Store) Boards(ctx context.Context, owner int64, after string, limit int) ([]board.Board, error) {
	var where conditions
	if where.add(`name > ?`, after); owner != 0 {
		where.add(`owner = ?`, owner)
	}
	return list(ctx, s, boardFields, `SELECT `+boardColumns+` FROM boards WHERE `+where.String()+` ORDER BY name LIMIT ?`,
		append(where.args, limit)...)
}

func (s executor) updateBoard(w board.UpdateBoard) error {
	b := w.Board
	n, err := s.exec(`UPDATE boards SET version = version + 1, owner = ?, grace = ?, public = ?, closed_before = ?,
		announced_before = ?, kept_from = ? WHERE id = ? AND version = ?`,
		b.Owner, int64(b.Grace), b.Public, int64(b.ClosedBefore), int64(b.AnnouncedBefore), int64(b.KeptFrom),
		b.ID, b.Version)
	if err := unlessChanged(n, err, unit.ErrConflict); err != nil {
		return err
	}
	return s.dropPeriods(b.ID, b.KeptFrom)
}

// deleteBoard leaves the idempotency records of the board's posts to expire.
func (s executor) deleteBoard(w board.DeleteBoard) error {
	n, err := s.exec(`DELETE FROM boards WHERE id = ? AND version = ?`, w.Board.ID, w.Board.Version)
	if err = unlessChanged(n, err, unit.ErrConflict); err == nil {
		_, err = s.exec(`DELETE FROM board_bans WHERE board = ?`, w.Board.ID)
	}
	if err == nil {
		_, err = s.exec(`DELETE FROM board_imports WHERE board = ?`, w.Board.ID)
	}
	if err != nil {
		return err
	}
	return s.dropPeriods(w.Board.ID, math.MaxInt32)
}

// dropPeriods deletes a board's periods before the given one. It only lists their batches and blocks as garbage, since
// those may be too many to delete in one transaction.
func (s executor) dropPeriods(id int64, before board.Period) error {
	const dropped = ` FROM board_periods WHERE board = ? AND period < ?`
	n, err := s.exec(`INSERT INTO board_sweeps (board, period, position, created_at)
		SELECT board, period, head + 1, ?`+dropped, micros(time.Now()), id, int64(before))
	if n == 0 {
		return err
	}
	_, err = s.exec(`UPDATE boards SET counted_members = counted_members -
		(SELECT sum(board_periods.counted_members)`+dropped+`) WHERE id = ?`, id, int64(before), id)
	if err == nil {
		_, err = s.exec(`DELETE`+dropped, id, int64(before))
	}
	return err
}

// ReassignBoardPartitions implements kafkaqueue.Store. It publishes board.Updated for each board that it moves.
func (s *Store) ReassignBoardPartitions(_ context.Context, partitions int) error {
	return s.write(func(tx executor) error {
		var events []event.Event
		err := tx.rows(`UPDATE boards SET lane = lane % ?, version = version + 1 WHERE lane >= ? RETURNING id, owner, name`,
			[]any{partitions, partitions}, func(rows *sql.Rows) error {
				var b board.Board
				err := rows.Scan(&b.ID, &b.Owner, &b.Name)
				events = append(events, board.Updated.New(time.Now(), b.Owner, b.ID, board.EventData{Name: b.Name}))
				return err
			})
		if err != nil {
			return err
		}
		return tx.appendEvents(events)
	})
}

func (s executor) setBan(w board.SetBan) error {
	b := w.Board
	_, err := s.exec(`INSERT INTO board_bans (board, member, banned, version) VALUES (?, ?, ?, ?)
		ON CONFLICT (board, member) DO UPDATE SET banned = excluded.banned, version = excluded.version`,
		b.ID, []byte(w.Member), w.Removal != nil, b.Version+1)
	if err != nil || w.Removal == nil {
		return err
	}
	const open = ` WHERE board = ? AND period >= ?`
	if _, err := s.exec(`UPDATE board_periods SET head = head + 1, tail_weight = tail_weight + ?`+open,
		board.StoredSize(w.Removal), b.ID, int64(b.ClosedBefore)); err != nil {
		return err
	}
	_, err = s.exec(`INSERT INTO ledger_batches (stream, position, data) SELECT stream, head, ? FROM board_periods`+open,
		w.Removal, b.ID, int64(b.ClosedBefore))
	return err
}

// BanChanges implements board.Store.
func (s *Store) BanChanges(ctx context.Context, id, afterVersion int64, each func(string, bool)) error {
	const query = `SELECT member, banned FROM board_bans WHERE board = ? AND version > ?`
	return s.scan(ctx, query, []any{id, afterVersion}, func(rows *sql.Rows) error {
		var member string
		var banned bool
		err := rows.Scan(&member, &banned)
		if err == nil {
			each(member, banned)
		}
		return err
	})
}

// Bans implements board.Store.
func (s *Store) Bans(ctx context.Context, id int64, after string, limit int) ([]string, error) {
	// The least name that sorts after another is that name followed by a zero byte.
	return list(ctx, s, oneField[string], `SELECT member FROM board_bans WHERE board = ? AND member >= ? AND banned
		ORDER BY member LIMIT ?`, id, []byte(after+"\x00"), limit)
}

package board

import (
	"context"
	"fmt"
	"time"

	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/unit"
)

// Store keeps boards. The writes that it commits are in writes.go.
type Store interface {
	unit.Committer
	idempotency.Store
	idempotency.TrimStore

	// Board returns the board of that name, or ErrNotFound.
	Board(ctx context.Context, name string) (Board, error)
	// Boards lists an owner's boards, or everyone's for 0, by name, after a name.
	Boards(ctx context.Context, owner int64, after string, limit int) ([]Board, error)
	// BoardUsage returns how many boards an owner has, and the sum of the last PeriodCount of each of their periods.
	BoardUsage(ctx context.Context, owner int64) (boards, members int64, err error)
	// ImportRecord returns the record of the import of a list of events that has an ID, or else of the list's latest.
	ImportRecord(ctx context.Context, board int64, digest []byte, id string) (_ ImportRecord, found bool, _ error)
	// BanChanges calls each for the members who were last banned or unbanned by a version after the given one.
	BanChanges(ctx context.Context, board, afterVersion int64, each func(member string, banned bool)) error
	// Bans lists the banned members, by name, after a name.
	Bans(ctx context.Context, board int64, after string, limit int) ([]string, error)
}

// HistoryStore keeps the periods' streams and their snapshots. Its writes are large and nobody waits for them, so each
// has a transaction of its own, and takes turns with the group commit.
type HistoryStore interface {
	ledger.Source
	// History describes a period's stream. Its LastPosition is 0 if there is none.
	History(ctx context.Context, key PeriodKey) (History, error)
	// Histories describes all of a board's periods, the earliest first.
	Histories(ctx context.Context, board int64) ([]History, error)
	// Block returns a block of the snapshot at a position, or nil.
	Block(ctx context.Context, key PeriodKey, position int64, number int) ([]byte, error)
	// PutBlock stores a block of the next snapshot. It returns unit.ErrConflict if the period is gone, or has another
	// snapshot than h's.
	PutBlock(ctx context.Context, h *History, position int64, number int, data []byte) error
	// PutSnapshot replaces h's snapshot, on the same condition. It subtracts compacted from TailBytes, sets CompactAtBytes
	// to next, and lists what it has replaced as Garbage.
	PutSnapshot(ctx context.Context, h *History, s Snapshot, compacted, next int64) error

	// PeriodsToCompact returns some periods whose TailBytes has reached CompactAtBytes.
	PeriodsToCompact(ctx context.Context, after PeriodKey, limit int) ([]NamedPeriod, error)
	// PeriodsToCount returns some of an owner's periods that have batches after their last PeriodCount.
	PeriodsToCount(ctx context.Context, owner int64, after PeriodKey, limit int) ([]NamedPeriod, error)
	// PeriodsToAnnounce returns some periods of the owners' boards, from each board's AnnouncedBefore on. It leaves out
	// those that will not close under the board's present settings.
	PeriodsToAnnounce(ctx context.Context, owners []int64, after PeriodKey, limit int) ([]WatchedPeriod, error)
	// EarliestToAnnounce returns the earliest of PeriodsToAnnounce for each group of boards that have the same Owner,
	// Calendar, Grace and ClosedBefore. Its Board has only those fields.
	EarliestToAnnounce(ctx context.Context, owners []int64) ([]WatchedPeriod, error)
	// PeriodsToCheckLeader returns some open periods of the owners' boards that have batches after their LeaderCheck.
	PeriodsToCheckLeader(ctx context.Context, owners []int64, after PeriodKey, limit int) ([]WatchedPeriod, error)
	// ListGarbage lists garbage in order, after the given item. It leaves out what is dated between from and to.
	ListGarbage(ctx context.Context, after Garbage, from, to time.Time, limit int) ([]Garbage, error)
	// DeleteGarbage deletes as much as fits in one short transaction, and returns how many of the first items it has
	// finished.
	DeleteGarbage(ctx context.Context, garbage []Garbage) (int, error)
}

// Garbage is what a snapshot has replaced, or what is left of a dropped period: the period's batches up to Position,
// and its snapshot blocks from before that.
type Garbage struct {
	PeriodKey

	Position int64
}

// PeriodKey identifies one period of one board.
type PeriodKey struct {
	Board  int64
	Period Period
}

// Stream returns the name of the period's stream.
func (k PeriodKey) Stream() string { return fmt.Sprintf("board/%d/%d", k.Board, k.Period) }

// StoredSize is about what a batch takes on disk.
func StoredSize(batch []byte) int64 { return int64(len(batch)) + 64 }

// History is what the ledger has of a period: a snapshot, and the batches since.
type History struct {
	PeriodKey
	LastPosition int64 // the last batch's position
	Snapshot     Snapshot
	// TailBytes is the StoredSize of the batches after the snapshot. Once it reaches CompactAtBytes, which starts as
	// MinCompactBytes, the period is due to be compacted.
	TailBytes, CompactAtBytes int64
}

// estimateMembers assumes that every event since the snapshot has added a member.
func (h *History) estimateMembers() int64 {
	const usualEventBytes = 16
	return h.Snapshot.Members + h.TailBytes/usualEventBytes
}

// NamedPeriod is a period with the name of its board.
type NamedPeriod struct {
	PeriodKey
	Name string
}

// Snapshot describes a period's members as of a position. The zero Snapshot is that of an empty stream.
type Snapshot struct {
	Position int64
	Blocks   int
	Members  int64
}

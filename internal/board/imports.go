package board

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"regexp"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

const (
	// ImportBatch is how many events of an import are posted at once. It must not change: a batch's idempotency key has
	// its offset in it, so an import that is resumed with another size would be refused or count twice.
	ImportBatch = 5000
	// MaxImportRecords is how many imports a board remembers.
	MaxImportRecords = 1000
)

// ImportRecord says how far one import has got with a list of events. A *ImportRecord is the unit.Write that stores it,
// and drops all but the board's latest MaxImportRecords. It does nothing if the board is gone, or if the stored record
// with the same Digest and ID has got as far.
type ImportRecord struct {
	Board   int64
	Digest  []byte // of the events, in order
	ID      string // of the import; it begins each batch's idempotency key
	Done    int    // how many of the events the import has dealt with
	LeftOut int    // how many of those it did not add, because they failed Check or were of banned members
	At      time.Time
}

// Import adds a list of any length to a board, in order, and at most once. Show it every event with Describe, call
// Plan, and then Add each batch that is left.
type Import struct {
	service *Service
	caller  account.Caller
	cached  *cachedBoard
	board   *settings
	limits  timeLimits

	digest hash.Hash
	buffer []byte
	total  int
	timed  bool // whether any event has a time
	record ImportRecord
}

var importID = regexp.MustCompile(`^[\w.-]{0,64}$`)

// NewImport checks that the caller may add scores to a board. An ID, which may be empty, makes the import a new one
// even if the board has had the same events under another.
func (s *Service) NewImport(ctx context.Context, caller account.Caller, name, id string) (*Import, error) {
	var (
		cached *cachedBoard
		b      *settings
	)
	if err := unit.Retry("board", func() (err error) {
		if cached, b, err = s.findManaged(ctx, caller, account.WriteScores, name); err != nil {
			return err
		}
		return s.reopenIfClosedEarly(ctx, &b.Board)
	}); err != nil {
		return nil, err
	}
	if !importID.MatchString(id) {
		return nil, fault.InvalidValue.Field("id", "must be at most 64 letters, digits, dots, hyphens and underscores")
	}
	return &Import{
		service: s, caller: caller, cached: cached, board: b, limits: b.timeLimits(s.Now()), digest: sha256.New(),
		record: ImportRecord{Board: b.ID, ID: id},
	}, nil
}

// Workspace returns the ID of the workspace that the board is in.
func (im *Import) Workspace() int64 { return im.board.Owner }

// SetCaller has the import go on with its caller's present rights, and fails if those are not enough.
func (im *Import) SetCaller(ctx context.Context, caller account.Caller) error {
	im.caller = caller
	_, _, err := im.service.findManaged(ctx, caller, account.WriteScores, im.board.Name)
	return err
}

// Zone returns the board's time zone.
func (im *Import) Zone() *time.Location { return im.board.Zone }

// Operator returns what the board does with a member's further scores.
func (im *Import) Operator() Operator { return im.board.Operator }

// Check returns why the board would have refused an event when the import was made, or nil.
func (im *Import) Check(e *Op) *fault.Error { return im.board.checkEvent(e, im.limits) }

// IsBanned reports whether an event would be dropped for a ban.
func (im *Import) IsBanned(e *Op) bool {
	im.cached.mu.RLock()
	defer im.cached.mu.RUnlock()
	_, banned := im.cached.bans[string(e.Member)]
	return banned
}

// Describe takes note of the list's next event. That includes those that fail Check, which depends on the time.
func (im *Import) Describe(e *Op) {
	im.buffer = append(binary.AppendUvarint(im.buffer[:0], uint64(len(e.Member))), e.Member...)
	im.buffer = binary.AppendVarint(binary.AppendVarint(im.buffer, e.Value), e.At)
	im.digest.Write(im.buffer)
	im.total, im.timed = im.total+1, im.timed || e.At != NoTimestamp
}

// ImportPlan is what a board remembers of a list of events.
type ImportPlan struct {
	Done    int       // how many of the first events to pass over
	LeftOut int       // how many of those were never added
	Earlier time.Time // when the board was given the same list, if ever
}

// Plan finds where to begin. An import without an ID goes on with the latest import of the same list. But a list in
// which no event has a time is new again once another period has begun.
func (im *Import) Plan(ctx context.Context) (ImportPlan, error) {
	r, period := &im.record, im.board.periodOf(im.service.Now())
	r.Digest = im.digest.Sum(nil)
	stored, found, err := im.service.Store.ImportRecord(ctx, r.Board, r.Digest, r.ID)
	if found && !im.timed && stored.Done == im.total && im.board.periodOf(stored.At) != period && stored.ID != r.ID {
		found, stored = false, ImportRecord{}
	}
	switch {
	case found && (r.ID == "" || r.ID == stored.ID):
		*r = stored
	case r.ID == "":
		r.ID = fmt.Sprintf("%x.%d", r.Digest[:16], period)
	}
	return ImportPlan{r.Done, r.LeftOut, stored.At}, err
}

// Add posts those of the next ImportBatch events that are to be added, and records that together with another write,
// which may be nil. It may be called again after an error. After the last batch it waits until reads show the events.
func (im *Import) Add(ctx context.Context, events []Op, with unit.Write) error {
	next := im.record
	next.Done, next.At = min(next.Done+ImportBatch, im.total), im.service.Now()
	_, err := im.service.Post(ctx, im.caller, im.board.Name, PostRequest{
		Events: events, IdempotencyKey: fmt.Sprint(next.ID, "/", im.record.Done), Wait: next.Done == im.total,
		ofImport: true,
	})
	if err != nil {
		return err
	}
	next.LeftOut += next.Done - im.record.Done - len(events) + im.cached.countBanned(events)
	// Should this write be lost, the batch's idempotency key still keeps it from counting twice for a day.
	ctx = context.WithoutCancel(ctx)
	if err = im.service.Store.Commit(ctx, &next, with); err == nil {
		im.record = next
	} else if with != nil {
		_ = im.service.Store.Commit(ctx, &next) // the other write fails for a job that has been cancelled
	}
	return err
}

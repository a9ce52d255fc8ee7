package board

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/unit"
)

const (
	// MaxWait is the longest that Post waits for its events to be readable.
	MaxWait = 5 * time.Second
	// MaxAhead is how far ahead of the server's clock an event's time may be.
	MaxAhead = 5 * time.Minute
)

// ErrTooManyEvents refuses a request with more than MaxEvents events.
var ErrTooManyEvents = fault.TooManyItems.Field("events", "has more than the limit of %d", MaxEvents)

// NoTimestamp is the At of an event whose time the server is to set.
const NoTimestamp int64 = math.MinInt64

// The range of an event's time. Unix nanoseconds cannot hold much more.
var (
	firstTime = time.Date(1700, 1, 1, 0, 0, 0, 0, time.UTC)
	lastTime  = time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)
)

// EventTime returns t as an event's At. A time that is out of range becomes one that Post refuses.
func EventTime(t time.Time) int64 {
	switch {
	case t.Before(firstTime):
		return firstTime.UnixNano() - 1
	case t.After(lastTime):
		return math.MaxInt64
	default:
		return t.UnixNano()
	}
}

// PostRequest is a request to add score events to a board.
type PostRequest struct {
	Events         []Op
	IdempotencyKey string // or empty
	Wait           bool   // whether to wait until reads show the events

	// ofImport makes the idempotency key the board's instead of the caller's, so that a file counts once even if two
	// users import it at the same moment.
	ofImport bool
}

// Posted is what became of a PostRequest that waited.
type Posted struct {
	Readable bool // whether reads are known to show the events
	// Banned is how many of the events are of banned members, and so were dropped. It is counted only if Readable,
	// because a queue decides that later, and a post that does not wait should not pay for it.
	Banned int
}

// Post accepts all of the events or none, and returns once they are durable.
func (s *Service) Post(
	ctx context.Context, caller account.Caller, name string, p PostRequest,
) (posted Posted, err error) {
	record, err := s.idempotencyRecord(caller, &p)
	if err != nil {
		return posted, err
	}
	err = unit.Retry("board", func() error {
		cached, b, err := s.findForPost(ctx, caller, name)
		if err == nil {
			err = s.reopenIfClosedEarly(ctx, &b.Board)
		}
		if err != nil {
			return err
		}
		if record != nil {
			record.Scope = idempotencyScope(b.ID)
		}
		// This comes before every check that depends on the time, so that a repeat succeeds even if its period has
		// closed since. A repeat that is missed here, because the store is unavailable, is skipped by Receive.
		earlier, err := idempotency.Find(ctx, s.Store, record)
		if earlier == nil && (err == nil || s.Intake.toleratesError(err)) {
			err = s.accept(ctx, cached, b, p.Events, record)
		}
		if err == nil && p.Wait && s.awaitReadable(ctx, &b.Board) {
			posted = Posted{Readable: true, Banned: cached.countBanned(p.Events)}
		}
		return cached.invalidateOnConflict(err)
	})
	return posted, err
}

// idempotencyScope returns the scope of the idempotency records of a board's posts.
func idempotencyScope(board int64) string { return "scores/" + strconv.FormatInt(board, 10) }

// idempotencyRecord returns the record of a request, without its scope, or nil if the request has no idempotency key.
func (s *Service) idempotencyRecord(caller account.Caller, p *PostRequest) (*idempotency.Record, error) {
	if err := idempotency.CheckKey(p.IdempotencyKey); err != nil || p.IdempotencyKey == "" {
		return nil, err
	}
	w := batchWriter{data: make([]byte, 0, estimateBatchSize(p.Events))}
	for i := range p.Events {
		w.add(&p.Events[i])
	}
	sum := sha256.Sum256(w.data)
	key := fmt.Sprint(caller.User, " ", p.IdempotencyKey)
	if p.ofImport {
		key = "import " + p.IdempotencyKey
	}
	return &idempotency.Record{Key: key, Fingerprint: sum[:16], ExpiresAt: s.Clock.Latest().Add(idempotency.Life)}, nil
}

// viewFor returns the view to tell of a period's new events, or nil. It opens the current period's view. Other periods
// are loaded only when they are read.
func (s *Service) viewFor(b *Board, p Period, now time.Time) *view {
	if v := s.views.get(PeriodKey{b.ID, p}); v != nil || p != b.periodOf(now) {
		return v
	}
	return s.openView(b, p)
}

// acceptedPost is a request whose events have passed every check, and have their timestamps.
type acceptedPost struct {
	cached        *cachedBoard
	board         *settings // the version that the events were checked against
	now           time.Time
	periods       []periodEvents
	count         int // of the events
	nextTimestamp int64
	record        *idempotency.Record // or nil
}

// accept checks the events, reserves their members in the owner's quota, and hands them to the intake.
func (s *Service) accept(
	ctx context.Context, cached *cachedBoard, b *settings, events []Op, record *idempotency.Record,
) error {
	post := acceptedPost{cached: cached, board: b, now: s.Now(), count: len(events), record: record}
	if err := b.check(events, post.now); err != nil {
		return err
	}
	post.periods, post.nextTimestamp = b.groupByPeriod(cached, events, post.now)
	done, err := s.reserveMembers(ctx, cached, b, post.periods)
	if err != nil {
		return err
	}
	defer done()
	if err = s.Intake.write(ctx, s, &post); err == nil {
		s.accepted.Add(uint64(len(events)))
	}
	return err
}

// check refuses a request that has too many events, or one with an invalid member or time.
func (b *Board) check(events []Op, now time.Time) error {
	if len(events) > MaxEvents {
		return ErrTooManyEvents
	}
	limits := b.timeLimits(now)
	for i := range events {
		if refusal := b.checkEvent(&events[i], limits); refusal != nil {
			refusal.Field = fmt.Sprintf("events[%d].%s", i, refusal.Field)
			return refusal
		}
	}
	return nil
}

// timeLimits are the times that a board takes at some instant.
type timeLimits struct {
	firstOpen Period
	latest    int64
}

func (b *Board) timeLimits(now time.Time) timeLimits {
	return timeLimits{b.closedBefore(now), EventTime(now.Add(MaxAhead))}
}

func (b *Board) checkEvent(e *Op, limits timeLimits) *fault.Error {
	switch cause := MemberProblem(e.Member); {
	case cause != "":
		return fault.InvalidValue.Field("member", "%s", cause)
	case e.At == NoTimestamp:
		return nil
	case e.At < firstTime.UnixNano():
		return fault.OutOfRange.Field("at", "is before the year %d", firstTime.Year())
	case e.At > limits.latest:
		return fault.OutOfRange.Field("at", "is more than five minutes ahead of the server's clock")
	case b.periodOf(time.Unix(0, e.At)) < limits.firstOpen:
		return fault.PeriodClosed.Field("at", "is in the period %s, which is closed for good",
			b.name(b.periodOf(time.Unix(0, e.At))))
	default:
		return nil
	}
}

// periodEvents is the part of a request that falls in one period.
type periodEvents struct {
	period Period
	events []Op
}

// groupByPeriod copies the events, gives a timestamp to those without one, and groups them by period, each group in the
// order sent. It also returns the first timestamp that is still unused.
func (b *Board) groupByPeriod(
	cached *cachedBoard, events []Op, now time.Time,
) (periods []periodEvents, timestamp int64) {
	earliest := now.Truncate(time.Duration(timestampStep))
	if b.periodOf(now) < b.ClosedBefore { // this node's clock is behind that of the node that closed the period
		earliest, _ = b.bounds(b.ClosedBefore)
	}
	events, untimed := slices.Clone(events), 0
	for i := range events {
		if events[i].At == NoTimestamp {
			untimed++
		}
	}
	timestamp = cached.reserveTimestamps(untimed, earliest.UnixNano(), earliest.Add(MaxAhead).UnixNano())
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for i := range events {
		if events[i].At == NoTimestamp {
			events[i].At, timestamp = timestamp, timestamp+timestampStep
		}
		first, last = min(first, events[i].At), max(last, events[i].At)
	}
	if p := b.periodOf(time.Unix(0, first)); p == b.periodOf(time.Unix(0, last)) && len(events) > 0 {
		return []periodEvents{{period: p, events: events}}, timestamp
	}
	place := map[Period]int{}
	for _, e := range events {
		p := b.periodOf(time.Unix(0, e.At))
		if _, found := place[p]; !found {
			place[p], periods = len(periods), append(periods, periodEvents{period: p})
		}
		periods[place[p]].events = append(periods[place[p]].events, e)
	}
	slices.SortFunc(periods, func(a, b periodEvents) int { return cmp.Compare(a.period, b.period) })
	return periods, timestamp
}

// encodeBatches returns a batch for each period, without the events of banned members.
func encodeBatches(periods []periodEvents, bans map[string]struct{}) (batches []PeriodBatch) {
	for _, p := range periods {
		w := batchWriter{data: make([]byte, 0, estimateBatchSize(p.events))}
		for i := range p.events {
			if _, banned := bans[string(p.events[i].Member)]; !banned {
				w.add(&p.events[i])
			}
		}
		if len(w.data) > 0 {
			batches = append(batches, PeriodBatch{p.period, w.seal()})
		}
	}
	return batches
}

// estimateBatchSize guesses how many bytes the events will take as a batch.
func estimateBatchSize(events []Op) int { return 32 + 24*len(events) }

// awaitReadable waits until reads on every node show all acknowledged events, and reports whether they do. Another
// node's index may be as old as maxStale and still answer.
func (s *Service) awaitReadable(ctx context.Context, b *Board) bool {
	ctx, cancel := context.WithTimeout(ctx, MaxWait)
	defer cancel()
	if s.Intake.drain(ctx, b.Partition, MaxWait) != nil {
		return false
	}
	everywhere := time.Now().Add(maxStale)
	return s.awaitIndexes(ctx, b.ID) && s.Peers.await(ctx, everywhere)
}

// awaitIndexes waits until the board's open indexes have all that is in the ledger now, and reports whether they do. An
// index that is loaded later will have it too.
func (s *Service) awaitIndexes(ctx context.Context, board int64) bool {
	now := time.Now()
	ctx, cancel := context.WithTimeout(ctx, MaxWait)
	defer cancel()
	for _, v := range s.views.of(board) {
		if _, err := v.await(ctx, now); err != nil && !errors.Is(err, errViewClosed) {
			return false
		}
	}
	return true
}

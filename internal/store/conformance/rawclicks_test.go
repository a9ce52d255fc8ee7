package conformance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
	"shortlist/internal/store/enginetest"
)

func (n *node) rawClicks(store click.IndexStore, maxAge time.Duration, maxBytes int64) *click.RawClicks {
	return &click.RawClicks{
		Index: click.NewIndex(store, n.Clock, maxAge, maxBytes), Links: n.links, DomainName: n.Domains.Name,
		Log: slog.New(slog.NewTextHandler(n.t.Output(), nil)),
	}
}

// trimClicks indexes the ledger, and deletes what is due, a few rows at a time.
func (n *node) trimClicks(raw *click.RawClicks) {
	n.t.Helper()
	_, err := raw.Index.Update(n.t.Context())
	for more := true; more && err == nil; {
		more, err = raw.Index.Trim(n.t.Context(), 2)
	}
	testkit.OK(n.t, err)
}

// readClicks returns all of an owner's clicks after a cursor, and the next cursor.
func (n *node) readClicks(raw *click.RawClicks, owner int64, after click.Cursor) ([]click.RawClick, click.Cursor) {
	n.t.Helper()
	page, err := raw.OfOwner(n.t.Context(), owner, after, 1e6)
	testkit.OK(n.t, err)
	return page.Clicks, page.Next
}

// clickReader follows one owner's clicks, each of which has a millisecond of its own.
type clickReader struct {
	owner  int64
	cursor click.Cursor
	unread []time.Time
}

// readPage checks that the reader gets exactly its next clicks, or an error if and only if one of those is trimmed.
func (r *clickReader) readPage(t *testing.T, raw *click.RawClicks, limit int, trimmedUpTo time.Time) (expired bool) {
	page, err := raw.OfOwner(t.Context(), r.owner, r.cursor, limit)
	kept := slices.DeleteFunc(slices.Clone(r.unread), func(at time.Time) bool { return !at.After(trimmedUpTo) })
	expired = len(kept) < len(r.unread) && r.cursor != click.Cursor{}
	testkit.Same(t, "the cursor has expired", errors.Is(err, click.ErrTrimmed), expired)
	if expired {
		page, err = raw.OfOwner(t.Context(), r.owner, click.Cursor{}, limit)
	}
	testkit.OK(t, err)
	var got []time.Time
	for _, c := range page.Clicks {
		got = append(got, c.At)
	}
	want := kept[:min(limit, len(kept))]
	testkit.Same(t, "the page", fmt.Sprint(got, page.More), fmt.Sprint(want, len(kept) > limit))
	if r.unread, r.cursor = kept[len(want):], page.Next; len(got) > 0 && limit%2 == 0 {
		r.cursor = page.Clicks[len(got)-1].ID
	}
	return expired
}

func TestAReaderGetsEachClickOnceOrLearnsThatItHasMissedSome(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		random := rand.New(rand.NewPCG(1, 2))
		links := []*link.Link{n.make(member, draft("", "")), n.make(member, draft("", "")), n.make(stranger, draft("", ""))}
		readers := []*clickReader{{owner: member.User}, {owner: stranger.User}, {owner: click.AllOwners}}
		recorder, nodes := n.recorder(), []*click.RawClicks{n.rawClicks(n.store, 0, 1<<30), n.rawClicks(n.store, 0, 1<<30)}
		var trimmedUpTo time.Time
		expiries := 0
		for range 250 {
			switch raw := nodes[random.IntN(2)]; random.IntN(16) {
			case 0:
				n.aggregate()
				n.trimClicks(raw)
				trimmedUpTo = n.clock.Now()
			case 1:
				n.move(member.User+stranger.User-links[0].Owner, links[0])
			case 2, 3, 4, 5, 6:
				for range 1 + random.IntN(4) {
					n.clock.Advance(time.Millisecond)
					l, now := links[random.IntN(len(links))], n.clock.Now().Truncate(time.Millisecond).UTC()
					c := click.Click{Link: l.ID, Owner: l.Owner, At: now, Excluded: random.IntN(5) == 0}
					recorder.Record(&c)
					for _, r := range readers {
						if !c.Excluded && (r.owner == l.Owner || r.owner == click.AllOwners) {
							r.unread = append(r.unread, now)
						}
					}
				}
				testkit.OK(t, recorder.Flush(t.Context()))
			default:
				if readers[random.IntN(len(readers))].readPage(t, raw, 1+random.IntN(8), trimmedUpTo) {
					expiries++
				}
			}
		}
		testkit.Same(t, "some cursors have expired", expiries > 0, true)
	})
}

func TestClicksAreTrimmedByAgeAndSizeOnceTheyAreCounted(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		l, recorder, week := n.make(member, draft("", "")), n.recorder(), n.rawClicks(n.store, duration.Week, 1<<30)
		for range 5 {
			testkit.OK(t, n.clicks(recorder, l, 100))
			n.trimClicks(week)
			n.clock.Advance(duration.Day)
		}
		keptBy := func(raw *click.RawClicks) []int {
			n.trimClicks(raw)
			clicks, _ := n.readClicks(raw, l.Owner, click.Cursor{})
			return []int{len(clicks), n.place.Count(t, "ledger_batches"), n.place.Count(t, "click_index_rounds")}
		}
		testkit.Same(t, "before they are counted", keptBy(n.rawClicks(n.store, 0, 0)), []int{500, 5, 5})
		n.aggregate()
		n.clock.Jump(duration.Week)
		testkit.Same(t, "after a jump of the clock", keptBy(week), []int{500, 5, 5})
		n.clock.Jump(-duration.Week)
		n.clock.Advance(2 * duration.Day)
		testkit.Same(t, "after a week", keptBy(week), []int{400, 4, 4})
		testkit.Same(t, "within 5 KB", keptBy(n.rawClicks(n.store, duration.Week, 5000)), []int{200, 2, 2})
		testkit.Same(t, "within nothing", keptBy(n.rawClicks(n.store, duration.Week, 0)), []int{0, 0, 0})
		testkit.Same(t, "entries and counted clicks",
			[]int{n.place.Count(t, "click_index"), int(n.counted(click.OfLink(l.ID))[0])}, []int{0, 500})
	})
}

// watchedLedger calls beforeFetch before each read of batches, and counts their bytes.
type watchedLedger struct {
	click.IndexStore

	beforeFetch func()
	fetched     int
}

func (w *watchedLedger) BatchesAt(ctx context.Context, stream string, positions []int64) ([]ledger.Batch, error) {
	if w.beforeFetch != nil {
		w.beforeFetch()
	}
	batches, err := w.IndexStore.BatchesAt(ctx, stream, positions)
	for _, b := range batches {
		w.fetched += len(b.Data)
	}
	return batches, err
}

func TestASmallWorkspaceFetchesNoneOfALargeOnesClicks(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		large, small, recorder := n.make(member, draft("", "")), n.make(stranger, draft("", "")), n.recorder()
		for range 2 {
			recorder.Record(&click.Click{Link: small.ID, Owner: small.Owner, At: n.clock.Now()})
			testkit.OK(t, errors.Join(n.clicks(recorder, large, 1500), n.clicks(recorder, large, 10)))
		}
		store := &watchedLedger{IndexStore: n.store}
		raw := n.rawClicks(store, duration.Week, 1<<30)
		clicks, _ := n.readClicks(raw, small.Owner, click.Cursor{})
		latest, err := raw.Latest(t.Context(), stranger, 50)
		testkit.OK(t, err)
		testkit.Same(t, "its clicks, and whether few bytes were fetched",
			[]any{len(clicks), latest[0], store.fetched < 100}, []any{2, clicks[1], true})

		all, _ := n.readClicks(raw, large.Owner, click.Cursor{})
		latest, err = raw.Latest(t.Context(), member, 50)
		testkit.OK(t, err)
		slices.Reverse(latest)
		testkit.Same(t, "the large one's latest", latest, all[3020-50:])
		for limit, want := range map[int]int{0: 3020, 2500: 2500, 5000: 3020} {
			streamed, next := streamClicks(t, raw, member, limit)
			rest, _ := n.readClicks(raw, large.Owner, next)
			testkit.Same(t, "a stream and what follows it",
				[]any{len(streamed), slices.Equal(append(streamed, rest...), all)}, []any{want, true})
		}
	})
}

func streamClicks(
	t *testing.T, raw *click.RawClicks, caller account.Caller, limit int,
) (clicks []click.RawClick, _ click.Cursor) {
	next, chunks, err := raw.Stream(t.Context(), caller, "", limit)
	testkit.OK(t, err)
	for chunk, err := range chunks {
		testkit.OK(t, err)
		clicks = append(clicks, chunk...)
	}
	return clicks, next
}

func TestAReaderThatTrimmingOvertakesIsTold(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		l, store := n.make(member, draft("", "")), &watchedLedger{IndexStore: n.store}
		raw := n.rawClicks(store, 0, 0)
		_, cursor := n.readClicks(raw, l.Owner, click.Cursor{})
		testkit.OK(t, n.clicks(n.recorder(), l, 3))
		n.aggregate()
		store.beforeFetch = func() { n.trimClicks(raw) }
		_, err := raw.OfOwner(t.Context(), l.Owner, cursor, 10)
		testkit.Same(t, "the error", errors.Is(err, click.ErrTrimmed), true)
	})
}

func TestANewReaderHasAHeadStartOnTrimming(t *testing.T) {
	t.Parallel()
	for limit, keep := range map[string]struct {
		age   time.Duration
		bytes int64
	}{"age": {40 * time.Minute, 1 << 30}, "size": {duration.Week, 20_000}} {
		t.Run(limit, func(t *testing.T) {
			n := newNode(t, enginetest.SQLite(t), 0)
			l, recorder, raw := n.make(member, draft("", "")), n.recorder(), n.rawClicks(n.store, keep.age, keep.bytes)
			clickAndTrim := func(minutes int) {
				for range minutes {
					n.clock.Advance(time.Minute)
					testkit.OK(t, n.clicks(recorder, l, 2))
					_, err := raw.Index.Update(t.Context())
					testkit.OK(t, err)
				}
				n.aggregate()
				n.trimClicks(raw)
			}
			const rounds = 42
			clickAndTrim(rounds)
			kept := n.place.Count(t, "ledger_batches")
			first, err := raw.OfOwner(t.Context(), l.Owner, click.Cursor{}, 1)
			testkit.OK(t, err)
			clickAndTrim(1)
			rest, _ := n.readClicks(raw, l.Owner, first.Next)
			testkit.Same(t, "the limit is reached, and the reader gets nearly all that is kept",
				[]bool{kept < rounds, len(rest) >= 2*(kept-2)}, []bool{true, true})
		})
	}
}

// stoppedIndex cannot store a round while err is set.
type stoppedIndex struct {
	click.IndexStore

	err error
}

func (s *stoppedIndex) AddIndexRound(ctx context.Context, round click.IndexRound) error {
	if s.err != nil {
		return s.err
	}
	return s.IndexStore.AddIndexRound(ctx, round)
}

func TestARoundOfTheIndexThatIsGivenUpIsDoneAgainAtOnce(t *testing.T) {
	t.Parallel()
	const owners = 600 // more than one commit takes
	n := newNode(t, enginetest.SQLite(t), 0)
	recorder, store := n.recorder(), &stoppedIndex{n.store, context.DeadlineExceeded}
	for owner := range int64(owners) {
		recorder.Record(&click.Click{Link: 1, Owner: owner + 1, At: n.clock.Now()})
	}
	testkit.OK(t, recorder.Flush(t.Context()))
	raw := n.rawClicks(store, duration.Week, 1<<30)
	none, cursor := n.readClicks(raw, owners, click.Cursor{})
	store.err = nil
	clicks, _ := n.readClicks(raw, owners, cursor)
	testkit.Same(t, "the clicks before and after, and the entries",
		[]int{len(none), len(clicks), n.place.Count(t, "click_index")}, []int{0, 1, owners + 1})
}

func TestAQuietServersManySmallBatchesAreAllRead(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		l, recorder, raw := n.make(member, draft("", "")), n.recorder(), n.rawClicks(n.store, duration.Week, 1<<30)
		for range 260 { // more than one read of the index takes
			testkit.OK(t, n.clicks(recorder, l, 1))
			_, err := raw.Index.Update(t.Context())
			testkit.OK(t, err)
		}
		clicks, _ := n.readClicks(raw, l.Owner, click.Cursor{})
		testkit.Same(t, "distinct clicks", []int{len(clicks), len(slices.Compact(clicks))}, []int{260, 260})
	})
}

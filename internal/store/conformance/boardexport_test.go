package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"

	"shortlist/internal/board"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/transfer"
)

func (s *scorer) export(name string) (entries []board.Entry) {
	s.t.Helper()
	var file bytes.Buffer
	testkit.OK(s.t, transfer.ExportBoard(s.t.Context(), s.Service, member, name, "", "jsonl").Write(func() io.Writer {
		return &file
	}))
	for line := range bytes.Lines(file.Bytes()) {
		var e struct {
			Rank, Score int64
			Member      string
			ReachedAt   time.Time `json:"reached_at"`
		}
		testkit.OK(s.t, json.Unmarshal(line, &e))
		var entry board.Entry
		entry.Rank, entry.Member, entry.Score, entry.ReachedAt = e.Rank, e.Member, e.Score, e.ReachedAt.UnixNano()
		entry.Ranked = true
		entries = append(entries, entry)
	}
	return entries
}

// paged returns what the index has, which must stand still.
func (s *scorer) paged(name string) (entries []board.Entry) {
	s.t.Helper()
	for cursor, more := "", true; more; more = cursor != "" {
		r, err := s.Top(s.t.Context(), member, name, "", cursor, board.MaxPage)
		testkit.OK(s.t, err)
		entries, cursor = append(entries, r.Entries...), r.Next
	}
	return entries
}

func TestAnExportOfABusyBoardIsOfOneInstant(t *testing.T) {
	t.Parallel()
	eachIntake(t, func(t *testing.T, s *scorer) {
		const members = 3000
		s.create(board.Draft{Name: "b"})
		s.post("b", crowd(0, members)...)
		var busy sync.WaitGroup
		defer busy.Wait()
		done := make(chan struct{})
		busy.Go(func() {
			defer close(done)
			for round := range int64(20) { // each post moves everyone, and leaves the sum of all scores as it was
				events := crowd(0, members)
				for i := range events {
					events[i].Value = (int64(i%2*2) - 1) * (round%2*2 - 1) * (round + 1)
				}
				s.post("b", events...)
				testkit.OK(t, s.MaintainOnce(t.Context()))
			}
		})
		for last := false; !last; {
			select {
			case <-done:
				last = true
			default:
			}
			entries, seen, sum := s.export("b"), map[string]bool{}, int64(0)
			for _, e := range entries {
				seen[e.Member], sum = true, sum+e.Score
			}
			testkit.Same(t, "rows, members and points",
				[]int{len(entries), len(seen), int(sum)}, []int{members, members, members})
		}
	})
}

func TestAnExportRanksAsTheIndexDoes(t *testing.T) {
	t.Parallel()
	s := newScorer(t, enginetest.SQLite(t)).another()
	for i, scoring := range []board.Scoring{{}, {Order: board.Ascending, Ties: board.Shared}, {Ties: board.Shared}} {
		name, events := fmt.Sprint("b", i), crowd(0, 2*board.MaxPage)
		s.create(board.Draft{Name: name, Scoring: scoring})
		testkit.Same(t, "while empty", len(s.export(name)), 0)
		for n := range events {
			events[n].Value, events[n].At = int64(n%7-3), int64(n%5-2)
		}
		s.post(name, events...)
		testkit.Same(t, name, s.export(name), s.paged(name))
	}
}

// The events since the snapshot are more than an export holds in memory at once.
func TestAnExportTakesALongLedgerInParts(t *testing.T) {
	t.Parallel()
	s := newScorer(t, enginetest.SQLite(t)).another()
	s.create(board.Draft{Name: "b"})
	for round := range 15 {
		events := crowd(0, board.MaxEvents)
		for i := range events {
			events[i].Member = fmt.Appendf(nil, "%0128d", round*300+i)
		}
		if s.post("b", events...); round == 0 {
			s.compact()
		}
	}
	testkit.Same(t, "long ledgers", s.place.Count(t, "board_periods WHERE tail_weight > 17000000"), 1)
	testkit.Same(t, "the export", s.export("b"), s.paged("b"))
}

// One member alone has more score events than a scan holds in memory, and then so have others with hashes close
// together.
func TestAScanTakesALedgerInWhichFewMembersHaveMostEvents(t *testing.T) {
	t.Parallel()
	s := newScorer(t, enginetest.SQLite(t)).another()
	s.create(board.Draft{Name: "b"})
	var nearby [][]byte
	for i := 0; len(nearby) < 20; i++ {
		if name := fmt.Appendf(nil, "%0128d", i); uint32(xxhash.Sum64(name))>>24 == 0 {
			nearby = append(nearby, name)
		}
	}
	busy := []byte(strings.Repeat("x", board.MaxMemberBytes))
	for round := range 57 {
		events := crowd(round*10, board.MaxEvents)
		for i := 100; i < len(events); i++ {
			if events[i].Member = busy; round%2 == 1 || round == 0 && i%2 == 1 {
				events[i].Member = nearby[i%len(nearby)]
			}
		}
		if s.post("b", events...); round == 0 {
			s.compact()
		}
	}
	want := s.paged("b")
	testkit.Same(t, "the export", s.export("b"), want)
	result, err := s.Verify(t.Context(), member, "b", "")
	testkit.OK(t, err)
	testkit.Same(t, "what verify finds", result, board.VerifyResult{Checked: int64(len(want))})
}

func TestAnExportSavesTheIndexOfADamagedLedger(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		s.fill("b")
		want := s.export("b")
		s.place.Exec(t, "DELETE FROM board_blocks WHERE number = 1")
		testkit.Same(t, "the export", s.export("b"), want)
		testkit.Same(t, "members, and damage found", []int{len(want), int(s.Stats().Damaged)}, []int{30_000, 1})
	})
}

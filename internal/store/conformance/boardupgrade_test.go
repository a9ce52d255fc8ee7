package conformance

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"testing"

	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/testkit"
)

// release1Batch returns a batch with one point for amy as release 1 encoded it, before it is sealed.
func release1Batch(at int64) []byte {
	return binary.AppendVarint(binary.AppendVarint(append(ledger.AppendString(nil, "amy"), 0), 1), at)
}

// release1Message returns that batch as release 1 sent it through Kafka, to the board b with the ID 1.
func release1Message(key string, fingerprint []byte, at int64) []byte {
	data := binary.AppendVarint(ledger.AppendString([]byte{1}, "b"), at)
	data = ledger.AppendString(ledger.AppendString(data, key), fingerprint)
	return ledger.Seal(ledger.AppendString(binary.AppendVarint(data, 0), ledger.Seal(release1Batch(at), 1)), 1)
}

func TestRepeatsOfWhatRelease1StoredOrQueuedAreKnown(t *testing.T) {
	t.Parallel()
	migration, err := os.ReadFile("../sqlstore/migrations/0008_board_idempotency.sql")
	testkit.OK(t, err)
	eachMemoryScorer(t, func(t *testing.T, s *scorer) {
		s.create(board.Draft{Name: "b"})
		now, sum := s.clock.Now(), sha256.Sum256(release1Batch(board.NoTimestamp))
		fingerprint, literal := sum[:16], `x'%x'`
		if s.place.Database != "" {
			literal = `'\x%x'`
		}
		key := func(name string) string { return fmt.Sprint(member.User, " ", name) }
		s.place.Exec(t, fmt.Sprintf(`
			CREATE TABLE board_receipts (board BIGINT, key TEXT, fingerprint BYTEA, created_at BIGINT);
			CREATE TABLE ledger_ids (stream TEXT, id TEXT, position BIGINT, created_at BIGINT);
			INSERT INTO board_receipts VALUES (1, '%s', `+literal+`, %[3]d);
			INSERT INTO ledger_ids VALUES ('clicks', 'stored', 1, %[3]d);
			%[4]s`, key("stored"), fingerprint, now.UnixMicro(), migration))
		s.trimIdempotencyRecords() // which must leave them for a day

		testkit.OK(t, s.Receive(t.Context(), [][]byte{
			release1Message(key("stored"), fingerprint, now.UnixNano()),
			release1Message(key("queued"), fingerprint, now.UnixNano()),
		}, ledger.OffsetCommit{Source: "scores", To: 2}))
		for _, name := range []string{"stored", "queued"} {
			testkit.OK(t, s.send("b", name, scoreEvent("amy", 1)))
			wantFault(t, "another body", s.send("b", name, scoreEvent("amy", 2)), fault.Invalid)
		}
		clicks := ledger.Stream{Store: s.store, Name: "clicks", Now: s.clock.Now}
		testkit.OK(t, clicks.Append(t.Context(), ledger.Record{ID: "stored", Data: []byte("again")}))
		testkit.Same(t, "batches", s.place.Count(t, "ledger_batches"), 1)
		s.shows("b", "", "1: amy=1")
	})
}

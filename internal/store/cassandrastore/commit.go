package cassandrastore

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"slices"
	"time"

	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/retry"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
)

const (
	// Claiming the slots may take applyTimeout, plus changeTimeout for each change. Finishing may take as long again.
	applyTimeout  = 5 * time.Second
	changeTimeout = 20 * time.Millisecond
	// claimTimeout is how long an intent may keep a later one waiting, since its node may have died.
	claimTimeout = 3 * time.Second
	claimPoll    = 10 * time.Millisecond
	// maxAttempts bounds how often a step is tried when it keeps losing races with other changes.
	maxAttempts = 50
)

var (
	errContended = unit.Contended("link")
	errLostRace  = errors.New("another change got there first")
)

// Commit implements unit.Committer. A unit that changes no link is passed on to the SQL store. Any other takes four
// steps, since Cassandra cannot change two partitions atomically, nor one together with SQL. The third step is the
// commit point:
//
//  1. An intent is opened in SQL.
//  2. A lightweight transaction claims each slot for the intent, if the slot is as the change expects.
//  3. The intent commits, in one transaction with all the other writes of the unit.
//  4. The lists and then the slots are written, and the intent is dropped.
//
// Anyone may abort an intent before the third step, and do the fourth after it.
func (s *Store) Commit(ctx context.Context, writes ...unit.Write) error {
	var (
		changes link.Changes
		inSQL   []unit.Write
	)
	for _, w := range writes {
		switch w := w.(type) {
		case link.Changes:
			changes = append(changes, w...)
		case link.UseVisit:
			inSQL = append(inSQL, s.sql.CountVisit(w))
		default:
			inSQL = append(inSQL, w)
		}
	}
	if len(changes) == 0 {
		return s.sql.Commit(ctx, inSQL...)
	}
	return s.apply(ctx, changes, func(intent int64, data []byte) (bool, error) {
		return s.sql.CommitIntent(ctx, intent, data, changes, inSQL...)
	})
}

// apply runs the steps of Commit. The third is commit, which reports false if the intent has been aborted.
func (s *Store) apply(
	ctx context.Context, changes []link.Change, commit func(intent int64, data []byte) (bool, error),
) error {
	edits := editsOf(changes)
	// The caller cannot cancel, because it would not know whether its change might still happen.
	ctx, timeout := context.WithoutCancel(ctx), applyTimeout+time.Duration(len(changes))*changeTimeout
	claiming, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if len(edits) == 1 {
		lock := s.slotLocks[maphash.Comparable(s.seed, edits[0].slotID)%uint64(len(s.slotLocks))]
		select {
		case lock <- struct{}{}:
			defer func() { <-lock }()
		case <-claiming.Done():
			return errContended
		}
	}
	var intent int64
	if err := retryContended(func() (err error) {
		intent, err = s.attempt(claiming, edits, func(id int64) (bool, error) { return commit(id, encodeChanges(changes)) })
		return err
	}); err != nil {
		return err
	}
	finishing, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := s.finish(finishing, intent, changes); err != nil {
		s.log.Warn("a change to links holds, but lists will show it only once the worker has finished it", "error", err)
	}
	return nil
}

// retryContended calls try again each time that it returns errLostRace, and gives up with errContended.
func retryContended(try func() error) error {
	if err := retry.Do(maxAttempts, retry.On(errLostRace), try); !errors.Is(err, errLostRace) {
		return err
	}
	return errContended
}

// attempt runs the first three steps of Commit, and returns the intent that has committed. It returns errLostRace if
// another node has aborted the intent.
func (s *Store) attempt(ctx context.Context, edits []slotEdit, commit func(int64) (bool, error)) (int64, error) {
	// Reading first finds most conflicts at a fraction of the cost.
	seen := make([]slotLinks, len(edits))
	if err := inParallel(len(edits), func(i int) (err error) {
		if seen[i], err = s.readSlot(ctx, edits[i].slotID); err == nil {
			_, err = edits[i].applyTo(seen[i])
		}
		return err
	}); err != nil {
		return 0, err
	}
	intent := newIntent(time.Now())
	if err := s.sql.OpenIntent(ctx, intent); err != nil {
		return 0, err
	}
	tried := make([]bool, len(edits))
	err := inParallel(len(edits), func(i int) error {
		tried[i] = true
		return s.claimSlot(ctx, &edits[i], intent, seen[i])
	})
	if err == nil {
		var committed bool
		if committed, err = commit(intent); committed {
			return intent, nil
		}
	}
	// A commit that has returned an error may still have happened, and then the intent cannot be aborted. A slot that
	// stays claimed here is released by its next reader or writer.
	if aborted, _ := s.abort(ctx, intent); aborted {
		_ = inParallel(len(edits), func(i int) error {
			if !tried[i] {
				return nil
			}
			return s.release(ctx, edits[i].slotID, intent)
		})
	}
	return 0, cmp.Or(err, errLostRace)
}

// claimSlot claims an edit's slot for an intent. It starts from the links that the slot is expected to have, and checks
// the edit's conditions again if it has others.
func (s *Store) claimSlot(ctx context.Context, e *slotEdit, intent int64, expected slotLinks) error {
	return retryContended(func() error {
		seen, err := s.tryClaim(ctx, e.slotID, intent, expected)
		switch {
		case err != nil || seen.claim == intent:
			return err
		case seen.claim != 0:
			err = s.awaitRelease(ctx, e.slotID, seen.claim, intent)
		default:
			expected = seen.links
			_, err = e.applyTo(expected)
		}
		return cmp.Or(err, errLostRace)
	})
}

// awaitRelease returns once another intent has lost its claim on a slot. The later of two intents waits, and the
// earlier one aborts the later, so they cannot wait for each other.
func (s *Store) awaitRelease(ctx context.Context, id slotID, other, ours int64) error {
	for {
		changes, open, err := s.readIntent(ctx, other)
		overdue := other < newIntent(time.Now().Add(-claimTimeout))
		switch {
		case err != nil:
			return err
		case !open && changes == nil:
			return s.release(ctx, id, other)
		case !open && overdue:
			s.takeovers.Add(1)
			return s.finish(ctx, other, changes)
		case open && (overdue || other > ours):
			if _, err := s.abort(ctx, other); err != nil {
				return err
			}
		case !pace.Wait(ctx, claimPoll):
			return errContended
		}
	}
}

// finish is the fourth step of Commit. It is safe to repeat, even after later changes to the same links.
func (s *Store) finish(ctx context.Context, intent int64, changes []link.Change) error {
	var rows []row
	for i := range changes {
		rows = append(rows, difference(rowsOf(changes[i].Old), rowsOf(&changes[i].New))...)
	}
	// An erased link's row in heads has its open roll-up too, and stays until DropLinkRollups.
	rows = slices.DeleteFunc(rows, func(r row) bool { return r.table == linkByIDTable && r.deleted })
	if err := s.write(ctx, rows); err != nil {
		return err
	}
	edits := editsOf(changes)
	if err := inParallel(len(edits), func(i int) error { return s.publish(ctx, &edits[i], intent) }); err != nil {
		return err
	}
	return s.sql.DropIntent(ctx, intent)
}

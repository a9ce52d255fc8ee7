package cassandrastore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"shortlist/internal/lib/retry"
	"shortlist/internal/link"
)

// slotID names a slot: the partition with the links whose codes differ only in letter case. So one read answers a
// visit, and one claim covers both a link's key and its ConflictKey, which must stay free.
type slotID struct{ domain, folded string }

func slotOf(ref link.Ref) slotID { return slotID{ref.Domain, link.FoldCase(ref.Key)} }

// slotLinks is a slot's links as JSON, by key.
type slotLinks map[string]string

type slot struct {
	links slotLinks
	claim int64 // the intent that has claimed it, or 0
}

func encodeLink(l link.Link) string {
	if l.Totals, l.Used = (link.Totals{}), 0; l.Location == l.URL {
		l.Location = ""
	}
	text, _ := json.Marshal(l) // a link has no time that JSON cannot encode
	return string(text)
}

// link returns the link at a key, or link.ErrNotFound.
func (c slotLinks) link(key string, formerTTL time.Duration) (l link.Link, _ error) {
	text, found := c[key]
	if !found {
		return l, link.ErrNotFound
	}
	stored := struct {
		*link.Link

		Renews *bool `json:"renews"` // absent in format 1
	}{Link: &l}
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return l, fmt.Errorf("the link %q is damaged: %w", key, err)
	}
	l.Location, l.Renews = cmp.Or(l.Location, l.URL), *cmp.Or(stored.Renews, new(l.HasDefaultExpiry(formerTTL)))
	return l, nil
}

// slotEdit is the changes that an intent makes to one slot.
type slotEdit struct {
	slotID

	changes []link.Change
	indexes []int // of the changes, among all of the intent's
}

// vacates reports whether a change leaves nothing in Old's place, not even a tombstone.
func vacates(c *link.Change) bool { return c.New.ID == 0 }

// refOf returns the key at which a change's condition must hold.
func refOf(c *link.Change) link.Ref { return cmp.Or(c.Old, &c.New).Ref() }

func editsOf(changes []link.Change) (edits []slotEdit) {
	places := map[slotID]int{}
	add := func(i int, c link.Change) {
		id := slotOf(refOf(&c))
		if _, found := places[id]; !found {
			places[id], edits = len(edits), append(edits, slotEdit{slotID: id})
		}
		e := &edits[places[id]]
		e.changes, e.indexes = append(e.changes, c), append(e.indexes, i)
	}
	for i, c := range changes {
		if !vacates(&c) && slotOf(refOf(&c)) != slotOf(c.New.Ref()) { // the link leaves one slot, and enters another
			add(i, link.Change{Old: c.Old})
			c.Old = nil
		}
		add(i, c)
	}
	return edits
}

// applyTo returns a slot's links as they are after the edit, or a *link.ConflictError.
func (e *slotEdit) applyTo(before slotLinks) (slotLinks, error) {
	after := slotLinks{}
	maps.Copy(after, before)
	for i := range e.changes {
		c := &e.changes[i]
		key, old := refOf(c).Key, cmp.Or(c.Old, &link.Link{})
		stored, err := after.link(key, 0)
		if err != nil && !errors.Is(err, link.ErrNotFound) {
			return nil, err
		}
		if stored.ID != old.ID || stored.Version != old.Version {
			return nil, &link.ConflictError{Change: e.indexes[i]}
		}
		if delete(after, key); !vacates(c) {
			after[c.New.Ref().Key] = encodeLink(c.New)
		}
	}
	for i := range e.changes {
		if _, taken := after[e.changes[i].ConflictKey]; taken {
			return nil, &link.ConflictError{Change: e.indexes[i]}
		}
	}
	return after, nil
}

// readSlot returns a slot's links. A slot that is claimed changes at the instant when its intent commits, so the SQL
// store is asked whether that has happened.
func (s *Store) readSlot(ctx context.Context, id slotID) (links slotLinks, err error) {
	err = retryContended(func() error {
		query := s.session.Query(`SELECT links, claim FROM slots WHERE domain = ? AND folded = ?`, id.domain, id.folded)
		seen, err := queryFirst(ctx, query, func(s *slot) []any { return []any{(*map[string]string)(&s.links), &s.claim} })
		if links = seen.links; err != nil || seen.claim == 0 {
			return err
		}
		changes, open, err := s.readIntent(ctx, seen.claim)
		if err != nil || open {
			return err
		}
		for _, e := range editsOf(changes) {
			if e.slotID == id {
				links, err = e.applyTo(seen.links)
				return err
			}
		}
		// The intent was aborted, or has been finished since the slot was read.
		return cmp.Or(s.release(ctx, id, seen.claim), errLostRace)
	})
	return links, err
}

// tryClaim claims a slot for an intent if it has these links and no claim. It returns the slot as it is afterwards.
func (s *Store) tryClaim(ctx context.Context, id slotID, intent int64, links slotLinks) (slot, error) {
	applied, seen, err := s.compareAndSet(ctx,
		`UPDATE slots SET claim = ? WHERE domain = ? AND folded = ? IF claim = null AND links = ?`,
		intent, id.domain, id.folded, map[string]string(links))
	if applied {
		return slot{links, intent}, nil
	}
	links, _ = seen["links"].(map[string]string)
	claim, _ := seen["claim"].(int64)
	return slot{links, claim}, err
}

// release takes an intent's claim off a slot, if it is still there.
func (s *Store) release(ctx context.Context, id slotID, intent int64) error {
	return s.publish(ctx, &slotEdit{slotID: id}, intent)
}

// publish makes an edit and releases the slot, if the intent's claim is still there.
func (s *Store) publish(ctx context.Context, e *slotEdit, intent int64) error {
	put, erased := map[string]string{}, []string{}
	for i := range e.changes {
		c := &e.changes[i]
		if erased = append(erased, refOf(c).Key); !vacates(c) {
			put[c.New.Ref().Key] = encodeLink(c.New)
		}
	}
	erased = slices.DeleteFunc(erased, func(key string) bool { return put[key] != "" })
	_, _, err := s.compareAndSet(ctx,
		`UPDATE slots SET links = links + ?, links = links - ?, claim = null WHERE domain = ? AND folded = ? IF claim = ?`,
		put, erased, e.domain, e.folded, intent)
	return err
}

// compareAndSet runs a lightweight transaction, and returns the row that it saw if it was not applied. One that has
// failed may still take effect, so it is run again: Paxos finishes the first before it tests the second, and each of
// our statements can tell its own effect from another's.
func (s *Store) compareAndSet(
	ctx context.Context, statement string, args ...any,
) (applied bool, seen map[string]any, err error) {
	const attempts = 3
	isRetryable := func(err error) bool {
		_, noQuorum := errors.AsType[*gocql.RequestErrUnavailable](err)
		return !noQuorum && ctx.Err() == nil
	}
	err = retry.Do(attempts, isRetryable, func() (err error) {
		seen = map[string]any{}
		applied, err = s.session.Query(statement, args...).MapScanCASContext(ctx, seen)
		return err
	})
	return applied && err == nil, seen, unavailable(err)
}

package conformance

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
	"shortlist/internal/store/enginetest"
)

// bulkLinks is how many links a bulkNode has, which is three batches of a job.
const bulkLinks = 205

// linkStore is for embedding, which its method Links would otherwise prevent.
type linkStore = enginetest.Links

// interruptedLinks calls a function in place of one commit that changes links.
type interruptedLinks struct {
	linkStore

	countdown atomic.Int64
	instead   func(ctx context.Context, commit func() error) error
}

func (s *interruptedLinks) Commit(ctx context.Context, writes ...unit.Write) error {
	commit := func() error { return s.linkStore.Commit(context.WithoutCancel(ctx), writes...) }
	changesLinks := slices.ContainsFunc(writes, func(w unit.Write) bool { _, is := w.(link.Changes); return is })
	if changesLinks && s.countdown.Add(-1) == 0 {
		return s.instead(ctx, commit)
	}
	return commit()
}

// bulkNode runs bulk changes on the root user's links.
type bulkNode struct {
	*node

	interrupted *interruptedLinks
	jobs        *jobNode
	changer     *link.BulkChanger
}

func eachBulkNode(t *testing.T, test func(*testing.T, *bulkNode)) {
	eachNode(t, 0, func(t *testing.T, n *node) {
		_, err := n.Accounts.Bootstrap(t.Context(), "")
		testkit.OK(t, err)
		b := &bulkNode{node: n, interrupted: &interruptedLinks{linkStore: n.links}}
		n.links = b.interrupted
		n.start(n.Policy, n.links)
		drafts := make([]link.Draft, bulkLinks)
		for i := range drafts {
			drafts[i] = draft(fmt.Sprint("link", i), "")
		}
		_, err = n.Create(t.Context(), account.Root, drafts, "")
		testkit.OK(t, err)
		b.startRunner()
		test(t, b)
	})
}

func (b *bulkNode) startRunner() {
	b.jobs = newJobNode(b.t, b.store, job.Spec{}, echoJob)
	b.changer = link.NewBulkChanger(b.Service, b.jobs.Runner)
	b.jobs.run()
}

// inSecondBatch starts a job, and returns its ID once it is about to commit its second batch. That commit is made when
// the job's attempt has been told to stop.
func (b *bulkNode) inSecondBatch(start func() (*job.Job, error)) (id int64, committed <-chan error) {
	reached, outcome := make(chan struct{}), make(chan error, 1)
	b.interrupted.instead = func(ctx context.Context, commit func() error) error {
		close(reached)
		<-ctx.Done()
		outcome <- commit()
		return ctx.Err() // so the job does not learn what has become of it
	}
	b.interrupted.countdown.Store(2)
	j, err := start()
	testkit.OK(b.t, err)
	<-reached
	return j.ID, outcome
}

func (b *bulkNode) tagAll() (*job.Job, error) {
	change := link.BulkChange{Action: link.AddTag, Tag: "new"}
	return b.changer.Start(b.t.Context(), account.Root, link.Query{}, change, b.clock.Now().Add(time.Second))
}

func (b *bulkNode) result(id int64, state job.State) (r link.BulkResult) {
	b.t.Helper()
	testkit.OK(b.t, json.Unmarshal(b.jobs.await(id, state).Result, &r))
	return r
}

func (b *bulkNode) tagged() int {
	page, err := b.List(b.t.Context(), account.Root, link.Query{Tags: []string{"new"}, Limit: link.MaxPage})
	testkit.OK(b.t, err)
	return len(page.Links)
}

func TestACancelledBulkJobChangesNoMoreAndCanBeUndone(t *testing.T) {
	t.Parallel()
	eachBulkNode(t, func(t *testing.T, b *bulkNode) {
		id, committed := b.inSecondBatch(b.tagAll)
		testkit.OK(t, b.jobs.Cancel(t.Context(), account.Root, id))
		testkit.Contains(t, fmt.Sprint(<-committed), "has been cancelled")
		r := b.result(id, job.Cancelled)
		testkit.Same(t, "counted, tagged and recorded", []int{int(r.Changed), b.tagged(), b.place.Count(t, "link_history")},
			[]int{100, 100, 100})

		undone, j, err := b.changer.Undo(t.Context(), account.Root, r.UndoID)
		testkit.OK(t, err)
		testkit.Same(t, "undone at once", []any{undone, j == nil, b.tagged()}, []any{link.BulkResult{Changed: 100}, true, 0})
	})
}

func TestABulkJobAndItsUndoResumeAndCountEachLinkOnce(t *testing.T) {
	t.Parallel()
	eachBulkNode(t, func(t *testing.T, b *bulkNode) {
		restartDuring := func(start func() (*job.Job, error)) link.BulkResult {
			id, committed := b.inSecondBatch(start)
			b.jobs.stop()
			testkit.OK(t, <-committed)
			b.startRunner()
			return b.result(id, job.Done)
		}
		r := restartDuring(b.tagAll)
		testkit.Same(t, "tagged", []any{r, b.tagged()},
			[]any{link.BulkResult{Changed: bulkLinks, UndoID: r.UndoID}, bulkLinks})

		b.edit(account.Root, "link7", link.Fields{Tags: &[]string{"new", "more"}})
		undo := func() (*job.Job, error) { return b.changer.StartUndo(t.Context(), account.Root, r.UndoID) }
		testkit.Same(t, "undone", []any{restartDuring(undo), b.tagged(), b.history("link8")}, []any{
			link.BulkResult{Changed: bulkLinks - 1, Skipped: 1, SkippedCodes: []string{"link7"}},
			1,
			[]string{"3 edited tags", "2 edited tags", "1 created url,renews"},
		})

		b.edit(account.Root, "link8", link.Fields{Tags: &[]string{"new", "more"}})
		_, j, err := b.changer.Undo(t.Context(), account.Root, r.UndoID)
		testkit.OK(t, err)
		testkit.Same(t, "undone again", []any{b.result(j.ID, job.Done), b.tagged()},
			[]any{link.BulkResult{Unchanged: bulkLinks - 2, Skipped: 2, SkippedCodes: []string{"link7", "link8"}}, 2})
	})
}

package conformance

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/lib/unit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/store/sqlstore"
)

func TestOneTimeLinks(t *testing.T) {
	t.Parallel()
	eachJobStore(t, func(t *testing.T, store *sqlstore.Store, place enginetest.Place) {
		ctx := t.Context()
		user := &account.SaveUser{User: &account.User{Email: "amy@example.com", CreatedAt: noon}}
		testkit.OK(t, store.Commit(ctx, user))
		mailed := func(hash string, user int64) account.OneTimeLink {
			l := account.OneTimeLink{
				Hash: []byte(hash), Purpose: account.ToConfirm, Delivery: account.Mailed, Email: "amy@example.com", User: user,
				ExpiresAt: noon,
			}
			if user == 0 {
				l.Purpose = account.ToSignUp
			}
			return l
		}
		testkit.OK(t, store.Commit(ctx, mailed("a", user.ID), mailed("b", user.ID), mailed("no user's", 0)))
		testkit.Same(t, "for a user with another email", unit.IsConflict(store.Commit(ctx, mailed("c", 1))), true)
		testkit.OK(t, store.Commit(ctx, account.DropLinks{User: user.ID, Only: account.Shown}))
		got, err := store.OneTimeLink(ctx, []byte("a"))
		testkit.Same(t, "read back", []any{got, err}, []any{mailed("a", user.ID), nil})

		use := func(int) bool { return unit.IsConflict(store.Commit(ctx, account.UseLink{Hash: []byte("a")})) }
		testkit.Same(t, "conflicts among uses at once", testkit.Race(4, use), map[bool]int{false: 1, true: 3})
		for _, drop := range []unit.Write{
			account.DropLinks{User: user.ID},
			account.EvictHolder{User: user.ID, At: noon},
			account.DeleteUser{ID: user.ID, Version: 1},
		} {
			testkit.OK(t, store.Commit(ctx, mailed("c", user.ID), drop))
			_, err := store.OneTimeLink(ctx, []byte("c"))
			testkit.Same(t, "gone, and those left",
				[]any{errors.Is(err, account.ErrNotFound), place.Count(t, "one_time_links")}, []any{true, 1})
		}
		dropped, err := store.DropExpiredOneTimeLinks(ctx, noon.Add(time.Second), 10)
		testkit.Same(t, "expired", []any{dropped, err}, []any{1, nil})
	})
}

func TestOnlyOneNodeMovesACursor(t *testing.T) {
	t.Parallel()
	eachJobStore(t, func(t *testing.T, store *sqlstore.Store, _ enginetest.Place) {
		for want := range 3 {
			cursor, err := job.LoadCursor[int](t.Context(), store, "test")
			testkit.Same(t, "the cursor", []any{cursor.At, err}, []any{want, nil})
			cursor.At++
			save := func(int) bool { return unit.IsConflict(store.Commit(t.Context(), cursor.Save())) }
			testkit.Same(t, "conflicts", testkit.Race(4, save), map[bool]int{false: 1, true: 3})
		}
	})
}

func TestAJobWithLongRetriesOutlastsTheUsualLimit(t *testing.T) {
	t.Parallel()
	var attempts atomic.Int64
	flaky := func(context.Context, *job.Attempt, string) (string, error) {
		if attempts.Add(1) <= job.MaxFailures {
			return "", fault.MailUnavailable.New("not now")
		}
		return "", nil
	}
	n := newJobNode(t, enginetest.SQLite(t).Open(t), job.Spec{LongRetry: true}, flaky)
	n.FirstBackoff = time.Microsecond
	n.await(n.run().enqueue(jobOwner, ""), job.Done)
}

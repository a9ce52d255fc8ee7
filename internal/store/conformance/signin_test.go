package conformance

import (
	"net/netip"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"shortlist/internal/account"
	"shortlist/internal/account/twofactor"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/store/sqlstore"
)

const signInEmail = "amy@example.com"

// signInFixture is a store with one user, who has a second factor and a session.
type signInFixture struct {
	t     *testing.T
	store *sqlstore.Store
	clock *testkit.Clock
	user  account.User

	session, secret string
	recoveryCodes   []string
}

func eachSignInFixture(t *testing.T, test func(*testing.T, *signInFixture)) {
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		f := &signInFixture{t: t, store: place.Open(t), clock: testkit.NewClock(), secret: twofactor.NewSecret()}
		accounts, factors := f.node()
		_, err := accounts.Bootstrap(t.Context(), "")
		testkit.OK(t, err)
		f.user, _, err = accounts.CreateUser(t.Context(), account.Root, account.UserFields{Email: new(signInEmail)})
		testkit.OK(t, err)
		f.session = f.begin()
		f.recoveryCodes, err = factors.SetUp(t.Context(), account.Browser{}, f.session,
			twofactor.SetUpForm{Secret: f.secret, NewCode: f.code(0)})
		testkit.OK(t, err)
		f.clock.Advance(time.Hour)
		test(t, f)
	})
}

// node returns services that share nothing but the store with any others, as after a restart or on another node.
func (f *signInFixture) node() (*account.Service, *twofactor.Service) {
	accounts := account.NewService(account.Policy{Now: f.clock.Now}, f.store, event.NewFeed(f.store))
	return accounts, twofactor.NewService(accounts, f.store)
}

// begin takes the first step of signing in, and returns its token.
func (f *signInFixture) begin() string {
	accounts, _ := f.node()
	u, err := f.store.User(f.t.Context(), account.UserRef{ID: f.user.ID})
	testkit.OK(f.t, err)
	in, err := accounts.BeginSignIn(f.t.Context(), &u, account.BySSO, account.Browser{})
	testkit.OK(f.t, err)
	return in.Token
}

// code returns what the app shows so many steps from now.
func (f *signInFixture) code(steps time.Duration) string {
	code, err := totp.GenerateCode(f.secret, f.clock.Now().Add(steps*30*time.Second))
	testkit.OK(f.t, err)
	return code
}

// finish takes the second step on a node of its own, and returns "ok" or the error's code.
func (f *signInFixture) finish(token, code string) string {
	_, factors := f.node()
	if _, err := factors.SignIn(f.t.Context(), account.Browser{}, token, code); err != nil {
		return fault.From(err).Code().String()
	}
	return "ok"
}

// race gives a code for n sign-ins at once, and counts the outcomes.
func (f *signInFixture) race(n int, code string) map[string]int {
	tokens := make([]string, n)
	for i := range tokens {
		tokens[i] = f.begin()
	}
	return testkit.Race(n, func(i int) string { return f.finish(tokens[i], code) })
}

func TestACodeWorksOnceEvenInARace(t *testing.T) {
	t.Parallel()
	eachSignInFixture(t, func(t *testing.T, f *signInFixture) {
		for _, code := range []string{f.code(-1), f.recoveryCodes[0], f.code(1)} {
			testkit.Same(t, "four at once", f.race(4, code), map[string]int{"ok": 1, "wrong_code": 3})
		}
		testkit.Same(t, "one from before the latest that was used", f.finish(f.begin(), f.code(0)), "wrong_code")
		f.clock.Advance(time.Hour)
		testkit.Same(t, "one that is two steps early", f.finish(f.begin(), f.code(2)), "wrong_code")

		token := f.begin()
		outcomes := testkit.Race(4, func(i int) string { return f.finish(token, f.recoveryCodes[i+1]) })
		stored, err := f.store.Factor(t.Context(), f.user.ID)
		testkit.Same(t, "four codes for one sign-in", []any{outcomes, len(stored.RecoveryHashes), err},
			[]any{map[string]int{"ok": 1, "credentials_expired": 3}, 8, nil})
	})
}

func TestWrongCodesAreLimitedOverAllNodes(t *testing.T) {
	t.Parallel()
	eachSignInFixture(t, func(t *testing.T, f *signInFixture) {
		for range 6 {
			testkit.Same(t, "without the first step", f.finish("no token", "wrong"), "credentials_expired")
		}
		testkit.Same(t, "eight at once", f.race(8, "wrong"), map[string]int{"wrong_code": 5, "rate_limited": 3})
		for _, wait := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute} {
			f.clock.Advance(wait - time.Second)
			testkit.Same(t, "a right code too soon", f.finish(f.begin(), f.code(0)), "rate_limited")
			f.clock.Advance(time.Second)
			testkit.Same(t, "after the wait", f.race(2, "wrong"), map[string]int{"wrong_code": 1, "rate_limited": 1})
		}
		_, factors := f.node()
		testkit.Same(t, "turning it off", fault.Is(factors.TurnOff(t.Context(), f.session, f.code(0)), fault.Throttled), true)
		testkit.Same(t, "a recovery code", f.finish(f.begin(), f.recoveryCodes[0]), "ok")
		testkit.Same(t, "the app after that", f.finish(f.begin(), f.code(0)), "ok")
	})
}

func TestASignInCannotSlipPastANewFactor(t *testing.T) {
	t.Parallel()
	eachSignInFixture(t, func(t *testing.T, f *signInFixture) {
		accounts, _ := f.node()
		_, err := accounts.BeginSignIn(t.Context(), &f.user, account.ByPassword, account.Browser{})
		testkit.Same(t, "for the user as read before the set-up", fault.From(err).Code(), fault.Contended)
	})
}

func TestASessionsLastUseIsStoredAfterItsRequest(t *testing.T) {
	t.Parallel()
	eachSignInFixture(t, func(t *testing.T, f *signInFixture) {
		accounts, _ := f.node()
		idleFor := func() time.Duration {
			session, _, err := accounts.SessionUser(t.Context(), f.session)
			testkit.OK(t, err)
			return f.clock.Now().Sub(session.UsedAt)
		}
		_, err := accounts.AuthenticateSession(t.Context(), f.session)
		testkit.Same(t, "the request has written nothing", []any{idleFor(), err}, []any{time.Hour, nil})
		testkit.OK(t, accounts.SaveUsage(t.Context()))
		testkit.Same(t, "the use is stored", idleFor(), 0)
	})
}

func TestALongRequestStopsWithItsSession(t *testing.T) {
	t.Parallel()
	eachSignInFixture(t, func(t *testing.T, f *signInFixture) {
		accounts, _ := f.node()
		caller, err := accounts.AuthenticateSession(t.Context(), f.session)
		testkit.OK(t, err)
		testkit.OK(t, accounts.EndSession(t.Context(), caller, signInEmail, account.SessionID(f.session)))
		_, err = caller.Current(t.Context())
		testkit.Same(t, "it is refused", fault.Is(err, fault.Unauthenticated), true)
	})
}

func TestALongRequestStopsWhenItsUserSignsOut(t *testing.T) {
	t.Parallel()
	eachSignInFixture(t, func(t *testing.T, f *signInFixture) {
		accounts, _ := f.node()
		caller, err := accounts.AuthenticateSession(t.Context(), f.session)
		testkit.OK(t, err)
		testkit.OK(t, accounts.SignOut(t.Context(), f.session))
		_, err = caller.Current(t.Context())
		testkit.Same(t, "it is refused", fault.Is(err, fault.Unauthenticated), true)
	})
}

func TestACallerWhoIsAMomentOldMakesNoKey(t *testing.T) {
	t.Parallel()
	eachSignInFixture(t, func(t *testing.T, f *signInFixture) {
		ctx := t.Context()
		accounts, _ := f.node()
		_, err := accounts.CreateWorkspace(ctx, account.Root, account.WorkspaceFields{Slug: new("team")})
		testkit.OK(t, err)
		_, _, err = accounts.SetMember(ctx, account.Root, "team", signInEmail, account.Owner)
		testkit.OK(t, err)
		caller, err := accounts.AuthenticateSession(ctx, f.session)
		testkit.OK(t, err)
		owner, err := accounts.InWorkspace(ctx, caller, "team")
		testkit.OK(t, err)
		makesKey := func(c account.Caller) bool {
			_, _, err := accounts.CreateKey(ctx, c, "", account.KeyFields{})
			return err == nil
		}
		testkit.Same(t, "at first", []bool{makesKey(owner), makesKey(caller)}, []bool{true, true})
		_, err = accounts.RemoveMember(ctx, account.Root, "team", signInEmail)
		testkit.OK(t, err)
		testkit.Same(t, "a removed owner", makesKey(owner), false)
		testkit.OK(t, f.store.Commit(ctx, account.EvictHolder{User: f.user.ID, At: f.clock.Now()}))
		testkit.Same(t, "an evicted holder", makesKey(caller), false)
	})
}

func TestADeletedWorkspaceHasNoSlug(t *testing.T) {
	t.Parallel()
	eachSignInFixture(t, func(t *testing.T, f *signInFixture) {
		accounts, _ := f.node()
		w, err := accounts.CreateWorkspace(t.Context(), account.Root, account.WorkspaceFields{Slug: new("team")})
		testkit.OK(t, err)
		testkit.OK(t, accounts.DeleteWorkspace(t.Context(), account.Root, "team"))
		for _, ids := range [][]int64{{w.ID}, {w.ID, f.user.ID}} {
			slugs, err := accounts.Slugs(t.Context(), ids)
			testkit.Same(t, "its slug", []any{slugs[w.ID], err}, []any{"(deleted)", nil})
		}
	})
}

func TestSignInsFromElsewhereCancelNoneOfTheUsersOwn(t *testing.T) {
	t.Parallel()
	eachSignInFixture(t, func(t *testing.T, f *signInFixture) {
		ctx := t.Context()
		accounts, _ := f.node()
		_, err := accounts.EditUser(ctx, account.Root, signInEmail, account.UserFields{Admin: new(true)})
		testkit.OK(t, err)
		operators, err := accounts.NewOperatorLink(ctx, account.Caller{Admin: true, Local: true}, signInEmail)
		testkit.OK(t, err)
		own := f.begin()
		u, err := f.store.User(ctx, account.UserRef{ID: f.user.ID})
		testkit.OK(t, err)
		f.clock.Advance(time.Second)
		for range account.MaxPendingSignIns {
			_, err := accounts.BeginSignIn(ctx, &u, account.ByPassword, account.Browser{Address: netip.IPv6Loopback()})
			testkit.OK(t, err)
		}
		_, err = accounts.UserOfOperatorLink(ctx, operators.Token)
		testkit.Same(t, "the operator's link, and the user's code", []any{err, f.finish(own, f.code(0))}, []any{nil, "ok"})

		_, err = accounts.EditUser(ctx, account.Root, signInEmail, account.UserFields{Admin: new(false)})
		testkit.OK(t, err)
		_, err = accounts.UserOfOperatorLink(ctx, operators.Token)
		testkit.Same(t, "the link works for someone who is no administrator any more", err == nil, false)
	})
}

func TestSignInsAreBoundedAndDroppedOnceExpired(t *testing.T) {
	t.Parallel()
	eachSignInFixture(t, func(t *testing.T, f *signInFixture) {
		for range account.MaxPendingSignIns + 1 {
			f.begin()
		}
		for _, step := range []struct {
			wait              time.Duration
			pending, sessions int
		}{{0, 0, 0}, {11 * time.Minute, account.MaxPendingSignIns, 0}, {30 * duration.Day, 0, 1}} {
			f.clock.Advance(step.wait)
			pending, pendingErr := f.store.DropPendingSignIns(t.Context(), f.clock.Now(), 100)
			sessions, err := f.store.DropSessions(t.Context(), f.clock.Now(), 100)
			testkit.Same(t, "what is dropped", []any{pending, pendingErr, sessions, err},
				[]any{step.pending, nil, step.sessions, nil})
		}
	})
}

package conformance

import (
	"fmt"
	"slices"
	"testing"

	"shortlist/internal/account"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/lib/unit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/store/sqlstore"
)

// ssoAccounts is a service that gives accounts to the domain example.com.
type ssoAccounts struct {
	*account.Service

	t     *testing.T
	store *sqlstore.Store
}

func eachSSOAccounts(t *testing.T, test func(*testing.T, ssoAccounts)) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		store := place.Open(t)
		policy := account.Policy{SSO: true, SSODomains: []string{"example.com"}, Now: testkit.NewClock().Now}
		s := ssoAccounts{account.NewService(policy, store, event.NewFeed(store)), t, store}
		_, err := s.Bootstrap(t.Context(), "")
		testkit.OK(t, err)
		test(t, s)
	})
}

func profileOf(subject, email string, groups ...string) *account.Profile {
	return &account.Profile{
		Issuer: "https://id.example", Subject: subject, Email: email, EmailVerified: true, Groups: groups,
	}
}

// signIn returns the profile's user as the store then has them.
func (s ssoAccounts) signIn(p *account.Profile) account.User {
	s.t.Helper()
	_, _, err := s.UserOfProfile(s.t.Context(), p)
	testkit.OK(s.t, err)
	u, err := s.store.BoundUser(s.t.Context(), p.Issuer, p.Subject)
	testkit.OK(s.t, err)
	return u
}

func (s ssoAccounts) edit(email string, f account.UserFields) account.User {
	s.t.Helper()
	u, err := s.EditUser(s.t.Context(), account.Root, email, f)
	testkit.OK(s.t, err)
	return u
}

func TestASubjectHasOneAccountAndAnAccountOneSubject(t *testing.T) {
	eachSSOAccounts(t, func(t *testing.T, s ssoAccounts) {
		ids := testkit.Race(4, func(i int) any {
			u, _, err := s.UserOfProfile(t.Context(), profileOf("amy", fmt.Sprintf("amy%d@example.com", i%2)))
			return [2]any{u.ID, err}
		})
		amy := s.signIn(profileOf("amy", "amy@example.com"))
		testkit.Same(t, "one subject's first sign-ins", ids, map[any]int{[2]any{amy.ID, nil}: 4})
		bound := testkit.Race(4, func(i int) bool {
			_, _, err := s.UserOfProfile(t.Context(), profileOf(fmt.Sprint("zed", i), "zed@example.com"))
			return err == nil
		})
		testkit.Same(t, "the subjects that got one email", bound, map[bool]int{true: 1, false: 3})

		twin := account.User{Email: "twin@example.com", CreatedAt: amy.CreatedAt, SSO: amy.SSO}
		err := s.store.Commit(t.Context(), &account.SaveUser{User: &twin})
		testkit.Same(t, "a second account is a conflict", unit.IsConflict(err), true)
		for _, other := range [][2]string{{"https://id.example", "Amy"}, {"https://other.example", "amy"}, {"", ""}} {
			_, err := s.store.BoundUser(t.Context(), other[0], other[1])
			testkit.Same(t, fmt.Sprint("the user of ", other), err, account.ErrNotFound)
		}

		moved := profileOf("1", "amy@example.com")
		moved.Issuer = "https://other.example"
		testkit.Same(t, "the account after a change of provider", s.signIn(moved).ID, amy.ID)
	})
}

func TestAnEmailFollowsTheProvider(t *testing.T) {
	eachSSOAccounts(t, func(t *testing.T, s ssoAccounts) {
		first := s.signIn(profileOf("amy", "amy@example.com"))
		testkit.Same(t, "the user after the same again", s.signIn(profileOf("amy", "amy@example.com")), first)
		s.signIn(profileOf("zed", "zed@example.com"))

		u := s.signIn(profileOf("amy", "zed@example.com"))
		testkit.Contains(t, u.SSO.Warning, "another account has it")
		unverified := profileOf("amy", "boss@example.com")
		unverified.EmailVerified = false
		testkit.Same(t, "after a taken and an unverified one", s.signIn(unverified).Email, "amy@example.com")

		s.edit("amy@example.com", account.UserFields{Email: new("chosen@example.com")})
		testkit.Same(t, "an administrator's choice", s.signIn(profileOf("amy", "amy@example.com")).Email,
			"chosen@example.com")
		u = s.signIn(profileOf("amy", "new@example.org"))
		testkit.Same(t, "after a change", []any{u.ID, u.Email, u.SSO.Warning}, []any{first.ID, "new@example.org", ""})
	})
}

func TestTheProviderReplacesOnlyItsOwnGroups(t *testing.T) {
	eachSSOAccounts(t, func(t *testing.T, s ssoAccounts) {
		const amy = "amy@example.com"
		check := func(what string, u account.User, want string) {
			t.Helper()
			testkit.Same(t, "all groups and the provider's "+what, fmt.Sprint(u.Groups, u.SSO.Groups), want)
		}
		check("at first", s.signIn(profileOf("amy", amy, "B", "a", "b ", "", "nul\x00")), "[a b] [a b]")
		check("after an edit", s.edit(amy, account.UserFields{Groups: &[]string{"A", "local"}}), "[a local] [a]")
		check("when both give one", s.signIn(profileOf("amy", amy, "b", "local")), "[b local] [b]")
		check("without a claim", s.signIn(profileOf("amy", amy)), "[local] []")

		many := make([]string, account.MaxProviderGroups+1)
		for i := range many {
			many[i] = fmt.Sprint("group ", i)
		}
		u := s.signIn(profileOf("amy", amy, many...))
		testkit.Contains(t, u.SSO.Warning, "only the first 500")
		testkit.Same(t, "saved as they were read", s.edit(amy, account.UserFields{Groups: &u.Groups}).SSO, u.SSO)
		u, _, err := s.SetMembership(t.Context(), account.Root, amy, "more", true)
		testkit.OK(t, err)
		testkit.Same(t, "one more", []any{len(u.Groups), slices.Contains(u.Groups, "more")}, []any{502, true})

		testkit.OK(t, s.Unbind(t.Context(), account.Root, amy))
		u, err = s.User(t.Context(), account.Root, amy)
		testkit.OK(t, err)
		check("without the binding", u, "[local more] []")
	})
}

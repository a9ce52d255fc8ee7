package e2e

import (
	"fmt"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func (s *server) resetLink(email string) *client.PasswordLink {
	s.t.Helper()
	link, err := s.ResetPassword(s.t.Context(), email)
	testkit.OK(s.t, err)
	return &link
}

func TestVerifyingEndsAnInvitationThatItsOwnerHasKept(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		s := start(t, place)
		sales := s.team("sales")
		kept := sales.add(amy, "owner").invite(sales, zed)
		refused(t, s.api("PATCH", "/users/"+zed, `{"role": "admin"}`), 409, amy+" invited this user")
		testkit.Contains(t, s.must("PATCH /users/"+zed, `{"role": "admin", "verified": true}`).body, `"invited_by":"`+amy)
		testkit.Same(t, "the kept link, and a new one", []int{s.accept(kept), s.accept(s.resetLink(zed))}, []int{404, 303})
	})
}

func TestAnAdministratorVouchesForAHolderOrEvictsThem(t *testing.T) {
	t.Parallel()
	const kim = "kim@example.com"
	s := start(t, enginetest.SQLite(t))
	admin, sales := s.viewer("admin@example.com", "admin"), s.team("sales")
	owner := sales.add(amy, "owner")
	hold := func(email string) *viewer {
		s.accept(owner.invite(sales, email))
		return &viewer{s.withKey(client.NewKey{User: email}), s.signIn(email)}
	}
	has := func(v *viewer, email string) []any {
		u := s.account(email)
		return []any{u.Verified, u.TwoFactor, s.signedIn(v.cookie), v.statusOf("GET /me", "")}
	}

	colleague := hold(zed)
	testkit.Same(t, "where they start", colleague.see("/-/").header.Get("Location"), "/-/?workspace=sales")
	s.plantSecondFactor(zed)
	testkit.Contains(t, admin.see("/-/users/"+zed).body, amy+"</bdi> invited them", "is in use", "whoever held it")
	shows(t, admin.change("/-/users/"+zed, "edit", "verified", "on"), 200, "Vouch for whoever", amy, "evicts")
	testkit.Same(t, "verified before the confirmation", s.isVerified(zed), false)
	admin.change("/-/users/"+zed, "edit", "verified", "on", "confirmed", "1")
	testkit.Same(t, "someone who is vouched for", has(colleague, zed), []any{true, true, true, 200})

	squatter := hold(kim)
	s.plantSecondFactor(kim)
	fresh := s.resetLink(kim)
	testkit.Same(t, "until the link is used", has(squatter, kim), []any{false, true, true, 200})
	s.accept(fresh)
	testkit.Same(t, "someone who is evicted", has(squatter, kim), []any{true, false, false, 401})
}

func TestAnOwnerCannotCancelAnAdministratorsLink(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	sales := s.team("sales")
	owner := sales.add(amy, "owner")
	owner.invite(sales, zed)
	link := s.resetLink(zed)
	owner.must("DELETE "+sales.path("members", zed), "")
	testkit.Same(t, "a link for the owner", owner.invite(sales, zed), nil)
	owner.must("DELETE "+sales.path("members", zed), "")
	testkit.Same(t, "the administrator's link", s.accept(link), 303)
}

func TestInvitingOwnersGainsNoInvitations(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	sales := s.team("sales")
	owner := sales.add(amy, "owner")
	for i := range 200 {
		owner.invite(sales, fmt.Sprint(i, "@example.com"))
	}
	invited := s.withKey(client.NewKey{User: "0@example.com"})
	refused(t, invited.api("PUT", sales.path("members", zed), `{"role": "owner"}`), 429, "owners have invited too many")
}

func TestNoWorkspaceIsNamedLikeThePersonalOne(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	for _, name := range []string{" PERSONAL", "All  workspaces"} {
		refused(t, s.api("POST", "/workspaces", `{"slug": "0", "name": "`+name+`"}`), 422, "a meaning of its own")
	}
}

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// mailForms are the dashboard's forms that need a mail server. The tests here post them.
var mailForms = []string{"account confirm", "mail test"}

func (s *server) setPasswordBy(token string) reply {
	return s.submit("/-/reset", []string{"token", token, "password", password})
}

func (s *server) isVerified(email string) bool {
	return decode[client.User](s.t, s.as(adminKey).must("GET /users/"+email, ""), 200).Verified
}

// askFrom posts an address to a form, as a stranger on the nth network.
func (s *server) askFrom(n int, path, email string) reply {
	return s.submit(path, []string{"email", email}, "X-Forwarded-For", fmt.Sprint("192.0.2.", n))
}

func TestAnAdministratorsLinksAreMailedAndShown(t *testing.T) {
	t.Parallel()
	s, inbox := startWithMail(t)
	made := decode[client.CreatedUser](t, s.api("POST", "/users", `{"email": "amy@example.com"}`), 201)
	invitation := inbox.Take(amy)
	testkit.Same(t, "the invitation", []any{made.Invitation.Mailed, invitation.Subject, invitation.From.Name},
		[]any{true, "You are invited to sho.rt", "Shortlist"})
	path, token := linkIn(t, invitation)
	shown := strings.TrimPrefix(made.Invitation.URL, "https://sho.rt")
	testkit.Same(t, "a scanner's visits", []int{s.visit(path).status, s.visit(path).status, s.visit(shown).status},
		[]int{200, 200, 200})
	testkit.Same(t, "signed in", s.signedIn(s.setPasswordBy(token).cookie()), true)
	testkit.Same(t, "both links after that", []int{s.visit(path).status, s.visit(shown).status}, []int{404, 404})

	s.must("POST /users/"+amy+"/reset", "")
	replaced, _ := linkIn(t, inbox.Take(amy))
	s.must("POST /users/"+amy+"/reset", "")
	path, _ = linkIn(t, inbox.Take(amy))
	testkit.Same(t, "two resets", []int{s.visit(replaced).status, s.visit(path).status}, []int{404, 200})
	s.must("PATCH /users/"+amy, `{"locked": true}`)
	s.must("PATCH /users/"+amy, `{"locked": false}`)
	testkit.Same(t, "after a lock", s.visit(path).status, 404)
	s.noMoreMail(inbox)
}

func TestAForgottenPassword(t *testing.T) {
	t.Parallel()
	s, inbox := startWithMail(t)
	v := s.viewer(amy, "admin")
	s.must("POST /users", `{"email": "locked@example.com", "password": "`+password+`"}`)
	s.must("PATCH /users/locked@example.com", `{"locked": true}`)
	testkit.Contains(t, s.visit("/-/sign-in").body, `href="/-/forgot?`)
	v.follow(v.post("/-/mail", "do", "test", "to", zed))
	inbox.Take(zed)

	ask := func(email string) reply {
		r := s.submit("/-/forgot", []string{"email", email}, "Host", "evil.example", "X-Forwarded-Host", "evil.example")
		r.header.Del("Date")
		return r
	}
	known := ask(" Amy@Example.com")
	testkit.Contains(t, v.follow(known).body, "If that address has an account")
	testkit.Same(t, "the answers for other addresses", []reply{ask(zed), ask("locked@example.com")}, []reply{known, known})
	testkit.Same(t, "a job for each", len(s.mailJobs()), 3)
	_, first := linkIn(t, inbox.Take(amy))
	ask(amy)
	second, _ := linkIn(t, inbox.Take(amy))
	testkit.Eventually(t, "an administrator sees which were sent", func() bool {
		return strings.Contains(v.see("/-/jobs/1").body, "has accepted") &&
			strings.Contains(v.see("/-/jobs/2").body, "No mail")
	})

	testkit.Same(t, "uses of the first link at once",
		testkit.Race(3, func(int) int { return s.setPasswordBy(first).status }), map[int]int{303: 1, 404: 2})
	testkit.Contains(t, s.visit(second).body, "no longer works", `href="/-/forgot"`)
	testkit.Same(t, "the earlier session", s.signedIn(v.cookie), false)
	v.must("GET /me", "")

	ask(amy)
	third, _ := linkIn(t, inbox.Take(amy))
	s.clock.Advance(duration.Day)
	testkit.Same(t, "after a day", s.visit(third).status, 404)
	s.noMoreMail(inbox)
}

func TestANewPasswordLeadsBackToWhereItWasNeeded(t *testing.T) {
	t.Parallel()
	s, inbox := startWithMail(t)
	s.member(client.NewUser{Email: amy, Password: password})
	testkit.Contains(t, s.visit("/-/sign-in?next=/plans").body, `href="/-/forgot?next=%2Fplans"`)
	cookie := s.submit("/-/forgot", []string{"email", amy, "next", "/plans"}).cookie()
	path, token := linkIn(t, inbox.Take(amy))
	next := s.visit(path, "Cookie", cookie).form("").Get("next")
	r := s.submit("/-/reset", []string{"token", token, "password", password, "next", next})
	testkit.Same(t, "where it leads", r.header.Get("Location"), "/plans")
}

func TestOneOwnerCannotUseUpAnInboxForAnother(t *testing.T) {
	t.Parallel()
	s, _ := startWithMail(t)
	sales := s.team("sales")
	first, second := sales.add(amy, "owner"), sales.add(zed, "owner")
	invite := func(by *server, tag int) int {
		return by.statusOf("PUT "+sales.path("members", fmt.Sprint("kim+", tag, "@example.com")), `{"role": "viewer"}`)
	}
	for tag := range 20 {
		invite(first, tag)
	}
	testkit.Same(t, "one more by each", []int{invite(first, 20), invite(second, 20)}, []int{429, 200})
}

func TestStrangersCannotFloodAnInboxOrCancelAnInvitation(t *testing.T) {
	t.Parallel()
	s, inbox := startWithMail(t, "--sign-up")
	made := decode[client.CreatedUser](t, s.api("POST", "/users", `{"email": "amy@example.com"}`), 201)
	invitation, _ := linkIn(t, inbox.Take(amy))
	count := func(n int, ask func(i int) reply) map[int]int {
		statuses := map[int]int{}
		for i := range n {
			statuses[ask(i).status]++
		}
		return statuses
	}
	for _, email := range []string{amy, zed} {
		testkit.Same(t, "asking for "+email, count(7, func(i int) reply { return s.askFrom(i, "/-/forgot", email) }),
			map[int]int{303: 5, 429: 2})
	}
	testkit.Same(t, "asking from one network",
		count(21, func(i int) reply { return s.askFrom(99, "/-/forgot", fmt.Sprint(i, "@example.com")) }),
		map[int]int{303: 20, 429: 1})
	testkit.Same(t, "signing up addresses of one inbox",
		count(21, func(i int) reply { return s.askFrom(i, "/-/sign-up", fmt.Sprint("kim+", i, "@example.com")) }),
		map[int]int{303: 20, 429: 1})
	testkit.Same(t, "the inbox's own address after that",
		count(2, func(i int) reply { return s.askFrom(i, "/-/sign-up", "kim@example.com") }), map[int]int{303: 1, 429: 1})
	for range 5 {
		inbox.Take(amy)
	}
	testkit.Same(t, "the invitations", []int{
		s.visit(invitation).status, s.visit(strings.TrimPrefix(made.Invitation.URL, "https://sho.rt")).status,
	}, []int{200, 200})
}

func TestSigningUpByMail(t *testing.T) {
	t.Parallel()
	s, inbox := startWithMail(t, "--sign-up")
	s.member(client.NewUser{Email: amy, Password: password})
	ask := func(email string) reply {
		r := s.submit("/-/sign-up", []string{"email", email, "next", "/private"})
		r.header.Del("Date")
		return r
	}
	asked := ask(zed)
	testkit.Same(t, "the answer for an address that has an account", ask(amy), asked)
	testkit.Same(t, "that address's mail", inbox.Take(amy).Subject, "You already have an account on sho.rt")
	path, token := linkIn(t, inbox.Take(zed))
	ask(zed)
	again, _ := linkIn(t, inbox.Take(zed))

	next := s.visit(path, "Cookie", asked.cookie()).form("").Get("next")
	testkit.Same(t, "the user so far", s.api("GET", "/users/"+zed, "").status, 404)
	testkit.Same(t, "the token on other pages",
		[]int{s.setPasswordBy(token).status, s.visit("/-/confirm?token=" + token).status}, []int{404, 404})
	finish := func(password string) reply {
		return s.submit("/-/sign-up", []string{"token", token, "name", "Zed", "password", password, "next", next})
	}
	testkit.Same(t, "a short password", finish("short").status, 422)
	done := finish(password)
	testkit.Same(t, "signed up", []any{done.header.Get("Location"), s.signedIn(done.cookie()), s.isVerified(zed)},
		[]any{"/private", true, true})
	testkit.Same(t, "both links after that", []int{finish(password).status, s.visit(again).status}, []int{404, 404})
	s.noMoreMail(inbox)
}

// startWithUnverifiedUser returns someone who signed up as amy before the server had mail.
func startWithUnverifiedUser(t *testing.T) (*server, *enginetest.Mailpit, *viewer) {
	inbox, s := enginetest.StartMailpit(t), start(t, enginetest.SQLite(t), "--sign-up")
	cookie := s.submit("/-/sign-up", []string{"email", amy, "password", password}).cookie()
	s = s.restart(inbox.Flags()...)
	return s, inbox, &viewer{s.withKey(client.NewKey{User: amy}), cookie}
}

func TestConfirmingAnAddressTakesTheMailAndTheAccount(t *testing.T) {
	t.Parallel()
	s, inbox, v := startWithUnverifiedUser(t)
	other := s.viewer(zed, "member")
	v.follow(v.post("/-/account", "do", "confirm"))
	path, token := linkIn(t, inbox.Take(amy))
	testkit.OK(t, v.SendConfirmation(t.Context(), amy))
	inbox.Take(amy)

	for _, r := range []reply{s.submit("/-/confirm", []string{"token", token}), other.post("/-/confirm", "token", token)} {
		testkit.Contains(t, r.body, "First sign in as "+amy)
	}
	testkit.Contains(t, v.see(path).body, "Yes, confirm it")
	testkit.Same(t, "verified so far", s.isVerified(amy), false)
	testkit.Contains(t, v.follow(v.post("/-/confirm", "token", token)).body, "is confirmed")
	testkit.Same(t, "then", []any{s.isVerified(amy), s.signedIn(v.cookie), v.see(path).status}, []any{true, true, 404})
	refused(t, v.api("POST", "/users/"+amy+"/confirmation", ""), 409, "confirmed already")
}

func TestTheOwnerOfAnAddressTakesOverAnUnverifiedAccount(t *testing.T) {
	t.Parallel()
	s, inbox, squatter := startWithUnverifiedUser(t)
	s.submit("/-/forgot", []string{"email", amy})
	mail := inbox.Take(amy)
	testkit.Contains(t, mail.Text, "has never been confirmed")
	_, token := linkIn(t, mail)
	owner := s.submit("/-/reset", []string{"token", token, "password", "another password"})
	testkit.Same(t, "the owner", []bool{s.signedIn(owner.cookie()), s.isVerified(amy)}, []bool{true, true})
	testkit.Same(t, "the earlier holder's session, key and password", []any{
		s.signedIn(squatter.cookie), squatter.api("GET", "/me", "").status,
		s.submit("/-/sign-in", []string{"email", amy, "password", password}).status,
	}, []any{false, 401, 401})
}

func TestAMailedLinkDoesNotSkipTheSecondFactor(t *testing.T) {
	t.Parallel()
	s, inbox := startWithMail(t)
	s.member(client.NewUser{Email: amy})
	s.plantSecondFactor(amy)
	_, token := linkIn(t, inbox.Take(amy))
	r := s.setPasswordBy(token)
	testkit.Contains(t, r.header.Get("Location"), "/-/sign-in/code")
	testkit.Same(t, "signed in", s.signedIn(r.cookie()), false)
}

func TestAChangedAddress(t *testing.T) {
	t.Parallel()
	s, inbox := startWithMail(t)
	s.must("POST /users", `{"email": "typo@example.com"}`)
	stray, _ := linkIn(t, inbox.Take("typo@example.com"))
	s.must("PATCH /users/typo@example.com", `{"email": "amy@example.com"}`)
	_, token := linkIn(t, inbox.Take(amy))
	testkit.Same(t, "the two invitations", []int{s.visit(stray).status, s.setPasswordBy(token).status}, []int{404, 303})

	s.submit("/-/forgot", []string{"email", amy})
	stray, _ = linkIn(t, inbox.Take(amy))
	s.must("PATCH /users/"+amy, `{"email": "zed@example.com", "verified": false}`)
	testkit.Same(t, "the mails, and the old address's link",
		[]any{inbox.Take(amy).Subject, inbox.Take(zed).Subject, s.visit(stray).status},
		[]any{"Your address on sho.rt has been changed", "Confirm your address for sho.rt", 404})
	s.noMoreMail(inbox)
}

func TestAnOwnersInvitationIsOnlyMailed(t *testing.T) {
	t.Parallel()
	s, inbox := startWithMail(t)
	const name = "Équipe =?utf-8?q?=0D=0ABcc:_x@y?= <b>\u2028\u202eend"
	owner := s.member(client.NewUser{Email: amy, Password: password})
	s.must("POST /workspaces", `{"slug": "team", "name": "`+name+`"}`)
	s.must("PUT /workspaces/team/members/"+amy, `{"role": "owner"}`)
	added := inbox.Take(amy)
	testkit.Contains(t, added.Text, "the role owner", "“Équipe =?utf-8?q?=0D=0ABcc:_x@y?= <b> end”", "/-/?workspace=team")
	testkit.Same(t, "the notice", []any{strings.ReplaceAll(added.Subject, "\u2060", ""), len(added.Bcc), added.HTML},
		[]any{"You have been added to “Équipe =?utf-8?q?=0D=0ABcc:_x@y?= <b> end” on sho.rt", 0, ""})

	invite := func(email, role string) string {
		return owner.must("PUT /workspaces/team/members/"+email, `{"role": "`+role+`"}`).body
	}
	answer := invite(zed, "editor")
	testkit.Same(t, "the answer has a token, or says mailed",
		[]bool{strings.Contains(answer, "token"), strings.Contains(answer, `"mailed":true`)}, []bool{false, true})
	invitation := inbox.Take(zed)
	testkit.Contains(t, invitation.Text, amy+" has invited you", "the role editor")
	_, token := linkIn(t, invitation)
	invite(zed, "viewer") // which is no news
	for range 6 {
		invite(zed, "viewer") // which sends it again, up to the limit
	}
	for range 4 {
		inbox.Take(zed)
	}
	s.noMoreMail(inbox)
	testkit.Same(t, "before and after accepting",
		[]any{s.isVerified(zed), s.setPasswordBy(token).status, s.isVerified(zed)}, []any{false, http.StatusSeeOther, true})

	const kim = "kim@example.com"
	invite(kim, "viewer")
	withdrawn, _ := linkIn(t, inbox.Take(kim))
	owner.must("DELETE /workspaces/team/members/"+kim, "")
	s.submit("/-/forgot", []string{"email", kim})
	s.noMoreMail(inbox)
	testkit.Same(t, "a withdrawn invitation", s.visit(withdrawn).status, 404)
}

func TestMailLeadsNobodyRoundTheProvider(t *testing.T) {
	t.Parallel()
	p := startProvider(t).serve(ssoCallback, true)
	s, inbox := startWithMail(t, p.flags()...)
	s.must("POST /users", `{"email": "amy@example.com"}`)
	invitation, _ := linkIn(t, inbox.Take(amy))
	s.surfer(p).signIn("amy", verified(amy))
	testkit.Same(t, "the invitation after single sign-on", s.visit(invitation).status, 404)
	leadsToProvider := func(email string) {
		text := inbox.Take(email).Text
		testkit.Same(t, "links to the provider, and with a token, in:\n"+text,
			[]bool{strings.Contains(text, "https://sho.rt/-/sso\n"), strings.Contains(text, "token")}, []bool{true, false})
	}
	s.submit("/-/forgot", []string{"email", amy})
	leadsToProvider(amy)

	s = s.restart(p.flags(append(inbox.Flags(), "--no-passwords")...)...)
	s.must("POST /users", `{"email": "zed@example.com"}`)
	leadsToProvider(zed)
	testkit.Same(t, "asking for a password", s.submit("/-/forgot", []string{"email", zed}).status, 404)
}

// awaitDigests waits until the digests of a round are queued.
func (s *server) awaitDigests(round int) {
	s.t.Helper()
	testkit.Eventually(s.t, "the digests are queued", func() bool {
		return s.place.Count(s.t, fmt.Sprintf(`work_cursors WHERE value LIKE '{"after":%d,%%'`, round)) == 1
	})
}

func TestTheDigestOfExpiringLinks(t *testing.T) {
	t.Parallel()
	enginetest.EachForLinks(t, func(t *testing.T, place enginetest.Place) {
		inbox, s := enginetest.StartMailpit(t), start(t, place)
		s.must("POST /workspaces", `{"slug": "team", "name": "The team"}`)
		s.must("PUT /workspaces/team/groups/staff", `{"role": "editor"}`)
		users := map[string]*server{}
		for _, name := range []string{"amy", "zed", "viewer", "locked", "unverified", "off"} {
			users[name] = s.member(client.NewUser{Email: name + "@example.com", Groups: []string{"staff"}})
			if name != "zed" && name != "viewer" {
				users[name].shorten(client.NewLink{URL: example, Alias: name + "s", Title: "One\nmore line", ExpiresIn: "3d"})
			}
		}
		s.must("PATCH /users/viewer@example.com", `{"groups": []}`)
		s.must("PUT /workspaces/team/members/viewer@example.com", `{"role": "viewer"}`)
		s.must("PATCH /users/locked@example.com", `{"locked": true}`)
		s.must("PATCH /users/unverified@example.com", `{"verified": false}`)
		users["off"].must("PATCH /users/off@example.com", `{"expiry_digest": false}`)
		users["amy"].shorten(client.NewLink{URL: example, Alias: "later", ExpiresIn: "180h"})
		s.must("POST /links/batch?workspace=team",
			`{"links": [`+strings.Repeat(`{"url": "example.com", "expires_in": "5d"},`, 24)+
				`{"url": "example.com", "alias": "first", "expires_in": "4d"}]}`)

		s = s.restart(inbox.Flags()...)
		if place.Database != "" {
			startAt(t, s.clock, place, inbox.Flags()...)
		}
		s.awaitDigests(1)
		digest := inbox.Take(amy)
		testkit.Contains(t, digest.Text, "In your personal workspace:\n\n- “amys”, with the title “One more line”, "+
			"expires on 4 June 2030, 12:00 UTC.\n  https://sho.rt/-/links/amys/edit\n",
			"In the workspace “The team”:\n\n- “first” expires", "And 5 more: https://sho.rt/-/?")
		testkit.Same(t, "links, destinations, and the way out", []any{
			strings.Count(digest.Text, "/edit"), strings.Contains(digest.Text, "example.com"),
			digest.Headers["List-Unsubscribe"],
		}, []any{21, false, []string{"<https://sho.rt/-/account>"}})
		testkit.Same(t, "links for zed", strings.Count(inbox.Take(zed).Text, "/edit"), 20)
		s.noMoreMail(inbox)

		s = s.restart(inbox.Flags()...)
		s.clock.Advance(13 * time.Hour) // into the next day
		s.awaitDigests(2)
		digest = inbox.Take(amy)
		testkit.Contains(t, digest.Text, "“later”")
		testkit.Same(t, "links on the next day", strings.Count(digest.Text, "/edit"), 1)
		s.noMoreMail(inbox)
	})
}

func TestADigestThatHasWaitedHasOnlyWhatIsStillTrue(t *testing.T) {
	t.Parallel()
	inbox, s := enginetest.StartMailpit(t), start(t, enginetest.SQLite(t))
	s.must("POST /workspaces", `{"slug": "team"}`)
	member := s.member(client.NewUser{Email: amy})
	s.must("PUT /workspaces/team/members/"+amy, `{"role": "editor"}`)
	s.must("POST /links?workspace=team", `{"url": "example.com", "expires_in": "3d"}`)
	for _, alias := range []string{"left", "kept"} {
		member.shorten(client.NewLink{URL: example, Alias: alias, ExpiresIn: "3d"})
	}
	inbox.RefuseRecipients(451)
	s = s.restart(inbox.Flags()...)
	s.awaitDigests(1)
	s.must("PATCH /links/kept", `{"expires_in": "1y"}`)
	s.must("DELETE /workspaces/team/members/"+amy, "")
	s.stop() // so that no attempt is under way
	inbox.RefuseRecipients(0)
	s.restart(inbox.Flags()...)
	text := inbox.Take(amy).Text
	testkit.Same(t, "the links in:\n"+text, []any{strings.Count(text, "/edit"), strings.Contains(text, "“left”")},
		[]any{1, true})
}

func TestEveryPageAboutMail(t *testing.T) {
	t.Parallel()
	s, inbox, v := startWithUnverifiedUser(t)
	s.must("PATCH /users/"+amy, `{"role": "admin"}`)
	s = s.restart(append(inbox.Flags(), "--sign-up")...)
	testkit.OK(t, s.SendConfirmation(t.Context(), amy))
	confirmation, _ := linkIn(t, inbox.Take(amy))
	r := s.tour("mail")
	r.see("sign-in", "/-/sign-in", "dead-link", "/-/reset?token=old", "forgot", "/-/forgot", "sign-up", "/-/sign-up")
	r.submit("#email", zed)
	r.check("sent")
	signUp, _ := linkIn(t, inbox.Take(zed))
	r.see("finish-sign-up", signUp, "sign-in-to-confirm", confirmation)
	r.open("/-/sign-in")
	r.submit("#email", amy, "#password", password)
	r.awaitTimeZone()
	r.see("unconfirmed-account", "/-/account", "confirm", confirmation)
	s.must("PATCH /users/"+amy, `{"verified": true}`)
	r.see("account", "/-/account", "jobs", "/-/jobs", "settings", "/-/mail")

	v.server = s
	testkit.Contains(t, v.follow(v.post("/-/account", "do", "digest", "expiry_digest", "off")).body, "Turn these mails on")
}

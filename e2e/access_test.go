package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// statusesOfMe returns what GET /me answers to each key.
func statusesOfMe(keys ...*server) (statuses []int) {
	for _, key := range keys {
		statuses = append(statuses, key.api(http.MethodGet, "/me", "").status)
	}
	return statuses
}

func TestALockedUserIsShutOutAndTheirLinksGoOn(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	leaver, cookie := s.member(client.NewUser{Email: amy, Password: password}), s.signIn(amy)
	leaver.shorten(client.NewLink{URL: example, Alias: "hers"})
	leaver.board(client.NewBoard{Name: "hers", Public: true})
	refused(t, leaver.api(http.MethodPatch, "/users/"+amy, `{"locked": false}`), 403, "only an administrator")
	refused(t, s.api(http.MethodPatch, "/users/1", `{"locked": true}`), 409, "first account")

	testkit.Contains(t, s.must("PATCH /users/"+amy, `{"locked": true}`).body, `"locked":true,"disabled":false`)
	refused(t, leaver.api(http.MethodGet, "/me", ""), 401, "locked")
	refused(t, s.api(http.MethodPost, "/users/"+amy+"/reset", ""), 409, "unlock")
	testkit.Same(t, "signing in", s.submit("/-/sign-in", []string{"email", amy, "password", password}).status, 401)
	leadsTo(t, s.visit("/hers"), example)
	testkit.Same(t, "her board", s.visit("/api/v1/boards/hers/top").status, 200)

	s.must("PATCH /users/"+amy, `{"locked": false}`)
	testkit.Same(t, "her key and her old sign-in", []any{statusesOfMe(leaver), s.signedIn(cookie)},
		[]any{[]int{200}, false})
}

func TestAnHeirGetsEachLinkInItsOwnState(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		heir := s.member(client.NewUser{Email: zed})
		leave := func(name, query string) reply {
			leaver := s.member(client.NewUser{Email: name + "@example.com"})
			leaver.shorten(client.NewLink{URL: example, Alias: name + "-on"})
			leaver.shorten(client.NewLink{URL: example, Alias: name + "-off", Disabled: true})
			s.must("PATCH /users/"+name+"@example.com", `{"disabled": true}`)
			return s.api(http.MethodDelete, "/users/"+name+"@example.com?transfer_to="+zed+query, "")
		}
		visits := func(name string) []int {
			return []int{s.visit("/" + name + "-on").status, s.visit("/" + name + "-off").status}
		}

		leave("leaver", "")
		testkit.Same(t, "a leaver's links", visits("leaver"), []int{302, 410})
		leave("spammer", "&keep_disabled=true")
		testkit.Same(t, "a spammer's links", visits("spammer"), []int{410, 410})
		heir.must("PATCH /links/leaver-off", `{"disabled": false}`)
		heir.must("PATCH /links/spammer-on", `{"disabled": false}`)
		testkit.Same(t, "those that the heir turned on", append(visits("leaver"), visits("spammer")...),
			[]int{302, 302, 302, 410})

		s.must("PATCH /users/"+zed, `{"disabled": true}`)
		refused(t, leave("third", ""), 422, "transfer_to: is a disabled user")
	})
}

func TestRevokingAKeyRevokesTheKeysThatItMade(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		s := start(t, place)
		bystander, leaked := s.member(client.NewUser{Email: amy}), s.withKey(client.NewKey{})
		child := leaked.withKey(client.NewKey{User: amy})
		grandchild := child.withKey(client.NewKey{})
		testkit.Contains(t, grandchild.must("GET /me", "").body, fmt.Sprintf(`"made_by":%d`, child.keyID()))
		// A thief cannot cut the line of descent by revoking a key in it, nor by deleting its user.
		child.must(fmt.Sprint("DELETE /keys/", child.keyID(), "?keep_children=true"), "")
		last := leaked.member(client.NewUser{Email: zed, Role: "admin"})
		last = last.member(client.NewUser{
			Email: "thief@example.com", Role: "admin",
		}).withKey(client.NewKey{}).withKey(client.NewKey{User: amy})
		leaked.must("DELETE /users/thief@example.com", "")
		testkit.Same(t, "before", statusesOfMe(leaked, child, grandchild, last, bystander), []int{200, 401, 200, 200, 200})

		s.must(fmt.Sprint("DELETE /keys/", leaked.keyID()), "")
		testkit.Same(t, "after", statusesOfMe(leaked, child, grandchild, last, bystander), []int{401, 401, 401, 401, 200})
		testkit.Contains(t, s.must("GET /audit?limit=1", "").body, "keys revoked with it: 3")
	})
}

func TestAQuotaOnRedirectsEndsWithItsKey(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	key := s.withKey(client.NewKey{Quota: client.Set(client.Quota{Redirects: client.Set[int64](0)})})
	key.shorten(client.NewLink{URL: example, Alias: "own"})
	key.withKey(client.NewKey{}).shorten(client.NewLink{URL: example, Alias: "childs"})
	visits := func() []int { return []int{s.visit("/own").status, s.visit("/childs").status} }
	testkit.Same(t, "before", visits(), []int{429, 429})
	s.must(fmt.Sprint("DELETE /keys/", key.keyID()), "")
	testkit.Same(t, "after", visits(), []int{302, 302})
}

func TestNothingIsSharedWithAnUnverifiedEmail(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--sign-up")
	cookie := s.submit("/-/sign-up", []string{"email", amy, "name", "Not Amy", "password", password}).cookie()
	squatter := s.withKey(client.NewKey{User: amy})
	testkit.Contains(t, s.must("PATCH /users/"+amy, `{"groups": ["board"]}`).body, `"verified":false`)
	s.shorten(client.NewLink{URL: example, Alias: "by-email", Allow: client.Allow{Users: []string{amy}}})
	s.shorten(client.NewLink{URL: example, Alias: "by-group", Allow: client.Allow{Groups: []string{"board"}}})
	squatter.shorten(client.NewLink{URL: example, Alias: "own", Visibility: "private"})
	visits := func() (statuses []int) {
		for _, path := range []string{"/by-email", "/by-group", "/own"} {
			statuses = append(statuses, s.visit(path, "Cookie", cookie).status)
		}
		return statuses
	}
	testkit.Same(t, "before", visits(), []int{403, 403, 302})
	testkit.Contains(t, s.visit("/by-email", "Cookie", cookie).body, "until your email address has been confirmed")
	refused(t, squatter.api(http.MethodPatch, "/users/"+amy, `{"verified": true}`), 403, "only an administrator")
	testkit.Contains(t, s.must("POST /users", `{"email": "`+zed+`"}`).body, `"verified":true`)
	refused(t, s.api(http.MethodDelete, "/users/"+zed+"?transfer_to="+amy, ""), 422, "not been verified")

	s.must("PATCH /users/"+amy, `{"verified": true}`)
	testkit.Same(t, "after", visits(), []int{302, 302, 302})
}

func TestWrongKeysAreThrottledAtEveryDoor(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--metrics-key=scraper")
	s.shorten(client.NewLink{URL: example, Alias: "private", Visibility: "private"})
	neighbour := s.withKey(client.NewKey{}).key
	try := func(path, key, from string) int {
		return s.visit(path, "Authorization", "Bearer "+key, "X-Forwarded-For", from).status
	}
	doors := func(key, from string) []int {
		return []int{
			try("/api/v1/me", key, from), try("/private", key, from), try("/-/metrics", key, from),
			try("/yourls-api.php?action=db-stats&signature="+key, "", from),
		}
	}
	open, shut := []int{200, 302, 200, 200}, []int{429, 429, 429, 429}
	testkit.Same(t, "a right key", doors(neighbour, british), open)
	for i := range 25 {
		testkit.Same(t, "a wrong key", doors(fmt.Sprint("guess", i), british), []int{401, 401, 401, 403})
	}
	testkit.Same(t, "one too many", doors("guess", british), shut)
	testkit.Same(t, "a right guess", append(doors(adminKey, british), try("/-/metrics", "scraper", british)),
		append(shut, 429))
	testkit.Same(t, "a key that was in use there", doors(neighbour, british), open)
	testkit.Same(t, "another address", doors(adminKey, swedish), open)
	s.clock.Advance(6 * time.Second)
	testkit.Same(t, "later", doors(adminKey, british), open)
}

package e2e

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"strconv"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func TestYOURLSSignaturesWithATimestamp(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.member(client.NewUser{Email: amy}).shorten(client.NewLink{URL: example, Alias: "hers"})
		s.withKey(client.NewKey{YOURLS: true}) // a key that must not be taken for hers
		key, err := s.CreateKey(t.Context(), client.NewKey{User: amy, YOURLS: true})
		testkit.OK(t, err)
		at := func(offset time.Duration) string { return strconv.FormatInt(s.clock.Now().Add(offset).Unix(), 10) }
		expect := func(status int, part, timestamp string, signature any) {
			t.Helper()
			r := s.visit(fmt.Sprintf("%s?action=expand&shorturl=hers&timestamp=%s&signature=%x",
				yourlsPath, timestamp, signature))
			testkit.Contains(t, r.body, part)
			testkit.Same(t, "the status", r.status, status)
		}
		sum := func(text string) [sha256.Size]byte { return sha256.Sum256([]byte(text)) }
		now := at(0)
		expect(200, example, now, md5.Sum([]byte(now+key.Secret)))
		expect(200, example, now, sum(key.Secret+now))
		expect(200, example, now+".25", sha512.Sum512([]byte(now+".25"+key.Secret)))
		for _, sign := range []time.Duration{-1, 1} {
			near, far := at(sign*11*time.Hour), at(sign*13*time.Hour)
			expect(200, example, near, sum(near+key.Secret))
			expect(403, "within 12 hours", far, sum(far+key.Secret))
		}
		expect(403, "Please log in", now, sum(at(-time.Minute)+key.Secret))
		expect(403, "Please log in", now, sum(now))
		expect(403, "Unix time", "NaN", sum("NaN"+key.Secret))
		expect(403, "--yourls", now, sum(now+adminKey))
		testkit.Same(t, "a key that is sent as it is, beside a timestamp",
			s.visit(yourlsPath+"?action=version&timestamp="+now+"&signature="+adminKey).status, 200)

		testkit.OK(t, s.RevokeKey(t.Context(), key.ID))
		expect(403, "Please log in", now, sum(now+key.Secret))
	})
}

// The store has such a key's secret, so it must open nothing else, even if it is an administrator's.
func TestAKeyForYOURLSWorksNowhereElse(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	member := s.member(client.NewUser{Email: amy})
	member.shorten(client.NewLink{URL: example, Alias: "hers"})
	s.shorten(client.NewLink{URL: example, Alias: "private", Visibility: "private"})
	key, err := s.CreateKey(t.Context(), client.NewKey{YOURLS: true})
	testkit.OK(t, err)
	path := fmt.Sprint("/keys/", key.ID)
	refused(t, s.api("PATCH", path, `{"scopes": ["admin"]}`), 422, "for YOURLS")
	refused(t, s.api("POST", "/keys", `{"yourls": true, "scopes": ["boards:read"]}`), 422, "for YOURLS")
	edited := decode[client.Key](t, s.api("PATCH", path, `{"scopes": []}`), 200)
	testkit.Same(t, "the key", []any{edited.YOURLS, edited.Scopes}, []any{true, []string{"links:read", "links:write"}})

	bearer := []string{"Authorization", "Bearer " + key.Secret}
	for _, target := range []string{"/api/v1/me", "/api/v1/links", "/api/v1/keys"} {
		refused(t, s.visit(target, bearer...), 401, "only in the YOURLS API")
	}
	expand := yourlsPath + "?action=expand&signature=" + key.Secret + "&shorturl="
	testkit.Same(t, "the statuses", []int{
		s.visit("/private", bearer...).status, s.visit("/-/metrics", bearer...).status,
		s.visit(expand + "hers").status, s.visit(expand + "private").status,
	}, []int{401, 401, 404, 200})

	for range 20 {
		member.withKey(client.NewKey{YOURLS: true})
	}
	refused(t, member.api("POST", "/keys", `{"yourls": true}`), 409, "20 keys for YOURLS")
}

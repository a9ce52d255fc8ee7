package e2e

import (
	"net/http"
	"regexp"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

var clickIDPattern = regexp.MustCompile(`sl_id=([A-Za-z][\w-]{63,199})`)

// clickID visits a link, and returns the token that it adds to its destination.
func (s *server) clickID(target string, headers ...string) string {
	s.t.Helper()
	location := s.visit(target, headers...).header.Get("Location")
	found := clickIDPattern.FindStringSubmatch(location)
	if found == nil {
		s.t.Fatalf("%s leads to %q, which has no token", target, location)
	}
	return found[1]
}

// sell posts a sale in euros, and returns its status or the code of its refusal.
func (s *server) sell(clickID, id string, cents int64) string {
	return s.convert(client.NewConversion{ClickID: clickID, ID: id, Event: "sale", Amount: cents, Currency: "EUR"})
}

func (s *server) convert(c client.NewConversion) string {
	result, err := s.PostConversion(s.t.Context(), c)
	if err != nil {
		return string(client.CodeOf(err))
	}
	return result.Status
}

func TestEveryWayOutOfATrackingLinkHasAToken(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--schemes=myapp")
	toApp := client.Rule{Systems: []string{"Linux"}, URL: "myapp://open", FallbackURL: example + "get"}
	for alias, l := range map[string]client.NewLink{
		"plain":  {URL: example + "?a=1#top"},
		"own":    {URL: example + "?sl_id=old&a=%20", ForwardQuery: true},
		"filled": {URL: example + "?{1}={2}", Template: true},
		"locked": {URL: example, Password: password},
		"app":    {URL: example, Rules: []client.Rule{toApp}},
	} {
		l.Alias, l.TrackConversions = alias, true
		s.shorten(l)
	}
	withoutToken := func(text string) string { return clickIDPattern.ReplaceAllString(text, "sl_id=T") }
	for _, c := range []struct {
		reply
		want string
	}{
		{s.visit("/plain", "User-Agent", firefox), "?a=1&sl_id=T#top"},
		{s.visit("/plain", "User-Agent", mastodon), "?a=1&sl_id=T#top"},
		{s.visit("/plain", "Sec-Purpose", "prefetch"), "?a=1&sl_id=T#top"},
		{s.send(http.MethodHead, "/plain", ""), "?a=1&sl_id=T#top"},
		{s.visit("/own?sl_id=mine&sl%5Fid=mine&b=2"), "?a=%20&b=2&sl_id=T"},
		{s.visit("/filled/sl_id/mine"), "?sl_id=T"},
		{s.submit("/locked", []string{"password", password}), "?sl_id=T"},
	} {
		testkit.Same(t, "the destination", withoutToken(c.header.Get("Location")), example+c.want)
	}
	testkit.Contains(t, withoutToken(s.visit("/app", "User-Agent", firefox).body),
		`"myapp://open?sl_id=T"`, `"`+example+`get?sl_id=T"`)

	reused := s.shorten(client.NewLink{URL: example + "?a=1#top", Reuse: true})
	leadsTo(t, s.visit("/"+reused.Code), example+"?a=1#top")
	token := s.clickID("/plain")
	s.must("PATCH /links/plain", `{"track_conversions": false}`)
	leadsTo(t, s.visit("/plain"), example+"?a=1#top")
	testkit.Same(t, "a token from while the link was tracking", s.sell(token, "1", 1), "counted")
}

package e2e

import (
	"fmt"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func (s *server) savePreset(name string, values client.UTMValues) {
	s.t.Helper()
	_, err := s.SaveUTMPreset(s.t.Context(), name, values)
	testkit.OK(s.t, err)
}

func TestOneLinkForEachChannel(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, admin *server) {
		s := admin.team("ads").add(amy, "editor")
		s.savePreset("weekly mail", client.UTMValues{Term: "replaced"})
		s.savePreset("Weekly Mail", client.UTMValues{Source: " news & more ", Medium: "email", Campaign: "always"})
		s.savePreset("..", client.UTMValues{Source: "dots"})
		testkit.OK(t, s.DeleteUTMPreset(t.Context(), ".."))
		presets, err := s.UTMPresets(t.Context())
		testkit.OK(t, err)
		testkit.Same(t, "the presets", presets, []client.UTMPreset{
			{Name: "Weekly Mail", UTMValues: client.UTMValues{Source: "news & more", Medium: "email", Campaign: "always"}},
		})
		testkit.Same(t, "in another workspace", admin.must("GET /utm-presets", "").body, `{"items":[]}`+"\n")

		request := client.ChannelLinks{
			Link: client.NewLink{
				URL: "example.com/?a=%7e&utm_source=old#top", Alias: "sale", Title: "Sale", Tags: []string{"spring"},
				Rules: []client.Rule{{URL: "example.de", Countries: []string{"DE"}}},
			},
			Presets: []string{"WEEKLY MAIL"}, Sources: []string{"poster"}, Campaign: "spring",
		}
		for range 2 {
			links, err := s.CreateChannelLinks(t.Context(), request, client.IdempotencyKey("k"))
			testkit.OK(t, err)
			var got []string
			for _, l := range links {
				got = append(got, fmt.Sprint(l.Code, " ", l.Title, " ", l.Tags, " ", l.Workspace), l.URL, l.Rules[0].URL)
			}
			testkit.Same(t, "the links", got, []string{
				"sale-weekly-mail Sale (Weekly Mail) [spring] ads",
				"https://example.com/?a=%7e&utm_source=news+%26+more&utm_medium=email&utm_campaign=spring#top",
				"https://example.de?utm_source=news+%26+more&utm_medium=email&utm_campaign=spring",
				"sale-poster Sale (poster) [spring] ads",
				"https://example.com/?a=%7e&utm_source=poster&utm_campaign=spring#top",
				"https://example.de?utm_source=poster&utm_campaign=spring",
			})
		}

		const link = `"link": {"url": "example.com", "alias": "sale"}`
		for _, c := range []struct {
			body   string
			status int
			cause  string
		}{
			{link + `, "sources": ["new", "poster"]`, 409, `is taken`},
			{link, 422, "sources: is required"},
			{link + `, "presets": ["none"]`, 422, "no UTM preset"},
			{link + `, "sources": ["a", "A"]`, 422, "a second time"},
			{link + `, "sources": ["a", " "]`, 422, "empty source"},
			{link + `, "sources": ["a b", "a-b"]`, 409, `for the channel "a-b"`},
			{`"link": {"url": " "}, "sources": ["a"]`, 422, "url: is required"},
		} {
			refused(t, s.api("POST", "/links/channels?workspace=ads", "{"+c.body+"}"), c.status, c.cause)
		}
		testkit.Same(t, "the links after those", len(s.codesIn("ads")), 2)
		refused(t, s.api("PUT", "/utm-presets/empty", `{}`), 422, "utm_source: is required")
		refused(t, s.api("PUT", "/utm-presets/%00", `{"utm_source": "a"}`), 422, "control character")
		refused(t, s.api("DELETE", "/utm-presets/none", ""), 404, "no such UTM preset")
	})
}

func TestPresetsInTheDashboard(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t)).viewer(amy, "admin")
	v.change("/-/channels", "save", "name", "Mail", "utm_source", "news", "utm_medium", "email")
	testkit.Same(t, "a name that is taken",
		v.change("/-/channels", "save", "name", "MAIL", "utm_source", "x").invalidFields(), "name")
	v.change("/-/channels?edit=Mail", "save", "utm_term", "t")

	v.change("/-/", "shorten", "url", example, "alias", "new", "utm_preset", "Mail", "utm_medium", "own")
	v.shorten(client.NewLink{URL: "example.com/?utm_source=old&utm_campaign=kept", Alias: "old"})
	v.change("/-/links/old/edit", "edit", "utm_preset", "Mail")
	testkit.Same(t, "a new link and an edited one", []string{v.link("new").URL, v.link("old").URL}, []string{
		example + "?utm_source=news&utm_medium=own&utm_term=t",
		"https://example.com/?utm_source=news&utm_campaign=kept&utm_medium=email&utm_term=t",
	})

	fields := []string{"url", example, "utm_campaign", "spring", "alias", "s", "presets", "Mail", "sources", "poster, x"}
	testkit.Contains(t, v.follow(v.change("/-/channels", "channels", fields...)).body, "s-mail", "s-poster", "s-x")
	testkit.Same(t, "a channel's link", v.link("s-x").URL, example+"?utm_campaign=spring&utm_source=x")
	testkit.Same(t, "the same form again", v.change("/-/channels", "channels", fields...).invalidFields(), "alias")
}

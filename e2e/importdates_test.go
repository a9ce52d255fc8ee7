package e2e

import (
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func TestAnImportedDateIsTheSameDayInEveryZone(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--base-url=")
	hers := s.member(client.NewUser{Email: amy, Password: password})
	const header = "code,url,created,starts,expires\n"
	hers.importing("", header+"utc,example.com,2024-09-12,2030-12-24,2031-01-31\n"+
		"timed,example.com,2024-09-12 03:00,,2031-01-31 03:00")
	hers.importing("?tz=Asia/Tokyo", header+"tokyo,example.com,2024-09-12,2030-12-24,2031-01-31\n"+
		"stamp,example.com,2024-09-12T00:00:00Z,2030-12-24T00:00:00Z,2031-01-31T00:00:00Z")
	b := s.browse()
	b.setTimeZone("America/Los_Angeles")
	b.signIn(amy, password)

	b.open("/-/links/timed")
	testkit.Contains(t, b.text(".heading"), "created 11 Sep 2024", "expires 30 Jan 2031") // a time is the viewer's
	b.open("/-/?q=tokyo")
	testkit.Contains(t, b.text(".link"), "Starts 24 Dec 2030", "12 Sep 2024")
	b.open("/-/links/utc/qr")
	testkit.Contains(t, b.text(".callout"), "31 Jan 2031, 00:00 UTC")
	for code, zone := range map[string]string{"utc": "UTC", "stamp": "UTC", "tokyo": "Asia/Tokyo"} {
		b.open("/-/links/" + code + "/edit")
		testkit.Contains(t, b.text(".heading"), "Starts 24 Dec 2030", "created 12 Sep 2024", "expires 31 Jan 2031")
		testkit.Same(t, code+"'s form", b.text("#edit-expires_at, #edit-expires_at-note"),
			"2031-01-31T00:00 In "+zone+" time.")
	}

	hers.must("POST /boards", `{"name": "dated"}`)
	hers.must("POST /boards/dated/imports", "member,score,date\namy,2,2030-03-04\nzed,1,2030-03-04 03:00")
	b.open("/-/boards/dated")
	b.await(".ranks tbody", "amy 2 4 Mar 2030 2 zed 1 3 Mar 2030")

	b.open("/-/links/tokyo/edit")
	evaluate[string](b, `document.querySelector("#edit-expires_at").value = "2031-02-05T00:00"`)
	b.submit("#edit-title", "Later")
	l, err := hers.Link(t.Context(), client.LinkRef{Code: "tokyo"})
	testkit.OK(t, err)
	testkit.Same(t, "the new expiry, in the form's zone", l.ExpiresAt.UTC().Format(time.DateTime), "2031-02-04 15:00:00")
}

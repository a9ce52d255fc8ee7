package link

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/format"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
)

var update = flag.Bool("update", false, "rewrite the settings in client/link.go")

// clientLines is the format of a setting's line in each of the client's structs, given its field, type, name and
// further tags. The client cannot import this package, and its users need plain fields, so the lines are generated.
var clientLines = map[string]string{
	"Link":      "%s %T `json:\"%s\"%s`\n",
	"NewLink":   "%s %T `json:\"%s,omitempty\"%s`\n",
	"LinkPatch": "%s Optional[%T] `json:\"%s,omitzero\" nullable:\"true\"%s`\n",
}

func TestClientHasTheSettings(t *testing.T) {
	const path, marker = "../../client/link.go", "// Written by: go test ./internal/link -update\n"
	written, err := os.ReadFile(path)
	testkit.OK(t, err)
	source := written
	for name, line := range clientLines {
		var lines string
		for _, s := range Settings {
			tags := fmt.Sprintf(" doc:%q", s.Doc())
			if s.Choices != nil {
				tags = fmt.Sprintf(" enum:%q%s", strings.Join(s.Choices, ","), tags)
			}
			lines += fmt.Sprintf(line, s.ClientField, s.Default, s.Name, tags)
		}
		block := regexp.MustCompile(`type ` + name + ` struct {\n(?:\t.*\n|\n)*?\t` + marker + `((?:\t.*\n)*)`)
		at := block.FindSubmatchIndex(source)
		if at == nil {
			t.Fatalf("client.%s lacks the line %q", name, marker)
		}
		source = fmt.Appendf(nil, "%s%s%s", source[:at[2]], lines, source[at[3]:])
	}
	source, err = format.Source(source)
	testkit.OK(t, err)
	if *update {
		testkit.OK(t, os.WriteFile(path, source, 0o644))
		return
	}
	testkit.Same(t, "client/link.go (go test ./internal/link -update rewrites it)", string(written), string(source))
}

// blockedDomain is a Blocklist of one domain.
type blockedDomain string

func (blockedDomain) Len() int { return 1 }

func (d blockedDomain) Match(location string) string {
	if strings.Contains(location, string(d)) {
		return string(d)
	}
	return ""
}

func TestSettingsAreCheckedByTheirTags(t *testing.T) {
	settings := settingsOf[struct {
		Side   string `json:"side,omitempty" label:"Side" enum:"both,left,right"`
		Status int    `json:"status" label:"Status" enum:"302,301"`
		Note   string `json:"note,omitempty" label:"Note" max:"3"`
		Next   string `json:"next_url,omitempty" label:"Next" format:"url"`
	}]()
	side, status, note, next := settings[0], settings[1], settings[2], settings[3]
	domains, err := NewDomains("https://sho.rt", nil)
	testkit.OK(t, err)
	s := &Service{Policy: Policy{Domains: domains, Blocklist: blockedDomain("blocked.example")}}
	for _, c := range []struct {
		setting     *Setting
		given, want any
	}{
		{side, "left", "left"},
		{side, "both", ""},
		{side, "", ""},
		{side, "up", "side must be both, left or right, not up"},
		{status, 0, 302},
		{status, 303, "status must be 301 or 302, not 303"},
		{note, "äöü", "äöü"},
		{note, "four", "note has 4 characters; the limit is 3"},
		{next, "example.com/ü", "https://example.com/%C3%BC"},
		{next, "", ""},
		{next, "blocked.example", "next_url leads to blocked.example, which is on this server's blocklist"},
	} {
		got, err := s.checkSetting(c.setting, c.given)
		if err != nil {
			got = fault.From(err).Field + " " + fault.From(err).Message
		}
		testkit.Same(t, fmt.Sprint(c.setting.Name, " ", c.given), got, c.want)
	}
}

func TestFingerprintKeepsItsStoredForm(t *testing.T) {
	d := Draft{Alias: "a", Fields: Fields{
		URL: new("u"), Tags: &[]string{"t"}, StartsAt: &time.Time{}, ExpiresAt: &time.Time{}, ExpiresIn: new("1d"),
		Renews: new(true), Disabled: new(true), Password: new(Password("secret")),
	}}
	d.Set(ForwardQuery, true)
	d.Set(RedirectStatus, 301)
	d.Set(Title, "T")
	text, err := json.Marshal(d.fingerprinted())
	testkit.OK(t, err)
	testkit.Same(t, "JSON", string(text), `{"url":"u","title":"T","tags":["t"],"starts_at":"0001-01-01T00:00:00Z",`+
		`"expires_at":"0001-01-01T00:00:00Z","expires_in":"1d","renews":true,"status":301,"forward_query":true,`+
		`"disabled":true,"password":true,"alias":"a"}`)
}

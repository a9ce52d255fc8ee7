package dashboard

import (
	"cmp"
	"encoding/json"
	"hash/crc32"
	"net/url"
	"strings"
	"time"

	"shortlist/internal/lib/optional"
	"shortlist/internal/link"
)

// linkForm is the form that creates or edits a link.
type linkForm struct {
	*form

	Link  *link.Link // nil for a new one
	Rules []ruleRow
	Zone  *time.Location // of its times
}

func (v *viewContext) linkForm(name string, l *link.Link) *linkForm {
	f := &linkForm{form: v.form(name, v.linkValues(l)), Link: l, Zone: v.formZone(l)}
	f.Rules = ruleRows(f.form)
	return f
}

// linkValues returns what the form holds at first.
func (v *viewContext) linkValues(l *link.Link) url.Values {
	if l == nil {
		return withSettings(formValues("domain", v.Links.Domains.Name(v.Site.Domain), "visibility", "public"), &link.Link{})
	}
	values := formValues(
		"version", formatNumber(formVersion(*l)), "url", l.URL, "tags", joinList(l.Tags),
		"never", checkbox(l.ExpiresAt.IsZero()),
		"expires_at", inputTime(l.ExpiresAt, v.formZone(l)), "starts_at", inputTime(l.StartsAt, v.formZone(l)),
		"visibility", "public", "allow.users", joinList(l.Emails()), "allow.groups", joinList(l.Groups),
		"max_clicks", emptyIfZero(l.MaxClicks),
	)
	if l.Renews && !l.ExpiresAt.IsZero() { // leave the date out, since a click may move it while the form is open
		values.Set("renews", checkbox(true))
		values.Del("expires_at")
	}
	if l.Private {
		values.Set("visibility", "private")
	}
	for _, name := range utmNames {
		values.Set(name, queryParam(l.URL, name))
	}
	writeRules(values, l.Rules)
	return withSettings(values, l)
}

// formVersion is a hash that changes when somebody edits a link. Unlike the link's Version, it stays the same when a
// click renews the link.
func formVersion(l link.Link) int64 {
	if l.Version, l.Totals, l.Used = 0, (link.Totals{}), 0; l.Renews {
		l.ExpiresAt = time.Time{}
	}
	text, _ := json.Marshal(l) // a link always encodes
	return int64(crc32.ChecksumIEEE(text))
}

// linkFields returns what the posted form changes of a link, or of a new one.
func (v *viewContext) linkFields(l *link.Link) (link.Fields, error) {
	in := v.input(v.linkValues(l))
	in.zone = v.formZone(l)
	f := link.Fields{
		URL: in.destination(), Tags: in.list("tags"), StartsAt: in.time("starts_at"),
		Users: in.list("allow.users"), Groups: in.list("allow.groups"), MaxClicks: in.number("max_clicks"), Rules: in.rules(),
		Password: (*link.Password)(in.text("password")),
		Private:  parseField(in, "visibility", "", func(text string) (bool, error) { return text == "private", nil }),
	}
	for _, s := range link.Settings {
		f.Set(s, in.setting(s))
	}
	if f.MaxClicks != nil && *f.MaxClicks == 0 && in.posted.Get("max_clicks") != "" {
		in.reject("max_clicks", "must be at least 1, or empty for no limit")
	}
	if in.posted.Has("no_password") {
		f.Password = cmp.Or(f.Password, new(link.Password))
	}
	in.expiry(&f)
	return f, in.err
}

// destination returns the URL with any UTM parameters that the user has changed, or nil if nothing has changed. If the
// user has entered another page's URL without UTM parameters, that gets all of those that the form shows.
func (in *input) destination() *string {
	changed := in.text("url")
	moved := changed != nil && splitURL(*changed).base != splitURL(in.initial.Get("url")).base &&
		!strings.Contains(*changed, "utm_")
	for _, name := range utmNames {
		address := strings.TrimSpace(*cmp.Or(changed, new(in.initial.Get("url"))))
		value := strings.TrimSpace(in.posted.Get(name))
		if address != "" && (in.text(name) != nil || moved && value != "") {
			changed = new(withQueryParam(address, name, value))
		}
	}
	return changed
}

// expiry reads the four fields that can set an expiry. A field that was changed wins over those that were not.
func (in *input) expiry(f *link.Fields) {
	never, at, after := in.flag("never"), in.time("expires_at"), in.text("expires_in")
	dated := !optional.Value(at).IsZero()
	renews := in.flag("renews")
	switch {
	case optional.Value(renews) && (dated || after != nil || optional.Value(never)):
		in.reject("renews", "cannot go with another choice of expiry")
	case optional.Value(renews):
		f.Renews = renews
	case optional.Value(never) && (dated || after != nil):
		in.reject("never", "cannot go with an expiry; choose one of the two")
	case dated && after != nil:
		in.reject("expires_at", "cannot go with a length of time; choose one of the two")
	case after != nil:
		f.ExpiresIn = after
	case at != nil:
		f.ExpiresAt = at
	case optional.Value(never):
		f.ExpiresAt = &time.Time{}
	case never != nil:
		in.reject("expires_at", "is needed, unless the link never expires")
	default:
		f.Renews = renews
	}
}

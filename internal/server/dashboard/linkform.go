package dashboard

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"shortlist/internal/lib/optional"
	"shortlist/internal/link"
	"shortlist/internal/link/utm"
)

// passwordVersionField is a hidden field that changes with a link's password, so that mergeEdits notices a new one.
const passwordVersionField = "password_version"

// linkForm is the form that creates or edits a link.
type linkForm struct {
	*form

	Link  *link.Link // nil for a new one
	Rules []ruleRow
	Zone  *time.Location // of its times
	// PrivateLabel says who can open the link if it is private.
	PrivateLabel string
	Host         string // of the link's domain
	AppsAllowed  bool   // whether --schemes lets a rule lead to an app

	presets func() ([]utm.Preset, error) // reads them only if the form is shown
}

func (v *viewContext) linkForm(name string, l *link.Link) *linkForm {
	f := &linkForm{form: v.form(name, v.linkValues(l)), Link: l, Zone: v.formZone(l)}
	f.AppsAllowed, f.presets = len(v.Links.Schemes) > 0, v.utmPresets
	f.Rules, f.Host = ruleRows(f.form), f.Value("domain")
	if l != nil {
		f.Host = v.Links.Domains.Name(l.Domain)
	}
	switch {
	case v.Workspace.Shared():
		f.PrivateLabel = "Members of " + truncate(30, v.Workspace.Name) + ", and those named"
	case v.Workspace.ID == v.Caller.User:
		f.PrivateLabel = "Only me and those named"
	default:
		f.PrivateLabel = "Only its owner and those named"
	}
	return f
}

// linkValues returns what the form holds at first.
func (v *viewContext) linkValues(l *link.Link) url.Values {
	if l == nil {
		return withSettings(formValues("domain", v.defaultDomain(), "visibility", "public"), &link.Link{})
	}
	values := formValues(
		"url", utm.Without(l.URL), "tags", joinList(l.Tags),
		"never", checkbox(l.ExpiresAt.IsZero()),
		"expires_at", inputTime(l.ExpiresAt, v.formZone(l)), "starts_at", inputTime(l.StartsAt, v.formZone(l)),
		"visibility", l.Visibility(), "allow.users", joinList(l.Emails()), "allow.groups", joinList(l.Groups),
		"max_clicks", emptyIfZero(l.MaxClicks),
	)
	if l.Renews && !l.ExpiresAt.IsZero() { // leave the date out, since a click may move it while the form is open
		values.Set("renews", checkbox(true))
		values.Del("expires_at")
	}
	if l.PasswordHash != "" {
		values.Set(passwordVersionField, hashPart(formValues("password", l.PasswordHash)))
	}
	for _, param := range utm.Params(l.URL) {
		values.Set(param.Name, param.Value)
	}
	writeRules(values, l.Rules)
	v.writePreview(values, l.Preview)
	return withSettings(values, l)
}

// linkFields returns what the posted form changes of a link whose URL is that. It is empty for a new link.
func (in *input) linkFields(address string) (link.Fields, error) {
	f := link.Fields{
		URL: in.destination(address), Tags: in.list("tags"), StartsAt: in.time("starts_at"),
		Users: in.list("allow.users"), Groups: in.list("allow.groups"), MaxClicks: in.number("max_clicks"), Rules: in.rules(),
		Password: (*link.Password)(in.text("password")), Preview: in.preview(),
	}
	if visibility := in.text("visibility"); visibility != nil {
		f.SetVisibility(new(cmp.Or(*visibility, link.Public)))
	}
	for _, s := range link.Settings {
		f.Set(s, in.setting(s))
	}
	if f.MaxClicks != nil && *f.MaxClicks == 0 && in.posted.Get("max_clicks") != "" {
		in.reject("max_clicks", "must be at least 1, or empty for no limit")
	}
	if in.posted.Has("no_password") {
		if in.changed = true; f.Password != nil {
			in.reject("no_password", "cannot go with a new password; choose one of the two")
		}
		f.Password = new(link.Password)
	}
	in.expiry(&f)
	return f, in.err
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

// Uses reports whether a field whose name has a prefix was filled in at first, or is Changed. The section that has such
// a field must be shown open.
func (f *linkForm) Uses(prefix string) bool {
	for name := range f.initial {
		if strings.HasPrefix(name, prefix) && f.initial.Get(name) != "" {
			return true
		}
	}
	return f.Changed(prefix)
}

// DestinationHint says where the rest of the link's URL is, if its field shows only a part.
func (f *linkForm) DestinationHint() string {
	if utm.Params(f.Link.URL) == nil {
		return ""
	}
	return "Its UTM parameters are in their own fields below, and stay unless you change them."
}

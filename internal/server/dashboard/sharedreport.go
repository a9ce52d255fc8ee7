package dashboard

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/report"
	"shortlist/internal/share"
)

// sharedReport is the page that a share's address leads to. It has one of its three fields.
type sharedReport struct {
	Statistics *statistics
	Password   *form
	Problem    string
}

// maxSharedQuery bounds the query of a shared report, in bytes. The page repeats it in each of its links.
const maxSharedQuery = 2048

// keepSharedParams drops from the request's query all but what a share's visitor may choose.
func (v *viewContext) keepSharedParams() error {
	names := []string{"range", "from", "to", "tz", "event", "group_by", "sort", "all", csvParam}
	for _, d := range dimensions {
		names = append(names, d.filter)
	}
	asked, kept := v.URL.Query(), url.Values{}
	for _, name := range names {
		if asked.Has(name) {
			kept.Set(name, asked.Get(name))
		}
	}
	if v.URL.RawQuery = kept.Encode(); len(v.URL.RawQuery) > maxSharedQuery {
		v.URL.RawQuery = ""
		return fault.InvalidValue.New("the filters in this address are over the limit of %d bytes", maxSharedQuery)
	}
	return nil
}

// passCookie returns the suffix of the cookie in which a visitor keeps their pass for a share.
func passCookie(s *share.Share) string { return fmt.Sprint("-share-", s.ID) }

func sharedReportPage(v *viewContext) (*view, error) {
	v.Out.Header().Set("X-Robots-Tag", "noindex")
	v.Out.Header().Set("Referrer-Policy", "no-referrer") // for a file; render sets that of a page
	data := &sharedReport{}
	shown := &view{Template: "shared-report", Layout: "shared-layout", Title: "Shared report", Data: data}

	s, err := v.Shares.Open(v.Context(), v.PathValue("token"))
	if err = cmp.Or(err, v.keepSharedParams()); err != nil {
		data.Problem, shown.NoReferrer, v.formError = v.partError(err), true, nil
		return shown, nil
	}
	if !v.Shares.Admits(&s, v.SiteCookie(passCookie(&s))) {
		if data.Password = v.form("", nil); v.formError == nil {
			v.status = http.StatusUnauthorized
		}
		return shown, nil
	}
	name := cmp.Or(s.Tag, "A link")
	if s.Link != nil && !s.Link.HasSecretCode() {
		name = withoutScheme(v.Links.Domains.ShortURL(s.Link))
	}
	shown.Title, shown.NoReferrer = cmp.Or(s.Title, name), true
	data.Statistics = &statistics{Public: true, Name: truncate(60, shown.Title), Link: s.Link}
	return data.Statistics.show(v, shown, func(r report.Request) (report.Report, error) {
		return v.Shares.Report(v.Context(), &s, v.From, r)
	})
}

func unlockShare(v *viewContext) error {
	s, err := v.Shares.Open(v.Context(), v.PathValue("token"))
	if err == nil && s.PasswordHash != "" {
		var pass string
		if pass, err = v.Shares.Unlock(v.Context(), &s, v.From, v.PostFormValue("password")); err == nil {
			v.SetSiteCookie(passCookie(&s), pass, share.PassLife)
		}
	}
	if errors.Is(err, account.ErrWrongPassword) {
		return fault.InvalidCredentials.Field("password", "is not the password")
	} else if err == nil {
		v.Redirect(v.URL.RequestURI())
		v.responded = true
	}
	return err
}

package page

import (
	"net/http"
	"net/netip"
	"strings"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
	"shortlist/internal/server/requester"
)

var origins = http.NewCrossOriginProtection()

// Request is a request for a page, together with its ResponseWriter.
type Request struct {
	*http.Request

	Out  http.ResponseWriter
	Site Site
	From netip.Addr
}

// ReadRequest parses a request's form, of at most maxBytes. It returns an error if the form was posted from another
// origin, which is all the defence that is needed against cross-site request forgery. Even with an error it returns a
// Request, with which to show that error.
func ReadRequest(
	w http.ResponseWriter, r *http.Request, domains *link.Domains, proxies requester.Proxies, maxBytes int64,
) (*Request, error) {
	request := &Request{r, w, SiteOf(domains, strings.ToLower(r.Host)), proxies.Client(r)}
	r.Body = http.MaxBytesReader(w, r.Body, maxBytes)
	w.Header().Set("Cache-Control", "no-store")
	switch {
	case origins.Check(r) != nil:
		return request, fault.CrossSiteForm.New("this form was sent from another site; open it here, and try again")
	case r.ParseForm() != nil:
		return request,
			fault.MalformedRequest.New("the form cannot be read, or has more than the limit of %d KiB", maxBytes>>10)
	default:
		return request, nil
	}
}

// Posted reports whether the request is a POST.
func (r *Request) Posted() bool { return r.Method == http.MethodPost }

// Redirect sends the browser to a path on this site.
func (r *Request) Redirect(path string) {
	r.Out.Header().Set("Location", string(r.Site.URL(path)))
	r.Out.WriteHeader(http.StatusSeeOther)
}

// LocalPath returns the path in a form's field, or fallback if that is not a path on this site.
func (r *Request) LocalPath(field, fallback string) string {
	path := link.Escape(r.FormValue(field))
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.HasPrefix(path, `/\`) {
		return fallback
	}
	return path
}

// SiteCookie returns the value of the cookie whose name is the session cookie's with a suffix.
func (r *Request) SiteCookie(suffix string) string {
	if cookie, err := r.Cookie(r.Site.Cookie() + suffix); err == nil {
		return cookie.Value
	}
	return ""
}

// SetSiteCookie sets the cookie that SiteCookie reads. An empty value deletes it.
func (r *Request) SetSiteCookie(suffix, value string, maxAge time.Duration) {
	age := int(maxAge / time.Second)
	if value == "" {
		age = -1
	}
	// With Lax, a private link opens from another site, but forms on that site are sent without the cookie.
	http.SetCookie(r.Out, &http.Cookie{ //nolint:gosec // It is Secure wherever the site is.
		Name: r.Site.Cookie() + suffix, Value: value, Path: "/", MaxAge: age,
		HttpOnly: true, Secure: r.Site.Secure, SameSite: http.SameSiteLaxMode,
	})
}

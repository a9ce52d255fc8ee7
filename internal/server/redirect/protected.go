package redirect

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/useragent"
	"shortlist/internal/link"
	"shortlist/internal/link/visit"
	"shortlist/internal/server/page"
	"shortlist/internal/server/requester"
	"shortlist/internal/server/respond"
)

// protected responds to a visit to a link that is private, has a password or has max_clicks. It reveals the destination
// only to a visitor who is allowed in.
func (h *Handler) protected(ctx context.Context, v *Visit, reading link.Reading) Response {
	if v.lacksTLS {
		return Response{} // RespondWithoutTLS sends the visit on to HTTPS
	}
	site, code := h.site(v), strings.Clone(reading.Code)
	here := reading.Path()
	if v.Query != "" {
		here += "?" + link.Escape(v.Query)
	}
	if reading.Preview {
		return pageResponse(site, page.Page{
			Title: site.T("This link is protected"), Text: site.T("Where it leads is shown only by opening it."),
			Button: site.T("Open it"), Href: site.URL(here), Links: []page.Link{h.reportLink(site, code)},
		})
	}
	request, err := h.accessRequest(v, site)
	if err != nil {
		return h.notice(v, unreadableForm)
	}
	request.Rest = reading.Rest
	access, err := h.Visits.Authorize(ctx, site.Domain, code, &request)
	if err != nil {
		p, ok := promptPage(err, site, here)
		if !ok {
			return h.errorResponse(ctx, v, err)
		}
		_, notAllowed := errors.AsType[*visit.NotAllowedError](err)
		if notAllowed || errors.Is(err, visit.ErrSignInRequired) {
			policy := &h.Visits.Accounts.Policy
			site.OfferSSO(&p, policy, site.SSOURL(here, notAllowed))
			// With only one way to sign in, a browser has nothing to choose. Scripts and bots still get the 401.
			if policy.NoPasswords && !notAllowed && request.Intent == visit.Probable && request.APIKey == "" &&
				strings.Contains(v.Request.Get("Accept"), "text/html") {
				return Response{Status: http.StatusSeeOther, Location: string(p.Href)}
			}
		}
		p.Links = []page.Link{h.reportLink(site, code)}
		return pageResponse(site, p).withHeaders(respond.RetryHeaders(err, h.Now()))
	}
	h.recordClick(v, &access.Target, h.Now(), access.Repeated)
	// The status is never 301 or 308, which a browser may cache, nor 307, which would post the form to the destination.
	if v.Method == http.MethodPost {
		return h.leadTo(v, &access.Target, http.StatusSeeOther, code)
	}
	return h.leadTo(v, &access.Target, http.StatusFound, code)
}

func (h *Handler) accessRequest(v *Visit, site page.Site) (visit.AccessRequest, error) {
	request := visit.AccessRequest{Visitor: h.visitor(v), APIKey: requester.BearerKey(v.Request.Get("Authorization"))}
	request.Session = cookie(v, site.Cookie())
	if v.Method != http.MethodPost {
		request.Intent = intentOf(v, request.UserAgent)
		return request, nil
	}
	form, err := readForm(v)
	if request.Intent, request.FormToken = visit.Certain, form.Get(tokenField); form.Has(passwordField) {
		request.Password = new(form.Get(passwordField))
	}
	return request, err
}

// intentOf guesses how likely it is that a visitor means to open the link, for a visit that is not a form.
func intentOf(v *Visit, userAgent string) visit.Intent {
	switch {
	case v.Method != http.MethodGet || isPrefetch(v.Request) || useragent.Parse(userAgent) == useragent.Bot:
		return visit.Unintended
	case useragent.IsTool(userAgent):
		return visit.Certain
	default:
		return visit.Probable
	}
}

// promptPage returns the page that asks a visitor to sign in, give a password, confirm or wait. It returns false if err
// is about none of those.
func promptPage(err error, site page.Site, here string) (p page.Page, ok bool) {
	password := page.Page{
		Status: http.StatusUnauthorized, Title: site.T("This link has a password"),
		Forms: newForm(site.URL(here), site.T("Open"), page.Field{
			Name: passwordField, Label: site.T("Password"), Type: "password", Autocomplete: "off",
		}),
	}
	_, overQuota := errors.AsType[*account.QuotaError](err)
	refused, notAllowed := errors.AsType[*visit.NotAllowedError](err)
	switch {
	case errors.Is(err, visit.ErrSignInRequired):
		p = page.Page{
			Status: http.StatusUnauthorized, Title: site.T("This link is protected"),
			Text: site.T("Sign in to open it."), Forms: []page.Form{site.SignInForm("", "", here)},
		}
		if fault.Is(err, fault.Throttled) {
			p.Status = http.StatusTooManyRequests
			site.SetError(&p, fault.From(err))
		}
	case notAllowed:
		p = page.Page{
			Status: http.StatusForbidden, Title: site.T("This link is not shared with you"),
			Text:  site.T("Ask whoever sent it to add you, or sign in with another account."),
			Forms: []page.Form{site.SignInForm("", "", here)},
		}
		if strings.Contains(refused.Email, "@") { // a workspace's key has no email
			p.Text = site.T("You are signed in as {email}.", refused.Email) + " " + p.Text
		}
	case fault.Is(err, fault.Forbidden):
		p = site.ErrorPage(http.StatusForbidden, fault.From(err))
		p.Title = site.T("This link is protected")
	case errors.Is(err, visit.ErrConfirmOnce):
		p = page.Page{
			Title: site.T("This link can be opened only once"), Text: site.T("After you continue, it stops working."),
			Forms: newForm(site.URL(here), site.T("Continue")),
		}
	case errors.Is(err, visit.ErrConfirm):
		p = page.Page{
			Title: site.T("This link can be opened only so many times"),
			Text:  site.T("Continuing uses one of them."), Forms: newForm(site.URL(here), site.T("Continue")),
		}
	case errors.Is(err, visit.ErrTooManyAtOnce):
		p = page.Page{
			Status: http.StatusTooManyRequests, Title: site.T("Too many visits at once have come from your network"),
			Text: site.T("Please try again in a moment."),
		}
	case errors.Is(err, visit.ErrPasswordRequired):
		p = password
	case errors.Is(err, account.ErrWrongPassword):
		p = password
		p.Error, p.InvalidField = site.T("That password is wrong."), passwordField
	case fault.Is(err, fault.Throttled) && !overQuota:
		p = password
		p.Status = http.StatusTooManyRequests
		site.SetError(&p, fault.From(err))
	default:
		return p, false
	}
	return p, true
}

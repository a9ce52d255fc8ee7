package public

import (
	"maps"
	"net/http"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/server/page"
	"shortlist/internal/server/respond"
)

// maxFormBytes is above the size of the longest abuse report, once it is escaped.
const maxFormBytes = 32 << 10

// formHandler returns the page to show, and the error of a form that was posted. If it returns neither, it has written
// the response itself.
type formHandler func(*page.Request) (*page.Page, error)

// handleForm serves a page on GET, and takes its form on POST.
func (c *Config) handleForm(mux *http.ServeMux, path string, handler formHandler) {
	serve := func(w http.ResponseWriter, raw *http.Request) {
		var p *page.Page
		r, err := page.ReadRequest(w, raw, c.Links.Domains, c.Proxies, maxFormBytes)
		if err == nil {
			p, err = handler(r)
		}
		if p != nil || err != nil {
			c.render(r, p, err)
		}
	}
	mux.HandleFunc("GET "+path, serve)
	mux.HandleFunc("POST "+path, serve)
}

func (c *Config) render(r *page.Request, p *page.Page, err error) {
	status := http.StatusOK
	if err != nil {
		f := fault.From(err)
		if f.Kind() == fault.Internal {
			c.Log.Error("a page failed", "error", err)
		}
		switch status = respond.Status(f); {
		case p == nil:
			p = &page.Page{Status: status, Title: page.Headline(f), Text: page.Sentence(f.Message)}
			p.Links = []page.Link{r.Site.HomeLink()}
		case f.Field == "":
			p.Error = page.Sentence(f.Message)
		default:
			p.Error, p.InvalidField = page.ErrorText(f, time.UTC), f.Field
		}
		maps.Copy(r.Out.Header(), respond.RetryHeaders(err, c.Accounts.Now()))
	}
	p.Send(r.Out, status)
}

func (c *Config) reportAbuse(r *page.Request) (*page.Page, error) {
	address, reason := r.FormValue("link"), r.PostFormValue("reason")
	p := &page.Page{
		Title: "Report a link", Text: "Tell this server's administrators about phishing, malware or other abuse.",
		Forms: []page.Form{{Action: r.Site.URL("/-/report"), Button: "Send the report", Fields: []page.Field{
			{Name: "link", Label: "The short link", Type: "text", Value: address},
			{Name: "reason", Label: "What is wrong with it", Type: "textarea", Value: reason},
		}}},
	}
	if !r.Posted() && r.URL.Query().Has("sent") {
		return &page.Page{Title: "Thank you", Text: "The administrators have your report."}, nil
	}
	if !r.Posted() {
		return p, nil
	}
	if err := c.AbuseReports.Add(r.Context(), r.From, r.Site.Domain, address, reason); err != nil {
		return p, err
	}
	r.Redirect("/-/report?sent=1")
	return nil, nil
}

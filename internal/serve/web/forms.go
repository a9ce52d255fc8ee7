package web

import (
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"strings"

	"shortlist/internal/fault"
	"shortlist/internal/serve/page"
	"shortlist/internal/serve/protocol"
)

// maxFormBytes is above the longest report, escaped.
const maxFormBytes = 32 << 10

// visit is one request for a page that has a form.
type visit struct {
	*http.Request

	w    http.ResponseWriter
	site page.Site
	from netip.Addr
}

func (v *visit) posted() bool { return v.Method == http.MethodPost }

// formHandler returns its page, and with it any error of a form that was posted.
// Without either it has answered by itself.
type formHandler func(*visit) (*page.Page, error)

// form serves a page by GET, and takes its form by POST from the same origin only.
func (c *Config) form(mux *http.ServeMux, path string, handler formHandler) {
	origins := http.NewCrossOriginProtection()
	serve := func(w http.ResponseWriter, r *http.Request) {
		v := &visit{r, w, page.SiteOf(c.Links.Domains, strings.ToLower(r.Host)), c.Proxies.Client(r)}
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		w.Header().Set("Cache-Control", "no-store")
		switch {
		case origins.Check(r) != nil:
			c.render(w, nil, fault.New(fault.Forbidden, "this form was sent from another site; open it here, and try again"))
		case r.ParseForm() != nil:
			c.render(w, nil, fault.New(fault.Unreadable, "the form cannot be read, or is too large"))
		default:
			if p, err := handler(v); p != nil || err != nil {
				c.render(w, p, err)
			}
		}
	}
	mux.HandleFunc("GET "+path, serve)
	mux.HandleFunc("POST "+path, serve)
}

func (c *Config) render(w http.ResponseWriter, p *page.Page, err error) {
	status := http.StatusOK
	if err != nil {
		f := fault.From(err)
		if f.Kind == fault.Internal {
			c.Log.Error("a page failed", "error", err)
		}
		if status = protocol.Status(f); p == nil {
			p = &page.Page{Status: status, Title: http.StatusText(status)}
		}
		if p.Error, p.Faulty = page.Sentence(f.Message), f.Field; f.Field != "" {
			p.Error = page.Sentence(fmt.Sprint("the ", f.Field, " ", f.Message))
		}
		maps.Copy(w.Header(), protocol.RetryHeaders(err, c.Accounts.Now()))
	}
	show(status, *p)(w, nil)
}

// leadOn ends a form by sending the browser to one of the site's own paths.
func (v *visit) leadOn(path string) {
	v.w.Header().Set("Location", string(v.site.URL(path)))
	v.w.WriteHeader(http.StatusSeeOther)
}

func (c *Config) report(v *visit) (*page.Page, error) {
	address, reason := v.FormValue("link"), v.PostFormValue("reason")
	p := &page.Page{Title: "Report a link", Text: "Tell this server's administrators about phishing, malware or other abuse.", Forms: []page.Form{{
		Action: v.site.URL("/-/report"), Button: "Send the report", Fields: []page.Field{
			{Name: "link", Label: "The short link", Type: "text", Value: address},
			{Name: "reason", Label: "What is wrong with it", Type: "textarea", Value: reason},
		},
	}}}
	if !v.posted() {
		return p, nil
	}
	if err := c.Links.Complain(v.Context(), v.from, v.site.Domain, address, reason); err != nil {
		return p, err
	}
	return &page.Page{Title: "Thank you", Text: "The administrators have your report."}, nil
}

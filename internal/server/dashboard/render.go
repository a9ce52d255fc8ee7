package dashboard

import (
	"cmp"
	"crypto/rand"
	"embed"
	"html/template"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"shortlist/internal/server/page"
)

//go:embed templates
var templateFiles embed.FS

// view is what a page shows.
type view struct {
	Template string // its file in templates, which defines "main"
	Title    string
	Section  string // the item of the navigation that is marked as current
	Data     any
	// Layout is the template that frames the page. If it is empty, that is "layout".
	Layout string
	// Parts are the templates that a script can ask for alone, with the query parameter part.
	Parts []string
	// Framable lets other sites embed the page.
	Framable bool
	// NoReferrer keeps the page's URL even from this server's own pages. Such a page can post no form; see page.Headers.
	NoReferrer bool
}

// templates holds the parsed templates by name. Each is parsed at its first use, so that a server whose dashboard
// nobody opens does not spend the memory.
var templates sync.Map

func templateOf(name string) *template.Template {
	t, parsed := templates.Load(name)
	if !parsed {
		t = template.Must(template.New(name).Funcs(formatFuncs).Funcs(fieldFuncs).
			ParseFS(templateFiles, "templates/shared/*.html", "templates/"+name+".html"))
		templates.Store(name, t)
	}
	return t.(*template.Template)
}

// contentPolicy lets a page use only the server's own files, and no inline style. The only scripts that run are those
// with the nonce, and what they import. Allowing any script of this host would allow the JSONP of YOURLS's API, whose
// caller chooses the function to call.
func contentPolicy(nonce string) string {
	return "default-src 'none'; script-src 'nonce-" + nonce + "'; style-src 'self'; img-src 'self' data:; " +
		"connect-src 'self'; form-action 'self'; base-uri 'none'"
}

func (v *viewContext) render(shown *view) {
	v.View, v.Nonce, v.responded = shown, rand.Text(), true
	html, err := v.execute()
	if err != nil {
		f := v.setError(err)
		v.Site.Send(v.Out, v.status, page.Page{Status: v.status, Title: v.Site.Headline(f), Text: errorSentence(f)})
		return
	}
	header := v.Out.Header()
	for _, field := range page.Headers {
		header.Set(field[0], field[1])
	}
	header.Set("Content-Security-Policy", contentPolicy(v.Nonce)+"; frame-ancestors 'none'")
	if shown.Framable {
		header.Set("Content-Security-Policy", contentPolicy(v.Nonce))
	}
	if shown.NoReferrer {
		header.Set("Referrer-Policy", "no-referrer")
	}
	v.Out.WriteHeader(v.status)
	_, _ = io.WriteString(v.Out, string(html)) // fails only if the client has left
}

// execute renders the view first and the layout after it. The layout then knows whether a field has shown the form's
// error already.
func (v *viewContext) execute() (_ template.HTML, err error) {
	run := func(name string) (template.HTML, error) {
		var html strings.Builder
		err := templateOf(v.View.Template).ExecuteTemplate(&html, name, v)
		return template.HTML(html.String()), err //nolint:gosec // A template has made it.
	}
	if slices.Contains(v.View.Parts, v.part()) {
		return run(v.part())
	}
	if v.View.Layout == "" {
		v.takeNotice()
	}
	if v.Main, err = run("main"); err != nil {
		return "", err
	}
	return run(cmp.Or(v.View.Layout, "layout"))
}

func sendFile(w http.ResponseWriter, contentType string, data []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Security-Policy", "default-src 'none'; img-src data:") // a QR code's SVG holds its logo
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(data) // fails only if the client has left
}

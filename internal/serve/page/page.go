// Package page renders the small pages that visitors see. Each is one
// self-contained response, so it looks the same on every domain.
package page

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
)

var (
	//go:embed page.html
	layoutText string
	//go:embed page.css
	style string

	layout    = template.Must(template.New("page").Parse(layoutText))
	styleHash = sha256.Sum256([]byte(style))
)

// Headers go with every page. The policy allows its style, and nothing else.
var Headers = [][2]string{
	{"Content-Type", "text/html; charset=utf-8"},
	{"Content-Security-Policy", "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(styleHash[:]) + "'; base-uri 'none'; frame-ancestors 'none'"},
	{"X-Content-Type-Options", "nosniff"},
}

// Page is what a page says. Only Title is required.
type Page struct {
	Status  int // shown above the title
	Title   string
	Text    string
	Literal string       // an address or a command, set apart
	Button  string       // the label of a link to Href
	Href    template.URL // trusted: the rules have checked its scheme
}

// Render returns the page as HTML.
func (p Page) Render() []byte {
	var out bytes.Buffer
	data := struct {
		Page
		Style template.CSS
	}{p, template.CSS(style)} //nolint:gosec // The style is our own file.
	if err := layout.Execute(&out, data); err != nil {
		panic(err) // the template is fixed, and a buffer takes any write
	}
	return out.Bytes()
}

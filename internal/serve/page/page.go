// Package page renders the small pages that visitors see. Each is one
// self-contained response, so it looks the same on every domain.
package page

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"unicode"
	"unicode/utf8"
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
	// Not no-referrer, under which a browser would hide the origin of our own forms.
	{"Referrer-Policy", "same-origin"},
}

// Page is what a page says. Only Title is required.
type Page struct {
	Status  int // shown above the title
	Title   string
	Text    string
	Literal string       // an address or a command, set apart
	Button  string       // the label of a link to Href
	Href    template.URL // trusted: the rules have checked its scheme
	Error   string       // what was wrong with a form
	Faulty  string       // the name of the field that Error is about, if any
	Forms   []Form
	Links   []Link // set small, at the end
}

// Form is posted to Action by its button.
type Form struct {
	Action template.URL
	Fields []Field
	Button string
}

// Field is an input of a form. All that are shown are required.
type Field struct {
	Name, Label string
	Type        string // an input's, or textarea
	Complete    string // its autocomplete
	Value       string
}

// Link leads to another of the server's pages.
type Link struct {
	Label string
	Href  template.URL
}

// Sentence turns a fault's message into one.
func Sentence(message string) string {
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + message[size:] + "."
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

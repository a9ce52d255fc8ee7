package transfer

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"shortlist/internal/link"
	"shortlist/internal/transfer/table"
)

// maxRowLinks is how many short URLs one row may have.
const maxRowLinks = 100

// shortLinks returns the domain and code of each of a row's short URLs. For a row without a code it returns one whose
// key is empty.
func (p *rowParser) shortLinks(c *cellReader) []link.Ref {
	host, code := p.mainLink(c)
	refs := []link.Ref{{Domain: p.hosts.domain(host), Key: code}}
	for text := range customLinks(&c.Row) {
		u := splitShortURL(text, p.hosts.isHost)
		ref := link.Ref{Domain: p.hosts.domain(cmp.Or(u.host, host)), Key: p.codeIn(c, customField, u)}
		if !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
		if len(refs) > maxRowLinks {
			c.fail(customField, "has more than %d links", maxRowLinks)
			break
		}
	}
	if len(refs) > 1 && code == "" {
		return refs[1:]
	}
	return refs
}

func customLinks(r *table.Row) iter.Seq[string] {
	return strings.FieldsFuncSeq(nameIn(r, customField), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`,;|[]"'`, r)
	})
}

// nameIn returns a cell that holds a code or a short URL, or "" for a placeholder. Words such as "na" are codes, and in
// the column of codes only the \N of database dumps means none.
func nameIn(r *table.Row, f field) string {
	text := r.Name(f)
	if text == "" || r.OwnExport {
		return text
	}
	text = table.Trim(text)
	if len(text) > 2 && text[0] == '`' && text[len(text)-1] == '`' && !r.Exact { // as in a table in Markdown
		text = text[1 : len(text)-1]
	}
	if text == `\N` || f != codeField && table.Value(text) == "" && (text == "NULL" || strings.ContainsAny(text, "-–—/")) {
		return ""
	}
	return text
}

// mainLink reads the columns of the domain, the code and the short URL, which must agree.
func (p *rowParser) mainLink(c *cellReader) (host, code string) {
	host, code = c.Value(domainField), nameIn(&c.Row, codeField)
	text := nameIn(&c.Row, shortField)
	if isCommentedOut(&c.Row) {
		c.fail(c.FieldAt(0), "%.40q begins with #, so the row may be a comment; "+
			"remove the row, or write the # as %%23 if it is part of the code", c.Cell(0))
	}
	if text == "" {
		named, code := p.readCode(c, code)
		return cmp.Or(named, host), code
	}
	short := splitShortURL(text, p.hosts.isHost)
	host = cmp.Or(short.host, host)
	p.checkDestination(c, short)
	if code == "" {
		return host, p.codeIn(c, shortField, short)
	}
	path := p.hosts.pathOf(short)
	if path == code {
		return host, code
	}
	// The code may be percent-encoded where the short URL is not, as in Shlink's exports, or be a short URL itself.
	bare := strings.Trim(code, "/")
	for _, reading := range []string{bare, unescape(bare), p.hosts.pathOf(splitShortURL(code, p.hosts.isHost))} {
		parts := strings.Split(path, "/")
		first := max(len(parts)-1-strings.Count(reading, "/"), 0)
		if reading == "" || link.FoldCase(strings.Join(parts[first:], "/")) != link.FoldCase(reading) {
			continue
		}
		if first == 0 {
			return host, reading
		}
		return host, p.hosts.applyPrefix(short.host, strings.Join(parts[:first], "/"), reading)
	}
	if short.path == "" && !strings.Contains(unescape(short.query), bare) {
		c.fail(shortField, atRoot, text)
	} else if short.path != "" && !strings.HasSuffix(unescape(short.query), "="+bare) {
		c.fail(codeField, "%.40q is not that of the short URL %.80q; correct one, "+
			"or leave its column out with the option map", code, text)
	}
	return host, code // the old address had the code in its query or fragment
}

// isCommentedOut reports whether a row of a table begins with # and its code or short URL. The emoji of a keycap begins
// with that character too.
func isCommentedOut(r *table.Row) bool {
	rest, found := strings.CutPrefix(table.Trim(r.Cell(0)), "#")
	return found && !r.OwnExport && !r.Exact && (r.Index(codeField) == 0 || r.Index(shortField) == 0) &&
		!strings.HasPrefix(strings.TrimPrefix(rest, "\ufe0f"), "\u20e3")
}

const atRoot = "%.80q has no code in its path, and a link cannot be at the root of a domain"

var (
	roundedNumber = regexp.MustCompile(`^\d([.,]\d+)?E\+\d+$`)
	pathPattern   = regexp.MustCompile(`^\^|\.[*+]|/\*|\*$|/%s(/|$)|/:\w|/\(.*[|\\].*\)`)
)

// readCode reads the cell of a row that has a code and no short URL beside it. The cell may itself be a short URL.
func (p *rowParser) readCode(c *cellReader, text string) (host, code string) {
	if c.OwnExport || !strings.ContainsAny(text, "/%+*^") {
		return "", text
	}
	u := splitShortURL(text, p.hosts.isHost)
	if u.host != "" && !p.isPlainlyShortURL(text, u) {
		// Without a scheme, it is taken for what both its first part and the rest of the column suggest.
		switch isHost := isHostName(u.host); {
		case isHost == p.hasPlainCodes:
			c.fail(codeField, "%.80q could be a short URL, or a code with a slash; begin it with https:// or with /", text)
		case !isHost:
			u.host = ""
		}
	}
	switch {
	case strings.EqualFold(text, "n/a"):
		c.fail(codeField, "%q could be a code, or mean none; begin it with /, or empty the cell", text)
	case roundedNumber.MatchString(text):
		c.fail(codeField, "%.40q is what a spreadsheet makes of a long number; save the column as text", text)
	case pathPattern.MatchString(text):
		c.fail(codeField, "%.80q is a pattern; give each address that it stands for a row of its own", text)
	case u.host != "":
		p.checkDestination(c, u)
		return u.host, p.codeIn(c, codeField, u)
	case text[0] == '/' && strings.Contains(text, "?"):
		c.fail(codeField, "%.80q has a query, and a link is found by its path alone", text)
	case strings.Trim(text, "/") == "":
		c.fail(codeField, atRoot, text)
	}
	return "", unescape(strings.Trim(text, "/"))
}

func (p *rowParser) isPlainlyShortURL(text string, u shortURL) bool {
	return strings.Contains(text, "://") || p.hosts.isServed(u.host) || u.isOnPublicShortener()
}

var script = regexp.MustCompile(`\.(php|aspx?|cgi|jsp)$`)

// codeIn returns the code in a short URL that has no code beside it. It fails the row if there is none, since the link
// would otherwise get a random one.
func (p *rowParser) codeIn(c *cellReader, f field, u shortURL) string {
	code := p.hosts.codeIn(u)
	if code == "" || u.query != "" && script.MatchString(code) {
		c.fail(f, "%.80q has no code in its path; give the code in a column of its own", c.Value(f))
	}
	return code
}

// checkDestination fails a row that leads to its own old address, and counts one that leads to another on that host.
func (p *rowParser) checkDestination(c *cellReader, short shortURL) {
	text := c.Text(urlField)
	if short.host == "" || c.OwnExport || !strings.Contains(text, short.host) {
		return
	}
	switch to := splitShortURL(table.Trim(text), p.hosts.isHost); {
	case to.host != short.host:
	case to.path == short.path && to.query == short.query:
		c.fail(urlField, "%.80q is the row's own short URL, and not where that leads", text)
	default:
		p.hosts.countLinkTo(short.host)
	}
}

// observeShortLinks is given each row before any is parsed. It learns how the file writes its codes.
func (p *rowParser) observeShortLinks(r *table.Row) {
	switch code, short := nameIn(r, codeField), nameIn(r, shortField); {
	case code == "" && short != "":
		p.hosts.observe(splitShortURL(short, p.hosts.isHost))
	case code == "" || short != "": // a code beside its short URL shows where a prefix ends
	case !strings.Contains(code, "/"):
		p.hasPlainCodes = true
	default:
		if u := splitShortURL(code, p.hosts.isHost); u.host == "" {
			p.hasPlainCodes = true
		} else if isHostName(u.host) || p.isPlainlyShortURL(code, u) {
			p.hosts.observe(u)
		}
	}
	for text := range customLinks(r) {
		p.hosts.observe(splitShortURL(text, p.hosts.isHost))
	}
}

package transfer

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"shortlist/internal/link"
	"shortlist/internal/transfer/table"
)

const (
	// maxUnservedHosts is how many hosts a report names as not being served here.
	maxUnservedHosts = 20
	// maxRowLinks is how many short URLs one row may have.
	maxRowLinks = 100
)

// shortLinks returns the domain and code of each of a row's short URLs. For a row without a code it returns one whose
// key is empty.
func (p *rowParser) shortLinks(c *cellReader) []link.Ref {
	host, code := c.Value(domainField), strings.Trim(table.Trim(c.Name(codeField)), "/")
	if strings.Contains(code, "://") || strings.Contains(code, "/") && table.URLPattern.MatchString(code) {
		host, code = splitShortURL(code, host)
	}
	if short := c.Value(shortField); short != "" {
		var path string
		if host, path = splitShortURL(short, host); code == "" {
			code = p.trimBasePath(host, path)
		} else if !strings.HasSuffix("/"+link.FoldCase(path), "/"+link.FoldCase(code)) {
			c.fail(codeField, "%.40q is not that of the short URL %.80q; correct one, "+
				"or leave its column out with the option map", code, short)
		}
	}
	refs := []link.Ref{{Domain: p.domain(host), Key: code}}
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;|[]"`, r) }
	for custom := range strings.FieldsFuncSeq(c.Value(customField), isSeparator) {
		host, code := splitShortURL(custom, host)
		if ref := (link.Ref{Domain: p.domain(host), Key: p.trimBasePath(host, code)}); !slices.Contains(refs, ref) {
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

// splitShortURL returns the host and the path of a short URL. A bare code gets defaultHost.
func splitShortURL(text, defaultHost string) (host, path string) {
	if _, rest, found := strings.Cut(text, "://"); found {
		text = rest + "/"
	}
	host, path, found := strings.Cut(text, "/")
	if !found || host == "" {
		host, path = defaultHost, text
	}
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	return host, strings.Trim(path, "/")
}

// trimBasePath removes the path of this server's base URL from the start of a short URL's path.
func (p *rowParser) trimBasePath(host, path string) string {
	return strings.TrimPrefix("/"+path, p.domains.Path(p.domain(host))+"/")
}

// domain returns the domain for a host in the file. A host that is not served here gets the default domain, and a note.
func (p *rowParser) domain(host string) string {
	if host == "" {
		return p.defaultDomain
	}
	domain, seen := p.domainOfHost[host]
	if seen {
		return domain
	}
	domain, err := p.domains.Parse(host)
	if err != nil {
		shown := fmt.Sprintf("%.80s", host)
		if domain = p.defaultDomain; len(p.unservedHosts) < maxUnservedHosts && !slices.Contains(p.unservedHosts, shown) {
			p.unservedHosts = append(p.unservedHosts, shown)
		}
	}
	if len(p.domainOfHost) < 1000 && len(host) < 300 {
		p.domainOfHost[strings.Clone(host)] = domain
	}
	return domain
}

// notes returns what the report says about the file as a whole, once all rows are parsed.
func (p *rowParser) notes() (notes []string) {
	for _, host := range p.unservedHosts {
		notes = append(notes, fmt.Sprintf("This server does not serve %s, so its codes go to %s. "+
			"Addresses on the old host still depend on it, until its name is pointed at this server.",
			host, p.domains.Name(p.defaultDomain)))
	}
	if len(p.owners) > 1 {
		notes = append(notes, "The links had several owners, and have one here. "+
			"To keep them apart, export each user's, and import it for that user.")
	}
	return notes
}

package source

import (
	"regexp"
	"slices"
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer/table"
)

// maxMaps is how many maps a file may have.
const maxMaps = 1000

// nginxMaps are the maps of a file. A map only sets a variable, so what an entry means depends on the directives that
// use that variable, which may stand anywhere.
type nginxMaps struct {
	byName      map[string]*nginxMap // by variable, without its $
	bareEntries bool                 // the file has entries outside any map, as one that a map includes does
}

// nginxMap says how a file uses the variable of one map.
type nginxMap struct {
	hasURLs   bool
	redirect  *redirect // the first that has the variable in its URL
	conflicts bool      // another has it too, and differs
	otherUse  bool      // a directive that is no redirect has it
}

var (
	nginxVariable = regexp.MustCompile(`\$(?:\{(\w+)\}|(\w+))`)
	// pathKey matches what a map looks up, if that is the path of the visit, perhaps after its host.
	pathKey = regexp.MustCompile(`^(\$scheme://)?(\$(?:host|http_host|server_name))?\$(?:uri|request_uri|document_uri)$`)
)

func isMap(d *directive) bool { return len(d.words) == 3 && d.words[0] == "map" }

func mapName(head *directive) string { return strings.TrimPrefix(head.words[2], "$") }

// isMapEntry reports whether a directive is in a map, or stands at the top of the file and looks as if it were.
func isMapEntry(d *directive) bool {
	if parent := d.parent(); len(d.parents) > 0 || d.opens {
		return isMap(&parent)
	}
	key := d.words[0]
	return strings.IndexAny(key, "/~") == 0 || key == "default" || len(d.words) > 1 && key != "return" &&
		!strings.HasSuffix(key, "_pass") && strings.Contains(d.words[1], "://") && key != "rewrite"
}

// findMaps reads a file once for its maps, and if it has any, again for their uses.
func findMaps(text table.Text) (*nginxMaps, error) {
	maps := &nginxMaps{byName: map[string]*nginxMap{}}
	err := eachDirective(text, func(d directive) bool {
		switch parent := d.parent(); {
		case isMap(&d) && d.opens:
			maps.byName[mapName(&d)] = &nginxMap{}
		case isMap(&parent):
			if m := maps.byName[mapName(&parent)]; m != nil && !m.hasURLs {
				m.hasURLs = absoluteURL.MatchString(d.words[len(d.words)-1])
			}
		default:
			maps.bareEntries = maps.bareEntries || isMapEntry(&d)
		}
		return len(maps.byName) <= maxMaps
	})
	if len(maps.byName) > maxMaps {
		return nil, fault.InvalidFile.New("the file has more than the limit of %d maps", maxMaps)
	}
	if err != nil || len(maps.byName) == 0 {
		return maps, err
	}
	return maps, eachDirective(text, func(d directive) bool {
		maps.noteUse(&d)
		return true
	})
}

// usedIn returns the first map whose variable a text has, or nil.
func (maps *nginxMaps) usedIn(text string) *nginxMap {
	for _, match := range nginxVariable.FindAllStringSubmatch(text, maxDirectiveWords) {
		if m := maps.byName[match[1]+match[2]]; m != nil {
			return m
		}
	}
	return nil
}

func (maps *nginxMaps) noteUse(d *directive) {
	if d.opens || isMapEntry(d) {
		return
	}
	r, isRedirect := parseNginxRedirect(d)
	if m := maps.usedIn(r.url); m != nil && isRedirect {
		if r.line = 0; m.redirect == nil {
			m.redirect = &r
		}
		m.conflicts = m.conflicts || r.url != m.redirect.url || r.status != m.redirect.status ||
			r.forwardQuery != m.redirect.forwardQuery
	} else if m := maps.usedIn(d.String()); m != nil {
		m.otherUse = true
	}
}

// lacksStatus reports whether the file has entries with destinations that none of its directives uses.
func (maps *nginxMaps) lacksStatus() bool {
	for _, m := range maps.byName {
		if m.hasURLs && m.redirect == nil && !m.otherUse {
			return true
		}
	}
	return maps.bareEntries && maps.onlyRedirecting() == nil
}

// onlyRedirecting returns the map that bare entries belong to: the one that the file redirects to, if it has just one.
func (maps *nginxMaps) onlyRedirecting() (only *nginxMap) {
	for _, m := range maps.byName {
		if m.redirect != nil && only != nil {
			return nil
		}
		if m.redirect != nil {
			only = m
		}
	}
	return only
}

// readEntry returns the redirect of a map's entry, unless the entry is no redirect at all.
func (maps *nginxMaps) readEntry(d *directive) (r redirect, found bool) {
	lookedUp, m := "$uri", (*nginxMap)(nil)
	if head := d.parent(); isMap(&head) {
		lookedUp, m = head.words[1], maps.byName[mapName(&head)]
	} else {
		m = maps.onlyRedirecting()
	}
	if m == nil {
		m = &nginxMap{}
	}
	key, value := d.words[0], d.words[len(d.words)-1]
	isAddress := func(word string) bool { return strings.HasPrefix(word, "/") || absoluteURL.MatchString(word) }
	switch {
	case len(d.words) == 1 && (key == "hostnames" || key == "volatile"), value == "", value == "0",
		m.redirect == nil && !slices.ContainsFunc(d.words[min(1, len(d.words)-1):], isAddress):
		return r, false
	case len(d.words) == 1:
		return unusable(d.line, "is not a path and a destination, such as /docs https://example.com/docs;"), true
	case len(d.words) > 2:
		return unusable(d.line, missingSemicolon), true
	case key == "include":
		return unusable(d.line, "includes %.80q, which was not read; import that file too", value), true
	case m.redirect == nil && m.otherUse:
		return unusable(d.line, "is in a map whose values the file uses for something other than a redirect"), true
	case m.conflicts:
		return unusable(d.line, "is in a map that several redirects use in different ways; leave only one in"), true
	case key == "default":
		return unusable(d.line, "redirects every path that nothing else matches; a link has one code"), true
	case !pathKey.MatchString(lookedUp):
		return unusable(d.line, "is in a map that looks up %.40q, and not the path of the visit", lookedUp), true
	}
	return m.translate(d.line, key, value, strings.Count(lookedUp, "$") > 1, maps), true
}

// translate returns the redirect for a key, which begins with a host if hasHost is set.
func (m *nginxMap) translate(line int, key, value string, hasHost bool, maps *nginxMaps) redirect {
	r := redirect{status: 302, url: value}
	if m.redirect != nil {
		r = *m.redirect
		r.url = nginxVariable.ReplaceAllStringFunc(r.url, func(variable string) string {
			if maps.usedIn(variable) == m {
				return value
			}
			return variable
		})
	}
	r.line, r.paths = line, []string{strings.TrimPrefix(key, `\`)}
	if strings.HasPrefix(key, "~") {
		if r.paths = distinctCodes(fixedPaths(strings.TrimLeft(key, "~*"))); r.paths == nil {
			return patternProblem(line, key)
		}
	}
	for i := 0; hasHost && i < len(r.paths); i++ {
		_, address, hasScheme := strings.Cut(r.paths[i], "://")
		if !hasScheme {
			address = r.paths[i]
		}
		host, path, _ := strings.Cut(address, "/")
		if i > 0 && host != r.host {
			return patternProblem(line, key)
		}
		r.host, r.paths[i] = host, path
	}
	return withFixedURL(r)
}

package transfer

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"shortlist/internal/lib/fault"
)

// field is a property of a link that a column can hold.
type field int

// The fields, which are followed by the rest of link.Settings. Where a column could be either of two, the earlier one
// gets it.
const (
	urlField field = iota
	codeField
	shortField
	customField
	domainField
	titleField
	tagsField
	createdField
	startsField
	expiresField
	clicksField
	earlierClicksField
	disabledField
	enabledField
	passwordField
	hashField
	visibilityField
	usersField
	groupsField
	maxClicksField
	clicksLeftField
	rulesField
	caseField
	renewsField
)

var fieldCount = field(len(columnNames))

// columnNames has each field's own name, and then the other names that its column may have, the likeliest first.
var columnNames = withSettingNames([][]string{
	urlField: {
		"url", "destination url", "long url", "original url", "target url", "destination", "target", "long link",
		"original link", "destination link", "full url", "redirect to", "redirect url", "link", "href", "address",
		"website", "web address", "urls", "links",
	},
	codeField: {
		"code", "short code", "alias", "custom alias", "slug", "custom slug", "keyword", "back half", "key", "address",
		"source",
	},
	shortField:  {"short_url", "short link", "shortened url", "shortened link", "bitlink", "link", "url"},
	customField: {"custom_link", "custom links", "custom bitlinks", "custom bitlink"},
	domainField: {"domain", "short domain"},
	titleField:  {"title", "name", "description"},
	tagsField:   {"tags", "tag", "labels"},
	createdField: {
		"created_at", "created", "date created", "created date", "creation date", "created on", "timestamp", "date",
	},
	startsField: {"starts_at", "starts", "valid since", "valid from", "start date", "meta.validSince"},
	expiresField: {
		"expires_at", "expires", "expiry", "expiration", "expiry date", "expiration date", "expires on", "expire in",
		"valid until", "meta.validUntil",
	},
	clicksField: {
		"clicks", "total clicks", "click count", "visits", "visit count", "visits count", "hits", "engagements",
		"visitsSummary.total",
	},
	earlierClicksField: {"imported_clicks"},
	disabledField:      {"disabled", "banned"},
	enabledField:       {"enabled", "active", "is active"},
	passwordField:      {"has_password", "password", "password protected", "protected"},
	hashField:          {"password_hash"},
	visibilityField:    {"visibility", "private"},
	usersField:         {"allow_users"},
	groupsField:        {"allow_groups"},
	maxClicksField:     {"max_clicks", "max visits", "click limit", "meta.maxVisits"},
	clicksLeftField:    {"clicks_left"},
	rulesField:         {"rules"},
	caseField:          {"case_sensitive"},
	renewsField:        {"renews"},
})

var knownColumnNames = sync.OnceValue(func() map[string]bool {
	all := map[string]bool{}
	for _, name := range slices.Concat(columnNames...) {
		all[normalizeName(name)] = true
	}
	return all
})

func (f field) String() string { return columnNames[f][0] }

// Fields returns the names of the fields that the import option "map" accepts.
func Fields() (names []string) {
	for f := range fieldCount {
		names = append(names, f.String())
	}
	return names
}

// normalizeName drops letter case, spacing, punctuation and anything in parentheses from a column's name.
func normalizeName(name string) string {
	name, _, _ = strings.Cut(name, "(")
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// mapping is the parsed value of the import option "map". It gives a field the name or number of its column, or "" to
// leave the field out. Keys from fieldCount on are columns to skip.
type mapping map[field]string

var mappingStart = regexp.MustCompile(`(?:^|,)\s*([A-Za-z_]+)\s*:`)

func parseMapping(text string) (mapping, error) {
	m, starts := mapping{}, mappingStart.FindAllStringSubmatchIndex(text, -1)
	if text != "" && (starts == nil || starts[0][0] != 0) {
		return nil, fault.InvalidValue.Field("map", "must be pairs such as url:Target,code:2")
	}
	for i, start := range starts {
		name, end := text[start[2]:start[3]], len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		f := slices.IndexFunc(columnNames, func(names []string) bool {
			return normalizeName(names[0]) == normalizeName(name)
		})
		if normalizeName(name) == "alias" {
			f = int(codeField)
		} else if name == "skip" {
			f = int(fieldCount) + i
		}
		if _, twice := m[field(f)]; f < 0 || twice {
			return nil, fault.InvalidValue.Field("map",
				"cannot have %.40q there; it takes skip, and each of these once: %s", name, strings.Join(Fields(), ", "))
		}
		m[field(f)] = strings.TrimSpace(text[start[1]:end])
	}
	return m, nil
}

// columns says which column of a row holds each field.
type columns struct {
	names      []string
	normalized []string
	positions  []int // from 1; 0 if the field has no column
	skipped    []int // positions, from 1
	known      int   // how many columns have a name that is recognised or mapped
	width      int   // the cells in a row, counting empty ones at its end; 0 if unknown

	fromJSON  bool // the cells come from JSON
	ownExport bool // the file is our own export
	from1904  bool // see workbook.from1904
}

func (c *columns) has(f field) bool { return c.positions != nil && c.positions[f] > 0 }

func (c *columns) hasName(name string) bool { return slices.Contains(c.normalized, name) }

// fieldAt returns the field in the column with index i, or -1.
func (c *columns) fieldAt(i int) field { return field(slices.Index(c.positions, i+1)) }

// newColumns assigns fields to named columns, first by the mapping and then by their names. It returns the columns even
// with an error, so that the user can be shown them.
func newColumns(names []string, m mapping) (*columns, error) {
	c := &columns{names: names, positions: make([]int, fieldCount)}
	for _, name := range names {
		if c.normalized = append(c.normalized, normalizeName(name)); knownColumnNames()[c.normalized[len(c.normalized)-1]] {
			c.known++
		}
	}
	c.ownExport = c.hasName("importedclicks") && c.hasName("shorturl")
	for _, f := range slices.Sorted(maps.Keys(m)) {
		switch position, err := c.findMapped(m[f]); {
		case err != nil:
			return c, err
		case f < fieldCount:
			c.positions[f] = position
		default:
			c.skipped = append(c.skipped, position)
		}
	}
	for f := range fieldCount {
		if _, mapped := m[f]; !mapped {
			if err := c.findByName(f); err != nil {
				return c, err
			}
		}
	}
	return c, nil
}

// findMapped returns the position, from 1, of the column that a mapping names, or 0 for an empty name.
func (c *columns) findMapped(wanted string) (int, error) {
	if number, err := strconv.Atoi(cmp.Or(wanted, "0")); err == nil && number >= 0 && number <= len(c.names) {
		return number, nil
	}
	i := slices.IndexFunc(c.names, func(name string) bool { return strings.TrimSpace(name) == wanted })
	if i < 0 && normalizeName(wanted) != "" {
		i = slices.Index(c.normalized, normalizeName(wanted))
	}
	if i < 0 {
		return 0, fault.InvalidValue.Field("map", "names the column %.40q, but there are only %.30q",
			wanted, c.names[:min(len(c.names), 40)])
	}
	c.known++
	return i + 1, nil
}

func (c *columns) isUnused(i int) bool { return c.fieldAt(i) < 0 && !slices.Contains(c.skipped, i+1) }

// vagueURLNames do not say that a column holds the destination, as opposed to some other URL.
var vagueURLNames = []string{"url", "link", "href", "address", "website", "webaddress", "urls", "links"}

// findByName gives a field the unused column with its likeliest name, if any. It fails if two are equally likely.
func (c *columns) findByName(f field) error {
	var found []int
	for _, wanted := range columnNames[f] {
		wanted = normalizeName(wanted)
		for i, name := range c.normalized {
			// "address" and "source" mean the code in the files of Kutt and YOURLS, which also have "target".
			misleading := f == codeField && (name == "address" || name == "source") && !c.hasName("target")
			if name == wanted && c.isUnused(i) && !misleading {
				found = append(found, i)
			}
		}
	}
	vague := func(i int) bool { return slices.Contains(vagueURLNames, c.normalized[i]) }
	if definite := slices.DeleteFunc(slices.Clone(found), vague); f == urlField && len(definite) > 0 {
		found = definite
	}
	if len(found) > 1 && (c.normalized[found[0]] == c.normalized[found[1]] || f == urlField && !vague(found[0])) {
		return fault.MapRequired.Field("map", "is needed, as in %s:%d, since the columns %.40q and %.40q could both be that",
			f, found[0]+1, c.names[found[0]], c.names[found[1]])
	}
	if len(found) > 0 {
		c.positions[f] = found[0] + 1
	}
	return nil
}

// ignored returns the names of the columns that are not imported, and that the user has not asked to skip.
func (c *columns) ignored() (names []string) {
	for i, name := range c.names {
		if c.isUnused(i) && c.normalized[i] != "" && !c.ownExport {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

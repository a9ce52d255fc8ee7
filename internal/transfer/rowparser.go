package transfer

import (
	"slices"
	"strings"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
)

var dateFields = []field{createdField, startsField, expiresField}

// rowParser turns the rows of a file into links to import.
type rowParser struct {
	domains       *link.Domains
	defaultDomain string // for rows that name no host, or one that is not served here
	dates         map[field]*dateColumn

	domainOfHost  map[string]string // a cache of the results of domain
	unservedHosts []string
	owners        []string // the first two owners in our own export, to tell whether it has several
}

func newRowParser(domains *link.Domains) rowParser {
	return rowParser{domains: domains, dates: map[field]*dateColumn{}, domainOfHost: map[string]string{}}
}

// parse returns a link for each short URL of a row. Only the first gets the row's clicks. The warning says how the
// links differ from the row.
func (p *rowParser) parse(r row) (all []link.ImportRow, warning string, _ error) {
	if r.problem != "" {
		return nil, "", fault.InvalidRow.New("the row %s", r.problem)
	}
	if len(r.cells) > len(r.names) && (len(r.cells) > r.width || !isBlank(r.cells[len(r.names):])) {
		return nil, "", fault.InvalidRow.New(
			"the row has %d columns, not %d; a text with the separator in it needs quotes",
			len(r.cells), len(r.names))
	}
	c := &cellReader{row: r}
	for f := range fieldCount {
		if problem, unreadable := strings.CutPrefix(c.rawCell(f), unreadableCell); unreadable {
			c.fail(f, "%s", problem)
			return nil, "", c.err
		}
	}
	p.noteOwner(c.exportCell("owner"))
	l := link.ImportRow{
		Clicks: c.count(clicksField) + c.count(earlierClicksField), CaseSensitive: c.boolean(caseField),
		PasswordHash: c.value(hashField),
	}
	if l.URL = new(c.text(urlField)); trim(*l.URL) == "" {
		return nil, "", fault.InvalidRow.New("the row has no destination")
	}
	tagSeparators := "|,;"
	if c.hasName("shortcode") && c.hasName("longurl") && c.hasName("visits") {
		tagSeparators = "|" // Shlink's tags may have commas
	}
	l.Tags = new(c.list(tagsField, tagSeparators))
	c.readSettings(&l.Fields)
	l.CreatedAt = p.date(c, createdField)
	l.StartsAt, l.ExpiresAt = new(p.date(c, startsField)), new(p.date(c, expiresField))
	if c.has(renewsField) {
		l.Renews = new(c.boolean(renewsField))
	}
	l.Rules = c.rules()
	warning = c.readAccess(&l)
	for _, ref := range p.shortLinks(c) {
		l.Domain, l.Code = ref.Domain, ref.Key
		all = append(all, l)
		l.Clicks = 0
	}
	return all, warning, c.err
}

func (p *rowParser) date(c *cellReader, f field) time.Time {
	date, err := p.dates[f].read(c.value(f), c.from1904)
	if err != nil {
		c.fail(f, "%v", err)
	}
	return date
}

// readAccess reads who may open a link. If the file lacks something that protected the link, it disables the link and
// returns a warning that says why.
func (c *cellReader) readAccess(l *link.ImportRow) (warning string) {
	l.Disabled = new(c.boolean(disabledField) || c.value(enabledField) != "" && !c.boolean(enabledField))
	if l.MaxClicks, l.Used = new(c.count(maxClicksField)), l.Clicks; c.value(clicksLeftField) != "" {
		l.Used = max(*l.MaxClicks-c.count(clicksLeftField), 0)
	}
	visibility := strings.ToLower(c.value(visibilityField))
	users, groups := c.list(usersField, ","), c.list(groupsField, ",")
	private := visibility != "public" && (!slices.Contains(falseWords, visibility) || len(users)+len(groups) > 0)
	if private {
		l.Private, l.Users, l.Groups = &private, &users, &groups
	}
	switch {
	case l.PasswordHash == "" && !slices.Contains(falseWords, strings.ToLower(c.value(passwordField))):
		warning = "came in disabled, since it had a password that the file does not carry; set one, and enable it"
	case c.exportCell("state") == string(link.Disabled) && !*l.Disabled:
		warning = "came in disabled, since it was on the blocklist or its owner was disabled"
	case private && !c.has(usersField) && !c.has(groupsField):
		warning = "came in disabled and private, since the file does not say who may open it; allow them, and enable it"
	default:
		return ""
	}
	l.Disabled = new(true)
	return warning
}

func (p *rowParser) noteOwner(email string) {
	if len(p.owners) < 2 && !slices.Contains(p.owners, email) {
		p.owners = append(p.owners, email)
	}
}

package transfer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
	"shortlist/internal/transfer/table"
)

var dateFields = []field{createdField, startsField, expiresField}

// rowParser turns the rows of a file into links to import.
type rowParser struct {
	domains       *link.Domains
	defaultDomain string // for rows that name no host, or one that is not served here
	dates         map[field]*table.DateColumn

	domainOfHost  map[string]string // a cache of the results of domain
	unservedHosts []string
	owners        []string // the first two owners in our own export, to tell whether it has several
}

func newRowParser(domains *link.Domains) rowParser {
	return rowParser{domains: domains, dates: map[field]*table.DateColumn{}, domainOfHost: map[string]string{}}
}

// parse returns a link for each short URL of a row. Only the first gets the row's clicks. The warning says how the
// links differ from the row.
func (p *rowParser) parse(r table.Row) (all []link.ImportRow, warning string, _ error) {
	if err := r.Check(); err != nil {
		return nil, "", err
	}
	c := &cellReader{Row: r}
	p.noteOwner(c.exportCell("owner"))
	l := link.ImportRow{
		Clicks: c.count(clicksField) + c.count(earlierClicksField), CaseSensitive: c.boolean(caseField),
		PasswordHash: c.Value(hashField),
	}
	if l.URL = new(c.Text(urlField)); table.Trim(*l.URL) == "" {
		return nil, "", fault.InvalidRow.New("the row has no destination")
	}
	tagSeparators := "|,;"
	if c.HasName("shortcode") && c.HasName("longurl") && c.HasName("visits") {
		tagSeparators = "|" // Shlink's tags may have commas
	}
	l.Tags = new(c.list(tagsField, tagSeparators))
	c.readSettings(&l.Fields)
	l.CreatedAt = p.date(c, createdField)
	l.StartsAt, l.ExpiresAt = new(p.date(c, startsField)), new(p.date(c, expiresField))
	if c.Has(renewsField) {
		l.Renews = new(c.boolean(renewsField))
	}
	l.Rules = c.rules()
	warning = cmp.Or(c.readAccess(&l), r.Warning)
	for _, ref := range p.shortLinks(c) {
		l.Domain, l.Code = ref.Domain, ref.Key
		all = append(all, l)
		l.Clicks = 0
	}
	return all, warning, c.err
}

func (p *rowParser) date(c *cellReader, f field) time.Time {
	date, err := p.dates[f].Read(c.Value(f), c.From1904)
	if err != nil {
		c.fail(f, "%v", err)
	}
	return date
}

// readAccess reads who may open a link. If the file lacks something that protected the link, it disables the link and
// returns a warning that says why.
func (c *cellReader) readAccess(l *link.ImportRow) (warning string) {
	l.Disabled = new(c.boolean(disabledField) || c.Value(enabledField) != "" && !c.boolean(enabledField))
	if l.MaxClicks, l.Used = new(c.count(maxClicksField)), l.Clicks; c.Value(clicksLeftField) != "" {
		l.Used = max(*l.MaxClicks-c.count(clicksLeftField), 0)
	}
	visibility := strings.ToLower(c.Value(visibilityField))
	users, groups := c.list(usersField, ","), c.list(groupsField, ",")
	private := visibility != "public" && (!slices.Contains(falseWords, visibility) || len(users)+len(groups) > 0)
	if private {
		l.Private, l.Users, l.Groups = &private, &users, &groups
	}
	switch {
	case l.PasswordHash == "" && !slices.Contains(falseWords, strings.ToLower(c.Value(passwordField))):
		warning = "came in disabled, since it had a password that the file does not carry; set one, and enable it"
	case c.exportCell("state") == string(link.Disabled) && !*l.Disabled:
		warning = "came in disabled, since it was on the blocklist or its owner was disabled"
	case private && !c.Has(usersField) && !c.Has(groupsField):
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

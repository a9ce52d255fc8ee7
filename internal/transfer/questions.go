package transfer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer/table"
)

// question returns what the user must say before the file can be imported without a guess, or nil. It never asks about
// what the option map has settled.
func (s *survey) question() error {
	if s.OwnExport {
		return nil
	}
	return cmp.Or(s.askAboutDestinations(), s.askAboutShortURLs(), s.askAboutCodes(), s.askAboutRivalCodes(),
		s.askAboutFurtherCodes(),
		s.askAboutStatuses())
}

// askForColumns asks which of some columns has the destinations. So that one answer is enough, it first offers each of
// them together with any other column that could have the codes.
func askForColumns(c *table.Columns, rows []table.Row, withURLs []int, reason string) error {
	const maxColumns = 4 // with more, the pairs would be too many to read
	unused := c.Unused()
	var pairs, alone []fault.Choice
	for _, at := range withURLs {
		label, m := c.Describe(at)+" has the destinations", table.Mapping{urlField: table.Column(at)}
		alone = append(alone, c.Choice(label, m))
		if len(unused) > maxColumns || c.Has(codeField) || c.IsMapped(codeField) || c.Has(shortField) {
			continue
		}
		for _, i := range unused {
			cells, f, what := sampleOf(rows, i), codeField, "codes"
			if cells.couldBeShortURLs() {
				f, what = shortField, "short URLs"
			} else if !cells.lookLikeCodes() {
				continue
			}
			if i != at {
				pairs = append(pairs, c.Choice(fmt.Sprintf("%s, and %s the %s", label, c.Describe(i), what),
					table.Mapping{urlField: table.Column(at), f: table.Column(i)}))
			}
		}
	}
	return table.AskMap(reason, append(pairs, alone...)...)
}

// spare returns the columns that may hold something that their names do not say. One of those is a title that is only
// called "name", since lists of links call their codes that too.
func (s *survey) spare() (indexes []int) {
	for i := range s.samples {
		isName := s.FieldAt(i) == titleField && isWordForName(s.Normalized[i]) && !s.IsMapped(titleField)
		if (s.IsUnused(i) || isName) && len(s.column(i)) > 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// askAboutDestinations asks if the column that was taken for the destinations could be the old short URLs.
func (s *survey) askAboutDestinations() error {
	at, short := s.Index(urlField), s.Index(shortField)
	if at < 0 || s.IsMapped(urlField) || isDestinationName(s.Normalized[at]) || isRelativeName(s.Normalized[at]) {
		return nil
	}
	urls := s.column(at)
	others := slices.DeleteFunc(s.spare(), func(i int) bool { return otherHint.MatchString(s.Normalized[i]) })
	if short >= 0 && isVagueURLName(s.Normalized[short]) && !s.IsMapped(shortField) && s.differsFromCodes(short) {
		others = append(others, short)
	}
	others = slices.DeleteFunc(others, func(i int) bool {
		return !s.column(i).areURLs() || s.column(i).areOnPublicShorteners()
	})
	// A shortener's export has the short URL under "link", and a file of codes may have it again under any name.
	isPublic := urls.areOnPublicShorteners()
	isExported := s.Normalized[at] == "link" && short < 0 && (productOf(s.Columns) != unknownProduct ||
		s.Has(clicksField) && !s.hasCode && urls.couldBeShortURLs())
	couldBeShort := urls.couldBeShortURLs() && (!s.Has(codeField) || !s.differsFromCodes(at))
	switch {
	case len(others) > 0 && (isPublic || isExported || couldBeShort):
		var choices []fault.Choice
		for _, i := range others {
			choices = append(choices, s.Choice(
				fmt.Sprintf("%s has the destinations, and %s the short URLs", s.Describe(i), s.Describe(at)),
				table.Mapping{urlField: table.Column(i), shortField: table.Column(at)}))
		}
		return table.AskMap(s.Describe(at)+" could be the destinations, or the old short URLs", append(choices,
			s.Choice(s.Describe(at)+" has the destinations", table.Mapping{urlField: table.Column(at)}))...)
	case isExported && productOf(s.Columns) != unknownProduct:
		return errOnlyShortURLs(s.Columns, at)
	case isExported, isPublic && short < 0:
		return table.AskMap(
			fmt.Sprintf("%s has short URLs such as %.80q, and no column has their destinations; %s",
				s.Describe(at), urls[0], exportAgain),
			s.Choice("the new links lead to those short URLs", table.Mapping{urlField: table.Column(at)}))
	default:
		return nil
	}
}

const exportAgain = `export the links again with the column "Destination URL" or "Long URL"`

// errOnlyShortURLs refuses a file whose links could only lead to the old shortener.
func errOnlyShortURLs(c *table.Columns, short int) error {
	return fault.InvalidFile.New("%s has the old short URLs, and no column has their destinations; %s",
		c.Describe(short), exportAgain)
}

// askAboutShortURLs asks if a column was taken for the short URLs by a vague name, and its cells are unlike them.
func (s *survey) askAboutShortURLs() error {
	at := s.Index(shortField)
	if at < 0 || s.IsMapped(shortField) || !isVagueURLName(s.Normalized[at]) || productOf(s.Columns) != unknownProduct {
		return nil
	}
	if cells := s.column(at); len(cells) == 0 || !s.differsFromCodes(at) || cells.couldBeShortURLs() ||
		cells.lookLikeCodes() ||
		cells.areOnPublicShorteners() {
		return nil
	}
	return table.AskMap(s.Describe(at)+" could be the old short URLs, but does not look like them",
		s.Choice(s.Describe(at)+" has the short URLs", table.Mapping{shortField: table.Column(at)}),
		s.Choice(s.Describe(at)+" has the destinations", table.Mapping{urlField: table.Column(at), shortField: ""}),
		s.SkipChoice(at))
}

var (
	// codeHint matches the names of columns that may well hold codes, whatever their cells look like.
	codeHint = regexp.MustCompile(`short|slug|alias|vanity|kurz|kürzel|corto|court|curto`)
	// otherHint matches the names of columns that hold something else, however their cells look.
	otherHint = regexp.MustCompile(`^utm|^(owner|author|creator|createdby|user|username|userid|email|ip|category|type|` +
		`folder|group|campaign|channel|medium|language|lang|country|notes?|comments?|description|image|icon|favicon)$`)
	// amountHint matches the names of columns whose numbers count, measure or date something.
	amountHint = regexp.MustCompile(`(count|total|views|clicks|visits|rank|order|position|priority|weight|size|width|` +
		`height|price|year|time|date|created|updated|modified|edat)$`)
)

// couldBeCodes reports whether the column with index i may hold the codes of a file that has no others.
func (s *survey) couldBeCodes(i int) bool {
	cells, name := s.column(i), s.Normalized[i]
	if s.Format == titledList.Name && slices.ContainsFunc(cells, func(text string) bool { return !hasSpace(text) }) {
		return true // a list has no header that could say otherwise
	}
	return cells.lookLikeCodes() || codeHint.MatchString(name) || cells.couldBeIDs() && !amountHint.MatchString(name)
}

// maxCodeColumns is how many columns a question offers as the codes.
const maxCodeColumns = 10

// askAboutCodes asks if no row has a code, and a spare column could be the codes. They would be replaced by random
// ones.
func (s *survey) askAboutCodes() error {
	if s.hasCode || s.IsMapped(codeField) {
		return nil
	}
	var choices []fault.Choice
	first := -1
	for _, i := range s.spare() {
		cells, name := s.column(i), s.Normalized[i]
		isShort := cells.couldBeShortURLs() || cells.areOnPublicShorteners()
		if otherHint.MatchString(name) || !isShort && !s.couldBeCodes(i) {
			continue
		}
		what, f := "codes", codeField
		if isShort && !s.IsMapped(shortField) {
			what, f = "short URLs", shortField
		}
		choices = append(choices, s.Choice(fmt.Sprintf("%s has the %s, such as %.60q", s.Describe(i), what, cells[0]),
			table.Mapping{f: table.Column(i)}))
		if first < 0 {
			first = i
		}
	}
	if first < 0 {
		return nil
	}
	none := s.Choice("the file has no codes, so the links get new ones", table.Mapping{codeField: ""})
	return table.AskMap(s.Describe(first)+" could be the links' codes",
		append(choices[:min(len(choices), maxCodeColumns)], none)...)
}

// askAboutRivalCodes asks if a second column is named as codes are, and has other values than the first.
func (s *survey) askAboutRivalCodes() error {
	at := s.Index(codeField)
	if at < 0 || s.IsMapped(codeField) || productOf(s.Columns) != unknownProduct {
		return nil
	}
	for _, i := range s.spare() {
		if !s.differsFromCodes(i) || !isCodeName(s.Normalized[i]) {
			continue
		}
		choices := []fault.Choice{s.UseChoice(codeField, at), s.UseChoice(codeField, i)}
		if !s.Has(customField) {
			choices = append(choices, s.Choice("both are codes, so a row may give two links",
				table.Mapping{codeField: table.Column(at), customField: table.Column(i)}))
		}
		return table.AskMap(fmt.Sprintf("%s and %s could both be the codes", s.Describe(at), s.Describe(i)), choices...)
	}
	return nil
}

// askAboutFurtherCodes asks if the file has codes, and the name and the cells of a spare column suggest that it has
// more.
func (s *survey) askAboutFurtherCodes() error {
	if !s.hasCode || s.Has(customField) || s.IsMapped(customField) || s.IsMapped(codeField) ||
		productOf(s.Columns) != unknownProduct {
		return nil
	}
	for _, i := range s.spare() {
		cells := s.column(i)
		if codeHint.MatchString(s.Normalized[i]) && s.differsFromCodes(i) &&
			(cells.lookLikeCodes() || cells.couldBeShortURLs()) {
			return table.AskMap(fmt.Sprintf("%s could have further codes, such as %.60q", s.Describe(i), cells[0]),
				s.Choice("they are codes, so a row may give two links", table.Mapping{customField: table.Column(i)}),
				s.SkipChoice(i))
		}
	}
	return nil
}

// askAboutStatuses asks if a column of statuses has no word that says whether a link works.
func (s *survey) askAboutStatuses() error {
	at := s.Index(statusField)
	cells := s.column(at)
	if len(cells) == 0 || s.IsMapped(statusField) || slices.ContainsFunc(cells, isKnownStatus) {
		return nil
	}
	return table.AskMap(
		fmt.Sprintf("%s has values such as %.40q, which may or may not close a link", s.Describe(at), cells[0]),
		s.SkipChoice(at),
		s.Choice("a link with such a value comes in disabled", table.Mapping{statusField: table.Column(at)}))
}

package transfer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"shortlist/internal/transfer/table"
)

// A survey keeps the first surveyCells filled cells of each of the first surveyColumns columns, cut to surveyCellBytes.
const (
	surveyCells     = 50
	surveyColumns   = 200
	surveyCellBytes = 300
)

// survey is a sample of what the columns of a file hold. It is taken from the whole file, since a column may be empty
// for thousands of rows.
type survey struct {
	*table.Columns // of the first row

	samples []sample // of each column
	hasCode bool     // some row has a code or a short URL
	differs []bool   // of each column; see differsFromCodes
}

func newSurvey(c *table.Columns) *survey {
	width := min(len(c.Names), surveyColumns)
	return &survey{Columns: c, samples: make([]sample, width), differs: make([]bool, width)}
}

func (s *survey) observe(r *table.Row) {
	s.hasCode = s.hasCode || nameIn(r, codeField)+nameIn(r, shortField)+nameIn(r, customField) != ""
	for i, cells := range s.samples {
		if len(cells) == surveyCells && (s.differs[i] || i == s.Index(codeField) || i == s.Index(shortField)) {
			continue
		}
		at := i
		if r.Columns != s.Columns { // a JSON object with other keys
			at = slices.Index(r.Names, s.Names[i])
		}
		text := table.Value(r.Cell(at))
		if text == "" {
			continue
		}
		if len(cells) < surveyCells {
			s.samples[i] = append(cells, strings.Clone(text[:min(len(text), surveyCellBytes)]))
		}
		s.differs[i] = s.differs[i] || !endsInCode(text, r)
	}
}

// endsInCode reports whether a text is a row's code, or a path or URL that ends in it.
func endsInCode(text string, r *table.Row) bool {
	code := strings.Trim(nameIn(r, codeField), "/")
	return code != "" && strings.HasSuffix("/"+strings.TrimRight(text, "/"), "/"+code)
}

// differsFromCodes reports whether the column with index i has some value that is not its row's code, or a URL of it.
func (s *survey) differsFromCodes(i int) bool { return i < len(s.differs) && s.differs[i] }

// column returns the sample of the column with index i, which is empty if there is no such column.
func (s *survey) column(i int) sample {
	if i < 0 || i >= len(s.samples) {
		return nil
	}
	return s.samples[i]
}

// sample is some filled cells of a column.
type sample []string

func sampleOf(rows []table.Row, i int) (cells sample) {
	for _, r := range rows {
		if text := table.Value(r.Cell(i)); text != "" {
			cells = append(cells, text)
		}
	}
	return cells
}

// mostly reports whether more than half of the cells pass a test.
func (s sample) mostly(test func(string) bool) bool {
	passed := 0
	for _, text := range s {
		if test(text) {
			passed++
		}
	}
	return 2*passed > len(s)
}

// kinds returns how many different results a function has for the cells.
func (s sample) kinds(of func(string) string) int {
	seen := map[string]bool{}
	for _, text := range s {
		seen[of(text)] = true
	}
	return len(seen)
}

// isDistinct reports whether few of the cells repeat. Codes differ from each other, and categories do not.
func (s sample) isDistinct() bool { return 3*s.kinds(strings.Clone) >= 2*len(s) }

func splitURL(text string) shortURL { return splitShortURL(text, couldBeHost) }

func (s sample) areURLs() bool {
	return s.mostly(func(text string) bool { return splitURL(text).host != "" || isHostName(text) })
}

func (s sample) areOnPublicShorteners() bool {
	return s.mostly(func(text string) bool { return splitURL(text).isOnPublicShortener() })
}

var fileName = regexp.MustCompile(`\.\pL{2,5}$`)

// couldBeShortURLs reports whether the cells are short addresses on a few hosts, with no query and no name of a file.
func (s sample) couldBeShortURLs() bool {
	const maxHosts, maxPathBytes, maxSlashes = 5, 60, 2
	return s.kinds(func(text string) string { return splitURL(text).host }) <= maxHosts && s.isDistinct() &&
		s.mostly(func(text string) bool {
			u := splitURL(text)
			return u.host != "" && u.path != "" && u.query == "" && len(u.path) <= maxPathBytes &&
				strings.Count(u.path, "/") <= maxSlashes && !fileName.MatchString(u.path)
		})
}

var (
	// notCode matches what has spaces, and amounts, dates, times, email addresses and JSON.
	notCode = regexp.MustCompile(`\s|^[-+$€£]?[\d.,]+[%kKM]?$|^\d{1,4}[-./]\w{1,3}[-./]\d{2,4}|\d:\d\d|.@.+\..|^[\[{]`)
	// numericCode matches what is longer than the number of a row, and shorter than a Unix time.
	numericCode = regexp.MustCompile(`^\d{4,8}$`)
)

// lookLikeCodes reports whether the cells are single words that differ from each other, or numbers of one length.
func (s sample) lookLikeCodes() bool {
	const maxBytes = 100
	if !s.isDistinct() || s.areURLs() {
		return false
	}
	if len(s) > 1 && s.kinds(func(text string) string { return strings.Repeat("0", len(text)) }) == 1 &&
		s.mostly(numericCode.MatchString) {
		return true
	}
	words, numbers := 0, 0
	for _, text := range s {
		switch lower := strings.ToLower(text); {
		case strings.Trim(text, "0123456789") == "":
			numbers++ // a shortener that counts in base 36 begins with digits alone
		case len(text) <= maxBytes && !notCode.MatchString(text) && !slices.Contains(flagWords, lower):
			words++
		}
	}
	return words > 0 && 2*(words+numbers) > len(s)
}

// couldBeIDs reports whether the cells are whole numbers that differ from each other, and do not just count the rows
// from 0 or 1.
func (s sample) couldBeIDs() bool {
	if !s.isDistinct() || !s.mostly(func(text string) bool { return strings.Trim(text, "0123456789") == "" }) {
		return false
	}
	first := 1
	if s[0] == "0" {
		first = 0
	}
	for i, text := range s {
		if text != strconv.Itoa(first+i) {
			return true
		}
	}
	return false
}

var flagWords = strings.Fields("true false yes no none")

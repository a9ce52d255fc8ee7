package table

import (
	"regexp"
	"slices"
	"strings"
)

// excelHint matches a first line such as sep=; which tells Excel the separator.
var excelHint = regexp.MustCompile(`^"?(?i:sep)=([^\r\n])"?[,;\t]*[\r\n]`)

// useCSV tries each separator. It prefers the one that gives the most known column names, then one with which the
// mapping fits, then one that plainly separates columns, then one that needs no question, and then the most columns.
func (t *Table) useCSV(text Text) error {
	separators := []string{"\t", ";", ",", "|"}
	if hint := excelHint.FindSubmatch(text.start(512)); hint != nil {
		separators = []string{string(hint[1])}
	}
	if t.schema.SingleColumn {
		separators = slices.Insert(separators, 0, noSeparator)
	}
	var (
		best      *layout
		bestScore []int
	)
	for _, separator := range separators {
		l, err := t.findLayout(text.csvRows(separator), "csv")
		if err != nil {
			return err
		}
		l.singleColumn = separator == noSeparator
		score := []int{l.known, 0, 0, 0, 0}
		if len(t.mapping) > 0 && l.mappingErr == nil {
			score[1] = 1
		}
		if !l.singleColumn && l.isSeparatedBy(separator) {
			score[2], score[4] = 1, len(l.Names)
		}
		if l.mappingErr == nil && score[2] == 1 {
			score[3] = 1
		}
		if best == nil || slices.Compare(score, bestScore) > 0 {
			best, bestScore = l, score
		}
	}
	return t.useLayout(best)
}

// isSeparatedBy reports whether a character separates the columns, as opposed to merely occurring in a list of URLs.
func (l *layout) isSeparatedBy(separator string) bool {
	if len(l.Names) > 1 && l.HasHeader() {
		return true
	}
	data := slices.DeleteFunc(slices.Clone(l.sample), func(r Row) bool { return !l.schema.IsData(r.Cells) })
	single := func(r Row) bool { return len(r.Cells) == 1 }
	plainly := func(r Row) bool {
		inQuery := URLPattern.MatchString(r.Cells[0]) && strings.ContainsAny(r.Cells[0], "?@#") &&
			!strings.Contains(strings.Join(r.Cells, ""), " ")
		return !single(r) && (separator == "\t" || !inQuery || IsBlank(r.Cells[1:]))
	}
	return slices.ContainsFunc(data, plainly) && (separator == "\t" || !slices.ContainsFunc(data, single))
}

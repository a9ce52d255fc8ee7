package table

import (
	"slices"
	"strings"

	"shortlist/internal/lib/fault"
)

const (
	// maxTitleRows is how many rows may come above a header.
	maxTitleRows = 20
	// sampleRows is how many rows are examined to find a file's header and separator.
	sampleRows = maxTitleRows + MinSample
	// MinSample is how many rows Schema.Inspect is given at the least, if the file has as many that can be read.
	MinSample = 10
)

// layout is one way to read a CSV file or a worksheet: where its header is, and what its columns mean.
type layout struct {
	*Columns

	all        Rows  // with the titles and the header
	above      []Row // the titles and the header
	rules      int   // 1 if a line of dashes follows the header
	sample     []Row // the first rows below those
	mappingErr error // set if the file cannot be read this way without another mapping
	// singleColumn means that each line is one cell, even if it has commas or semicolons.
	singleColumn bool
}

func readSample(all Rows) (sample []Row, _ error) {
	for r, err := range all {
		if err != nil || len(sample) == sampleRows {
			return sample, err
		}
		sample = append(sample, r)
	}
	return sample, nil
}

// findLayout takes for the header the row with the most known column names. If there is none, it takes the row above
// the first that is plainly data, if that is wide enough.
func (t *Table) findLayout(all Rows, format string) (*layout, error) {
	sample, err := readSample(all)
	l := &layout{Columns: &Columns{}, all: all}
	above, least := 0, 1
	for i, r := range sample {
		if t.schema.IsData(r.Cells) {
			least = 2 // one known word in the middle of a list is not a header
			continue
		}
		c, mappingErr := t.schema.newColumns(r.Cells, t.mapping)
		isQuestion := mappingErr != nil && len(fault.From(mappingErr).Choices) > 0
		if c.known >= max(least, l.known+1) && (c.missing() < 0 || isQuestion) {
			l.Columns, above, l.mappingErr = c, i+1, mappingErr
		}
	}
	if above == 0 {
		var names []string
		names, above = t.guessHeader(sample)
		l.Columns, l.mappingErr = t.schema.newColumns(names, t.mapping)
	}
	if above > 0 && above < len(sample) && isRule(sample[above].Cells) {
		l.rules, sample = 1, slices.Delete(sample, above, above+1)
	}
	l.Format, l.above, l.sample = format, sample[:above], sample[above:]
	if whole := slices.DeleteFunc(slices.Clone(l.sample), func(r Row) bool { return r.Problem != "" }); len(whole) > 0 {
		narrowest := slices.MinFunc(whole, func(a, b Row) int { return len(a.Cells) - len(b.Cells) })
		l.width = max(len(l.Names), len(narrowest.Cells))
	}
	if l.mappingErr == nil {
		l.mappingErr = l.inspect(l.sample)
	}
	return l, err
}

// isRule reports whether a row is the line of dashes that Markdown and psql put below a header.
func isRule(cells []string) bool {
	line := strings.Join(cells, "")
	return strings.Contains(line, "---") && strings.Trim(line, "-:+| ") == ""
}

// guessHeader is for a file in which no row names the required fields. It returns the names of the columns, which are
// empty if there is no header, and how many rows come above the data.
func (t *Table) guessHeader(sample []Row) (names []string, above int) {
	first := slices.IndexFunc(sample, func(r Row) bool { return t.schema.IsData(r.Cells) })
	if len(sample) == 0 {
		return nil, 0
	}
	if first < 0 {
		return sample[0].Cells, 1
	}
	width := 0
	for _, r := range sample[first:] {
		for i, cell := range r.Cells {
			if strings.TrimSpace(cell) != "" {
				width = max(width, i+1)
			}
		}
	}
	// The rows between the header and the first that is plainly data are invalid ones, which must be reported. So of the
	// rows that look equally much like a header, the earliest is taken.
	names, above = make([]string, width), first
	var best []int
	for i, r := range sample[:first] {
		if width < 2 || len(r.Cells) < width || IsBlank(r.Cells[1:]) {
			continue
		}
		known, filled := 0, 0
		for _, cell := range r.Cells[:width] {
			if t.schema.Knows(cell) {
				known++
			}
			if Trim(cell) != "" {
				filled++
			}
		}
		if score := []int{known, filled}; slices.Compare(score, best) > 0 {
			names, above, best = r.Cells, i+1, score
		}
	}
	return names, above
}

func (t *Table) useLayout(l *layout) error {
	if t.Rows, t.Columns = l.rows, l.Columns; l.mappingErr != nil {
		return l.mappingErr
	}
	for i, r := range l.above {
		if isHeader := i == len(l.above)-1 && l.HasHeader(); isHeader {
			if l.known == 0 {
				t.Note("Line %d was taken for the header.", r.Line)
			}
			break
		}
		r.Columns = l.Columns
		if t.Titles = append(t.Titles, r); t.schema.IsData(r.Cells) || !l.HasHeader() || len(r.Cells) > 1 &&
			!IsBlank(r.Cells[1:]) {
			t.Note("Line %d was taken for a title, and passed over.", r.Line)
		}
	}
	t.noteIgnored()
	return nil
}

// rows yields the rows below the header, without comments and repeats of the header.
func (l *layout) rows(yield func(Row, error) bool) {
	above := len(l.above) + l.rules
	for r, err := range l.all {
		repeatedHeader := l.HasHeader() && slices.Equal(r.Cells, l.Names) // as in files that were concatenated
		comment := l.singleColumn && len(r.Cells) == 1 && strings.HasPrefix(r.Cells[0], "#")
		if above--; err == nil && (above >= 0 || repeatedHeader || comment) {
			continue
		}
		if l.singleColumn && len(r.Cells) == 1 && strings.Contains(strings.TrimSpace(r.Cells[0]), "\t") {
			r.Problem = "has a second column, which the rest lack"
		}
		if r.Columns = l.Columns; !yield(r.withShownTexts(), err) {
			return
		}
	}
}

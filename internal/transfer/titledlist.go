package transfer

import (
	"bytes"
	"regexp"
	"strings"

	"shortlist/internal/transfer/table"
)

// titledList is a list in which a URL has a name before or after it on its line, with no separator that CSV has. The
// names are read as a column called "name", so the user is asked about them if they could be codes.
var titledList = table.Format{Name: "list", Detect: isTitledList, Open: openTitledList}

var (
	bullet       = regexp.MustCompile(`^([-*+•]|\d+[.)]) +`)
	markdownLink = regexp.MustCompile(`^\[([^\]]*)\]\((https?://\S+)\)( .*)?$`)
	nameAfter    = regexp.MustCompile(`^(https?://[^\s,;|]+)( +(?:[-–—#] +)?)([^\s,;|][^\t]*)$`)
	nameBefore   = regexp.MustCompile(`^([^,;|\t"{\[]*?[^\s,;|"{\[])(?: +(?:[-–—=]|[-=]>))? +(https?://\S+)$`)
	assignment   = regexp.MustCompile(`^([\pL\d_-]+)=(https?://\S+)$`)
	// restOfURL matches a text that is more likely what follows a space within a URL than a name.
	restOfURL = regexp.MustCompile(`\.\w{2,4}($|[?#,;])|\S/\S|[?&]\w+=|%[0-9A-F]{2}`)
)

// splitTitled returns the name and the URL on a line. If it is not plainly both, the URL is the whole line.
func splitTitled(line string) (name, url string) {
	line = bullet.ReplaceAllString(line, "")
	for _, form := range []*regexp.Regexp{markdownLink, assignment} {
		if match := form.FindStringSubmatch(line); match != nil {
			return match[1], match[2]
		}
	}
	if match := nameAfter.FindStringSubmatch(line); match != nil {
		if match[2] == " " && restOfURL.MatchString(match[3]) && !strings.HasPrefix(match[3], "http") {
			return "", line
		}
		return match[3], match[1]
	}
	if match := nameBefore.FindStringSubmatch(line); match != nil {
		return strings.TrimSuffix(match[1], ":"), match[2]
	}
	return "", line
}

// isTitledList reports whether at least half of the first URLs have a name or a bullet. A space in one line of many is
// as likely to be part of its URL.
func isTitledList(start []byte) bool {
	const maxLines = 30
	titled, plain, seen := 0, 0, 0
	for text := range bytes.FieldsFuncSeq(start, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line := table.Trim(string(text))
		if line == "" || line[0] == '#' {
			continue
		}
		switch _, url := splitTitled(line); {
		case url != line && table.URLPattern.MatchString(url):
			titled++
		case table.URLPattern.MatchString(line):
			plain++
		case titled == 0 && strings.ContainsAny(line, ",;|\t{["):
			return false // a header, a row of a table, or JSON
		}
		if seen++; seen == maxLines {
			break
		}
	}
	return titled > 0 && titled >= plain
}

func openTitledList(text table.Text, t *table.Table) error {
	t.Note("The text beside each URL was read as its name, and not as a part of it.")
	rows := func(yield func(table.Row, error) bool) {
		lines, begun := text.Lines(), false
		for number := 1; lines.Scan(); number++ {
			line := table.Trim(lines.Text())
			name, url := splitTitled(line)
			isHeading := !begun && !strings.ContainsAny(url, ".:/")
			if line == "" || line[0] == '#' || isHeading {
				continue
			}
			if begun = true; !yield(table.Row{Line: number, Cells: []string{name, url}}, nil) {
				return
			}
		}
		if err := table.ScanError(lines); err != nil {
			yield(table.Row{}, err)
		}
	}
	return t.SetRows([]string{"name", "url"}, rows)
}

package transfer

import (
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
	nameBefore   = regexp.MustCompile(`^([^,;|\t"{\[]*?[^\s,;|"{\[])(?: +(?:[-–—=→:]|[-=]>))? +(https?://\S+)$`)
	// assignment matches a key and its URL as a configuration or a program has them, each perhaps in quotes.
	assignment = regexp.MustCompile(`^["'\x60]?([\pL\d_/-][\pL\d_./-]*?)["'\x60]? *(?:[-=]>|[:=→]) *` +
		`(?:["'<](https?://[^\s"]+)["'>][,;]?|(https?://\S+))(?: +#.*)?$`)
	// restOfURL matches a text that is more likely what follows a space within a URL than a name.
	restOfURL = regexp.MustCompile(`\.\w{2,4}($|[?#,;])|\S/\S|[?&]\w+=|%[0-9A-F]{2}`)
)

// splitTitled returns the name and the URL on a line. If it is not plainly both, the URL is the whole line.
func splitTitled(line string) (name, url string) {
	line = bullet.ReplaceAllString(line, "")
	if match := markdownLink.FindStringSubmatch(line); match != nil {
		return match[1], match[2]
	}
	if match := assignment.FindStringSubmatch(line); match != nil {
		return match[1], match[2] + match[3]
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
// as likely to be part of its URL. A name before the first URL is enough too, since its line would pass for a heading.
func isTitledList(start []byte) bool {
	const maxLines = 30
	titled, plain, beginsWithName := 0, 0, false
	for _, line := range firstLines(start, maxLines) {
		line = table.Trim(line)
		switch _, url := splitTitled(line); {
		case url != line && table.URLPattern.MatchString(url):
			beginsWithName = beginsWithName || titled+plain == 0 && !table.URLPattern.MatchString(line)
			titled++
		case table.URLPattern.MatchString(line):
			plain++
		case titled == 0 && strings.ContainsAny(line, ",;|\t{["):
			return false // a header, a row of a table, or JSON
		}
	}
	return beginsWithName || titled > 0 && titled >= plain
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

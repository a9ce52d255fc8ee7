package transfer

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer/source"
	"shortlist/internal/transfer/table"
)

// linkFormats are the formats that only files of links have. The first that detects a file reads it.
var linkFormats = []table.Format{
	source.YOURLSDump, source.Apache, source.Nginx, source.Netlify,
	{Name: "yaml", Detect: isYAML, Open: source.OpenYAML},
	refusedFormat("a Caddyfile or a like list of rules", isCaddyfile),
	refusedFormat("TOML or INI", isTOML),
	refusedFormat("HTML or XML", markup.Match),
	titledList,
}

const readableFormats = "CSV, TSV, xlsx, JSON, YAML, a list of URLs, a MySQL dump of YOURLS, Netlify's _redirects, " +
	"or the redirects of nginx or Apache"

// refusedFormat is a format that is told only so that it is not mistaken for a list or a table.
func refusedFormat(name string, detect func(start []byte) bool) table.Format {
	return table.Format{Name: name, Detect: detect, Open: func(table.Text, *table.Table) error {
		return fault.InvalidFile.New("the file looks like %s, which an import does not read; bring %s",
			name, readableFormats)
	}}
}

// firstLines returns up to n lines that are neither blank nor comments. They keep their indentation. A very long one is
// cut, since its start tells as much, and matching patterns against a megabyte is slow.
func firstLines(start []byte, n int) (lines []string) {
	const maxBytes = 4 << 10
	for text := range bytes.FieldsFuncSeq(start, func(r rune) bool { return r == '\n' || r == '\r' }) {
		text = text[:min(len(text), maxBytes)]
		if line := table.Trim(string(text)); line != "" && line[0] != '#' {
			lines = append(lines, strings.TrimRight(string(text), " \t"))
		}
		if len(lines) == n {
			break
		}
	}
	return lines
}

// formatLines is how many lines are examined to tell a configuration's format.
const formatLines = 200

var (
	// yamlKey matches a line with a key. It captures the indentation, the dash of an item, the key and the value.
	yamlKey = regexp.MustCompile(`^( *)(- +)?("[^"]*"|'[^']*'|[^\s:,;|"{\[][^\t:,;|]*) *:(?:[ \t]+(.*))?$`)
	// yamlOther matches the other lines that YAML may have at the left margin.
	yamlOther = regexp.MustCompile(`^(-|- .*|---.*|\.\.\.|%YAML .*)$`)
	// yamlURL matches a value on the line below its key.
	yamlURL  = regexp.MustCompile(`^ +["']?https?://\S+$`)
	yamlFlow = regexp.MustCompile(`^ *(- +|\S+: +)\{.*: `)
)

// isYAML reports whether a file has keys that nest, or that name the fields of a link. Lines of "name: URL" alone are a
// list, in which the names may as well be titles.
func isYAML(start []byte) (telling bool) {
	lines := firstLines(start, formatLines)
	for i, line := range lines {
		match := yamlKey.FindStringSubmatch(line)
		if match == nil && !yamlOther.MatchString(line) && (i == 0 || line[0] != ' ') {
			return false
		}
		if telling = telling || yamlFlow.MatchString(line); match == nil {
			continue
		}
		nested, isItem, key := match[1] != "" && i > 0, match[2] != "", table.NormalizeName(match[3])
		switch hasURL := strings.Contains(match[4], "://"); {
		case isCodeName(key) && !hasURL && match[4] != "", isURLName(key) && match[4] != "" && (nested || isItem):
			return true
		case hasURL && nested && !hasSpace(match[3]):
			telling = true
		case match[4] == "" && i+2 < len(lines) && yamlURL.MatchString(lines[i+1]) && yamlKey.MatchString(lines[i+2]):
			telling = true
		}
	}
	return telling
}

var (
	caddyLine = regexp.MustCompile(`^\s*(redir\s+[/@*]\S*\s+\S|\w+ +/\S* +https?://|reverse_proxy\s|file_server$)`)
	tableLine = regexp.MustCompile(`^"?\w+"?[,;|\t]`)
)

func isCaddyfile(start []byte) bool {
	lines := firstLines(start, formatLines)
	return slices.ContainsFunc(lines, caddyLine.MatchString) && !tableLine.MatchString(lines[0])
}

var (
	tomlSection    = regexp.MustCompile(`^\s*\[\[?[^\[\]{,]+\]\]?\s*(#.*)?$`)
	tomlAssignment = regexp.MustCompile(`^\s*[\pL\d_."/-]+\s*=`)
)

// isTOML reports whether a file has assignments in sections, or many of other things than URLs. Lines of "name = URL"
// alone are a list.
func isTOML(start []byte) bool {
	sections, urls, others := 0, 0, 0
	for i, line := range firstLines(start, formatLines) {
		switch assigns := tomlAssignment.MatchString(line); {
		case tomlSection.MatchString(line):
			sections++
		case assigns && strings.Contains(line, "://"):
			urls++
		case assigns:
			others++
		case i == 0:
			return false
		}
	}
	return sections > 0 && urls+others > 0 || urls > 0 && others >= urls
}

var markup = regexp.MustCompile(`^\s*<([!?]|[A-Za-z]+[\s>])`)

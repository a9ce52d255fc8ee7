package source

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer/table"
)

// YOURLSDump is the format of a MySQL dump that has YOURLS's table of links.
var YOURLSDump = table.Format{Name: "mysql", Detect: table.IsSQL, Open: openYOURLSDump, ChecksEncoding: true}

// yourlsColumns are those of YOURLS's table of links, for a dump that does not name them.
var yourlsColumns = []string{"keyword", "url", "title", "timestamp", "ip", "clicks"}

// dumpZone finds the offset from UTC in which a dump has its times.
var dumpZone = regexp.MustCompile(`(?i)(?:^|[\r\n])(?:/\*!\d+ )?SET time_zone\s*=\s*['"]([+-]\d\d:\d\d)['"]`)

const (
	// maxLinkTables is how many tables that could hold the links are told apart.
	maxLinkTables = 10
	// maxLinkColumns is how many columns of the table of links are read. Plugins add a few to YOURLS's six.
	maxLinkColumns = 100
)

// linkTable is a table in a dump that has the columns of YOURLS's links.
type linkTable struct {
	name    string
	columns []string // in the order of the values of an INSERT that lists none
	hasRows bool
	// The first and the last INSERT. Later readings keep between them, as a log of clicks may be most of the dump.
	first, last position
}

func openYOURLSDump(text table.Text, t *table.Table) error {
	links, err := findLinkTable(text)
	if err != nil {
		return err
	}
	zone := ""
	start, _ := io.ReadAll(io.LimitReader(text.Open(), 64<<10)) // any later read meets the same error
	if match := dumpZone.FindSubmatch(start); match != nil {
		zone = string(match[1])
	}
	if t.Note("Of the dump, only the table %s was read.", links.name); !links.hasRows {
		t.Note("The table has no rows. If YOURLS has links, make the dump again with its data.")
	}
	return t.SetRows(links.columns, func(yield func(table.Row, error) bool) {
		err := eachStatement(text.Open(), cmp.Or(links.first, startOfDump), func(d *sqlDump, head statement) bool {
			if !head.inserts || head.table != links.name {
				return head.offset < links.last.offset
			}
			for r := range d.rows {
				if err := text.Check(r); err != nil {
					yield(table.Row{}, err)
					return false
				}
				if !yield(links.arrange(r, head.columns, zone), nil) {
					return false
				}
			}
			return true
		})
		if err != nil {
			yield(table.Row{}, err)
		}
	})
}

// findLinkTable reads the whole dump for the table with the columns keyword and url. YOURLS's own name for it is any
// prefix and then "url", which sets it apart from a copy such as yourls_url_old.
func findLinkTable(text table.Text) (*linkTable, error) {
	var (
		found   []*linkTable
		created string // the latest table whose columns the dump has defined
	)
	err := eachStatement(text.Open(), startOfDump, func(d *sqlDump, head statement) bool {
		i := slices.IndexFunc(found, func(known *linkTable) bool { return known.name == head.table })
		if !head.inserts {
			created = head.table
		}
		if i < 0 && head.columns == nil && head.table != created && hasUsualName(head.table) {
			d.rows(func(first table.Row) bool {
				if len(first.Cells) == len(yourlsColumns) && absoluteURL.MatchString(first.Cells[1]) {
					head.columns = yourlsColumns
				}
				return false
			})
		}
		if i < 0 && slices.Contains(head.columns, "keyword") && slices.Contains(head.columns, "url") {
			i, found = len(found), append(found, &linkTable{name: head.table})
		}
		if i >= 0 {
			found[i].add(head)
		}
		return len(found) <= maxLinkTables
	})
	found = prefer(found, func(t *linkTable) bool { return hasUsualName(t.name) })
	switch found = prefer(found, func(t *linkTable) bool { return t.hasRows }); {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, fault.InvalidFile.New("the file is an SQL dump without YOURLS's table of links, which has the " +
			"columns keyword and url and is usually called yourls_url; export any other table as CSV")
	case len(found) > 1:
		return nil, fault.InvalidFile.New("the dump has the links of more than one YOURLS, in the tables %s and %s; "+
			"dump each on its own, as with mysqldump DATABASE TABLE", found[0].name, found[1].name)
	default:
		return found[0], nil
	}
}

func hasUsualName(table string) bool { return strings.HasSuffix(strings.ToLower(table), "url") }

// prefer returns the tables that pass a test, or all of them if none does.
func prefer(tables []*linkTable, test func(*linkTable) bool) []*linkTable {
	if !slices.ContainsFunc(tables, test) {
		return tables
	}
	return slices.DeleteFunc(tables, func(t *linkTable) bool { return !test(t) })
}

// add learns from a statement on the table.
func (t *linkTable) add(head statement) {
	if head.inserts {
		t.hasRows, t.first, t.last = true, cmp.Or(t.first, head.position), head.position
	}
	for _, column := range head.columns {
		if !slices.Contains(t.columns, column) && len(t.columns) < maxLinkColumns {
			t.columns = append(t.columns, column)
		}
	}
}

// arrange puts the values of a row in the order of the table's columns, and gives its time the dump's zone.
func (t *linkTable) arrange(r table.Row, listed []string, zone string) table.Row {
	if listed == nil {
		listed = t.columns
	}
	if len(r.Cells) != len(listed) {
		r.Problem = cmp.Or(r.Problem, "does not have one value for each of the table's columns")
	}
	cells := make([]string, len(t.columns))
	for i, cell := range r.Cells[:min(len(r.Cells), len(listed))] {
		switch {
		case listed[i] != "timestamp":
		case strings.HasPrefix(cell, "0000-00-00"): // MySQL's way to say that there is none
			cell = ""
		case len(cell) == len("2006-01-02 15:04:05"):
			cell += zone
		}
		if at := slices.Index(t.columns, listed[i]); at >= 0 {
			cells[at] = cell
		}
	}
	r.Cells = cells
	return r
}

package source

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer/table"
)

// maxTableColumns is how many columns a table in MySQL can have.
const maxTableColumns = 4096

// sqlDump reads the statements of a dump that create tables and insert rows, and passes over the rest. It holds one row
// in memory at a time.
type sqlDump struct {
	*sqlScanner

	database string // as the latest USE names it
	unclosed bool   // the statement cannot end after the tokens so far
}

// position is where a statement begins, with what earlier statements mean for it.
type position struct {
	offset, line int
	database     string
}

var startOfDump = position{line: 1}

// statement is the head of a CREATE TABLE or an INSERT.
type statement struct {
	position

	table   string   // with its database, if the dump names that
	columns []string // in lower case; nil if an INSERT does not list them
	inserts bool
}

// eachStatement goes through a dump from a position on. Given an INSERT, yield may read its rows.
func eachStatement(r io.Reader, from position, yield func(*sqlDump, statement) bool) error {
	d := &sqlDump{sqlScanner: newSQLScanner(r, from.offset, from.line), database: from.database}
	for d.next(); d.kind != endOfFile; d.next() {
		switch {
		case d.is("insert", "replace", "create"):
			head := d.readHead()
			if head.table != "" && !yield(d, head) {
				return nil
			}
			if !d.skipStatement() {
				return cmp.Or(d.err, error(fault.InvalidFile.New("the dump ends in the middle of the statement that "+
					"begins on line %d, so it is incomplete; make it again", head.line)))
			}
		case d.is("use"):
			d.next()
			d.database = d.name()
		case d.kind != ';':
			// Quotes mean nothing here, since a dump often has messages of the program that wrote it.
			d.skipPast(";\r\n")
		}
	}
	return d.err
}

// skipStatement reads up to the statement's semicolon, and reports whether it is whole. The last may lack a semicolon.
func (d *sqlDump) skipStatement() (whole bool) {
	for depth := 0; d.kind != ';'; d.next() {
		switch d.kind {
		case endOfFile:
			return depth == 0 && !d.unclosed
		case '(':
			depth++
		case ')':
			depth, d.unclosed = depth-1, false
		case ',':
			d.unclosed = true
		}
	}
	d.unclosed = false
	return true
}

// readHead reads a statement up to its first row, if it has rows. The table is "" if it is of another kind.
func (d *sqlDump) readHead() statement {
	head := statement{position: position{d.offset - len(d.text), d.line, d.database}, inserts: !d.is("create")}
	isTable := head.inserts
	d.unclosed = true
	for d.next(); d.is("low_priority", "high_priority", "delayed", "ignore", "into", "or", "replace", "table", "if",
		"not", "exists"); d.next() {
		isTable = isTable || d.is("table")
	}
	database, name := d.database, d.name()
	if !isTable || name == "" {
		return head
	}
	if d.next(); d.kind == '.' {
		d.next()
		database, name = name, d.name()
		d.next()
	}
	if d.kind == '(' {
		head.columns = d.readColumns()
	}
	head.table = strings.TrimPrefix(database+"."+name, ".")
	return head
}

// readColumns reads a list of columns or of their definitions, and the token after it.
func (d *sqlDump) readColumns() (columns []string) {
	for depth, first := 1, true; depth > 0 && d.kind != endOfFile; {
		d.next()
		if first && d.name() != "" && len(columns) < maxTableColumns &&
			!d.is("primary", "key", "index", "unique", "fulltext", "spatial", "constraint", "foreign", "check") {
			columns = append(columns, strings.ToLower(d.name()))
		}
		switch first = d.kind == ',' && depth == 1; d.kind {
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	if d.kind != endOfFile {
		d.next()
	}
	return columns
}

// rows yields the rows of the INSERT whose head has just been read, and then a problem if anything else follows them.
func (d *sqlDump) rows(yield func(table.Row) bool) {
	for d.kind == ',' || d.is("values", "value") {
		d.unclosed = true
		if d.next(); d.kind != '(' {
			break
		}
		if r, whole := d.readRow(); !whole || !yield(r) {
			return
		}
	}
	if d.kind != ';' && d.kind != endOfFile && !d.is("on", "as") {
		yield(table.Row{Line: d.line, Problem: "is not a list of values in parentheses after VALUES or a comma, " +
			"so it and the rest of its statement were not read"})
	}
}

// readRow reads the values after an opening parenthesis, and the token after them. NULL is an empty cell.
func (d *sqlDump) readRow() (r table.Row, whole bool) {
	r.Line = d.line
	for size := 0; d.kind != ')'; {
		cell, readable := d.readValue()
		switch size += len(cell); {
		case d.kind == endOfFile:
			return r, false
		case size > table.MaxLineBytes || len(r.Cells) == maxTableColumns:
			r.Problem = "is larger than the limit of 1 MiB"
			continue
		case !readable:
			r.Problem = fmt.Sprintf("has an expression in column %d, where a dump has a plain value", len(r.Cells)+1)
		}
		r.Cells = append(r.Cells, cell)
	}
	d.next()
	d.unclosed = false
	return r, true
}

// readValue reads up to the comma or parenthesis that ends a value.
func (d *sqlDump) readValue() (cell string, readable bool) {
	var (
		shape [8]byte // the kinds of the value's first tokens
		count int
		word  string // its first
	)
	for depth := 0; ; count++ {
		if d.next(); d.kind == endOfFile || depth == 0 && (d.kind == ',' || d.kind == ')') {
			break
		}
		kind := d.kind
		switch kind {
		case '(':
			depth++
		case ')':
			depth--
		case textToken, textOrName:
			cell, kind = string(d.text), textToken
		case wordToken:
			word = cmp.Or(word, string(d.text))
		}
		shape[min(count, len(shape)-1)] = kind
	}
	switch kinds, word := string(shape[:min(count, len(shape))]), strings.ToLower(word); {
	case kinds == "'", kinds == "w'" && (word[0] == '_' || word == "n"): // _binary '…' and the like name its encoding
		return cell, true
	case kinds == "w'" && word == "x", kinds == "w(')" && word == "unhex":
		return decodeHex(cell)
	case kinds == "w" && strings.HasPrefix(word, "0x"):
		return decodeHex(word[2:])
	case kinds == "w" && word[0] >= '0' && word[0] <= '9':
		return word, true
	default: // the time of the import stands in for the present
		return "", (kinds == "w" || kinds == "w()") && (word == "null" || word == "now" || word == "current_timestamp")
	}
}

func decodeHex(digits string) (text string, ok bool) {
	decoded, err := hex.DecodeString(digits)
	return string(decoded), err == nil
}

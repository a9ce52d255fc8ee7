package table

import (
	"cmp"
	"encoding/xml"
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// richText is a string in a workbook, either whole or in runs of different styles.
type richText struct {
	Whole string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func (t *richText) String() string {
	return escapedCharacter.ReplaceAllStringFunc(t.Whole+strings.Join(t.Runs, ""), func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16) // the pattern has checked it
		return string(rune(code))
	})
}

func (w *workbook) readSharedStrings(part string) error {
	err := w.eachElement(part, "si", func(in *xml.Decoder, start xml.StartElement) error {
		var t richText
		err := in.DecodeElement(&t, &start)
		return cmp.Or(err, w.texts.add(t.String()))
	})
	return cmp.Or(err, w.texts.flush())
}

type sheetCell struct {
	Ref     string   `xml:"r,attr"`
	Type    string   `xml:"t,attr"`
	Value   string   `xml:"v"`
	Formula string   `xml:"f"`
	Inline  richText `xml:"is"`

	column int // from 1; see workbook.cells
}

type sheetCells []sheetCell

// UnmarshalXML adds one cell, unless there are too many.
func (c *sheetCells) UnmarshalXML(in *xml.Decoder, start xml.StartElement) error {
	if len(*c) == maxColumns {
		return errLongLine
	}
	*c = append(*c, sheetCell{})
	return in.DecodeElement(&(*c)[len(*c)-1], &start)
}

// rows returns the rows of a worksheet that are not blank. A cell with one of the hyperlinks holds its address.
func (w *workbook) rows(s worksheet, hyperlinks map[cellPlace]string) Rows {
	return func(yield func(Row, error) bool) {
		line := 0
		err := w.eachElement(s.part, "row", func(in *xml.Decoder, start xml.StartElement) error {
			var row struct {
				Line  int        `xml:"r,attr"`
				Cells sheetCells `xml:"c"`
			}
			if err := in.DecodeElement(&row, &start); err != nil {
				return err
			}
			line = max(row.Line, line+1)
			cells, err := w.cells(row.Cells)
			r := Row{Line: line, Cells: cells}
			for i, cell := range cells {
				if target := hyperlinks[cellPlace{line, i + 1}]; target != "" && cell != "" {
					r.putTarget(i, target)
				}
			}
			for _, c := range row.Cells {
				if target := c.formulaTarget(); hyperlinks != nil && target != "" && r.Cell(c.column-1) != "" {
					r.putTarget(c.column-1, target)
				}
			}
			if err == nil && !IsBlank(cells) && !yield(r, nil) {
				return errStopped
			}
			return err
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Row{}, damagedWorkbook(err))
		}
	}
}

// cells returns the texts of a row's cells, with an empty one for each column that the row skips.
func (w *workbook) cells(given []sheetCell) (cells []string, _ error) {
	column, size := 0, 0
	for i := range given {
		column = max(columnOf(given[i].Ref), column+1)
		given[i].column = column
		text, err := w.text(&given[i])
		switch size += len(text); {
		case err != nil:
			return nil, err
		case size > MaxLineBytes || column > maxColumns:
			return nil, errLongLine
		case text != "":
			cells = append(append(cells, make([]string, column-1-len(cells))...), text)
		}
	}
	return cells, nil
}

// columnOf returns the column of a cell reference, from 1: 2 for B7.
func columnOf(ref string) (column int) {
	for i := 0; i < min(len(ref), 4) && ref[i] >= 'A' && ref[i] <= 'Z'; i++ {
		column = column*26 + int(ref[i]-'A') + 1
	}
	return column
}

var hyperlinkFormula = regexp.MustCompile(`^HYPERLINK\("([^"]+)"\s*[,)]`)

// formulaTarget returns the address that a HYPERLINK formula spells out, or "".
func (c *sheetCell) formulaTarget() string {
	if match := hyperlinkFormula.FindStringSubmatch(c.Formula); match != nil {
		return match[1]
	}
	return ""
}

// text returns a cell's saved value.
func (w *workbook) text(c *sheetCell) (string, error) {
	switch {
	case c.Type == "e":
		return unreadableCell + "has the error " + c.Value, nil
	case c.Formula != "" && c.Value == "" && c.Type != "str":
		return unreadableCell + "has a formula without a saved value; open the workbook, and save it again", nil
	case c.Type == "s" && c.Value == "":
		return "", nil
	}
	switch c.Type {
	case "inlineStr":
		return c.Inline.String(), nil
	case "s":
		i, err := strconv.Atoi(c.Value)
		if err != nil {
			i = -1
		}
		return w.texts.get(i)
	case "", "n":
		if number, err := strconv.ParseFloat(c.Value, 64); err == nil && strings.ContainsAny(c.Value, "eE") {
			return strconv.FormatFloat(number, 'f', -1, 64), nil
		}
	}
	return c.Value, nil
}

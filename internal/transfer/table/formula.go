package table

import "strings"

// cellBreaks are the characters after which a spreadsheet starts a new cell if it assumes the wrong separator.
const cellBreaks = ";\t\r\n"

// EscapeFormula puts an apostrophe before anything that a spreadsheet could take for a formula. It also puts one before
// a leading apostrophe, so that UnescapeFormula restores the text exactly.
func EscapeFormula(text string) string {
	return eachCellStart(text, func(rest string, first bool) string {
		if strings.IndexAny(strings.TrimLeft(rest, " \"\u00a0"), "=+-@'＝＋－＠") == 0 ||
			first && strings.IndexAny(rest, "\t\r\n") == 0 {
			return "'" + rest
		}
		return rest
	})
}

// UnescapeFormula undoes EscapeFormula.
func UnescapeFormula(text string) string {
	return eachCellStart(text, func(rest string, _ bool) string { return strings.TrimPrefix(rest, "'") })
}

// eachCellStart splits a text after each of cellBreaks, and rewrites each piece.
func eachCellStart(text string, rewrite func(piece string, first bool) string) string {
	var out strings.Builder
	for first := true; text != ""; first = false {
		end := strings.IndexAny(text, cellBreaks) + 1
		if end == 0 {
			end = len(text)
		}
		out.WriteString(rewrite(text[:end], first))
		text = text[end:]
	}
	return out.String()
}

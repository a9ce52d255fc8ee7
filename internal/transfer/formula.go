package transfer

import "strings"

// A spreadsheet that takes another separator than the file's begins cells after these too.
const cellBreaks = ";\t\r\n"

// guard puts an apostrophe before whatever a spreadsheet could take for a formula, and before
// any that was there.
func guard(text string) string {
	return eachCellStart(text, func(rest string, first bool) string {
		if strings.IndexAny(strings.TrimLeft(rest, " \"\u00a0"), "=+-@'＝＋－＠") == 0 || first && strings.IndexAny(rest, "\t\r\n") == 0 {
			return "'" + rest
		}
		return rest
	})
}

func unguard(text string) string {
	return eachCellStart(text, func(rest string, _ bool) string { return strings.TrimPrefix(rest, "'") })
}

// eachCellStart rewrites each piece of a text up to and including a break.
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

package table

import (
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
)

// endless repeats a text.
type endless string

func (e endless) Read(p []byte) (int, error) {
	n := copy(p, e)
	for n < len(p) {
		n += copy(p[n:], p[:n])
	}
	return n, nil
}

func TestAnEndlessUploadIsRefused(t *testing.T) {
	for text, limit := range map[endless]int64{"a": 3 * MaxLineBytes, "[": maxJSONLineBytes, "a\n": 1 << 30} {
		size, err := CopyUpload(io.Discard, text, 1<<30)
		testkit.Same(t, string(text), []any{fault.From(err).Kind(), size < limit+MaxLineBytes}, []any{fault.TooLarge, true})
	}
}

func TestEscapedTextIsNoFormulaAndComesBack(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("=+-@'\" \t\r\n;,a＝"))).Draw(t, "text")
		escaped := EscapeFormula(text)
		testkit.Same(t, "the text", UnescapeFormula(escaped), text)
		for cell := range strings.FieldsFuncSeq(escaped, func(r rune) bool { return strings.ContainsRune(cellBreaks, r) }) {
			if strings.IndexAny(strings.TrimLeft(cell, ` "`), "=+-@＝") == 0 {
				t.Fatalf("%q has a formula", escaped)
			}
		}
	})
}

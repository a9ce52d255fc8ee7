package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"shortlist/internal/lib/fault"
)

// Encoding is the character encoding that the user has named for a file. The zero value is UTF-8.
// A byte-order mark at the start of the file overrides it. The encoding is never guessed.
type Encoding struct {
	name  string
	codec encoding.Encoding // nil for UTF-8, whose decoder would replace invalid bytes without an error
}

// parseEncoding takes any name of an encoding that browsers know. An empty name is UTF-8.
func parseEncoding(name string) (Encoding, error) {
	switch codec, err := htmlindex.Get(cmp.Or(name, "utf-8")); {
	case err != nil, codec == encoding.Replacement:
		return Encoding{}, fault.InvalidValue.Field("encoding",
			"%.40q is not one such as utf-8, windows-1252 or gb18030", name)
	case codec == unicode.UTF8:
		return Encoding{}, nil
	default:
		return Encoding{name, codec}, nil
	}
}

// decode converts a file to UTF-8. It does not report invalid bytes: see decodeStrictly.
func (e Encoding) decode(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(cmp.Or(e.codec, encoding.Nop).NewDecoder()))
}

// decodeStrictly is like decode, but fails with an *encodingError at the first invalid byte.
func (e Encoding) decodeStrictly(file io.Reader) io.Reader {
	return transform.NewReader(e.decode(file), &textValidator{encoding: e})
}

// encodingError reports the first line of a file that is not valid in the file's encoding.
type encodingError struct {
	line     int
	encoding string
}

func (e *encodingError) Error() string { return fmt.Sprintf("line %d is not %s", e.line, e.encoding) }

// textValidator passes decoded text through and counts its lines, so that it can say where the text is invalid.
type textValidator struct {
	transform.NopResetter

	encoding Encoding
	lineEnds int
	afterCR  bool // the text so far ends in a carriage return
}

// Transform implements transform.Transformer.
func (v *textValidator) Transform(dst, src []byte, atEOF bool) (int, int, error) {
	n, _, err := encoding.UTF8Validator.Transform(dst, src, atEOF)
	// A decoder marks the bytes that it cannot convert with U+FFFD. In UTF-8 that is a character like any other.
	if i := bytes.IndexRune(src[:n], utf8.RuneError); v.encoding.codec != nil && i >= 0 {
		n, err = i, encoding.ErrInvalidUTF8
	}
	for _, c := range src[:n] {
		if c == '\r' || c == '\n' && !v.afterCR {
			v.lineEnds++
		}
		v.afterCR = c == '\r'
	}
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = &encodingError{v.lineEnds + 1, cmp.Or(v.encoding.name, "UTF-8")}
	}
	return n, n, err
}

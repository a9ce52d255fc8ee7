package source

import (
	"bufio"
	"io"
	"strings"

	"shortlist/internal/transfer/table"
)

// The kinds of token. Any other kind is the punctuation mark itself.
const (
	endOfFile  = 0
	wordToken  = 'w' // a keyword, a number or a name without quotes
	textToken  = '\''
	nameToken  = '`'
	textOrName = '"' // which of the two depends on where it stands
)

// sqlScanner splits MySQL's SQL into tokens, whatever the length of its lines.
type sqlScanner struct {
	in  *bufio.Reader
	err error // other than io.EOF

	kind byte
	text []byte // of the token, without quotes and escapes, and cut off just past table.MaxLineBytes
	line int    // where the token begins

	offset   int // how many bytes have been read
	lineEnds int
	previous byte
}

// newSQLScanner returns a scanner that begins at an offset, which is on the given line.
func newSQLScanner(r io.Reader, offset, line int) *sqlScanner {
	s := &sqlScanner{in: bufio.NewReaderSize(r, 64<<10), offset: offset, lineEnds: line - 1}
	_, s.err = s.in.Discard(offset)
	return s
}

func (s *sqlScanner) readByte() (c byte, ok bool) {
	c, err := s.in.ReadByte()
	if err != nil && err != io.EOF {
		s.err = err
	}
	if c == '\r' || c == '\n' && s.previous != '\r' {
		s.lineEnds++
	}
	s.offset, s.previous = s.offset+1, c
	return c, err == nil
}

// peek returns the next byte, or 0 at the end of the file.
func (s *sqlScanner) peek() byte {
	if next, _ := s.in.Peek(1); len(next) > 0 { // readByte meets the same error
		return next[0]
	}
	return 0
}

func (s *sqlScanner) add(c byte) {
	if len(s.text) <= table.MaxLineBytes {
		s.text = append(s.text, c)
	}
}

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

// next reads a token, passing over spaces and comments. A text that is never closed ends the file.
func (s *sqlScanner) next() {
	for s.text = s.text[:0]; ; {
		c, ok := s.readByte()
		s.kind, s.line = c, s.lineEnds+1
		switch {
		case !ok:
			s.kind = endOfFile
		case c <= ' ':
			continue
		case c == '#', c == '-' && s.peek() == '-':
			s.skipPast("\r\n")
			continue
		case c == '/' && s.peek() == '*':
			s.skipBlockComment()
			continue
		case c == textToken, c == nameToken, c == textOrName:
			s.readQuoted(c)
		case isWordByte(c):
			for s.add(c); isWordByte(s.peek()); s.add(c) {
				c, _ = s.readByte()
			}
			s.kind = wordToken
		}
		return
	}
}

// skipPast reads up to and including one of the given bytes.
func (s *sqlScanner) skipPast(ends string) {
	for c, ok := s.readByte(); ok && strings.IndexByte(ends, c) < 0; {
		c, ok = s.readByte()
	}
}

func (s *sqlScanner) skipBlockComment() {
	_, ok := s.readByte()
	for last, c := byte(0), byte(0); ok && (last != '*' || c != '/'); {
		last = c
		c, ok = s.readByte()
	}
}

// sqlEscapes are the letters that mean another character after a backslash. The rest stand for themselves.
var sqlEscapes = map[byte]byte{'0': 0, 'b': '\b', 'n': '\n', 'r': '\r', 't': '\t', 'Z': 0x1a}

func (s *sqlScanner) readQuoted(quote byte) {
	for {
		c, ok := s.readByte()
		switch {
		case !ok:
			s.kind = endOfFile
			return
		case c == quote && s.peek() != quote:
			return
		case c == quote:
			s.readByte()
		case c == '\\' && quote != nameToken:
			c, _ = s.readByte()
			if plain, isLetter := sqlEscapes[c]; isLetter {
				c = plain
			} else if c == '%' || c == '_' { // MySQL keeps the backslash before these two
				s.add('\\')
			}
		}
		s.add(c)
	}
}

// is reports whether the token is one of the given keywords, in any letter case.
func (s *sqlScanner) is(keywords ...string) bool {
	for _, keyword := range keywords {
		if s.kind == wordToken && len(s.text) == len(keyword) && strings.EqualFold(string(s.text), keyword) {
			return true
		}
	}
	return false
}

// maxNameBytes is more than any name in MySQL has.
const maxNameBytes = 256

// name returns the token as the name of a table or a column, or "" if it is none.
func (s *sqlScanner) name() string {
	if s.kind != wordToken && s.kind != nameToken && s.kind != textOrName {
		return ""
	}
	return string(s.text[:min(len(s.text), maxNameBytes)])
}

package source

import (
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer/table"
)

// maxDirectiveWords is how many words of a directive are kept. No redirect has as many.
const maxDirectiveWords = 16

// directive is a statement of nginx's configuration, or the head of a block.
type directive struct {
	line    int
	words   []string // at least one, without their quotes
	opens   bool     // it is the head of a block
	parents []directive
}

func (d *directive) String() string { return strings.Join(d.words, " ") }

// parent returns the head of the block that a directive is in. At the top of the file, its only word is empty.
func (d *directive) parent() directive {
	if len(d.parents) == 0 {
		return directive{words: []string{""}}
	}
	return d.parents[len(d.parents)-1]
}

// nginxScanner splits nginx's configuration into directives.
type nginxScanner struct {
	yield   func(directive) bool
	stopped bool

	line      int
	current   directive
	word      []byte
	inWord    bool
	quote     byte // that the word began with, until it is closed
	quoteLine int
}

// eachDirective goes through a file once. The parents of a directive are valid only during the call of yield.
func eachDirective(text table.Text, yield func(directive) bool) error {
	s, lines := nginxScanner{yield: yield}, text.Lines()
	for s.line = 1; !s.stopped && lines.Scan(); s.line++ {
		s.scan(strings.TrimSuffix(lines.Text(), "\x1a"))
		if len(s.current.parents) > maxNesting {
			return errNesting
		}
		if len(s.word) > table.MaxLineBytes {
			break
		}
	}
	if s.quote != 0 && !s.stopped {
		return fault.InvalidFile.New("line %d has a quote that is never closed", s.quoteLine)
	}
	s.endDirective(false)
	return table.ScanError(lines)
}

var nginxEscapes = map[byte]byte{'"': '"', '\'': '\'', '\\': '\\', 't': '\t', 'r': '\r', 'n': '\n'}

func (s *nginxScanner) scan(line string) {
	for i := 0; i < len(line) && !s.stopped && len(s.current.parents) <= maxNesting; i++ {
		switch c := line[i]; {
		case c == '\\' && i+1 < len(line):
			i++
			if plain, known := nginxEscapes[line[i]]; known {
				s.add(plain)
			} else {
				s.add(c, line[i])
			}
		case s.quote != 0 && c == s.quote:
			s.quote = 0
			s.endWord()
		case s.quote != 0, c == '{' && s.inWord && line[i-1] == '$':
			s.add(c)
		case c == ' ', c == '\t', c == '\r', c == '\n':
			s.endWord()
		case c == ';', c == '{':
			s.endDirective(c == '{')
		case s.inWord:
			s.add(c)
		case c == '#':
			return
		case c == '}':
			s.endDirective(false)
			s.current.parents = s.current.parents[:max(len(s.current.parents)-1, 0)]
		case c == '"', c == '\'':
			s.add()
			s.quote, s.quoteLine = c, s.line
		default:
			s.add(c)
		}
	}
	if s.quote == 0 {
		s.endWord()
	}
}

func (s *nginxScanner) add(text ...byte) {
	if !s.inWord && len(s.current.words) == 0 {
		s.current.line = s.line
	}
	s.word, s.inWord = append(s.word, text...), true
}

func (s *nginxScanner) endWord() {
	if s.inWord && len(s.current.words) < maxDirectiveWords {
		s.current.words = append(s.current.words, string(s.word))
	}
	s.word, s.inWord = s.word[:0], false
}

func (s *nginxScanner) endDirective(opens bool) {
	s.endWord()
	d := s.current
	if d.opens = opens; len(d.words) > 0 && !s.stopped {
		s.stopped = !s.yield(d)
	}
	if s.current.words = nil; opens {
		s.current.parents = append(s.current.parents, directive{line: d.line, words: headWords(d.words)})
	}
}

// headWords returns what is kept of a block's head while the block is open: at least one word, and no huge one.
func headWords(words []string) []string {
	for i, word := range words {
		words[i] = strings.Clone(word[:min(len(word), maxPatternBytes+1)])
	}
	if len(words) == 0 {
		return []string{"{"}
	}
	return words
}

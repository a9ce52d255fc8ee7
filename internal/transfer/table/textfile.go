package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"shortlist/internal/lib/fault"
)

// Text is a file that is valid in its encoding. It can be read any number of times.
type Text struct {
	file     *io.SectionReader
	encoding Encoding
}

// newText reads the whole file once, and refuses it unless all of it is text in the given encoding.
func newText(file *io.SectionReader, encoding Encoding) (Text, error) {
	t := Text{file, encoding}
	if start := t.start(512); bytes.IndexByte(start, 0) >= 0 || bytes.HasPrefix(start, []byte("%PDF")) {
		return t, fault.InvalidFile.New("the file is neither text nor an xlsx workbook; unpack it, or save it as " +
			"CSV or xlsx. If it is UTF-16 without a byte-order mark, name its encoding as utf-16le or utf-16be")
	}
	_, err := io.Copy(io.Discard, encoding.decodeStrictly(t.raw()))
	if invalid, ok := errors.AsType[*encodingError](err); ok {
		return t, askEncoding(invalid)
	}
	return t, err
}

func askEncoding(invalid *encodingError) error {
	return fault.EncodingRequired.Field("encoding", "is needed, since %v; name the one that the file was saved in, "+
		"such as windows-1252, windows-1250 or gb18030, or save it as UTF-8", invalid)
}

// Check refuses the file unless a row of it was valid in its encoding. See Format.ChecksEncoding.
func (t Text) Check(r Row) error {
	for _, cell := range r.Cells {
		if !utf8.ValidString(cell) || t.encoding.codec != nil && strings.ContainsRune(cell, utf8.RuneError) {
			return askEncoding(&encodingError{r.Line, cmp.Or(t.encoding.name, "UTF-8")})
		}
	}
	return nil
}

func firstBytes(file *io.SectionReader, n int) []byte {
	start := make([]byte, n)
	n, _ = file.ReadAt(start, 0) // any later read meets the same error
	return start[:n]
}

func (t Text) raw() io.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(t.file, 0, t.file.Size()), 64<<10)
}

// Open returns the file from its beginning, as UTF-8.
func (t Text) Open() io.Reader { return t.encoding.decode(t.raw()) }

// start returns up to n bytes of the decoded text.
func (t Text) start(n int64) []byte {
	start, _ := io.ReadAll(io.LimitReader(t.Open(), n)) // any later read meets the same error
	return start
}

// Lines returns the file's lines from its beginning. See scanLines, and call ScanError after the last.
func (t Text) Lines() *bufio.Scanner { return scanLines(t.Open()) }

// scanLines splits at LF, CRLF or CR, and leaves the line end on each line.
func scanLines(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), MaxLineBytes)
	searched := 0 // how much of the data is known to have no line end, since a long line arrives in many small reads
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := bytes.IndexAny(data[searched:], "\r\n") + 1
		if end > 0 {
			end += searched
		}
		switch searched = 0; {
		case len(data) == 0, !atEOF && (end == 0 || end == len(data) && data[end-1] == '\r'):
			searched = max(len(data)-1, 0)
			return 0, nil, nil
		case end == 0:
			end = len(data)
		case bytes.HasPrefix(data[end-1:], []byte("\r\n")):
			end++
		}
		return end, data[:end], nil
	})
	return lines
}

// ScanError returns the error that ended the lines of a Text, if any.
func ScanError(lines *bufio.Scanner) error {
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errLongLine
	}
	return lines.Err()
}

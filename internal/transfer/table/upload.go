package table

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"regexp"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/tempfile"
)

// Limits on a file.
const (
	MaxLineBytes     = 1 << 20  // of a line, a row or a JSON object
	maxJSONLineBytes = 64 << 20 // a document may be on one line
	maxWorkbookBytes = 512 << 20
)

var (
	zipMagic = []byte("PK\x03\x04")

	errLongLine = fault.FileTooLarge.New(
		"the file has a line or an entry that is longer than the limit of %d MiB", MaxLineBytes>>20)
)

// CopyUpload copies an upload, and stops as soon as the file or one of its lines passes its limit.
func CopyUpload(into io.Writer, upload io.Reader, maxBytes int64) (size int64, _ error) {
	buffer, limit, lineBytes := make([]byte, 256<<10), 0, 0
	for {
		n, err := readFull(upload, buffer)
		part := buffer[:n]
		if limit == 0 {
			limit = lineLimit(part)
		}
		if end := max(bytes.LastIndexByte(part, '\n'), bytes.LastIndexByte(part, '\r')); end >= 0 {
			lineBytes = -end
		}
		size, lineBytes = size+int64(n), lineBytes+n
		switch {
		case size > maxBytes:
			return size, fault.FileTooLarge.New(
				"the file is larger than the limit of %d GiB; import it in parts", maxBytes>>30)
		case lineBytes > limit:
			return size, errLongLine
		case err != nil && !errors.Is(err, io.EOF):
			return size, fault.IncompleteBody.New("the upload was cut short, or too slow").WithCause(err)
		}
		if _, failure := into.Write(part); failure != nil || err != nil {
			return size, tempfile.WriteError(failure)
		}
	}
}

// readFull is like io.ReadFull, but returns io.EOF at the end of the file, so that io.ErrUnexpectedEOF always means a
// broken connection.
func readFull(r io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Read(buffer[n:])
		n += more
	}
	return n, err
}

// lineLimit returns how many bytes a file with this start may have between two line ends.
func lineLimit(start []byte) int {
	switch text := bytes.TrimLeft(start, " \t\r\n\x00\xef\xbb\xbf\xff\xfe"); {
	case bytes.HasPrefix(start, zipMagic):
		return maxWorkbookBytes
	case bytes.IndexAny(text, "{[") == 0:
		return maxJSONLineBytes
	case IsSQL(bytes.ReplaceAll(text, []byte{0}, nil)): // without its zeros, UTF-16 reads as ASCII
		return math.MaxInt
	default:
		return 2 * MaxLineBytes // UTF-16 takes two bytes for each ASCII character
	}
}

var (
	sqlLine = regexp.MustCompile(`(?i)(^|[\r\n])[ \t]*(/\*M?!\d{5}|-- (MySQL|MariaDB|phpMyAdmin SQL) dump|-- Adminer |` +
		`CREATE TABLE [^\r\n,]*[\r\n]*\(|(INSERT|REPLACE)( +\w+)* +INTO +[^\s(]+\s*(\(|VALUES))`)
	// startsWithData matches JSON and CSV, whose texts may quote SQL.
	startsWithData = regexp.MustCompile(`^\s*([{\[]|"?\w+"?[,|\t])`)
)

// IsSQL reports whether a file with this start is a dump of a database, in which a line may have any number of rows.
func IsSQL(start []byte) bool {
	start = start[:min(len(start), 16<<10)]
	return !startsWithData.Match(start) && sqlLine.Match(start)
}

// entryLimiter fails once it has read more than MaxLineBytes since the last call of nextEntry. This bounds the memory
// of a JSON or XML decoder that reads from it.
type entryLimiter struct {
	io.Reader

	used int
}

func (r *entryLimiter) Read(p []byte) (int, error) {
	if r.used > MaxLineBytes {
		return 0, errLongLine
	}
	n, err := r.Reader.Read(p[:min(len(p), 64<<10)])
	r.used += n
	return n, err
}

func (r *entryLimiter) nextEntry() { r.used = 0 }

// parseError returns the *fault.Error in err if there is one, and otherwise an InvalidFile error with the message.
func parseError(err error, format string, args ...any) error {
	known, _ := errors.AsType[*fault.Error](err)
	return cmp.Or(known, fault.InvalidFile.New(format, args...))
}

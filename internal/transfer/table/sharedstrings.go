package table

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/tempfile"
)

const (
	maxSharedStrings = 10_000_000
	offsetBytes      = 4
	// textsStart leaves room for all offsets. The unused part is a hole in the file, and takes no disk.
	textsStart = (maxSharedStrings + 1) * offsetBytes
)

// sharedStrings keeps a workbook's table of strings, to which its cells refer by number, in a temporary file: first the
// offset at which each starts, and then the strings end to end.
type sharedStrings struct {
	file           tempfile.File
	offsets, texts *bufio.Writer
	count          int
	size           uint32
}

func newSharedStrings(file tempfile.File) *sharedStrings {
	return &sharedStrings{
		file: file, offsets: bufio.NewWriter(io.NewOffsetWriter(file, offsetBytes)), // the first offset is 0
		texts: bufio.NewWriter(io.NewOffsetWriter(file, textsStart)),
	}
}

func (s *sharedStrings) add(text string) error {
	if s.count++; s.count > maxSharedStrings {
		return fault.FileTooLarge.New("the workbook has more than the limit of %d texts; save it as CSV", maxSharedStrings)
	}
	n, _ := s.texts.WriteString(text) // flush reports a failure of either
	s.size += uint32(n)
	_, _ = s.offsets.Write(binary.LittleEndian.AppendUint32(nil, s.size))
	return nil
}

func (s *sharedStrings) flush() error {
	return tempfile.WriteError(cmp.Or(s.offsets.Flush(), s.texts.Flush()))
}

// get returns the string with a number, from 0.
func (s *sharedStrings) get(i int) (string, error) {
	if i < 0 || i >= s.count {
		return "", errors.New("a cell names a text that it lacks")
	}
	var offsets [2 * offsetBytes]byte
	if _, err := s.file.ReadAt(offsets[:], int64(i)*offsetBytes); err != nil {
		return "", err
	}
	start, end := binary.LittleEndian.Uint32(offsets[:]), binary.LittleEndian.Uint32(offsets[offsetBytes:])
	text := make([]byte, end-start)
	_, err := s.file.ReadAt(text, textsStart+int64(start))
	return string(text), err
}

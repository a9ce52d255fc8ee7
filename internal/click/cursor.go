package click

import (
	"encoding/binary"
	"encoding/hex"
	"strings"

	"shortlist/internal/lib/fault"
)

// Offset orders the clicks in the ledger. Its upper bits are a batch's position, and its lower ones are a click's
// number in that batch.
type Offset int64

const numberBits = 20 // enough for maxBufferedClicks

func offsetOf(position int64, number int) Offset { return Offset(position<<numberBits | int64(number)) }

// EndOf returns an offset after all clicks of the batch at a position, and before those of the next.
func EndOf(position int64) Offset { return offsetOf(position, 1<<numberBits-1) }

func (o Offset) position() int64 { return int64(o) >> numberBits }

// Cursor is a click's ID, and also stands for the clicks after that one. The zero Cursor is that of a new reader.
type Cursor struct {
	offset Offset
	// checksum is that of the batch at the offset, or 0 if that had been trimmed. A store that was restored from a backup
	// uses positions again. This keeps it from repeating IDs, and from taking a cursor for a click that it has lost.
	checksum uint32
}

// cursorPrefix has the version of a cursor's text, and keeps a spreadsheet from reading that as a number.
const cursorPrefix = "c1"

// String returns the text that ParseCursor reads.
func (c Cursor) String() string {
	if c == (Cursor{}) {
		return ""
	}
	data := binary.BigEndian.AppendUint64(make([]byte, 0, 12), uint64(c.offset))
	return string(hex.AppendEncode([]byte(cursorPrefix), binary.BigEndian.AppendUint32(data, c.checksum)))
}

// ParseCursor reads a cursor's text. The empty text is the zero Cursor.
func ParseCursor(text string) (Cursor, error) {
	if text == "" {
		return Cursor{}, nil
	}
	digits, found := strings.CutPrefix(text, cursorPrefix)
	data, err := hex.DecodeString(digits)
	if !found || err != nil || len(data) != 12 || int64(binary.BigEndian.Uint64(data)) <= 0 {
		return Cursor{}, fault.InvalidCursor.Field("cursor", "must be a next_cursor of this list, a click's id, or now")
	}
	return Cursor{Offset(binary.BigEndian.Uint64(data)), binary.BigEndian.Uint32(data[8:])}, nil
}

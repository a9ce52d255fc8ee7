package ledger

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
)

// ErrDamaged means that stored bytes are not what was written.
var ErrDamaged = errors.New("it is damaged")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Seal appends to data the version of its format, and a checksum of both.
func Seal(data []byte, version byte) []byte {
	data = append(data, version)
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
}

// Unseal checks sealed data, and returns a reader of what Seal was given. The data must have one of the versions, which
// are listed oldest first.
func Unseal(sealed []byte, versions ...byte) (Reader, error) {
	end := len(sealed) - crc32.Size
	if end < 1 || crc32.Checksum(sealed[:end], castagnoli) != binary.LittleEndian.Uint32(sealed[end:]) {
		return Reader{}, fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	}
	if found := sealed[end-1]; !slices.Contains(versions, found) {
		return Reader{}, fmt.Errorf("it has format %d, and this program knows %d; upgrade Shortlist",
			found, versions[len(versions)-1])
	}
	return Reader{rest: sealed[:end-1]}, nil
}

// VersionOf returns the version that sealed data claims to have, or 0. It checks nothing.
func VersionOf(sealed []byte) byte {
	if len(sealed) <= crc32.Size {
		return 0
	}
	return sealed[len(sealed)-crc32.Size-1]
}

// ChecksumOf returns the checksum that sealed data ends with, or 0. It checks nothing.
func ChecksumOf(sealed []byte) uint32 {
	if len(sealed) < crc32.Size {
		return 0
	}
	return binary.LittleEndian.Uint32(sealed[len(sealed)-crc32.Size:])
}

// AppendString appends text in the form that Reader.Field reads.
func AppendString[T string | []byte](data []byte, text T) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

// Reader decodes a stored format. After a read that fails, all reads return zeros, and Close reports the damage.
type Reader struct {
	rest   []byte
	broken bool
}

// NewReader returns a reader of data that is not sealed.
func NewReader(data []byte) Reader { return Reader{rest: data} }

// More reports whether there is anything left to read.
func (r *Reader) More() bool { return len(r.rest) > 0 }

// Fail marks the data as damaged.
func (r *Reader) Fail() { r.rest, r.broken = nil, true }

// Close returns ErrDamaged unless exactly all of the data was read.
func (r *Reader) Close() error {
	if r.broken || r.More() {
		return fmt.Errorf("%w: it does not follow its format", ErrDamaged)
	}
	return nil
}

// Uvarint reads what binary.AppendUvarint wrote.
func (r *Reader) Uvarint() uint64 {
	value, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.Fail()
		return 0
	}
	r.rest = r.rest[n:]
	return value
}

// Varint reads what binary.AppendVarint wrote.
func (r *Reader) Varint() int64 {
	zigzag := r.Uvarint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// Count reads the number of items that follow, each of which must be at least a byte long.
func (r *Reader) Count() int {
	n := r.Uvarint()
	if n > uint64(len(r.rest)) {
		r.Fail()
		return 0
	}
	return int(n)
}

// Bytes returns the next n bytes, without copying them, or nil.
func (r *Reader) Bytes(n int) []byte {
	if n > len(r.rest) {
		r.Fail()
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

// Field reads what AppendString wrote, without copying it.
func (r *Reader) Field() []byte { return r.Bytes(r.Count()) }

// Uint32 reads four bytes in little-endian order.
func (r *Reader) Uint32() uint32 {
	if b := r.Bytes(4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

package click

import (
	"encoding/binary"
	"strings"
	"time"

	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/hll"
	"shortlist/internal/lib/ledger"
)

// batchVersion is the format of a batch in the ledger. A batch is a sequence of clicks, each written as:
//
//	uvarint  link
//	uvarint  owner
//	varint   milliseconds since the previous click, or since 1970
//	uvarint  from the top: excludedBit, renewBit, the destination's number, and the dimensions without the referrer
//
// and then, unless the visitor is a bot:
//
//	uint32   the visitor's hash
//	uvarint  referrer: 0 if unusable, or its number in the batch, from 1
//	string   the referrer's host, the first time that its number is used
//
// In place of the milliseconds, versions 1 and 2 have a uvarint: the quarter of an hour, XOR that of the previous
// click. The stream also has batches of movesVersion.
const batchVersion = 4

var clickVersions = []byte{1, 2, batchVersion}

const (
	renewBit = 1 << (dimensionBits - referrerBits + destinationBits + iota)
	excludedBit
)

const quarterMillis = int64(calendar.Step / time.Millisecond)

// ledgerClick is a click as it is stored in the ledger.
type ledgerClick struct {
	link, owner int64
	at          int64 // in Unix milliseconds; in a batch of version 1 or 2, the start of its quarter
	destination uint16
	renew       bool
	excluded    bool       // see Click.Excluded
	dims        dimensions // without its referrer
	visitor     hll.EncodedHash
	referrer    uint32 // its number in a list of hosts, from 1; 0 if it is unusable
}

func (e *ledgerClick) quarter() QuarterHour { return QuarterHour(e.at / quarterMillis) }

// batchWriter encodes one batch.
type batchWriter struct {
	data      []byte
	at        int64 // of the previous click
	referrers map[string]uint32
}

// add appends a click. The host of its referrer is written only if it is usable.
func (w *batchWriter) add(e *ledgerClick, host string, usable bool) {
	packed := uint64(e.destination)<<(dimensionBits-referrerBits) | uint64(e.dims>>referrerBits)
	if e.renew {
		packed |= renewBit
	}
	if e.excluded {
		packed |= excludedBit
	}
	w.data = binary.AppendUvarint(binary.AppendUvarint(w.data, uint64(e.link)), uint64(e.owner))
	w.data = binary.AppendUvarint(binary.AppendVarint(w.data, e.at-w.at), packed)
	if w.at = e.at; e.dims.isBot() {
		return
	}
	w.data = binary.LittleEndian.AppendUint32(w.data, uint32(e.visitor))
	if !usable {
		w.data = append(w.data, 0)
		return
	}
	if number, known := w.referrers[host]; known {
		w.data = binary.AppendUvarint(w.data, uint64(number))
		return
	}
	number := uint32(len(w.referrers) + 1)
	w.referrers[strings.Clone(host)] = number
	w.data = ledger.AppendString(binary.AppendUvarint(w.data, uint64(number)), host)
}

// readBatch calls each for every click of a batch. It calls intern for each distinct referrer, and gives the clicks the
// number that intern returned.
func readBatch(sealed []byte, intern func(host []byte) uint32, each func(ledgerClick)) error {
	in, err := ledger.Unseal(sealed, clickVersions...)
	if err != nil {
		return err
	}
	referrers, hasMillis := []uint32{0}, ledger.VersionOf(sealed) == batchVersion
	for at := int64(0); in.More(); {
		e := ledgerClick{link: int64(in.Uvarint()), owner: int64(in.Uvarint())}
		if hasMillis {
			at += in.Varint()
		} else {
			at = (at/quarterMillis ^ int64(in.Uvarint())) * quarterMillis
		}
		packed := in.Uvarint()
		e.renew, e.excluded, packed = packed&renewBit != 0, packed&excludedBit != 0, packed&^(renewBit|excludedBit)
		e.at, e.dims = at, dimensions(packed<<referrerBits)&(1<<dimensionBits-1)
		e.destination = uint16(packed >> (dimensionBits - referrerBits))
		number := uint64(0)
		if !e.dims.isBot() {
			e.visitor = hll.EncodedHash(in.Uint32())
			if number = in.Uvarint(); number == uint64(len(referrers)) {
				referrers = append(referrers, intern(in.Field()))
			}
		}
		if number >= uint64(len(referrers)) || e.link <= 0 || e.owner <= 0 ||
			packed > renewBit || at < 0 || at/quarterMillis > int64(lastQuarter) {
			in.Fail()
			break
		}
		e.referrer = referrers[number]
		each(e)
	}
	return in.Close()
}

package click

import (
	"encoding/binary"
	"strings"

	"shortlist/internal/lib/hll"
	"shortlist/internal/lib/ledger"
)

// batchVersion is the format of a batch in the ledger. A batch is a sequence of clicks, each written as:
//
//	uvarint  link
//	uvarint  owner
//	uvarint  quarter of an hour, XOR that of the previous click
//	uvarint  from the top: renewBit, the destination's number, and the dimensions without the referrer
//
// and then, unless the visitor is a bot:
//
//	uint32   the visitor's hash
//	uvarint  referrer: 0 if unusable, or its number in the batch, from 1
//	string   the referrer's host, the first time that its number is used
//
// Version 1 differs only in never setting renewBit. The stream also has batches of movesVersion.
const batchVersion = 2

const renewBit = 1 << (dimensionBits - referrerBits + destinationBits)

// ledgerClick is a click as it is stored in the ledger.
type ledgerClick struct {
	link, owner int64
	destination uint16
	renew       bool
	quarter     QuarterHour
	dims        dimensions // without its referrer
	visitor     hll.EncodedHash
	referrer    uint32 // its number in a list of hosts, from 1; 0 if it is unusable
}

// batchWriter encodes one batch.
type batchWriter struct {
	data      []byte
	quarter   QuarterHour
	referrers map[string]uint32
}

// add appends a click. The host of its referrer is written only if it is usable.
func (w *batchWriter) add(e *ledgerClick, host string, usable bool) {
	packed := uint64(e.destination)<<(dimensionBits-referrerBits) | uint64(e.dims>>referrerBits)
	if e.renew {
		packed |= renewBit
	}
	for _, field := range [...]uint64{uint64(e.link), uint64(e.owner), uint64(e.quarter ^ w.quarter), packed} {
		w.data = binary.AppendUvarint(w.data, field)
	}
	if w.quarter = e.quarter; e.dims.isBot() {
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
	in, err := ledger.Unseal(sealed, 1, batchVersion)
	if err != nil {
		return err
	}
	referrers := []uint32{0}
	for quarter := QuarterHour(0); in.More(); {
		e := ledgerClick{link: int64(in.Uvarint()), owner: int64(in.Uvarint())}
		quarter ^= QuarterHour(in.Uvarint())
		packed := in.Uvarint()
		e.renew, packed = packed&renewBit != 0, packed&^renewBit
		e.quarter, e.dims = quarter, dimensions(packed<<referrerBits)&(1<<dimensionBits-1)
		e.destination = uint16(packed >> (dimensionBits - referrerBits))
		number := uint64(0)
		if !e.dims.isBot() {
			e.visitor = hll.EncodedHash(in.Uint32())
			if number = in.Uvarint(); number == uint64(len(referrers)) {
				referrers = append(referrers, intern(in.Field()))
			}
		}
		if number >= uint64(len(referrers)) || e.link <= 0 || e.owner <= 0 ||
			packed > renewBit || quarter > lastQuarter {
			in.Fail()
			break
		}
		e.referrer = referrers[number]
		each(e)
	}
	return in.Close()
}

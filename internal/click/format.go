package click

import (
	"encoding/binary"
	"slices"

	"shortlist/internal/lib/hll"
	"shortlist/internal/lib/ledger"
)

// rollupVersion is the format of the data of an open roll-up or a page:
//
//	uvarint  how many referrers, and then each as a string
//	uvarint  how many days, and then for each: uvarint day, string sketch
//
// and then, to the end, for each quarter:
//
//	uvarint  quarter, minus the previous one
//	string   counters
//
// An open roll-up that has pages ends with a quarter that has no counters, and then:
//
//	uvarint  the latest day in its pages
//	uvarint  people's clicks there on that day, and likewise in its week and month
//
// A counter is six bytes, little-endian: the dimensions above a nine-bit count. If that is 0, the next six bytes hold
// the count. The fixed width lets a report read millions of counters without a mispredicted branch for each.
const rollupVersion = 1

// creditVersion is the same format, for an open roll-up in which some counters hold credit. It has its own number
// because a release that knows only rollupVersion would count those counters as bots.
const creditVersion = 2

// historyVersion is the same format again, after four uvarints: a history's owner, formerOwner, round and negative.
const historyVersion = 3

// partsVersion is the format of a CopiedPage that has been added to: its parts, oldest first, each as a string in one
// of those formats.
const partsVersion = 4

const (
	counterBytes   = 6
	countBits      = 8*counterBytes - dimensionBits
	maxInlineCount = 1<<countBits - 1
)

func appendUint48(data []byte, word uint64) []byte {
	return binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint32(data, uint32(word)), uint16(word>>32))
}

func uint48(data []byte) uint64 {
	return uint64(binary.LittleEndian.Uint32(data)) | uint64(binary.LittleEndian.Uint16(data[4:]))<<32
}

// nextCounter decodes the first of some stored counters, which must not be empty.
func nextCounter(counters []byte) (c dimensions, count uint64, rest []byte) {
	first := uint48(counters)
	if count, rest = first&maxInlineCount, counters[counterBytes:]; count == 0 && len(rest) >= counterBytes {
		count, rest = uint48(rest), rest[counterBytes:]
	}
	return dimensions(first >> countBits), count, rest
}

func (r *rollup) encode() []byte {
	size := 32 + 16*len(r.referrers) + counterBytes*len(r.counters)
	for _, v := range r.days {
		size += v.sketch.Size()
	}
	data, version := make([]byte, 0, size), byte(rollupVersion)
	if h := r.history; h != (history{}) {
		for _, field := range [...]int64{h.owner, h.formerOwner, h.round} {
			data = binary.AppendUvarint(data, uint64(field))
		}
		if data, version = append(data, 0), historyVersion; h.negative {
			data[len(data)-1] = 1
		}
	} else if slices.ContainsFunc(r.counters, counter.isCredit) {
		version = creditVersion
	}
	data = binary.AppendUvarint(data, uint64(len(r.referrers)))
	for _, host := range r.referrers {
		data = ledger.AppendString(data, host)
	}
	data = binary.AppendUvarint(data, uint64(len(r.days)))
	for _, v := range r.days {
		data = v.sketch.Append(binary.AppendUvarint(binary.AppendUvarint(data, uint64(v.day)), uint64(v.sketch.Size())))
	}
	before := QuarterHour(0)
	for counters := range byQuarter(r.counters) {
		words := len(counters)
		for _, c := range counters {
			if c.count > maxInlineCount {
				words++
			}
		}
		data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(counters[0].quarter()-before)),
			uint64(words*counterBytes))
		before = counters[0].quarter()
		for _, c := range counters {
			if above := uint64(c.dims()) << countBits; c.count > maxInlineCount {
				data = appendUint48(appendUint48(data, above), c.count)
			} else {
				data = appendUint48(data, above|c.count)
			}
		}
	}
	if r.inPages.day != 0 {
		data = binary.AppendUvarint(append(data, 0, 0), uint64(r.inPages.day))
		for _, clicks := range r.inPages.clicks {
			data = binary.AppendUvarint(data, uint64(clicks))
		}
	}
	return ledger.Seal(data, version)
}

// rollupVisitor receives the parts of a stored roll-up, in the order of its methods. A method returns false if its
// part is invalid.
type rollupVisitor interface {
	begin(history)
	referrer(host []byte)
	visitors(day uint32, sketch []byte) bool
	quarter(q QuarterHour, counters []byte) bool
	pageTotals(periodClicks)
}

// readHistory decodes the start of an open roll-up or a page, and returns a reader of the rest.
func readHistory(data []byte) (in ledger.Reader, h history, err error) {
	in, err = ledger.Unseal(data, rollupVersion, creditVersion, historyVersion)
	if ledger.VersionOf(data) == historyVersion {
		h.owner, h.formerOwner, h.round = int64(in.Uvarint()), int64(in.Uvarint()), int64(in.Uvarint())
		h.negative = in.Uvarint() != 0
	}
	return in, h, err
}

// readRollup decodes the data of an open roll-up or a page.
func readRollup(data []byte, to rollupVisitor) error {
	in, h, err := readHistory(data)
	if err != nil {
		return err
	}
	to.begin(h)
	for range in.Count() {
		to.referrer(in.Field())
	}
	for range in.Count() {
		if day := uint32(in.Uvarint()); !to.visitors(day, in.Field()) {
			in.Fail()
		}
	}
	for q := QuarterHour(0); in.More(); {
		q += QuarterHour(in.Uvarint())
		if counters := in.Field(); len(counters) == 0 {
			totals := periodClicks{day: uint32(in.Uvarint())}
			for unit := range totals.clicks {
				totals.clicks[unit] = int64(in.Uvarint())
			}
			to.pageTotals(totals)
		} else if len(counters)%counterBytes != 0 || !to.quarter(q, counters) {
			in.Fail()
		}
	}
	return in.Close()
}

func (r *rollup) begin(h history) { r.history = h }

func (r *rollup) referrer(host []byte) { r.referrers = append(r.referrers, string(host)) }

func (r *rollup) visitors(day uint32, sketch []byte) bool {
	s, ok := hll.Parse(sketch)
	r.days = append(r.days, dayVisitors{day, s})
	return ok
}

func (r *rollup) quarter(q QuarterHour, counters []byte) bool {
	for len(counters) > 0 {
		c, count, rest := nextCounter(counters)
		if c.referrer() > len(r.referrers) {
			return false
		}
		r.counters, counters = append(r.counters, newCounter(q, c, count)), rest
	}
	return true
}

func (r *rollup) pageTotals(totals periodClicks) { r.inPages = totals }

// reset empties r, and keeps its memory.
func (r *rollup) reset() {
	*r = rollup{referrers: r.referrers[:0], counters: r.counters[:0], days: r.days[:0]}
}

package click

import (
	"slices"

	"shortlist/internal/lib/ledger"
)

// CopiedPage is a page that is added to an owner's roll-up from other roll-ups. Unlike other pages it may change: all
// copies of one source share a stored page, in which the positive and the negative ones cancel out. So a link that
// moves there and back again and again takes no more room.
type CopiedPage struct {
	Page

	Subject Subject
	// Position is negative, so that it lies before that of any open roll-up. It is a hash of what the page is a copy of.
	Position int64
	// Version rises with each copy that is added to one stored page.
	Version int64
}

// AddTo returns the data to store for the page, given what is stored now, if anything. It returns nil if that has this
// copy already, so that writing a copy twice does no harm. What is damaged is left out.
func (p *CopiedPage) AddTo(stored []byte) []byte {
	if len(stored) == 0 {
		return p.Data
	}
	var added rollup
	var parts []*rollup
	_ = readRollup(p.Data, &added) // it has just been encoded
	_ = splitPage(stored, func(data []byte) error {
		if part := new(rollup); readRollup(data, part) == nil {
			parts = append(parts, part)
		}
		return nil
	})
	if len(parts) > 0 && parts[len(parts)-1].history.order() >= p.Version {
		return nil
	}
	var data []byte
	for _, part := range parts {
		if part.history.negative != added.history.negative {
			part.cancel(&added)
		}
		if part.dropVisitorsOf(&added); !part.empty() {
			data = ledger.AppendString(data, string(part.encode()))
		}
	}
	// The latest part is kept even if it is empty, since it has the version.
	return ledger.Seal(ledger.AppendString(data, string(added.encode())), partsVersion)
}

// dropVisitorsOf drops the days whose visitors are all in a later part, which alone decides whether they count.
func (r *rollup) dropVisitorsOf(later *rollup) {
	r.days = slices.DeleteFunc(r.days, func(v dayVisitors) bool {
		i := slices.IndexFunc(later.days, func(other dayVisitors) bool { return other.day == v.day })
		return i >= 0 && v.sketch.Without(later.days[i].sketch).Count() == 0
	})
}

// splitPage calls each for the parts of a stored page. Any but a CopiedPage has one.
func splitPage(data []byte, each func(part []byte) error) error {
	if ledger.VersionOf(data) != partsVersion {
		return each(data)
	}
	in, err := ledger.Unseal(data, partsVersion)
	if err != nil {
		return each(data) // which reports the damage
	}
	for err == nil && in.More() {
		err = each(in.Field())
	}
	return err
}

package visit

import (
	"encoding/binary"
	"unsafe"

	"shortlist/internal/link"
)

// Target is the part of a link that a visit needs.
type Target struct {
	link.Availability // the cache leaves out Exhausted

	ID, Owner    int64
	Location     string
	Fallback     string // that of the rule that has set Location, if it has one
	Destination  uint16 // the number of Location among the link's Destinations, or 0
	Status       int
	ForwardQuery bool
	// Protected says that only Service.Authorize can tell where the link leads. Until then the target has no Location
	// and no rules, so that no cache holds a protected destination.
	Protected bool

	apiKey int64  // the ID of the API key that made the link
	rules  string // see encodeRules
	extras string // see encodeExtras
	alias  bool
	// otherCase says that the target was found by a link.MatchesOtherCase. No cache has such a spelling, so the target
	// comes from the store and does not point into a Scratch.
	otherCase bool
	// removed marks the target that comes with link.ErrNotFound for a removed link. It has only an Owner.
	removed bool
	// tracking holds the token that SetClickID was given, or is nil.
	tracking *Scratch
}

// match returns how well the code by which the target was resolved fits its link.
func (t *Target) match() link.Match {
	switch {
	case t.otherCase:
		return link.MatchesOtherCase
	case t.alias:
		return link.MatchesAlias
	default:
		return link.MatchesExactly
	}
}

// fullTarget returns the target of a visitor who may open the link.
func fullTarget(l *link.Link) Target {
	return Target{
		Availability: l.Availability(), ID: l.ID, Owner: l.Owner, Location: l.Location,
		Destination: l.DestinationNumber(l.URL), Status: l.Status, ForwardQuery: l.ForwardQuery, Protected: l.Protected(),
		apiKey: l.APIKey, rules: encodeRules(l), extras: encodeExtras(l), alias: l.Kind == link.Alias,
	}
}

// publicTarget returns the target of anyone who has the code.
func publicTarget(l *link.Link) Target {
	t := fullTarget(l)
	if t.Protected {
		t.Location, t.rules = "", ""
	}
	if l.ExpiredURL != "" && (l.Private || l.PasswordHash != "") {
		without := *l
		without.ExpiredURL = ""
		t.extras = encodeExtras(&without)
	}
	return t
}

// The flags of an encoded target. Its status is stored in the bits above them.
const (
	flagForwardQuery = 1 << iota
	flagDisabled
	flagProtected
	flagAlias
	flagRenews
	flagBits = iota
)

// encode returns the target as a cache entry: nine uvarints, then the location, the extras and the rules. Redis holds
// entries too, so a change to this format needs a new sharedFormat.
func (t *Target) encode() []byte {
	flags := int64(t.Status) << flagBits
	for bit, set := range [...]bool{t.ForwardQuery, t.Disabled, t.Protected, t.alias, t.Renews} {
		if set {
			flags |= 1 << bit
		}
	}
	entry := make([]byte, 0, 48+len(t.Location)+len(t.extras)+len(t.rules))
	for _, number := range [...]int64{
		t.ID, t.Owner, t.apiKey, t.StartsAt, t.ExpiresAt, int64(t.Destination), flags,
		int64(len(t.Location)), int64(len(t.extras)),
	} {
		entry = binary.AppendUvarint(entry, uint64(number))
	}
	return append(append(append(entry, t.Location...), t.extras...), t.rules...)
}

// decodeTarget returns a target whose strings point into the entry.
func decodeTarget(entry []byte) Target {
	var n [9]int64
	for i := range n {
		number, size := binary.Uvarint(entry)
		n[i], entry = int64(number), entry[size:]
	}
	flags, text := n[6], unsafe.String(unsafe.SliceData(entry), len(entry))
	return Target{
		Availability: link.Availability{
			StartsAt: n[3], ExpiresAt: n[4], Disabled: flags&flagDisabled != 0, Renews: flags&flagRenews != 0,
		},
		ID: n[0], Owner: n[1], apiKey: n[2], Destination: uint16(n[5]), Status: int(flags >> flagBits),
		ForwardQuery: flags&flagForwardQuery != 0, Protected: flags&flagProtected != 0, alias: flags&flagAlias != 0,
		Location: text[:n[7]], extras: text[n[7]:][:n[8]], rules: text[n[7]+n[8]:],
	}
}

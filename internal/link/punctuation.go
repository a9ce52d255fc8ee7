package link

import "slices"

// meetsAnothersLink reports whether one of refs has a link of another owner than l's. It reports false if l's very code
// is in use, since l then will not be made.
func (p *plan) meetsAnothersLink(l *Link, refs []Ref) bool {
	isAnothers := func(ref Ref) bool {
		holder := p.holder(ref.Domain, ref.Key)
		return holder != nil && !holder.Removed() && holder.Owner != l.Owner
	}
	hasTheCode := func(ref Ref) bool {
		holder := p.holder(ref.Domain, ref.Key)
		return holder != nil && !holder.Removed() && holder.Code == l.Code
	}
	return slices.ContainsFunc(refs, isAnothers) && !slices.ContainsFunc(l.possibleRefs(), hasTheCode)
}

// forgivenRefs returns the keys of the links that a visit to this code would open if no link had the code itself. A new
// "sale+" or "sale," would take over the preview of "sale", or the visits that come to it from a sentence.
func (l *Link) forgivenRefs() (refs []Ref) {
	if last := l.Code[len(l.Code)-1]; isAlphanumeric(last) {
		return nil
	}
	// The folded code leads to the link too, and may end in punctuation where the code ends in an invisible mark.
	for _, spelling := range l.possibleRefs() {
		for _, reading := range Readings(spelling.Key)[1:] {
			refs = append(refs, (&Link{Domain: l.Domain, Code: reading.Code}).possibleRefs()...)
		}
	}
	return refs
}

// punctuatedRefs returns the keys of the links that would get the preview of this new alias, and most of its visits
// from a sentence. It returns none for an imported code: that is in print already, and would lose all its visits if it
// were refused.
func (l *Link) punctuatedRefs() []Ref {
	if l.Imported != 0 {
		return nil
	}
	folded := FoldCase(l.Code)
	return []Ref{{l.Domain, folded + "+"}, {l.Domain, folded + ","}, {l.Domain, folded + "."}}
}

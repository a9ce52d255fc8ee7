package visit

import (
	"unsafe"

	"shortlist/internal/link"
)

// TracksConversions reports whether a visit that opens the link must call SetClickID.
func (t *Target) TracksConversions() bool { return t.extra(extraTrackConversions) != "" }

// SetClickID has WithQuery add the token that issue writes into a buffer. The locations then point into the scratch.
func (t *Target) SetClickID(scratch *Scratch, issue func(buffer []byte) []byte) {
	t.tracking, scratch.clickID, scratch.locations = scratch, issue(scratch.clickID), scratch.locations[:0]
}

func (s *Scratch) withClickID(location string) string {
	start := len(s.locations) // a page may have two
	s.locations = link.AppendWithParameter(s.locations, location, "sl_id", s.clickID)
	return unsafe.String(&s.locations[start], len(s.locations)-start)
}

package payload

import (
	"context"
	"slices"

	"shortlist/client"
	"shortlist/internal/lib/event"
	"shortlist/internal/link"
	"shortlist/internal/transfer"
)

// links is the Data of every type that sends a link. It stops early if the links are large.
func (s *Sources) links(ctx context.Context, events []event.Event) (all []any, _ error) {
	size := 0
	for some := range slices.Chunk(events, link.ReadChunkSize) {
		links, err := s.Links.SubjectsOf(ctx, some)
		if err != nil {
			return nil, err
		}
		for i, l := range links {
			data, err := s.linkData(&some[i], l)
			if err != nil {
				return nil, err
			}
			if all = append(all, data); l != nil {
				size += l.Size()
			}
			if size >= link.MaxPageBytes {
				return all, nil
			}
		}
	}
	return all, nil
}

// linkData is given nil for a link that has been erased or has moved away. Only the address in the event is then sent,
// since the workspace may no longer read the link.
func (s *Sources) linkData(e *event.Event, l *link.Link) (any, error) {
	domains := s.Links.Domains
	was, err := link.Deleted.Decode(e) // all events about a link have the same data
	isRemoval := e.Type == link.Deleted.Name || e.Type == link.MovedOut.Name
	// In the bin, a link gets another code if a new link takes its own.
	if l == nil || isRemoval && (!l.InBin() || l.Code != was.Code) {
		return client.GoneLink{
			Code: was.Code, Domain: domains.Name(was.Domain), State: string(link.InBin),
			ShortURL: domains.ShortURL(&link.Link{Domain: was.Domain, Code: was.Code}),
		}, err
	}
	shown := transfer.PresentLink(domains, l, s.Links.Now())
	shown.DomainDeleted = domains.IsDeleted(l.Domain)
	return shown, err
}

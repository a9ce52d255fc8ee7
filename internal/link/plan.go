package link

import (
	"context"
	"errors"
	"slices"
	"time"

	"shortlist/internal/fault"
	"shortlist/internal/shortcode"
)

// reusePage is how many links to one URL are read at a time.
const reusePage = 100

// wish is a draft on its way to being a link.
type wish struct {
	link  Link // it has no number until its ID is set
	reuse bool
	err   error // why it cannot be a link
}

// plan is what creating some links would do to the store as it was just read.
// The conditions of its changes catch whatever has happened since.
type plan struct {
	Outcome

	changes []Change
	origins []*wish // of each change
	claimed map[Ref]bool
}

func (s *Service) plan(ctx context.Context, wishes []wish, now time.Time) (*plan, error) {
	p := &plan{Outcome: Outcome{At: now, Results: make([]Result, len(wishes))}, claimed: map[Ref]bool{}}
	for i := range wishes {
		l, err := s.grant(ctx, p, &wishes[i])
		switch {
		case err == nil:
			p.Results[i].Link = l
		case fault.Is(err, fault.Invalid), fault.Is(err, fault.Conflict):
			p.Results[i].Fault = fault.From(err)
		default:
			return nil, err
		}
	}
	return p, nil
}

// grant returns the link that a wish comes to, and adds it to p if it is new.
func (s *Service) grant(ctx context.Context, p *plan, w *wish) (*Link, error) {
	if w.err != nil {
		return nil, w.err
	}
	l := &w.link
	if w.reuse {
		if existing, err := s.reusable(ctx, p, l); existing != nil || err != nil {
			return existing, err
		}
	}
	var tombstone *Link
	if l.Kind == Alias {
		var err error
		if tombstone, err = s.claim(ctx, p, l); err != nil {
			return nil, err
		}
	}
	if l.ID == 0 {
		if err := s.number(ctx, l); err != nil {
			return nil, err
		}
	}
	p.changes = append(p.changes, Change{Old: tombstone, New: *l, Rival: l.rival()})
	p.origins = append(p.origins, w)
	return l, nil
}

// number gives l its ID and, unless that was chosen, its code.
func (s *Service) number(ctx context.Context, l *Link) error {
	n, code, err := s.codes.Next(ctx)
	if err != nil {
		return err
	}
	l.ID = int64(n) + 1
	switch l.Kind {
	case Generated:
		l.Code = code
	case Long:
		l.Code = shortcode.Random()
	default:
	}
	return nil
}

// rival returns the other key by which l could be confused with another link,
// if there is one. Visits try the exact code first, so the code "Abcdefg" would
// hide the alias of that spelling, which is stored at "abcdefg".
func (l *Link) rival() string {
	switch folded := Fold(l.Code); {
	case folded == l.Code || l.Kind == Long || l.Kind == Variant:
		return ""
	case l.Kind == Alias || l.Kind == Strict:
		return l.Code
	default:
		return folded
	}
}

// claim checks that l may have its alias, and returns the tombstone that it
// replaces, if any.
func (s *Service) claim(ctx context.Context, p *plan, l *Link) (tombstone *Link, err error) {
	taken := &fault.Error{Kind: fault.Conflict, Field: "alias", Message: `"` + l.Code + `" is taken`}
	ref := l.Ref()
	if p.claimed[ref] {
		return nil, taken
	}
	for _, key := range []string{ref.Key, l.rival()} {
		if key == "" {
			continue
		}
		switch holder, err := s.store.Link(ctx, Ref{l.Domain, key}); {
		case errors.Is(err, ErrNotFound):
		case err != nil:
			return nil, err
		case !holder.Removed():
			return nil, taken
		case holder.Kind == Alias && (holder.Owner == l.Owner || s.leftQuarantine(&holder, p.At)):
			tombstone = &holder
		default:
			taken.Message = `"` + l.Code + `" belonged to a link that was removed, and may still be in print`
			return nil, taken
		}
	}
	p.claimed[ref] = true
	return tombstone, nil
}

func (s *Service) leftQuarantine(tombstone *Link, now time.Time) bool {
	return s.RecycleAfter > 0 && !now.Before(tombstone.RemovedAt.Add(s.RecycleAfter))
}

// reusable returns the owner's newest live link that can stand in for wanted,
// or nil.
func (s *Service) reusable(ctx context.Context, p *plan, wanted *Link) (*Link, error) {
	for _, w := range p.origins {
		if w.link.standsInFor(wanted) && w.link.State(p.At) == Active {
			return &w.link, nil
		}
	}
	filter := Filter{Owner: wanted.Owner, URL: wanted.URL, State: Active, Now: p.At, Limit: reusePage}
	for {
		links, err := s.store.Links(ctx, filter)
		if err != nil {
			return nil, err
		}
		for i := range links {
			if links[i].standsInFor(wanted) {
				return &links[i], nil
			}
		}
		if len(links) < reusePage {
			return nil, nil
		}
		filter.After = links[reusePage-1].Position()
	}
}

// standsInFor reports whether l leads to the same URL under the domain, and the
// alias or length of code, that was asked for. A link with a guard or rules neither
// stands in nor is stood in for.
func (l *Link) standsInFor(wanted *Link) bool {
	if l.URL != wanted.URL || l.Domain != wanted.Domain || l.guarded() || wanted.guarded() || l.Rules != nil || wanted.Rules != nil {
		return false
	}
	if l.APIKey == 0 && slices.Contains(l.Tags, AnonymousTag) {
		return false // a stranger chose its title and its life
	}
	if wanted.Kind == Alias {
		return l.Ref() == wanted.Ref() && (l.Kind == Alias || l.Code == wanted.Code)
	}
	return wanted.Kind != Long || l.Kind == Long
}

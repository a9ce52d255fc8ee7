package link

import (
	"context"
	"errors"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/shortcode"
	"shortlist/internal/lib/unit"
)

// A new link may take the code of one in the bin wherever it could take that of a tombstone. The link in the bin is
// then displaced: it moves to a long code, so that it can still be listed, restored and erased like any other.

// maxDisplacedBytes bounds the Size of the links that one request displaces, which it holds in memory together.
const maxDisplacedBytes = 32 << 20

// displaced returns the change that moves a removed link out of the way of another.
func displaced(old *Link) Change {
	l := *old
	l.Version, l.Code, l.Kind = l.Version+1, shortcode.Random(), Long
	if l.InBin() && l.Deletion.FormerCode == "" {
		l.Deletion.FormerCode, l.Deletion.FormerKind = old.Code, old.Kind
	}
	return Change{Old: old, New: l}
}

// binSummary returns as much of a link in the bin as a plan's decisions depend on: the tombstone that it would leave.
func (l *Link) binSummary() *Link {
	summary := l.tombstone(l.RemovedAt)
	summary.Version = 0
	return &summary
}

// replace creates a link at the key of a removed one, or at a free key if that is nil.
func (p *plan) replace(ctx context.Context, pending *pendingLink, kind Kind, removed *Link) (RowResult, error) {
	if removed == nil || !removed.isSummary() || p.quotaIsUsedUp() {
		return p.create(pending, kind, removed), nil
	}
	if p.loadedBytes >= maxDisplacedBytes {
		return RowResult{Fault: fault.TooManyItems.Field("alias",
			"belongs to a link in the bin, and this request replaces too many large ones; send it in another")}, nil
	}
	old, err := p.service.store.Link(ctx, removed.Ref())
	changed := !old.InBin() || old.ID != removed.ID || old.binSummary().Owner != removed.Owner
	if errors.Is(err, ErrNotFound) || err == nil && changed {
		err = unit.ErrConflict
	}
	if err != nil {
		return RowResult{}, err
	}
	p.changes, p.loadedBytes = append(p.changes, &plannedChange{Change: displaced(&old)}), p.loadedBytes+old.Size()
	return p.create(pending, kind, nil), nil
}

// withFormerCode is given the change that restores a displaced link. It returns the changes that restore it under its
// former code, if the link that took that has been removed too, and otherwise under the code that it has.
func (s *Service) withFormerCode(ctx context.Context, caller *account.Caller, c Change) (Changes, error) {
	former := c.New
	former.Code, former.Kind = c.Old.Deletion.FormerCode, c.Old.Deletion.FormerKind
	refs := append(former.forgivenRefs(), former.Ref())
	if key := former.conflictKey(); key != "" {
		refs = append(refs, Ref{former.Domain, key})
	}
	var holder *Link
	free := true
	err := s.store.EachLinkAt(ctx, refs, func(l *Link) {
		switch ref := l.Ref(); {
		case ref == former.Ref():
			holder = new(*l)
			// An import stores a generated code as another kind. But an alias must not replace a code that has twins.
			fits := l.Kind == former.Kind || !former.hasChosenCode() && l.Code == former.Code
			// The restored link had the code first, so an editor may take it back even to their personal workspace.
			free = free && fits && l.Removed() && mayTakeBackAs(account.Editor, caller, l.binSummary(), former.Owner)
		case ref.Key == former.conflictKey(), !l.Removed() && l.Owner != former.Owner:
			free = false
		}
	})
	back := Change{Old: c.Old, New: former, ConflictKey: former.conflictKey()}
	switch {
	case !free, holder == nil && former.Kind == CaseVariant: // which could hide an alias that was made since
		return Changes{c}, err
	case holder == nil:
		return Changes{back}, err
	default:
		return Changes{displaced(holder), back}, err
	}
}

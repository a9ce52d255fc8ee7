package click

import "context"

// ErasedStore lists the erased links that still have their roll-ups. A move or a reset from before the erasure needs
// those, to know what to take from the link's owner.
type ErasedStore interface {
	// ErasedLinks returns some links that have no PendingCopy, and whose erasure the finished rounds have passed.
	ErasedLinks(ctx context.Context, limit int) ([]int64, error)
	// ForgetErasedLinks takes links off the list.
	ForgetErasedLinks(ctx context.Context, links []int64) error
}

// erasedPerDrop is how many links' roll-ups one transaction deletes.
const erasedPerDrop = 200

// DropErased deletes the roll-ups of some erased links, and reports whether there may be more.
func (a *Aggregator) DropErased(ctx context.Context) (more bool, _ error) {
	links, err := a.Owners.ErasedLinks(ctx, erasedPerDrop)
	if len(links) == 0 || err != nil {
		return false, err
	}
	if err := a.Store.DropLinkRollups(ctx, links); err != nil {
		return false, err
	}
	return len(links) == erasedPerDrop, a.Owners.ForgetErasedLinks(ctx, links)
}

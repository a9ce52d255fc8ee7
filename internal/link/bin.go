package link

import (
	"cmp"
	"context"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// A deleted link goes to the bin. There it is Removed, like a tombstone, so visits, lists and counts pass it over. But
// it keeps its fields and its statistics until it is erased, which leaves the tombstone.

// Deletion says how a link came to be in the bin. The time is the link's RemovedAt.
type Deletion struct {
	By account.Maker `json:"by,omitzero"`
	// ByAdmin says that only an administrator may restore the link.
	ByAdmin bool `json:"by_admin,omitempty"`
	// FormerCode and FormerKind are what the link had, if a newer link has taken its code; see displaced.
	FormerCode string `json:"former_code,omitempty"`
	FormerKind Kind   `json:"former_kind,omitempty"`

	// These are filled in by the Service, and are never stored.
	ByName   string    `json:"-"` // empty if that account has been deleted
	ErasesAt time.Time `json:"-"`
}

// InBin reports whether l has been deleted, but not yet erased.
func (l *Link) InBin() bool { return l.Removed() && l.URL != "" }

// Erased reports whether l is a tombstone.
func (l *Link) Erased() bool { return l.Removed() && l.URL == "" }

// The audit log's actions that apply to a link in the bin.
const (
	auditRestore = "link.restore"
	auditErase   = "link.erase"
)

// Erase replaces a link with a tombstone, whether it is in use or in the bin. Its statistics and history go with it.
func (s *Service) Erase(ctx context.Context, caller account.Caller, domain, code string) error {
	_, err := s.update(ctx, &caller, auditErase, domain, code, s.newFieldSetter(ctx, &caller).erase)
	return err
}

// Restore takes a link out of the bin, and returns it. If a newer link has taken its code, the link is found by the one
// that it got instead. It then gets its former code back, unless that is in use.
func (s *Service) Restore(ctx context.Context, caller account.Caller, domain, code string) (Link, error) {
	var changes Changes
	err := unit.Retry("link", func() error {
		old, err := s.findManagedBy(ctx, s.findWithBin, &caller, account.WriteLinks, domain, code)
		if err != nil {
			return err
		}
		now := clock.Storable(s.Now())
		next, details, err := s.newFieldSetter(ctx, &caller).restoreAnyCode(old, now)
		if changes = (Changes{{Old: &old, New: next}}); err == nil && old.Deletion.FormerCode != "" {
			changes, err = s.withFormerCode(ctx, &caller, changes[0])
		}
		if err != nil {
			return err
		}
		entry := caller.Audit(now, auditRestore, s.Domains.ShortURL(&changes[len(changes)-1].New), details)
		return s.commit(ctx, &author{caller: caller}, changes, entry)
	})
	if err != nil {
		return Link{}, err
	}
	return s.withTotals(ctx, changes[len(changes)-1].New)
}

// finderFor returns the function that finds the links to which an action of the audit log applies.
func (s *Service) finderFor(action string) finder {
	if action == auditRestore || action == auditErase {
		return s.findWithBin
	}
	return Find
}

// findWithBin is like Find, but also finds a link in the bin.
func (s *Service) findWithBin(ctx context.Context, store Reader, domain, code string) (Link, error) {
	l, err := findHolder(ctx, store, domain, code)
	if err == nil && (l.Erased() || s.isDue(&l)) {
		err = ErrNotFound
	}
	return l, err
}

// errInBin is ErrNotFound for a caller who could restore the link.
var errInBin = fault.LinkNotFound.New("there is no such link in use: it is in the bin, and you can restore it").
	WithCause(ErrNotFound)

// explainMissing returns the error for a code under which the caller has found no link.
func (s *Service) explainMissing(ctx context.Context, caller *account.Caller, domain, code string) error {
	l, err := s.findWithBin(ctx, s.store, domain, code)
	if err != nil || !l.InBin() || !caller.May(l.Owner, account.WriteLinks) || l.Deletion.ByAdmin && !caller.Admin {
		return ErrNotFound
	}
	if w, err := s.Accounts.WorkspaceByID(ctx, l.Owner); err != nil || w.Deleted {
		return ErrNotFound
	}
	return errInBin
}

// isDue reports whether a link's time in the bin is over. It then counts as erased, whether or not the cleaner has run.
func (s *Service) isDue(l *Link) bool {
	return l.InBin() && (s.KeepDeleted == 0 || !s.Clock.Trusted().Before(l.RemovedAt.Add(s.KeepDeleted)))
}

// remove is the updateFunc that deletes a link.
func (s *fieldSetter) remove(l Link, now time.Time) (Link, string, error) {
	switch {
	case l.InBin():
		return l, "", nil
	case s.KeepDeleted == 0:
		return s.erase(l, now)
	}
	l.Version, l.RemovedAt = l.Version+1, clock.Storable(s.Clock.Latest())
	l.Deletion = Deletion{By: s.caller.Maker(), ByAdmin: s.isTakedown(&l)}
	return l, describeRemoved(&l), nil
}

// erase is the updateFunc that erases a link.
func (s *fieldSetter) erase(l Link, _ time.Time) (Link, string, error) {
	return l.tombstone(clock.Storable(s.Clock.Latest())), describeRemoved(&l), nil
}

// describeRemoved returns the details for the audit log, which may be all that remains of the link.
func describeRemoved(l *Link) string {
	var d account.AuditDetails
	d.Add(true, "url", l.URL)
	d.Add(true, "created_at", l.CreatedAt)
	d.Add(l.APIKey != 0, "by key", l.APIKey)
	d.Add(l.Deletion.FormerCode != "", "former code", l.Deletion.FormerCode)
	return d.String()
}

// restore is the updateFunc that restores one of many links. It leaves alone a link whose code a newer one has taken,
// since nobody would notice that it has come back under another.
func (s *fieldSetter) restore(l Link, now time.Time) (Link, string, error) {
	if !l.Removed() {
		return l, "", nil
	}
	if former := l.Deletion.FormerCode; former != "" {
		return l, "", fault.AliasTaken.New("a newer link has taken its code %q; restore it by itself", former)
	}
	return s.restoreAnyCode(l, now)
}

// restoreAnyCode is the updateFunc that restores a link under the code that it has in the bin.
func (s *fieldSetter) restoreAnyCode(l Link, now time.Time) (Link, string, error) {
	if err := s.checkRestore(&l); err != nil {
		return l, "", err
	}
	var d account.AuditDetails
	d.Add(true, "url", l.URL)
	d.Add(true, "deleted_at", l.RemovedAt)
	expiry := l.ExpiresAt
	switch {
	case expiry.IsZero():
	case l.Renews && expiry.After(l.RemovedAt) && !expiry.After(now): // no click could renew it in the bin
		l.ExpiresAt = s.defaultExpiry(&l, now)
	case !expiry.After(now.Add(-s.KeepExpired)): // or the cleaner would remove it at once
		l.ExpiresAt = now
	}
	d.Add(!l.ExpiresAt.Equal(expiry), "expires_at", l.ExpiresAt)
	l.Version, l.RemovedAt, l.Deletion = l.Version+1, time.Time{}, Deletion{}
	return l, d.String(), nil
}

func (s *fieldSetter) checkRestore(l *Link) error {
	switch {
	case !l.InBin():
		return fault.LinkNotDeleted.New("the link is not in the bin; if it has replaced one that is, " +
			"that one is listed there under another code")
	case s.isDue(l):
		return ErrNotFound
	case l.Deletion.ByAdmin && !s.caller.Admin:
		return fault.AdminRequired.New("only an administrator can restore the link, since one has deleted it " +
			"or closed a report of it; " + askAdmin)
	case l.Protected(): // the answer would show where it leads
		return cmp.Or(s.caller.Require(account.ReadLinks), s.checkPunctuation(l))
	default:
		return s.checkPunctuation(l)
	}
}

// checkPunctuation refuses to restore "sale+" if another owner has made "sale" meanwhile; see forgivenRefs.
func (s *fieldSetter) checkPunctuation(l *Link) (refusal error) {
	err := s.store.EachLinkAt(s.ctx, l.forgivenRefs(), func(other *Link) {
		if !other.Removed() && other.Owner != l.Owner && other.addedAt().After(l.RemovedAt) {
			refusal = fault.AliasTaken.New("without the punctuation at its end, %q is now another user's link", l.Code)
		}
	})
	return cmp.Or(err, refusal)
}

// KeepDeletedAsAbuse makes sure that only an administrator can restore a link that the caller has found deleted. It
// fails if the link has been restored since.
func (s *Service) KeepDeletedAsAbuse(ctx context.Context, caller account.Caller, id int64) error {
	if err := caller.Require(account.Admin); err != nil {
		return err
	}
	return unit.Retry("link", func() error {
		links, err := s.store.LinksWithBinByID(ctx, []int64{id})
		if err != nil || len(links) == 0 || links[0].Deletion.ByAdmin {
			return err
		}
		l := links[0]
		if !l.InBin() {
			return fault.LinkNotDeleted.New("the link has just been restored; look at it again")
		}
		l.Version, l.Deletion.ByAdmin = l.Version+1, true
		return s.commit(ctx, &author{}, Changes{{Old: &links[0], New: l}})
	})
}

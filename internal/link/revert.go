package link

import (
	"context"
	"slices"
	"strings"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/fault"
)

// readAndWrite are the scopes for going back to what a link was, which shows and may unprotect old destinations.
const readAndWrite = account.ReadLinks | account.WriteLinks

// Revert makes a link as it was at a version of its history, and that is a new version. The link stays in its
// workspace, and the visits that have been charged to its MaxClicks stay charged.
func (s *Service) Revert(ctx context.Context, caller account.Caller, domain, code string, version int64) (Link, error) {
	if err := caller.Require(readAndWrite); err != nil {
		return Link{}, err
	}
	setter := s.newFieldSetter(ctx, &caller)
	l, err := s.update(ctx, &caller, "link.revert", domain, code, func(old Link, now time.Time) (Link, string, error) {
		return setter.revert(old, version, now)
	})
	if err != nil {
		return Link{}, err
	}
	return s.withTotals(ctx, l)
}

// PreviewRevert returns the entry that Revert would add to the history, or its error. The entry has no Fields if the
// link is already as it was then.
func (s *Service) PreviewRevert(
	ctx context.Context, caller account.Caller, domain, code string, version int64,
) (HistoryEntry, error) {
	old, err := s.findManaged(ctx, &caller, readAndWrite, domain, code)
	if err != nil {
		return HistoryEntry{}, err
	}
	next, _, err := s.newFieldSetter(ctx, &caller).revert(old, version, clock.Storable(s.Now()))
	if err != nil {
		return HistoryEntry{}, err
	}
	entry := []HistoryEntry{{Kind: EntryEdited, Fields: diffOf(&old, &next).fields(), Before: &old, After: &next}}
	err = s.prepareToShow(ctx, &caller, entry)
	return entry[0], err
}

// revert is the updateFunc of Revert.
func (s *fieldSetter) revert(old Link, version int64, now time.Time) (next Link, details string, _ error) {
	versions, err := s.versionsOf(s.ctx, old)
	if err != nil {
		return old, "", err
	}
	i := slices.IndexFunc(versions, func(e HistoryEntry) bool { return e.Version == version })
	if i < 0 {
		return old, "", fault.OutOfRange.Field("version", "must be one that the link's history has, from %d to %d",
			versions[len(versions)-1].Version, versions[0].Version)
	}
	then := *versions[i].After
	if s.caller.RoleIn(then.Owner) == account.Outsider { // who may not learn whom it allowed there
		then.AllowedUsers, then.Groups = old.AllowedUsers, old.Groups
	}
	then.Owner = old.Owner
	switch { // nobody chose an expiry that renews, so the date that it had then does not count
	case then.Renews && old.Renews && then.StartsAt.Equal(old.StartsAt):
		then.ExpiresAt = old.ExpiresAt
	case then.Renews:
		then.ExpiresAt = s.defaultExpiry(&then, now)
	}
	var d account.AuditDetails
	d.Add(true, "version", version)
	if next, details, err = s.changeBack(old, then, now); details != "" {
		details = d.String() + "; " + details
	}
	return next, details, err
}

// changeBack returns the next version of old, which has the tracked fields of then, and its details as an updateFunc
// does. What it changes must pass today's checks.
func (s *fieldSetter) changeBack(old, then Link, now time.Time) (next Link, details string, err error) {
	var f Fields
	for _, field := range diffOf(&old, &then).fields() {
		switch field {
		case "url":
			f.URL = &then.URL
		case "rules":
			f.Rules, f.imported = &then.Rules, true
		case "disabled":
			f.Disabled = &then.Disabled
		case "expires_at":
			if s.isLongPast(then.ExpiresAt, now) {
				return old, "", fault.OutOfRange.Field("expires_at",
					"was %s then, which is so long ago that the link would be removed at once", then.ExpiresAt.Format(time.DateOnly))
			}
		case "allow": // which leaves out the users who have been deleted
			err = s.refreshAllowedUsers(s.ctx, &then, map[int64]string{})
		}
	}
	for _, setting := range Settings {
		if value := setting.Of(&then); value != setting.Of(&old) {
			f.Set(setting, value)
		}
	}
	next = then // the other fields were checked when they were set, and nothing since can have made them invalid
	next.Owner, next.Disabled, next.DisabledByAdmin = old.Owner, old.Disabled, old.DisabledByAdmin
	if err == nil {
		next, err = s.edit(next, f, now)
	}
	if err == nil {
		err = s.moveBack(&next, then.Owner)
	}
	if s.caller.Admin {
		next.DisabledByAdmin = then.DisabledByAdmin
	}
	changed := diffOf(&old, &next).fields()
	if err != nil || changed == nil {
		return old, "", err
	}
	var d account.AuditDetails
	d.Add(true, "changed", strings.Join(changed, ", "))
	d.Add(f.URL != nil, "url", next.URL)
	d.Add(f.URL != nil, "was", old.URL)
	return next, d.String(), nil
}

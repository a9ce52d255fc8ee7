package link

import (
	"cmp"
	"context"
	"slices"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/paging"
)

// EntryKind says what an entry of a link's history is about. Its values are the API's.
type EntryKind string

// The kinds of entry. A history ends with either EntryCreated or EntryEarliest.
const (
	EntryCreated  EntryKind = "created"
	EntryEdited   EntryKind = "edited"
	EntryDeleted  EntryKind = "deleted"
	EntryRestored EntryKind = "restored"
	// EntryEarliest is the oldest version that is known, of a link whose earlier changes were not kept.
	EntryEarliest EntryKind = "earliest"
)

// HistoryEntry is one version of a link.
type HistoryEntry struct {
	Version int64
	Kind    EntryKind
	At      time.Time // zero for EntryEarliest
	By      string    // an email, or a key's name; empty if there is none
	// ByServer says that nobody asked for the change, as when an expired link is cleaned up.
	ByServer bool
	// Fields are the API's names of what differs between Before and After. For the last entry of a history, which has no
	// Before, they are the fields that are set.
	Fields        []string
	Before, After *Link

	maker account.Maker
}

// IsHandover reports, of an entry with the WorkspaceField, whether the link has gone from one person to another.
func (e *HistoryEntry) IsHandover() bool {
	return e.Before.Workspace == account.PersonalSlug && e.After.Workspace == account.PersonalSlug
}

// History returns a page of a link's versions, newest first. They have no password's hash.
func (s *Service) History(
	ctx context.Context, caller account.Caller, domain, code, cursor string, limit int,
) (entries []HistoryEntry, next string, _ error) {
	l, err := s.findManaged(ctx, &caller, account.ReadLinks, domain, code)
	if err != nil {
		return nil, "", err
	}
	before, err := paging.ParseNumber(cursor)
	if err != nil {
		return nil, "", err
	}
	if entries, err = s.versionsOf(ctx, l); err != nil {
		return nil, "", err
	}
	entries = slices.DeleteFunc(entries, func(e HistoryEntry) bool { return before != 0 && e.Version >= before })
	entries, next = paging.Cut(entries, limit, func(e *HistoryEntry) string { return paging.Number(e.Version) })
	return entries, next, s.prepareToShow(ctx, &caller, entries)
}

// versionsOf works out a link's earlier versions, by undoing its revisions one after another.
func (s *Service) versionsOf(ctx context.Context, l Link) (entries []HistoryEntry, _ error) {
	revisions, err := s.store.Revisions(ctx, l.ID)
	if err != nil {
		return nil, err
	}
	version, maker := l.HistoryVersion(), l.MadeBy()
	for _, r := range revisions {
		if r.Version != version { // it is newer than l, or a later revision is missing
			continue
		}
		before, after := l, l
		if err := cmp.Or(r.Diff.undo(&before), r.Diff.redo(&after)); err != nil {
			return nil, err
		}
		entries = append(entries, HistoryEntry{
			Version: version, Kind: r.Diff.kind(), At: r.At, By: r.Email, ByServer: r.By == account.Maker{},
			Fields: r.Diff.fields(), Before: &before, After: &after, maker: r.By,
		})
		l, version = before, version-1
	}
	first := HistoryEntry{Version: version, Kind: EntryEarliest, Fields: l.chosenFields(), After: &l}
	if version == 1 {
		first.Kind, first.At, first.maker = EntryCreated, l.addedAt().UTC(), maker
	}
	return append(entries, first), nil
}

// chosenFields returns the tracked fields that do not have their defaults.
func (l *Link) chosenFields() []string {
	blank := Link{Owner: l.Owner}
	for _, s := range Settings {
		if s.Of(l) == s.Default {
			s.field(&blank).Set(s.field(l))
		}
	}
	if l.Renews { // clicks may have moved its expiry since
		blank.ExpiresAt = l.ExpiresAt
	}
	return diffOf(&blank, l).fields()
}

// prepareToShow gives entries the names of their makers and workspaces, and takes the passwords' hashes out. Of
// a workspace in which the caller has no role, it takes out who made a change, and whom the link allowed.
func (s *Service) prepareToShow(ctx context.Context, caller *account.Caller, entries []HistoryEntry) error {
	makers := make([]account.Maker, len(entries))
	for i := range entries {
		makers[i] = entries[i].maker
	}
	names, err := s.Accounts.MakerNames(ctx, caller, makers)
	if err != nil {
		return err
	}
	for i := range entries {
		e := &entries[i]
		e.By = cmp.Or(names[e.maker], e.By) // a user who has been deleted keeps the email that they had
		if caller.RoleIn(e.After.Owner) == account.Outsider {
			e.By = ""
		}
		for _, l := range []*Link{e.Before, e.After} {
			if l != nil && caller.RoleIn(l.Owner) == account.Outsider {
				l.AllowedUsers, l.Groups = nil, nil
				e.Fields = slices.DeleteFunc(e.Fields, func(field string) bool { return field == "allow" })
			}
			if l != nil && l.PasswordHash != "" {
				l.PasswordHash = "hidden"
			}
			if slices.Contains(e.Fields, WorkspaceField) {
				if l.Workspace, err = s.slugFor(ctx, caller, l.Owner); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// slugFor returns a workspace's slug, or "" if it has been deleted or the caller may not know of it.
func (s *Service) slugFor(ctx context.Context, caller *account.Caller, id int64) (string, error) {
	w, err := s.Accounts.WorkspaceByID(ctx, id)
	if w.Deleted || w.Shared() && caller.RoleIn(id) == account.Outsider {
		return "", err
	}
	return w.Slug, err
}

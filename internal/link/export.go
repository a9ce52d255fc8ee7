package link

import (
	"cmp"
	"context"
	"iter"

	"shortlist/internal/account"
)

// Everyone stands for all workspaces in an export. No email is spelled like it.
const Everyone = "all"

// ExportPage is some links of one workspace, with the email of its user. That is empty for a shared workspace, and for
// the root user until the first account has been made.
type ExportPage struct {
	Email string
	Links []Link
}

// Export yields all links of the caller's workspace, of the user with an email, or of Everyone. They come by workspace,
// newest first and a page at a time. The first page comes even if it is empty.
func (s *Service) Export(ctx context.Context, caller account.Caller, user string) iter.Seq2[ExportPage, error] {
	return func(yield func(ExportPage, error) bool) {
		for owner, err := range s.owners(ctx, caller, user) {
			f := Filter{Now: s.Now(), Limit: MaxPage, MaxBytes: MaxPageBytes}.In(owner.ID)
			for more := true; more; {
				var links []Link
				if err == nil {
					links, err = s.store.Links(ctx, f)
				}
				if err == nil {
					err = s.addDetails(ctx, links)
				}
				if !yield(ExportPage{owner.Email, links}, err) || err != nil {
					return
				}
				if more = f.Full(links); more {
					// PostgreSQL sends Limit rows even if MaxBytes ends the page sooner, so the limit follows the last page's length.
					f.After, f.Limit = links[len(links)-1].Position(), min(2*len(links), MaxPage)
				}
			}
		}
	}
}

func (s *Service) owners(ctx context.Context, caller account.Caller, user string) iter.Seq2[account.User, error] {
	return func(yield func(account.User, error) bool) {
		if err := caller.RequireHere(account.ReadLinks); err != nil {
			yield(account.User{}, err)
			return
		}
		all := caller.Workspace() == account.AllWorkspaces && user == "" || user == Everyone && !caller.InSharedWorkspace()
		if !all {
			owner, err := s.owner(ctx, caller, user)
			if err == nil { // a caller's own email may be only a label for the audit log
				owner.Email, err = s.Accounts.Email(ctx, owner.ID)
			}
			yield(owner, err)
			return
		}
		// The list of users lacks the root user until the first account has been made.
		email, err := s.Accounts.Email(ctx, account.Root.User)
		if !yield(account.User{ID: account.Root.User, Email: email}, cmp.Or(caller.Require(account.Admin), err)) {
			return
		}
		for cursor, more := "", true; more; more = cursor != "" {
			users, next, err := s.Accounts.Users(ctx, caller, cursor, MaxPage)
			if cursor = next; err != nil {
				yield(account.User{}, err)
				return
			}
			for _, u := range users {
				if u.ID != account.Root.User && !yield(u, nil) {
					return
				}
			}
		}
		s.sharedOwners(ctx, caller, yield)
	}
}

// sharedOwners is the end of owners for Everyone.
func (s *Service) sharedOwners(ctx context.Context, caller account.Caller, yield func(account.User, error) bool) {
	workspaces, _, err := s.Accounts.Workspaces(ctx, caller, false, "", account.MaxWorkspaces)
	if err != nil {
		yield(account.User{}, err)
	}
	for i := 0; i < len(workspaces) && err == nil; i++ {
		if !yield(account.User{ID: workspaces[i].ID}, nil) {
			return
		}
	}
}

// Count is a number of links, and their clicks, the imported ones included.
type Count struct{ Links, Clicks int64 }

// Count counts the links of the caller's workspace.
func (s *Service) Count(ctx context.Context, caller account.Caller) (Count, error) {
	if err := caller.RequireHere(account.ReadLinks); err != nil {
		return Count{}, err
	}
	return s.store.Count(ctx, caller.Workspace())
}

package link

import (
	"context"

	"shortlist/internal/account"
)

// mayTakeBack reports whether a caller may give the code of a removed link, as its tombstone shows it, to a link in a
// workspace. That takes the same workspace, or the role to move a link from the one that had the code. Being an
// administrator is not enough, since they could not know what others have in print.
func mayTakeBack(caller *account.Caller, tombstone *Link, workspace int64) bool {
	return mayTakeBackAs(roleToTakeCode(caller, workspace), caller, tombstone, workspace)
}

// mayTakeBackAs is mayTakeBack with the role that is needed in the workspace that had the code.
func mayTakeBackAs(needed account.Role, caller *account.Caller, tombstone *Link, workspace int64) bool {
	return tombstone.Owner == workspace || caller.RoleAsMember(tombstone.Owner) >= needed
}

// roleToTakeCode returns the role that a caller needs where a code is, to take it to a workspace. An editor may take
// only their own links from a team to their personal workspace, and the holder of a code shows no maker.
func roleToTakeCode(caller *account.Caller, workspace int64) account.Role {
	if workspace == caller.User {
		return account.Owner
	}
	return account.Editor
}

// whereIs returns the words that follow "a link" to say which workspace has the holder of a code that l asks for. They
// are empty if that is l's own workspace, or one that the caller cannot read or name.
func (p *plan) whereIs(ctx context.Context, holder, l *Link) (string, error) {
	if holder.Owner == l.Owner || !p.caller.May(holder.Owner, account.ReadLinks) {
		return "", nil
	}
	w, err := p.service.Accounts.WorkspaceByID(ctx, holder.Owner)
	where := " in the workspace " + w.Slug
	switch {
	case err != nil || !w.Shared() && holder.Owner != p.caller.User:
		return "", err
	case !w.Shared():
		where = " in your personal workspace"
	}
	if p.caller.RoleIn(holder.Owner) >= roleToTakeCode(p.caller, l.Owner) {
		where += "; you can move that link here"
	}
	return where, nil
}

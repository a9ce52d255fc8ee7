package account

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"shortlist/internal/lib/unit"
)

// maxOwnersMailed bounds the mails of CommitAndMailOwners.
const maxOwnersMailed = 20

// CommitAndMailOwners commits some writes, if possible with a mail to each owner of a workspace.
func (s *Service) CommitAndMailOwners(ctx context.Context, workspace int64, m Mail, writes ...unit.Write) error {
	commit := func(jobs ...unit.Write) error { return s.store.Commit(ctx, slices.Concat(writes, jobs)...) }
	if !s.SendsMail() {
		return commit()
	}
	w, workspaceErr := s.WorkspaceByID(ctx, workspace)
	emails, err := s.ownerEmails(ctx, w)
	if err = cmp.Or(workspaceErr, err); err != nil {
		return err
	}
	if m.Slug = w.Slug; w.Shared() {
		m.Workspace = w.Name
	}
	var mails []Mail
	for _, m.To = range emails {
		mails = append(mails, m)
	}
	_, err = s.mailIfPossible(commit, mails...)
	return err
}

// ownerEmails returns the verified emails of a workspace's owners. It looks for those who are owners through a group
// only if there are no others, since that reads all users.
func (s *Service) ownerEmails(ctx context.Context, w Workspace) (emails []string, _ error) {
	add := func(u *User, isOwner bool) (hasRoom bool) {
		if isOwner && u.Email != "" && !u.Unverified && !u.isShutOut() && len(emails) < maxOwnersMailed {
			emails = append(emails, u.Email)
		}
		return len(emails) < maxOwnersMailed
	}
	if !w.Shared() {
		u, err := s.store.User(ctx, UserRef{ID: w.ID})
		if add(&u, err == nil); errors.Is(err, ErrNotFound) {
			err = nil
		}
		return emails, err
	}
	members, err := s.store.Members(ctx, w.ID, "", MaxMembers)
	for i := range members {
		add(&members[i].User, members[i].Role == Owner)
	}
	if err != nil || len(emails) > 0 {
		return emails, err
	}
	groups, groupsErr := s.store.GroupRoles(ctx, w.ID)
	err = s.eachUser(ctx, Server, "", func(u *User) bool {
		owns := func(g GroupRole) bool { return g.Role == Owner && slices.Contains(u.Groups, g.Name) }
		return add(u, slices.ContainsFunc(groups, owns))
	})
	return emails, cmp.Or(groupsErr, err)
}

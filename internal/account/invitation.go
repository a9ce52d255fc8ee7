package account

import (
	"context"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// A workspace's owner may invite an email that has no account. Whoever holds the invitation's link can set the
// password, and the owner may have kept it. So the account stays Unverified: it has its role in the workspace that
// invited it, and gets nothing else that is shared by email or group. An administrator's invitation is trusted.
//
// With mail, the owner never sees the link, and using it verifies the account.

// invitationsADay bounds the invitations of one ordinary user, and those of all the owners of one workspace.
const invitationsADay = 200

// Invitation says how a new member gets in. It is zero for one who needs no invitation.
type Invitation struct {
	// Link is for whoever invited them to pass on. With mail, only an administrator gets it.
	Link   *IssuedLink
	Mailed bool
}

// inviter tells one person that they have been given a role. It counts against the limits only once, however often the
// unit of work is tried.
type inviter struct {
	*Service

	caller  Caller
	counted bool
}

// invite gives m a role, and calls save with the further writes that invite or tell them. Those set the ID of a new
// account. If there is nothing to do, it does not call save.
func (i *inviter) invite(
	w *Workspace, m *Member, role Role, save func(...unit.Write) error,
) (in Invitation, err error) {
	oldRole := m.Role
	m.Role = role
	mail := Mail{Kind: InvitationMail, To: m.Email, By: i.caller.Email, Slug: w.Slug, Workspace: w.Name, Role: role}
	needsNewLink := !i.SendsMail() && m.hasUnusedInvitation() && !m.ShownLinkExpires.After(i.Now())
	if m.ID == 0 || needsNewLink {
		return i.inviteAfresh(w, m, mail, save)
	}
	joins := oldRole == Outsider && m.ID != i.caller.User
	isInvitedAgain := oldRole == role && m.NeverUsed()
	shouldMail := (joins || isInvitedAgain) && i.SendsMail() && !m.isShutOut()
	if shouldMail && i.count(w, mail) != nil {
		shouldMail = false // past a limit, they get the role without the mail
	}
	switch {
	case shouldMail:
		if !m.NeverUsed() {
			mail.Kind = AddedMail
		}
		in.Mailed, err = i.mailIfPossible(save, mail)
		in.Mailed = in.Mailed && m.NeverUsed()
		return in, err
	case oldRole == role:
		return in, nil
	default:
		return in, save()
	}
}

// inviteAfresh makes the account of an email that has none, or replaces a link that has expired or been withdrawn.
func (i *inviter) inviteAfresh(
	w *Workspace, m *Member, mail Mail, save func(...unit.Write) error,
) (in Invitation, err error) {
	if err := i.count(w, mail); err != nil {
		return in, err
	}
	eventType, action := UserUpdated, "user.reset"
	if m.ID == 0 {
		m.CreatedAt, m.Unverified, m.Invited, m.InvitedBy = i.now(), !i.caller.Admin, true, i.caller.Email
		eventType, action = UserCreated, "user.create"
	}
	var addLink unit.Write
	if i.caller.Admin {
		in.Link, addLink = i.newInvitation(&m.User, ShownToAdmin)
	} else if !i.SendsMail() {
		in.Link, addLink = i.newInvitation(&m.User, Shown)
	}
	saveUser := &SaveUser{User: new(m.User)}
	saveWith := func(mails ...unit.Write) error {
		return save(append(mails, saveUser, addLink, i.caller.Audit(i.now(), action, m.Email, "invited to: "+w.Slug),
			unit.Deferred(func() unit.Write {
				m.ID = saveUser.ID
				return i.newFeedEvent(eventType, m.ID, m.ID)
			}))...)
	}
	if in.Link == nil {
		return Invitation{Mailed: true}, saveWith(i.Outbox(mail))
	}
	in.Mailed, err = i.mailIfPossible(saveWith, mail)
	in.Link.Mailed = in.Mailed
	return in, err
}

// count returns an error if the caller has invited too many people, or this one too often. The workspace has a limit
// too, or an owner could multiply theirs by inviting further owners.
func (i *inviter) count(w *Workspace, mail Mail) error {
	if i.caller.Admin || i.counted {
		return nil
	}
	if wait := i.invitations.Take(throttledUser(i.caller.User), i.Now()); wait > 0 {
		return fault.Throttle(wait, "you have invited too many people")
	}
	if wait := i.invitations.Take(throttledUser(w.ID), i.Now()); wait > 0 {
		return fault.Throttle(wait, "the workspace's owners have invited too many people")
	}
	if i.SendsMail() {
		if err := i.countMail(mail); err != nil {
			return err
		}
	}
	i.counted = true
	return nil
}

// hasUnusedInvitation reports whether the account is still no more than what this workspace's invitation made it. A new
// link into it gives an owner nothing that the first one did not.
func (m *Member) hasUnusedInvitation() bool {
	return m.Invited && m.Unverified && !m.Admin && m.Status() == MemberInvited
}

// withdrawInvitation returns the write that ends a member's unused invitation, or nil. An administrator's link stays.
func withdrawInvitation(m *Member) unit.Write {
	if !m.hasUnusedInvitation() {
		return nil
	}
	return DropLinks{m.ID, Shown}
}

// newInvitation returns the link by which a new user first gets in, and the write that stores it. Without passwords the
// link leads to single sign-on, and nobody learns its token.
func (s *Service) newInvitation(u *User, d Delivery) (*IssuedLink, OneTimeLink) {
	link, add := s.newLink(u, ToSetPassword, d, invitationLife)
	if s.NoPasswords {
		link.Token, link.LeadsToSSO = "", true
	}
	return link, add
}

// isOpen reports whether a link or single sign-on may lead into an account. One that only a workspace's invitation has
// made is closed again once no workspace has it as a member, unless an administrator has made it a link, or anyone may
// sign up.
func (s *Service) isOpen(ctx context.Context, u *User) (bool, error) {
	if u.isShutOut() {
		return false, nil
	}
	if !u.Unverified || !u.NeverUsed() || s.SignUp || u.ShownLinkExpires.After(s.Now()) {
		return true, nil
	}
	roles, err := s.store.Roles(ctx, &User{ID: u.ID}) // those that they would have by name, once verified
	return err == nil && len(roles) > 0, err
}

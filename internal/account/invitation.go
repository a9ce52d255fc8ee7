package account

import (
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// A workspace's owner may invite an email that has no account. Whoever holds the invitation's link can set the
// password, and the owner may have kept it. So the account stays Unverified: it has its role in the workspace that
// invited it, and gets nothing else that is shared by email or group. An administrator's invitation is trusted.

// invitationsADay bounds the invitations of one ordinary user.
const invitationsADay = 200

// Invitation says how a new member gets in. It is zero for one who needs no invitation.
type Invitation struct {
	Link   *ResetLink // for whoever invited them to pass on; nil if it is mailed
	Mailed bool
}

// InvitationMailer returns the write that has an invitation mailed to a user. It is called within the unit of work that
// saves the user, who by then has an ID, so it must not use the store.
type InvitationMailer func(from Caller, to *User, into *Workspace) unit.Write

// inviteIfNeeded returns the writes that invite a member who has no account, or whose invitation has expired or been
// withdrawn without being used. They set the member's ID.
func (s *Service) inviteIfNeeded(
	caller Caller, w *Workspace, m *Member,
) (invitation Invitation, writes []unit.Write, _ error) {
	isNew := m.ID == 0
	if !isNew && (!m.hasUnusedInvitation() || m.ResetExpires.After(s.Now())) {
		return invitation, nil, nil
	}
	if !caller.Admin {
		if wait := s.invitations.Take(throttledUser(caller.User), s.Now()); wait > 0 {
			return invitation, nil, fault.Throttle(wait, "you have invited too many people")
		}
	}
	eventType, action := UserUpdated, "user.reset"
	if isNew {
		m.CreatedAt, m.Unverified, m.Invited = s.now(), !caller.Admin, true
		eventType, action = UserCreated, "user.create"
	}
	if invitation.Mailed = s.MailInvitation != nil; !invitation.Mailed {
		invitation.Link = s.newInvitation(&m.User)
	}
	save := &SaveUser{User: new(m.User)}
	writes = []unit.Write{
		save, caller.Audit(s.now(), action, m.Email, "invited to: "+w.Slug),
		unit.Deferred(func() unit.Write {
			m.ID = save.ID
			return s.newFeedEvent(eventType, m.ID, m.ID)
		}),
	}
	if invitation.Mailed {
		writes = append(writes, unit.Deferred(func() unit.Write { return s.MailInvitation(caller, &m.User, w) }))
	}
	return invitation, writes, nil
}

// hasUnusedInvitation reports whether the account is still no more than what this workspace's invitation made it. A new
// link into it gives an owner nothing that the first one did not.
func (m *Member) hasUnusedInvitation() bool {
	return m.Invited && m.Unverified && !m.Admin && m.Status() == MemberInvited
}

// withdrawInvitation returns the write that ends a member's unused invitation, or nil.
func withdrawInvitation(m *Member) unit.Write {
	if !m.hasUnusedInvitation() {
		return nil
	}
	m.ResetHash, m.ResetExpires = nil, time.Time{}
	return &SaveUser{User: &m.User}
}

package account

import (
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// Anybody may hold an unverified account: a stranger who has signed up with the address, or the workspace's owner who
// was shown its invitation. It becomes verified in one of two ways:
//
//   - Somebody vouches for whoever holds it, who then keeps everything. That is an administrator (see vouch), or the
//     holder themselves with a link that was mailed to the address (see ConfirmAddress).
//   - The owner of the address takes it over, and the earlier holder is evicted (see claimAddress).

// EvictHolder is the write that takes from a user every way of signing in that is not in the user's own row: it ends
// their sessions and one-time links, revokes their keys, and removes their second factor.
type EvictHolder struct {
	User int64
	At   time.Time
}

// claimAddress is for when someone has proved that the user's email is theirs: by single sign-on, or by a link that was
// mailed or that an administrator has passed on. An unverified account loses its password here, and the rest by the
// writes that are returned. Commit those with saveUser. For a verified user it changes nothing, and returns none.
func (s *Service) claimAddress(u *User) []unit.Write {
	if !u.Unverified {
		return nil
	}
	u.Unverified, u.PasswordHash = false, ""
	u.unbind()
	now, caller := s.now(), Caller{User: u.ID, Email: u.Email}
	return []unit.Write{
		EvictHolder{User: u.ID, At: now},
		caller.Audit(now, "user.verify", u.Email, "earlier password, sign-ins, keys and second factor removed"),
	}
}

// vouch returns the writes that go with an edit that verifies an account, or makes an unverified one an administrator.
// The administrator speaks for whoever is in the account now, so no link that was shown may let in anyone else.
func vouch(before, u *User) ([]unit.Write, error) {
	promoted := u.Admin && !before.Admin
	switch {
	case !before.Unverified || u.Unverified && !promoted:
		return nil, nil
	case u.Unverified && u.InvitedBy != "":
		return nil, fault.StateConflict.New("%s invited this user, and may hold the account. To make it an "+
			"administrator's, also verify it, which vouches for whoever holds it. Or first send the owner of the address "+
			"a link to set a password, which evicts anyone else", u.InvitedBy)
	default:
		return []unit.Write{DropLinks{u.ID, Shown}, DropLinks{u.ID, ShownToAdmin}}, nil
	}
}

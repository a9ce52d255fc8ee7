package account

import (
	"time"

	"shortlist/internal/lib/unit"
)

// EvictHolder is the write that takes from a user every way of signing in that is not in the user's own row: it ends
// their sessions, revokes their keys, and removes their second factor.
type EvictHolder struct {
	User int64
	At   time.Time
}

// claimAddress is for when someone has proved that the user's email is theirs, by single sign-on or by a link that was
// only mailed. An unverified account may have been made by anybody, so it loses its password and its reset link here,
// and the rest by the writes that are returned. Commit those with saveUser. For a verified user it changes nothing,
// and returns none.
func (s *Service) claimAddress(u *User) []unit.Write {
	if !u.Unverified {
		return nil
	}
	u.Unverified, u.PasswordHash, u.ResetHash, u.ResetExpires = false, "", nil, time.Time{}
	u.unbind()
	now, caller := s.now(), Caller{User: u.ID, Email: u.Email}
	return []unit.Write{
		EvictHolder{User: u.ID, At: now},
		caller.Audit(now, "user.verify", u.Email, "earlier password, sign-ins, keys and second factor removed"),
	}
}

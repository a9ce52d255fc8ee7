package account

import (
	"context"
	"encoding/hex"
	"slices"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/useragent"
)

// sessionIDBytes is how much of a session's hash is its ID.
const sessionIDBytes = 8

// ID names a session among its user's. The token cannot be worked out from it.
func (s *Session) ID() string { return hex.EncodeToString(s.Hash[:sessionIDBytes]) }

// SessionID returns the ID of the session that has a token.
func SessionID(token string) string { return (&Session{Hash: hash(token)}).ID() }

// Browser returns a name such as Firefox, or "" if it is not known.
func (s *Session) Browser() string { return knownName(useragent.Browser.Of(s.Agent)) }

// System returns a name such as Linux, or "" if it is not known.
func (s *Session) System() string { return knownName(useragent.System.Of(s.Agent)) }

func knownName(name string) string {
	if name == "Other" {
		return ""
	}
	return name
}

// Sessions lists a user's sessions, newest first. It takes the same rights as ending them.
func (s *Service) Sessions(ctx context.Context, caller Caller, who string) ([]Session, error) {
	u, err := s.User(ctx, caller, who)
	if err != nil {
		return nil, err
	}
	if caller.MissingScopes != 0 {
		return nil, fault.ScopeRequired.New("a key with scopes cannot see its user's sessions")
	}
	sessions, err := s.store.Sessions(ctx, u.ID, s.now())
	for i := range sessions {
		s.sessionUses.apply(&sessions[i])
	}
	return sessions, err
}

// EndSession ends one of a user's sessions, by its ID.
func (s *Service) EndSession(ctx context.Context, caller Caller, who, id string) error {
	_, err := s.changeUser(ctx, caller, who, func(u *User) error {
		sessions, err := s.store.Sessions(ctx, u.ID, s.now())
		if err != nil {
			return err
		}
		i := slices.IndexFunc(sessions, func(session Session) bool { return session.ID() == id })
		if i < 0 {
			return fault.SessionNotFound.New("there is no such session, or it has ended")
		}
		return s.SaveWith(ctx, u, EndSession{sessions[i].Hash},
			caller.Audit(s.now(), "user.sign_out", u.Email, "session: "+id))
	})
	return err
}

// SignOutEverywhere ends all of a user's sessions, and returns how many there were.
func (s *Service) SignOutEverywhere(ctx context.Context, caller Caller, who string) (ended int, _ error) {
	_, err := s.changeUser(ctx, caller, who, func(u *User) error {
		sessions, err := s.store.Sessions(ctx, u.ID, s.now())
		if ended = len(sessions); err != nil {
			return err
		}
		return s.saveUser(ctx, u, true, UserUpdated, caller.Audit(s.now(), "user.sign_out", u.Email, ""))
	})
	return ended, err
}

// SignOutElsewhere ends all of the caller's sessions but the one that has a token.
func (s *Service) SignOutElsewhere(ctx context.Context, caller Caller, token string) error {
	_, err := s.changeUser(ctx, caller, caller.Email, func(u *User) error {
		kept, _, err := s.SessionUser(ctx, token)
		if err != nil {
			return err
		}
		return s.SaveWith(ctx, u, EndSessions{User: u.ID, Except: kept.Hash},
			caller.Audit(s.now(), "user.sign_out", u.Email, "all but the session "+kept.ID()))
	})
	return err
}

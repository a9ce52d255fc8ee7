package visit

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
)

// RepeatWindow is how long a form that has used one of a link's visits can be sent again without using another.
const RepeatWindow = 5 * time.Minute

// With these errors, and with account.ErrWrongPassword, Authorize says what a visitor has to do first.
var (
	ErrSignInRequired   = errors.New("the link is private, and the visitor is not known")
	ErrPasswordRequired = errors.New("the link has a password")
	ErrConfirm          = errors.New("the link's visits are counted, and this one may not be a person's")
	ErrConfirmOnce      = errors.New("the link has only one visit, and this one may not be a person's")
	ErrTooManyAtOnce    = errors.New("the link's visits are counted, and this address has too many waiting for that")
)

// NotAllowedError refuses a private link to someone who is signed in, or has given a key.
type NotAllowedError struct{ Email string }

func (*NotAllowedError) Error() string { return "the link is private, and not for this visitor" }

// StateError says that a link is not active.
type StateError struct {
	State  link.State
	Target Target // as this visitor may see it
}

func (e *StateError) Error() string { return "the link is " + string(e.State) }

// AccessRequest is an attempt to open a protected link.
type AccessRequest struct {
	Visitor

	APIKey, Session string  // an API key's secret or a session's token; either may say who the visitor is
	Password        *string // nil unless a form has brought one
	FormToken       string  // tells one copy of the form from another; may be empty
	Intent          Intent
	Rest            string // see link.Reading
}

// Intent says how sure it is that somebody means to open a link.
type Intent int

const (
	// Unintended is a HEAD, a prefetch or a bot's GET.
	Unintended Intent = iota
	// Probable is a browser's GET, which may also come from a mail filter that checks links.
	Probable
	// Certain is a form, or the GET of a tool such as curl.
	Certain
)

// Access is where a protected link leads a visitor.
type Access struct {
	Target

	// Repeated says that the same form was accepted a moment ago, as after a double click.
	Repeated bool
}

// Authorize returns the target of a protected link, if the visitor may open it. It applies the link's rules and the
// visit's path, charges the quota on redirects, and uses one of the link's MaxClicks. It reads the link from the store
// every time, so that taking access away works at once.
//
// An ended link with an expired URL asks what it asked before, and only then gives a StateError whose target has that.
func (s *Service) Authorize(ctx context.Context, domain, code string, r *AccessRequest) (access Access, _ error) {
	var checkedHash string // the hash that the request's password is known to match
	err := unit.Retry("link", func() error {
		l, err := link.Find(ctx, s.Store, domain, code)
		if err != nil {
			return err
		}
		now := s.Now()
		form := r.formRecord(&l, now)
		earlier, err := idempotency.Find(ctx, s.Store, form)
		if err != nil {
			return err
		}
		access = Access{Target: fullTarget(&l), Repeated: earlier != nil && earlier.ExpiresAt.After(now)}
		state := s.State(&access.Target, now)
		works := state == link.Active || state == link.Exhausted && access.Repeated
		if !works && (!state.Ended() || l.ExpiredURL == "") {
			return &StateError{state, publicTarget(&l)}
		}
		if err := s.checkPrivate(ctx, &l, r); err != nil {
			return err
		}
		if l.PasswordHash != "" && l.PasswordHash != checkedHash {
			if err := s.checkPassword(ctx, &l, r); err != nil {
				return err
			}
			checkedHash = l.PasswordHash
			return unit.ErrConflict // hashing is slow, so the link may have changed: read it again
		}
		if !works {
			return &StateError{state, access.Target}
		}
		s.ApplyRules(&access.Target, &r.Visitor)
		if err := access.ApplyPath(r.Rest); err != nil || access.Repeated {
			return err
		}
		return s.useVisit(ctx, &l, r, form, now)
	})
	if err != nil {
		return Access{}, err
	}
	return access, nil
}

// formRecord returns the idempotency record of a form for a link with MaxClicks, and nil for any other request. Only
// the same visitor can repeat the form, and only while the link leads to the same place.
func (r *AccessRequest) formRecord(l *link.Link, now time.Time) *idempotency.Record {
	if r.FormToken == "" || l.MaxClicks == 0 {
		return nil
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %q %s %q", l.ID, l.URL+r.Rest, r.FormToken, r.Addr, r.UserAgent))
	return &idempotency.Record{
		Scope: "visits", Key: hex.EncodeToString(sum[:16]), ExpiresAt: now.Add(RepeatWindow), ReplacesExpiredAt: now,
	}
}

func (s *Service) checkPrivate(ctx context.Context, l *link.Link, r *AccessRequest) (err error) {
	if !l.Private {
		return nil
	}
	var caller account.Caller
	if r.APIKey != "" {
		caller, err = s.Accounts.Authenticate(ctx, r.Addr, r.APIKey)
	} else {
		caller, err = s.Accounts.AuthenticateSession(ctx, r.Session)
	}
	switch {
	case fault.Is(err, fault.Unauthenticated):
		return ErrSignInRequired
	case fault.Is(err, fault.Throttled):
		return fmt.Errorf("%w: %w", ErrSignInRequired, err)
	case err != nil:
		return err
	case caller.Unverified && caller.RoleAsMember(l.Owner) == account.Outsider:
		return link.ErrUnverified
	case !l.Allows(&caller):
		return &NotAllowedError{Email: caller.Email}
	default:
		return caller.Require(account.ReadLinks)
	}
}

func (s *Service) checkPassword(ctx context.Context, l *link.Link, r *AccessRequest) error {
	if r.Password == nil {
		return ErrPasswordRequired
	}
	return s.Accounts.Passwords.Check(ctx, r.Addr, fmt.Sprint("link ", l.ID), l.PasswordHash, *r.Password)
}

// useVisit returns unit.ErrConflict if the link has changed or run out since it was read.
func (s *Service) useVisit(
	ctx context.Context, l *link.Link, r *AccessRequest, form *idempotency.Record, now time.Time,
) error {
	if l.MaxClicks == 1 && r.Intent != Certain {
		return ErrConfirmOnce
	}
	if l.MaxClicks > 0 && r.Intent == Unintended {
		return ErrConfirm
	}
	if err := s.Accounts.ChargeRedirect(l.APIKey, now); err != nil || l.MaxClicks == 0 {
		return err
	}
	release, err := s.Changes.Take(throttle.WithCaller(ctx, throttle.AddressKey(r.Addr)))
	if err == nil {
		defer release()
		ifLast := unit.Deferred(func() unit.Write {
			if l.Used < l.MaxClicks {
				return nil
			}
			return l.NewEvent(link.LastVisitUsed, now)
		})
		err = s.Store.Commit(ctx, link.UseVisit{Link: l}, ifLast, form)
	} else {
		err = fmt.Errorf("%w: %w", ErrTooManyAtOnce, err)
	}
	if err != nil {
		s.Accounts.RefundRedirect(l.APIKey, now)
	}
	return err
}

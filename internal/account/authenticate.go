package account

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/netip"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
)

// An address may try maxWrongKeys unknown keys at once, and as many again in each wrongKeysPeriod.
const (
	maxWrongKeys    = 100
	wrongKeysPeriod = 10 * time.Minute
)

// localKeyLabel stands in the audit log for the email of whoever uses the local key.
const localKeyLabel = "(the server's command line)"

// ErrUnknownKey refuses a key that the server has never made.
var ErrUnknownKey = fault.InvalidCredentials.New("the API key is not known")

// keyUse is an API key, by the hash of its secret, together with the address that sent it.
type keyUse struct {
	from throttle.Key
	hash [sha256.Size]byte
}

// LimitGuesses calls check, which must return ErrUnknownKey if the secret is wrong. An address that has sent too many
// wrong keys is refused without that call, even for a right key, or it could go on guessing. A key that has been right
// from that address before is exempt, so that one broken program does not lock out others at the same address.
func (s *Service) LimitGuesses(from netip.Addr, secret string, check func() error) error {
	use := keyUse{throttle.AddressKey(from), sha256.Sum256([]byte(secret))}
	_, wasValid := s.validKeys.GetIfPresent(use)
	if !wasValid {
		if wait := s.wrongKeys.Wait(use.from, s.Now()); wait > 0 {
			return fault.Throttle(wait, "too many wrong API keys have come from this address")
		}
	}
	err := check()
	if err == nil && !wasValid {
		s.validKeys.Set(use, struct{}{})
	} else if errors.Is(err, ErrUnknownKey) && !wasValid {
		s.wrongKeys.Take(use.from, s.Now())
	}
	return err
}

// Authenticate returns the caller who holds a key that came from an address.
func (s *Service) Authenticate(ctx context.Context, from netip.Addr, secret string) (Caller, error) {
	caller, err := s.authenticateAnyKey(ctx, from, secret)
	if caller.yourlsOnly {
		return Anonymous, errYOURLSOnly
	}
	return caller, err
}

func (s *Service) authenticateAnyKey(ctx context.Context, from netip.Addr, secret string) (caller Caller, err error) {
	if secret == "" {
		return Anonymous, ErrNoKey
	}
	if subtle.ConstantTimeCompare([]byte(secret), []byte(s.localSecret)) == 1 {
		return Caller{User: Root.User, Email: localKeyLabel, Admin: true, Local: true}, nil
	}
	err = s.LimitGuesses(from, secret, func() (err error) {
		caller, err = s.cachedCaller(ctx, "API key", secret, s.loadKey)
		return err
	})
	return caller, err
}

// loadKey is callerOfKey, and keeps lastSeenKeys up to date.
func (s *Service) loadKey(ctx context.Context, hash []byte) (Caller, error) {
	caller, err := s.callerOfKey(ctx, KeyRef{Hash: hash})
	if err == nil && !caller.yourlsOnly {
		s.lastSeenKeys.Set(string(hash), seenKey{caller, s.Now()})
	} else if !fault.Is(err, fault.Unavailable) {
		s.lastSeenKeys.Invalidate(string(hash))
	}
	if errors.Is(err, ErrNotFound) {
		err = ErrUnknownKey
	}
	return caller, err
}

// seenKey is the caller of a key, and when it was last read from the store.
type seenKey struct {
	caller Caller
	at     time.Time
}

// AuthenticateForScores is Authenticate for posting scores, which a queue takes without the store. While the store is
// unavailable, a key is accepted for KeyGracePeriod after it was last found, unless this node has heard of a change to
// any user or key since.
func (s *Service) AuthenticateForScores(ctx context.Context, from netip.Addr, secret string) (Caller, error) {
	caller, err := s.Authenticate(ctx, from, secret)
	if !fault.Is(err, fault.Unavailable) {
		return caller, err
	}
	if last, found := s.lastSeenKeys.GetIfPresent(string(hash(secret))); found &&
		s.Now().Sub(last.at).Abs() < KeyGracePeriod && !hasExpired(last.caller.expires, s.Now()) {
		return last.caller, nil
	}
	return caller, err
}

// cachedCaller returns the caller of a key or a session token, from the cache or else from load.
func (s *Service) cachedCaller(
	ctx context.Context, kind, secret string, load func(context.Context, []byte) (Caller, error),
) (Caller, error) {
	hashed := hash(secret)
	caller, err := s.callers.Get(ctx, kind+string(hashed), func(ctx context.Context) (Caller, error) {
		return load(context.WithoutCancel(ctx), hashed) // others may be waiting for it
	})
	switch {
	case errors.Is(err, ErrNotFound):
		return Anonymous, fault.InvalidCredentials.New("the %s is not known", kind)
	case err != nil:
		return Anonymous, err
	case hasExpired(caller.expires, s.Now()):
		return Anonymous, fault.CredentialsExpired.New("the %s has expired", kind)
	default:
		return caller, nil
	}
}

func hasExpired(deadline, now time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }

func (s *Service) callerOfKey(ctx context.Context, ref KeyRef) (Caller, error) {
	loadedAt := s.changes.Load()
	k, err := s.store.Key(ctx, ref)
	if err != nil {
		return Anonymous, err
	}
	if !k.RevokedAt.IsZero() {
		return Anonymous, fault.KeyRevoked.New("the API key has been revoked")
	}
	c, chain, err := s.callerOfKeyOwner(ctx, &k)
	if err != nil {
		return Anonymous, err
	}
	c.loadedBy, c.loadedAt = s, loadedAt
	c.Key, c.expires, c.MissingScopes = k.ID, k.ExpiresAt, allScopes&^k.Scopes.granted()
	c.Admin, c.yourlsOnly = c.Admin && c.MissingScopes == 0, k.ForYOURLS()
	s.setQuotas(&c, chain)
	s.lastUses.note(&k, s.now())
	return c, nil
}

// callerOfKeyOwner also returns the key's quota chain.
func (s *Service) callerOfKeyOwner(ctx context.Context, k *Key) (c Caller, chain []Key, err error) {
	if k.ForWorkspace {
		w, err := s.store.Workspace(ctx, WorkspaceRef{ID: k.Owner})
		c = Caller{User: w.ID, Email: "(a key of " + w.Slug + ")", WorkspaceKey: true, named: w}
		return c, w.quotaChain(k), err
	}
	if c, err = s.callerOfUser(ctx, k.Owner); err == nil {
		chain, err = s.quotaChain(ctx, k)
	}
	return c, chain, err
}

func (s *Service) callerOfUser(ctx context.Context, user int64) (Caller, error) {
	loadedAt := s.changes.Load()
	u, err := s.store.User(ctx, UserRef{ID: user})
	c := Caller{
		User: u.ID, Email: u.Email, Groups: u.Groups, Unverified: u.Unverified, Admin: u.Admin, InvitedTo: u.InvitedTo,
		loadedBy: s, loadedAt: loadedAt,
	}
	if err = cmp.Or(err, u.checkActive()); err == nil {
		c.roles, err = s.store.Roles(ctx, &u)
	}
	return c, err
}

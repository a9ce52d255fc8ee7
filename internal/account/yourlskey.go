package account

import (
	"cmp"
	"context"
	"net/netip"

	"shortlist/internal/lib/fault"
)

// A client of the YOURLS API may sign a request with the hash of its key and the time. To check that, the server needs
// the key's secret itself. So a key can be made for that API alone: its secret is stored as it is, and in return
// Authenticate refuses it, so that whoever reads the store gains no key for anything else.

// A signature does not name its key, so it is checked against every YOURLS key. These bound that work.
const (
	maxYOURLSKeys       = 10_000
	maxYOURLSKeysAUser  = 20 // unless an administrator makes them
	scopesOfYOURLSCalls = ReadLinks | WriteLinks
)

var errYOURLSOnly = fault.InvalidCredentials.New("this key works only in the YOURLS API; make an ordinary key")

// YOURLSKey is a key for the YOURLS API alone.
type YOURLSKey struct {
	Owner  int64
	Secret string
}

// ForYOURLS reports whether the key is for the YOURLS API alone.
func (k Key) ForYOURLS() bool { return k.YOURLSSecret != "" }

// limitYOURLSScopes keeps a YOURLS key to the scopes of links. With none, it would have all of its user's rights.
func (k *Key) limitYOURLSScopes() error {
	if !k.ForYOURLS() {
		return nil
	}
	if k.Scopes&^scopesOfYOURLSCalls != 0 {
		return fault.InvalidValue.Field("scopes", "can only be links:read and links:write, since the key is for YOURLS")
	}
	k.Scopes = cmp.Or(k.Scopes, scopesOfYOURLSCalls)
	return nil
}

func (s *Service) checkYOURLSKeyLimits(ctx context.Context, caller *Caller, k *Key) error {
	if !k.ForYOURLS() {
		return nil
	}
	keys, err := s.store.YOURLSKeys(ctx)
	if err != nil {
		return err
	}
	own := 0
	for _, other := range keys {
		if other.Owner == k.Owner {
			own++
		}
	}
	switch {
	case len(keys) >= maxYOURLSKeys:
		return fault.KeyLimitReached.New("the server has the limit of %d keys for YOURLS; revoke one", maxYOURLSKeys)
	case own >= maxYOURLSKeysAUser && !caller.Admin:
		return fault.KeyLimitReached.New("you have the limit of %d keys for YOURLS; revoke one", maxYOURLSKeysAUser)
	default:
		return nil
	}
}

// FindYOURLSKey returns the secret of the YOURLS key that matches, or "" if none does. The key may have expired: pass
// the secret to AuthenticateForYOURLS.
func (s *Service) FindYOURLSKey(ctx context.Context, matches func(secret string) bool) (string, error) {
	keys, err := s.yourlsKeys.Get(ctx, struct{}{}, func(ctx context.Context) ([]YOURLSKey, error) {
		return s.store.YOURLSKeys(context.WithoutCancel(ctx)) // others may be waiting for it
	})
	for _, k := range keys {
		if matches(k.Secret) {
			return k.Secret, nil
		}
	}
	return "", err
}

// AuthenticateForYOURLS is Authenticate for the YOURLS API, and so also accepts the keys that are for it alone.
func (s *Service) AuthenticateForYOURLS(ctx context.Context, from netip.Addr, secret string) (Caller, error) {
	return s.authenticateAnyKey(ctx, from, secret)
}

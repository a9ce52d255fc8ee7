// Package account knows who is calling.
package account

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"time"

	"github.com/maypok86/otter/v2"

	"shortlist/internal/fault"
)

// Caller is the user behind a request.
type Caller struct {
	User  int64
	Key   int64 // the stored key that was used, or 0
	Admin bool
}

// MayManage reports whether the caller may see and change what owner owns.
func (c Caller) MayManage(owner int64) bool { return c.Admin || c.User == owner }

// Founder is the administrator that every store starts with, using the key
// that the first start makes.
var Founder = Caller{User: 1, Key: 1, Admin: true}

// Nobody is a caller without a key, who owns nothing.
var Nobody Caller

// ErrNoKey asks Nobody for a key.
var ErrNoKey = fault.New(fault.Unauthenticated, "send an API key in the header Authorization: Bearer KEY")

// Store keeps users and the hashes of their keys.
type Store interface {
	// CallerByKey returns the holder of a key, or a NotFound fault.
	CallerByKey(ctx context.Context, hash []byte) (Caller, error)
	// SetFounderKey makes the Founder if there is none, and gives it the key.
	// A key that it already has stays, unless replace is set.
	SetFounderKey(ctx context.Context, hash []byte, replace bool) error
}

// Service checks keys.
type Service struct {
	store    Store
	localKey string
	known    *otter.Cache[string, Caller] // by the key's hash
}

// A key that was found is believed for a moment, which spares a busy client a
// look-up for each request.
const (
	maxKnownKeys = 10_000
	knownKeyLife = 500 * time.Millisecond
)

// NewService returns a service on store.
func NewService(store Store) *Service {
	return &Service{store: store, localKey: newKey(), known: otter.Must(&otter.Options[string, Caller]{
		MaximumSize: maxKnownKeys, ExpiryCalculator: otter.ExpiryWriting[string, Caller](knownKeyLife),
	})}
}

// LocalKey returns an administrator's key for commands on the server's own
// machine. It is not in the store, so it dies with this process.
func (s *Service) LocalKey() string { return s.localKey }

// Found makes sure that there is an administrator's key. A chosen key replaces
// the stored one. With none chosen the first start makes one, and only that
// call returns it.
func (s *Service) Found(ctx context.Context, chosen string) (made string, err error) {
	defer s.known.InvalidateAll()
	key := chosen
	if key == "" {
		key = newKey()
	}
	if err := s.store.SetFounderKey(ctx, hash(key), chosen != ""); err != nil || chosen != "" {
		return "", err
	}
	if _, err := s.store.CallerByKey(ctx, hash(key)); err != nil {
		if fault.Is(err, fault.NotFound) {
			return "", nil // an earlier start's key stands
		}
		return "", err
	}
	return key, nil
}

// Authenticate returns the caller who holds key.
func (s *Service) Authenticate(ctx context.Context, key string) (Caller, error) {
	if key == "" {
		return Caller{}, ErrNoKey
	}
	if subtle.ConstantTimeCompare([]byte(key), []byte(s.localKey)) == 1 {
		return Founder, nil
	}
	caller, err := s.known.Get(ctx, string(hash(key)), otter.LoaderFunc[string, Caller](func(ctx context.Context, hash string) (Caller, error) {
		return s.store.CallerByKey(context.WithoutCancel(ctx), []byte(hash)) // others may be waiting for it
	}))
	if fault.Is(err, fault.NotFound) {
		return Caller{}, fault.New(fault.Unauthenticated, "the API key is not known")
	}
	return caller, err
}

func newKey() string { return "sl_" + rand.Text() }

// hash can be fast and unsalted because a key is random, not a password.
func hash(key string) []byte {
	sum := sha256.Sum256([]byte(key))
	return sum[:]
}

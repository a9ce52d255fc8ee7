package account

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
)

// MaxPasswordBytes bounds a password.
const MaxPasswordBytes = 1024

// These are Argon2id's costs. Each hash records its own, so these can be raised.
const (
	hashKiB    = 19 << 10
	hashPasses = 2
	hashFormat = "$argon2id$v=19$m=%d,t=%d,p=1$%s"
)

// At most maxHashers passwords are hashed at once, and the others wait for up to hashWait.
const (
	maxHashers = 4
	hashWait   = 30 * time.Second
)

// ErrWrongPassword is also the error if no password is set, so that it does not reveal which is the case.
var ErrWrongPassword = errors.New("the password is wrong")

// Passwords hashes passwords a few at a time, so that they cannot exhaust memory or take every core, and throttles
// guesses.
type Passwords struct {
	// Hashers gives each address or user a limited share.
	Hashers *throttle.Pool

	now func() time.Time

	tries *throttle.Limiter // counts an address's checks, right or wrong, and a user's HashLinkPassword calls
	// wrong counts wrong guesses: by one address at one target, by one address, and at one target. A target is an email or
	// a link.
	wrong [3]*throttle.Limiter
}

func newPasswords(now func() time.Time, limits throttle.Shared) *Passwords {
	hashers := int64(min(max(runtime.GOMAXPROCS(0)/2, 1), maxHashers))
	return &Passwords{
		Hashers: throttle.NewPool(throttle.PoolLimits{
			Name: "passwords", What: "passwords", Size: hashers, Share: max(hashers/2, 1), Wait: hashWait,
		}),
		now: now, tries: throttle.New(600, 2*time.Minute),
		wrong: [...]*throttle.Limiter{
			throttle.New(10, 10*time.Minute).Sharing(limits, "pair"),
			throttle.New(100, 10*time.Minute).Sharing(limits, "address"),
			throttle.New(200, 20*time.Minute).Sharing(limits, "target"),
		},
	}
}

// CheckPassword refuses a password that cannot be set.
func CheckPassword(password string, minLength int) error {
	switch {
	case len(password) > MaxPasswordBytes:
		return fault.TooLong.Field("password", "is longer than the limit of %d bytes", MaxPasswordBytes)
	case utf8.RuneCountInString(password) < minLength:
		return fault.TooShort.Field("password", "must have at least %d characters", minLength)
	default:
		return nil
	}
}

// Hash returns what to store for a password, in the PHC format.
func (p *Passwords) Hash(ctx context.Context, password string) (string, error) {
	release, err := p.Hashers.Take(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	salt := make([]byte, 16)
	rand.Read(salt)
	return deriveHash(password, salt, hashKiB, hashPasses), nil
}

// HashLinkPassword is Hash for a link's password. A user can ask for any number of those, so it is rate limited.
func (p *Passwords) HashLinkPassword(ctx context.Context, user int64, password string) (string, error) {
	if err := fault.Throttle(p.tries.Take(throttledUser(user), p.now()), "you have set too many passwords"); err != nil {
		return "", err
	}
	return p.Hash(throttle.WithCaller(ctx, throttledUser(user)), password)
}

// throttledUser identifies a user to rate limits and pools.
func throttledUser(user int64) throttle.Key { return throttle.Key{}.At(fmt.Sprint(user)) }

// deriveHash normalizes the password to NFC, since keyboards differ in how they send an accent.
func deriveHash(password string, salt []byte, kib, passes uint32) string {
	sum := argon2.IDKey([]byte(norm.NFC.String(password)), salt, passes, kib, 1, 32)
	return fmt.Sprintf(hashFormat, kib, passes, base64.RawStdEncoding.EncodeToString(salt)+"$"+
		base64.RawStdEncoding.EncodeToString(sum))
}

var hashPattern = regexp.MustCompile(`^` + regexp.QuoteMeta(fmt.Sprintf(hashFormat, hashKiB, hashPasses, "")) +
	`[A-Za-z0-9+/]{22}\$[A-Za-z0-9+/]{43}$`)

// IsHash reports whether Hash could have returned text. A hash with higher costs could exhaust the server.
func IsHash(text string) bool { return hashPattern.MatchString(text) }

// matchesHash takes the usual time even for an empty hash, which no password matches.
func matchesHash(hash, password string) bool {
	kib, passes, rest := uint32(hashKiB), uint32(hashPasses), ""
	_, _ = fmt.Sscanf(hash, hashFormat, &kib, &passes, &rest) // what cannot be read will not match
	encoded, _, _ := strings.Cut(rest, "$")
	salt, _ := base64.RawStdEncoding.DecodeString(encoded)
	return subtle.ConstantTimeCompare([]byte(deriveHash(password, salt, kib, max(passes, 1))), []byte(hash)) == 1
}

// Check returns nil for the password that has this hash, ErrWrongPassword for another, and a Throttled error for any
// after too many wrong ones.
func (p *Passwords) Check(ctx context.Context, from netip.Addr, target, hash, password string) error {
	address := throttle.AddressKey(from)
	counted := [len(p.wrong)]throttle.Key{address.At(target), address, throttle.Key{}.At(target)}
	throttled := func() error {
		var wait time.Duration
		for i, limiter := range p.wrong {
			wait = max(wait, limiter.Wait(counted[i], p.now()))
		}
		return fault.Throttle(wait, "there have been too many wrong passwords")
	}
	if err := throttled(); err != nil {
		return err
	}
	if wait := p.tries.Take(address, p.now()); wait > 0 {
		return fault.Throttle(wait, "too many passwords have come from this address")
	}
	release, err := p.Hashers.Take(throttle.WithCaller(ctx, address))
	if err != nil {
		return err
	}
	defer release()
	if err := throttled(); err != nil { // those ahead in the queue may have used the allowance up
		return err
	}
	if len(password) <= MaxPasswordBytes && matchesHash(hash, password) {
		return nil
	}
	for i, limiter := range p.wrong {
		limiter.Take(counted[i], p.now())
	}
	return ErrWrongPassword
}

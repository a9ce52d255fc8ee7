package twofactor

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/hex"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/pquerna/otp/hotp"
	"github.com/pquerna/otp/totp"
	"golang.org/x/text/unicode/norm"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
)

const (
	// An app shows a new code at each step. Those of the steps before and after are also taken, since clocks differ.
	stepSeconds = 30
	secretBytes = 20

	// A user gets recoveryCodes codes, each of 80 random bits.
	recoveryCodes      = 10
	recoveryCodeLength = 16

	// After freeTries wrong codes in a row, the next try must wait for firstWait. Each further wrong code doubles that.
	freeTries = 5
	firstWait = time.Minute
	maxWait   = duration.Day
)

// The fields that errors name.
const (
	codeField    = "otp"
	newCodeField = "new_otp"
)

var (
	errWrongCode = fault.WrongCode.Field(codeField, "is not right")
	errUsedCode  = fault.WrongCode.Field(codeField, "has been used already; wait for the app's next one")
)

var secretEncoding = base32.StdEncoding.WithPadding(base32.NoPadding)

// Factor is a user's second factor: a secret that the server shares with an authenticator app, and recovery codes.
type Factor struct {
	User, Version int64
	Secret        string // in base 32
	// LastStep is the step of the latest code that was taken. No code of that step or an earlier one is taken again.
	LastStep       int64
	RecoveryHashes []string // of the recovery codes that are left
	// Failures counts the wrong codes since the last right one, and FailedAt is the time of the latest.
	Failures int
	FailedAt time.Time
}

// NewSecret returns a random secret for Service.SetUp.
func NewSecret() string {
	secret := make([]byte, secretBytes)
	rand.Read(secret)
	return secretEncoding.EncodeToString(secret)
}

func decodeSecret(secret string) ([]byte, error) {
	raw, err := secretEncoding.DecodeString(secret)
	if err != nil || len(raw) != secretBytes || len(secret) != secretEncoding.EncodedLen(secretBytes) {
		return nil, fault.InvalidValue.New("the form's secret is damaged; open the page again")
	}
	return raw, nil
}

// AppURL returns the otpauth URL that gives an app a secret. The app lists it under the server's name and the email.
func AppURL(server, email, secret string) (string, error) {
	raw, err := decodeSecret(secret)
	if err != nil {
		return "", err
	}
	noColons := strings.NewReplacer(":", " ") // a colon separates the two names
	key, err := totp.Generate(totp.GenerateOpts{
		Issuer: noColons.Replace(server), AccountName: noColons.Replace(email), Secret: raw, Period: stepSeconds,
	})
	if err != nil {
		return "", err
	}
	return key.URL(), nil
}

// normalize undoes what people and keyboards add to a code: spaces, dashes, capitals and wide digits.
func normalize(code string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.Dash, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(code))
}

// stepOf returns the latest step around now that has this code, or 0 if none has.
func stepOf(secret, code string, now time.Time) int64 {
	code, present := normalize(code), now.Unix()/stepSeconds
	for step := present + 1; step >= present-1; step-- {
		if hotp.Validate(code, uint64(step), secret) {
			return step
		}
	}
	return 0
}

// useAppCode uses up a code from the app, or says why it cannot.
func (f *Factor) useAppCode(code string, now time.Time) error {
	switch step := stepOf(f.Secret, code, now); {
	case step == 0:
		return errWrongCode
	case step <= f.LastStep:
		return errUsedCode
	default:
		f.LastStep = step
		return nil
	}
}

// useRecoveryCode uses up a recovery code, and reports whether it was one.
func (f *Factor) useRecoveryCode(code string) bool {
	i := slices.Index(f.RecoveryHashes, recoveryHash(code))
	if i >= 0 {
		f.RecoveryHashes = slices.Delete(f.RecoveryHashes, i, i+1)
	}
	return i >= 0
}

// newRecoveryCodes replaces the recovery codes, and returns them as they are shown.
func (f *Factor) newRecoveryCodes() []string {
	codes := make([]string, recoveryCodes)
	f.RecoveryHashes = nil
	for i := range codes {
		text := strings.ToLower(rand.Text()[:recoveryCodeLength])
		codes[i] = text[:4] + "-" + text[4:8] + "-" + text[8:12] + "-" + text[12:]
		f.RecoveryHashes = append(f.RecoveryHashes, recoveryHash(text))
	}
	return codes
}

// lookalikes mends a recovery code that was copied by hand. Its alphabet has neither of these digits.
var lookalikes = strings.NewReplacer("0", "o", "1", "l")

// recoveryHash can be fast and unsalted because the code is random, not a password.
func recoveryHash(code string) string {
	sum := sha256.Sum256([]byte(lookalikes.Replace(normalize(code))))
	return hex.EncodeToString(sum[:])
}

// wait returns how long it is until the next code from the app may be tried.
func (f *Factor) wait(now time.Time) time.Duration {
	if f.Failures < freeTries {
		return 0
	}
	const maxDoublings = 20 // which is past maxWait, and far from overflowing
	return f.FailedAt.Add(min(firstWait<<min(f.Failures-freeTries, maxDoublings), maxWait)).Sub(now)
}

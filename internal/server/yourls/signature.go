package yourls

import (
	"cmp"
	"context"
	"crypto/md5"  //nolint:gosec // Clients choose the hash, and nothing here needs it to resist collisions.
	"crypto/sha1" //nolint:gosec // The same.
	"crypto/sha256"
	"crypto/sha512"
	"crypto/subtle"
	"encoding/hex"
	"hash"
	"math"
	"net/netip"
	"strconv"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
)

// signatureLife is how far a signature's timestamp may be from the server's time, either way. It is YOURLS's default.
const signatureLife = 12 * time.Hour

// hashes are the functions that may make a signature, by the length of their result. YOURLS names the function in the
// parameter hash, but without that takes MD5 up to 1.10.4 and SHA-256 since. The length tells those apart too.
var hashes = map[int]func() hash.Hash{
	md5.Size: md5.New, sha1.Size: sha1.New,
	sha256.Size: sha256.New, sha512.Size384: sha512.New384, sha512.Size: sha512.New,
}

// authenticate returns the caller whose API key is the signature, or has made it, or else is the password.
func (h *Handler) authenticate(ctx context.Context, from netip.Addr, p params) (account.Caller, error) {
	signer, err := h.findSigner(ctx, from, p["signature"], p["timestamp"])
	if err != nil {
		return account.Anonymous, err
	}
	caller, err := h.Accounts.AuthenticateForYOURLS(ctx, from, cmp.Or(signer, p["signature"], p["password"]))
	caller.Address = from
	return caller, err
}

// findSigner returns the secret of the key whose hash with the timestamp, in either order, is the signature. It returns
// "" if there is none.
func (h *Handler) findSigner(ctx context.Context, from netip.Addr, signature, timestamp string) (string, error) {
	sent, hexErr := hex.DecodeString(signature)
	newHash := hashes[len(sent)]
	if hexErr != nil || newHash == nil || timestamp == "" {
		return "", nil // the signature may be a key
	}
	// Only a number is taken, so nobody can lengthen a signed text. Its length bounds the cost of each hash.
	const maxTimestampBytes = 32
	seconds, err := strconv.ParseFloat(timestamp, 64)
	if err != nil || math.IsNaN(seconds) || len(timestamp) > maxTimestampBytes {
		return "", fault.InvalidCredentials.Field("timestamp", "must be a Unix time in seconds")
	}

	// Every key is tried before the caller is known, so the work counts against their address.
	release, err := h.Pools.Queries.Take((&account.Caller{Address: from}).Context(ctx))
	if err != nil {
		return "", err
	}
	defer release()
	digest := newHash()
	gives := func(text string) bool {
		digest.Reset()
		digest.Write([]byte(text))
		return subtle.ConstantTimeCompare(digest.Sum(nil), sent) == 1
	}
	secret, err := h.Accounts.FindYOURLSKey(ctx, func(secret string) bool {
		return gives(timestamp+secret) || gives(secret+timestamp)
	})
	if now := h.Links.Now().Unix(); secret != "" && math.Abs(seconds-float64(now)) >= signatureLife.Seconds() {
		return "", fault.CredentialsExpired.Field("timestamp", "must be within %.0f hours of the server's time, which is %d",
			signatureLife.Hours(), now)
	}
	return secret, err
}

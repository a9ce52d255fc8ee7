package conversion

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/useragent"
)

// A token is a nonce and then a Click, sealed with AES-GCM, in URL-safe base64. The Click is written as:
//
//	uint64  from the top: the link, the destination's number in 15 bits, and whether the click is excluded
//	uint32  the time, in Unix seconds
//	uint16  the country
//	uint16  the agent
//	        the referrer, to the end
const (
	// With the usual nonce of 12 random bytes, a busy server would need a new key every few days. With 16, the chance that
	// any two tokens share a key stream is below one in a billion after 50 years of 20,000 a second.
	nonceBytes = 16
	tagBytes   = 16
	fixedBytes = 16
	// maxReferrerBytes keeps a token within 200 characters, which is what payment services take as a reference.
	maxReferrerBytes = 100
	maxTokenBytes    = nonceBytes + fixedBytes + maxReferrerBytes + tagBytes
)

var tokenEncoding = base64.RawURLEncoding.Strict()

// Tokens makes and reads tokens. Nobody without its secret can read, change or make one.
type Tokens struct{ aead cipher.AEAD }

// NewTokens takes 32 secret bytes that all nodes share.
func NewTokens(secret []byte) (Tokens, error) {
	block, err := aes.NewCipher(secret)
	if err != nil {
		return Tokens{}, err
	}
	aead, err := cipher.NewGCMWithNonceSize(block, nonceBytes)
	return Tokens{aead}, err
}

// Issue returns a new token for a click.
func (t Tokens) Issue(c Click) string { return string(t.IssueInto(nil, c)) }

// IssueInto is Issue for a redirect. Given what it last returned, it overwrites that and allocates nothing.
func (t Tokens) IssueInto(buffer []byte, c Click) []byte {
	if len(c.Referrer) > maxReferrerBytes {
		c.Referrer = click.Other
	}
	packed := uint64(c.Link)<<16 | uint64(c.Destination)<<1
	if c.Excluded {
		packed |= 1
	}
	// The token is sealed in the buffer, behind the room for its text.
	textBytes := tokenEncoding.EncodedLen(maxTokenBytes)
	buffer = slices.Grow(buffer[:0], textBytes+maxTokenBytes)
	nonce := buffer[textBytes:textBytes]
	for len(nonce) < nonceBytes {
		nonce = binary.BigEndian.AppendUint64(nonce, rand.Uint64()) //nolint:gosec // A nonce need only be unique.
	}
	nonce[0] &= 0x7f // the token then starts with a letter, and no command line takes it for a flag
	plain := binary.BigEndian.AppendUint64(nonce[nonceBytes:], packed)
	plain = binary.BigEndian.AppendUint32(plain, uint32(c.At.Unix()))
	plain = binary.BigEndian.AppendUint16(plain, uint16(c.Country))
	plain = binary.BigEndian.AppendUint16(plain, uint16(c.Agent))
	return tokenEncoding.AppendEncode(buffer, t.aead.Seal(nonce, nonce, append(plain, c.Referrer...), nil))
}

// read returns the click in a token, or false if Issue has not made that.
func (t Tokens) read(token string) (_ Click, ok bool) {
	sealed, err := tokenEncoding.DecodeString(token)
	if err != nil || len(sealed) < nonceBytes {
		return Click{}, false
	}
	plain, err := t.aead.Open(nil, sealed[:nonceBytes], sealed[nonceBytes:], nil)
	if err != nil {
		return Click{}, false
	}
	packed := binary.BigEndian.Uint64(plain)
	return Click{
		Link: int64(packed >> 16), Destination: uint16(packed) >> 1, Excluded: packed&1 != 0,
		At: time.Unix(int64(binary.BigEndian.Uint32(plain[8:])), 0).UTC(),
		Source: click.Source{
			Country: geo.Country(binary.BigEndian.Uint16(plain[12:])),
			Agent:   useragent.Agent(binary.BigEndian.Uint16(plain[14:])), Referrer: string(plain[fixedBytes:]),
		},
	}, true
}

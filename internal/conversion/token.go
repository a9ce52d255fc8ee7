package conversion

import (
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"
	"math/rand/v2"
	"time"

	"golang.org/x/crypto/chacha20poly1305"

	"shortlist/internal/click"
	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/useragent"
)

// A token is a nonce and then a Click, sealed with XChaCha20-Poly1305, in URL-safe base64. The Click is written as:
//
//	uint64  from the top: the link, the destination's number in 15 bits, and whether the click is excluded
//	uint32  the time, in Unix seconds
//	uint16  the country
//	uint16  the agent
//	        the referrer, to the end
const (
	// nonceBytes is how much of the cipher's nonce is random; the rest is zero. With GCM's 12 bytes, a busy server would
	// have to change its key every few days. With 16 it never does.
	nonceBytes = 16
	fixedBytes = 16
	// maxReferrerBytes keeps a token within 200 characters, which is what payment services take as a reference.
	maxReferrerBytes = 100
	maxTokenBytes    = nonceBytes + fixedBytes + maxReferrerBytes + chacha20poly1305.Overhead
)

var tokenEncoding = base64.RawURLEncoding.Strict()

// Tokens makes and reads tokens. Nobody without its secret can read, change or make one.
type Tokens struct{ aead cipher.AEAD }

// NewTokens takes 32 secret bytes that all nodes share.
func NewTokens(secret []byte) (Tokens, error) {
	aead, err := chacha20poly1305.NewX(secret)
	return Tokens{aead}, err
}

// Issue returns a new token for a click.
func (t Tokens) Issue(c Click) string {
	if len(c.Referrer) > maxReferrerBytes {
		c.Referrer = click.Other
	}
	packed := uint64(c.Link)<<16 | uint64(c.Destination)<<1
	if c.Excluded {
		packed |= 1
	}
	// One allocation holds the cipher's whole nonce, and after it the token.
	buffer := make([]byte, chacha20poly1305.NonceSizeX, chacha20poly1305.NonceSizeX+maxTokenBytes)
	for i := 0; i < nonceBytes; i += 8 {
		binary.BigEndian.PutUint64(buffer[i:], rand.Uint64()) //nolint:gosec // A nonce need only be unique.
	}
	buffer[0] &= 0x7f // the token then starts with a letter, and no command line takes it for a flag
	token := append(buffer[len(buffer):], buffer[:nonceBytes]...)
	plain := binary.BigEndian.AppendUint64(token[nonceBytes:], packed)
	plain = binary.BigEndian.AppendUint32(plain, uint32(c.At.Unix()))
	plain = binary.BigEndian.AppendUint16(plain, uint16(c.Country))
	plain = binary.BigEndian.AppendUint16(plain, uint16(c.Agent))
	return tokenEncoding.EncodeToString(t.aead.Seal(token, buffer, append(plain, c.Referrer...), nil))
}

// read returns the click in a token, or false if Issue has not made that.
func (t Tokens) read(token string) (_ Click, ok bool) {
	sealed, err := tokenEncoding.DecodeString(token)
	if err != nil || len(sealed) < nonceBytes {
		return Click{}, false
	}
	nonce := make([]byte, chacha20poly1305.NonceSizeX)
	copy(nonce, sealed[:nonceBytes])
	plain, err := t.aead.Open(nil, nonce, sealed[nonceBytes:], nil)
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

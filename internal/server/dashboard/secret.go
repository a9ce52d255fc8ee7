package dashboard

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"time"
)

// A secret, such as a new API key, has to get from a form to the page after its redirect, which another node may serve.
// It travels encrypted in a cookie, and the random key to that is in the redirect's URL. Neither tells anything alone,
// the server stores nothing, and the page deletes the cookie.
const (
	// secretParam is the query parameter that has the key.
	secretParam = "once"
	secretLife  = 5 * time.Minute
)

// secret is a value that is shown only once.
type secret struct {
	Text, Value, Example string
	// Lines takes the place of Value for a secret of several lines.
	Lines string
	// Next is where the page leads, if not back to the form.
	Next template.URL
}

// sealedSecret is what the cookie holds.
type sealedSecret struct {
	secret

	Title   string
	Expires time.Time
}

// secretCookie returns the suffix of a cookie's name. Each secret has its own, so that two tabs do not clash.
func secretCookie(key string) string {
	return fmt.Sprintf("-once-%.6x", sha256.Sum256([]byte("cookie "+key)))
}

func secretCipher(key string) cipher.AEAD {
	sum := sha256.Sum256([]byte(key))
	block, _ := aes.NewCipher(sum[:])              // 32 bytes are always a key
	aead, _ := cipher.NewGCMWithRandomNonce(block) // which takes any AES cipher
	return aead
}

// showSecret ends a form. It redirects to the form's own page, which shows the secret once, to this session only.
func (v *viewContext) showSecret(title string, s secret) {
	key := rand.Text()
	text, _ := json.Marshal(sealedSecret{s, title, v.Now.Add(secretLife)}) // strings and the present always encode
	sealed := secretCipher(key).Seal(nil, nil, text, []byte(v.Session()))  //nolint:gosec // It picks a random nonce.
	v.SetSiteCookie(secretCookie(key), base64.RawURLEncoding.EncodeToString(sealed), secretLife)
	v.Redirect(withQuery(v.URL.EscapedPath(), v.URL.Query(), secretParam, key))
	v.responded = true
}

// takeSecret returns the secret that the URL has the key to, and deletes its cookie. It returns nil if there is none.
func (v *viewContext) takeSecret() *sealedSecret {
	key := v.Query(secretParam)
	if key == "" || v.Posted() {
		return nil
	}
	v.SetSiteCookie(secretCookie(key), "", 0)
	sealed, _ := base64.RawURLEncoding.DecodeString(v.SiteCookie(secretCookie(key))) // a damaged one fails to open
	text, err := secretCipher(key).Open(nil, nil, sealed, []byte(v.Session()))
	var s sealedSecret
	if err != nil || json.Unmarshal(text, &s) != nil || v.Now.After(s.Expires) {
		return nil
	}
	return &s
}

// secretPage stands in for any page of signed-in users whose URL has a secretParam.
func secretPage(v *viewContext) (*view, error) {
	if s := v.takeSecret(); s != nil {
		return &view{Template: "secret", Title: s.Title, Data: s.secret}, nil
	}
	return &view{Template: "secret", Title: "This was shown only once", Data: secret{
		Text: "The server does not show a key, a webhook's secret, recovery codes or a link to set a password again. " +
			"If you have not saved it, make another.",
	}}, nil
}

//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"shortlist/client"
)

// browser is signed in to the dashboard.
type browser struct {
	http.Client

	url, email string
}

const benchEmail = "bench@example.com"

func (l *lab) signIn(s *server) (*browser, error) {
	_, err := s.CreateUser(l.ctx, client.NewUser{Email: benchEmail, Password: adminKey, Role: "admin"})
	if err != nil && client.CodeOf(err) != client.CodeEmailTaken { // a store that is kept has the user already
		return nil, err
	}
	b := newBrowser(s, benchEmail)
	return b, b.signIn()
}

func newBrowser(s *server, email string) *browser {
	b := &browser{url: "http://" + s.address, email: email}
	b.Jar, _ = cookiejar.New(nil) // it has no way to fail
	return b
}

func (b *browser) signIn() error {
	resp, err := b.PostForm(b.url+"/-/sign-in", url.Values{"email": {b.email}, "password": {adminKey}})
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func (b *browser) get(path string) (string, error) {
	resp, err := b.Get(b.url + path)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", path, resp.Status)
	}
	return string(body), err
}

func (b *browser) list(query string, rows int) error {
	page, err := b.get("/-/?" + query)
	if shown := strings.Count(page, `<li class="link`); err == nil &&
		(shown != rows && rows != anyRows || !strings.Contains(page, `id="list"`)) {
		err = fmt.Errorf("?%s shows %d links, not %d", query, shown, rows)
	}
	return err
}

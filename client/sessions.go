package client

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"
)

// Session is a browser in which a user is signed in.
type Session struct {
	ID         string     `json:"id"`
	Method     string     `json:"method" enum:"password,link,sso,operator" doc:"How they signed in. A link is an invitation, or one that sets a password."`
	Browser    string     `json:"browser" doc:"Such as Firefox; empty if it is not known."`
	System     string     `json:"system" doc:"Such as Linux; empty if it is not known."`
	Address    string     `json:"address" doc:"The IP address that they signed in from; empty if it is not known."`
	CreatedAt  time.Time  `json:"created_at"`
	LastUsedAt *time.Time `json:"last_used_at" doc:"To within a minute."`
	ExpiresAt  time.Time  `json:"expires_at"`
}

// SessionList has all of a user's sessions, newest first.
type SessionList struct {
	Items []Session `json:"items" nullable:"false"`
}

// SignInLink signs an administrator in, once, without a password or a second factor.
type SignInLink struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Sessions returns all of a user's sessions, newest first.
func (c *Client) Sessions(ctx context.Context, user string) ([]Session, error) {
	list, err := call[SessionList](ctx, c, request{method: http.MethodGet, path: userPath(user) + "/sessions"})
	return list.Items, err
}

// EndSession ends one of a user's sessions.
func (c *Client) EndSession(ctx context.Context, user, id string) error {
	if id == "" { // the path would name all of them
		return errors.New("the session's ID is empty")
	}
	return c.do(ctx, request{method: http.MethodDelete, path: userPath(user) + "/sessions/" + url.PathEscape(id)})
}

// ResetTwoFactor removes another user's second factor, and ends their sessions. It is for administrators.
func (c *Client) ResetTwoFactor(ctx context.Context, user string) error {
	return c.do(ctx, request{method: http.MethodDelete, path: userPath(user) + "/two-factor"})
}

// NewSignInLink returns a link that signs an administrator in. It needs the key that a running server writes to
// server.json for commands on its own machine, and takes no API key.
func (c *Client) NewSignInLink(ctx context.Context, user string) (SignInLink, error) {
	return call[SignInLink](ctx, c, request{method: http.MethodPost, path: userPath(user) + "/sign-in-link"})
}

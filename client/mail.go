package client

import (
	"context"
	"net/http"
)

// TestMail asks for a mail that shows whether the server's settings for mail work.
type TestMail struct {
	To string `json:"to" example:"name@example.com"`
}

// SendTestMail returns once the mail server has accepted a mail, or with the reason why it has not. It is for
// administrators.
func (c *Client) SendTestMail(ctx context.Context, to string) error {
	return c.do(ctx, request{method: http.MethodPost, path: "/mail/test", body: TestMail{to}})
}

// SendConfirmation has an unverified user mailed a link by which they confirm their address.
func (c *Client) SendConfirmation(ctx context.Context, user string) error {
	return c.do(ctx, request{method: http.MethodPost, path: userPath(user) + "/confirmation"})
}

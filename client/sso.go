package client

import (
	"context"
	"net/http"
)

// SSOBinding says who a user is at the provider of single sign-on.
type SSOBinding struct {
	Issuer  string   `json:"issuer"`
	Subject string   `json:"subject"`
	Groups  []string `json:"groups" nullable:"false" doc:"Those of the user's groups that only the provider has given. Each sign-in replaces them."`
	Warning string   `json:"warning,omitempty" doc:"What the latest sign-in could not take from the provider."`
}

// UnbindUser removes a user's binding to single sign-on, if they have one, and with it the provider's groups and their
// sessions. Whoever next signs in with their email is bound to the account. It is for administrators.
func (c *Client) UnbindUser(ctx context.Context, user string) error {
	return c.do(ctx, request{method: http.MethodDelete, path: userPath(user) + "/sso"})
}

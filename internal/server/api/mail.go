package api

import (
	"context"
	"net/http"

	"shortlist/client"
	"shortlist/internal/account"
)

func (s *server) mailRoutes() {
	const noMail = http.StatusNotImplemented
	users, admin := operations("Users", allScopes, allScopes), operations("Administration", "admin", "admin")
	route(s, s.sendConfirmation, users("send-confirmation", "POST /users/{user}/confirmation",
		"Mail a user a link that confirms their address", notFound, conflict, noMail))
	route(s, s.sendTestMail, admin("send-test-mail", "POST /mail/test", "Send a mail now, and learn why if that fails",
		noMail).withBody(maxAccountBytes))
}

func (s *server) sendConfirmation(ctx context.Context, caller account.Caller, in *UserRef) (*struct{}, error) {
	return nil, s.Accounts.SendConfirmation(ctx, caller, in.User)
}

func (s *server) sendTestMail(
	ctx context.Context, caller account.Caller, in *body[client.TestMail],
) (*struct{}, error) {
	return nil, s.Mail.SendTest(ctx, caller, in.Body.To)
}

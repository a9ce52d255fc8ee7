package api

import (
	"context"

	"shortlist/client"
	"shortlist/internal/account"
)

func (s *server) sessionRoutes() {
	op := operations("Users", allScopes, allScopes)
	route(s, s.listSessions, op("list-sessions", "GET /users/{user}/sessions", "List where a user is signed in", notFound))
	route(s, s.endSession, op("end-session", "DELETE /users/{user}/sessions/{session}", "End one session", notFound))
	route(s, s.resetTwoFactor, op("reset-two-factor", "DELETE /users/{user}/two-factor",
		"Remove another user's second factor, and end their sessions", notFound, conflict).needs("admin"))
	route(s, s.newSignInLink, op("new-sign-in-link", "POST /users/{user}/sign-in-link",
		"Make a link that signs an administrator in, from the server's own machine", notFound, conflict).needs(localKey))
}

func (s *server) listSessions(
	ctx context.Context, caller account.Caller, in *UserRef,
) (*body[client.SessionList], error) {
	sessions, err := s.Accounts.Sessions(ctx, caller, in.User)
	return &body[client.SessionList]{client.SessionList{Items: mapSlice(sessions, presentSession)}}, err
}

func presentSession(s account.Session) client.Session {
	return client.Session{
		ID: s.ID(), Method: string(s.Method), Browser: s.Browser(), System: s.System(), Address: s.Address,
		CreatedAt: s.StartedAt, LastUsedAt: nilIfZero(s.UsedAt), ExpiresAt: s.ExpiresAt,
	}
}

type endSessionRequest struct {
	UserRef

	Session string `path:"session" doc:"The session's id."`
}

func (s *server) endSession(ctx context.Context, caller account.Caller, in *endSessionRequest) (*struct{}, error) {
	return nil, s.Accounts.EndSession(ctx, caller, in.User, in.Session)
}

func (s *server) resetTwoFactor(ctx context.Context, caller account.Caller, in *UserRef) (*struct{}, error) {
	return nil, s.SecondFactors.Reset(ctx, caller, in.User)
}

func (s *server) newSignInLink(
	ctx context.Context, caller account.Caller, in *UserRef,
) (*body[client.SignInLink], error) {
	link, err := s.Accounts.NewOperatorLink(ctx, caller, in.User)
	if err != nil {
		return nil, err
	}
	url := s.Links.Domains.BaseURL() + account.OperatorPath + "?token=" + link.Token
	return &body[client.SignInLink]{client.SignInLink{URL: url, ExpiresAt: link.ExpiresAt}}, nil
}

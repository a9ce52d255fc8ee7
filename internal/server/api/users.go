package api

import (
	"context"
	"strconv"

	"shortlist/client"
	"shortlist/internal/account"
)

// maxAccountBytes bounds the body of a request about a user or a key.
const maxAccountBytes = 64 << 10

func (s *server) userRoutes() {
	op := operations("Users", "admin", "admin")
	route(s, s.me, op("get-me", "GET /me", "Get yourself, and the key that you are using").needs(anyScope))
	route(s, s.createUser, op("create-user", "POST /users", "Create or invite a user", conflict).creating(maxAccountBytes))
	route(s, s.listUsers, op("list-users", "GET /users", "List all users"))
	route(s, s.getUser, op("get-user", "GET /users/{user}", "Get a user", notFound).needs(anyScope))
	edit := op("edit-user", "PATCH /users/{user}", "Change, lock, disable or verify a user", notFound, conflict)
	route(s, s.editUser, edit.needs(allScopes).withBody(maxAccountBytes))
	route(s, s.deleteUser, op("delete-user", "DELETE /users/{user}", "Delete a user", notFound, conflict))
	route(s, s.resetPassword, op("reset-password", "POST /users/{user}/reset",
		"Make a link by which a user sets their password", notFound, conflict))
	route(s, s.unbindUser, op("unbind-user", "DELETE /users/{user}/sso",
		"Remove a user's binding to single sign-on, and end their sessions", notFound))
	route(s, s.signOut, op("sign-out-user", "DELETE /users/{user}/sessions", "End all of a user's sessions", notFound).
		needs(allScopes))
}

// UserRef names a user in a request.
type UserRef struct {
	User string `path:"user" doc:"An id or an email."`
}

func (s *server) me(ctx context.Context, caller account.Caller, _ *struct{}) (*body[client.Me], error) {
	var (
		u   account.User
		err error
	)
	if !caller.WorkspaceKey {
		u, err = s.Accounts.User(ctx, caller, strconv.FormatInt(caller.User, 10))
	}
	me := client.Me{User: presentUser(u)}
	if err != nil || caller.Key == 0 {
		return &body[client.Me]{me}, err
	}
	key, err := s.getKey(ctx, caller, &KeyRef{caller.Key})
	if err == nil {
		me.Key = &key.Body
	}
	return &body[client.Me]{me}, err
}

func (s *server) createUser(
	ctx context.Context, caller account.Caller, in *body[client.NewUser],
) (*body[client.CreatedUser], error) {
	n := in.Body
	u, invitation, err := s.Accounts.CreateUser(ctx, caller, account.UserFields{
		Email: &n.Email, Name: nilIfZero(n.Name), Password: nilIfZero(n.Password),
		Admin: new(n.Role == "admin"), Groups: listField(n.Groups),
	})
	return &body[client.CreatedUser]{client.CreatedUser{User: presentUser(u), Invitation: s.presentReset(invitation)}}, err
}

func (s *server) listUsers(ctx context.Context, caller account.Caller, in *Paging) (*body[client.UserPage], error) {
	users, next, err := s.Accounts.Users(ctx, caller, in.Cursor, in.Limit)
	return &body[client.UserPage]{client.UserPage{Items: mapSlice(users, presentUser), NextCursor: nilIfZero(next)}}, err
}

func (s *server) getUser(ctx context.Context, caller account.Caller, in *UserRef) (*body[client.User], error) {
	u, err := s.Accounts.User(ctx, caller, in.User)
	return &body[client.User]{presentUser(u)}, err
}

type editUserRequest struct {
	UserRef

	Body client.UserPatch
}

func (s *server) editUser(ctx context.Context, caller account.Caller, in *editUserRequest) (*body[client.User], error) {
	p := in.Body
	u, err := s.Accounts.EditUser(ctx, caller, in.User, account.UserFields{
		Email: p.Email.Pointer(), Name: p.Name.Pointer(),
		Admin: equals(p.Role.Pointer(), "admin"), Groups: p.Groups.Pointer(),
		Locked: p.Locked.Pointer(), Disabled: p.Disabled.Pointer(), Verified: p.Verified.Pointer(),
		BoardQuota: limitField(p.BoardQuota), MemberQuota: limitField(p.MemberQuota),
		ExpiryDigest: p.ExpiryDigest.Pointer(), Password: p.Password.Pointer(), CurrentPassword: p.CurrentPassword,
	})
	return &body[client.User]{presentUser(u)}, err
}

type deleteUserRequest struct {
	UserRef

	TransferTo   string `query:"transfer_to" doc:"The email of whoever gets their links and boards. Required if they have any."`
	KeepDisabled bool   `query:"keep_disabled" doc:"Hand a disabled user's links over turned off. By default each keeps its own state."`
}

// deleteUser uses s.Serving as its context, since handing millions of links over can outlast a request's own.
func (s *server) deleteUser(_ context.Context, caller account.Caller, in *deleteUserRequest) (*struct{}, error) {
	heir := account.Heir{Email: in.TransferTo, KeepDisabled: in.KeepDisabled}
	return nil, s.explainShutdown(s.Handovers.DeleteUser(s.Serving, caller, in.User, heir))
}

func (s *server) resetPassword(
	ctx context.Context, caller account.Caller, in *UserRef,
) (*body[client.PasswordLink], error) {
	reset, err := s.Accounts.NewResetLink(ctx, caller, in.User)
	if err != nil {
		return nil, err
	}
	return &body[client.PasswordLink]{*s.presentReset(reset)}, nil
}

type signOutResponse struct {
	Ended int `header:"Shortlist-Ended-Sessions" doc:"How many sessions the user had."`
}

func (s *server) signOut(ctx context.Context, caller account.Caller, in *UserRef) (*signOutResponse, error) {
	ended, err := s.Accounts.SignOutEverywhere(ctx, caller, in.User)
	return &signOutResponse{ended}, err
}

func (s *server) unbindUser(ctx context.Context, caller account.Caller, in *UserRef) (*struct{}, error) {
	return nil, s.Accounts.Unbind(ctx, caller, in.User)
}

func presentBinding(b account.Binding) *client.SSOBinding {
	if !b.Bound() {
		return nil
	}
	return &client.SSOBinding{
		Issuer: b.Issuer, Subject: b.Subject, Groups: append([]string{}, b.Groups...), Warning: b.Warning,
	}
}

func presentUser(u account.User) client.User {
	role := "member"
	if u.Admin {
		role = "admin"
	}
	return client.User{
		ID: u.ID, Email: u.Email, Name: u.Name, Role: role, Groups: append([]string{}, u.Groups...),
		Locked: u.Locked || u.Deleting, Disabled: u.Disabled, Verified: !u.Unverified,
		BoardQuota: u.BoardQuota, MemberQuota: u.MemberQuota,
		TwoFactor: u.TwoFactor, ExpiryDigest: !u.NoExpiryDigest,
		HasPassword: u.PasswordHash != "", CreatedAt: u.CreatedAt, LastSignInAt: nilIfZero(u.SignedInAt),
		InvitedBy: u.InvitedBy, SSO: presentBinding(u.SSO),
	}
}

func (s *server) presentReset(r *account.IssuedLink) *client.PasswordLink {
	if r == nil {
		return nil
	}
	return &client.PasswordLink{
		URL: r.URL(s.Links.Domains.BaseURL(), account.ResetPath), ExpiresAt: r.ExpiresAt, Mailed: r.Mailed,
	}
}

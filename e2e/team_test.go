package e2e

import (
	"net/http"
	"net/url"
	"strings"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
)

// team is a shared workspace, with the administrator's handle on its server.
type team struct {
	*server

	slug string
}

func (s *server) team(slug string) team {
	s.t.Helper()
	_, err := s.CreateWorkspace(s.t.Context(), client.NewWorkspace{Slug: slug})
	testkit.OK(s.t, err)
	return team{s, slug}
}

// in returns a handle whose Client, but not whose raw requests, names a workspace.
func (s *server) in(slug string) *server {
	other := *s
	other.Client = s.InWorkspace(slug)
	return &other
}

// add makes a user with a role in the team, and returns their handle in its workspace.
func (t team) add(email, role string) *server {
	t.t.Helper()
	user := t.member(client.NewUser{Email: email})
	t.give(email, role)
	return user.in(t.slug)
}

func (t team) give(email, role string) {
	t.t.Helper()
	_, err := t.SetWorkspaceMember(t.t.Context(), t.slug, email, role)
	testkit.OK(t.t, err)
}

// path returns the API's path of the workspace, with more parts.
func (t team) path(parts ...string) string {
	return strings.Join(append([]string{"/workspaces", t.slug}, parts...), "/")
}

// statusOf returns what the API answers to a request such as "GET /links".
func (s *server) statusOf(request, body string) int {
	s.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	return s.api(method, path, body).status
}

// invite makes an email an owner of a team, and returns any invitation that is shown.
func (s *server) invite(into team, email string) *client.PasswordLink {
	s.t.Helper()
	m, err := s.SetWorkspaceMember(s.t.Context(), into.slug, email, "owner")
	testkit.OK(s.t, err)
	return m.Invitation
}

// accept sets a password by an invitation, and returns the status of that.
func (s *server) accept(invitation *client.PasswordLink) int {
	s.t.Helper()
	link, err := url.Parse(invitation.URL)
	testkit.OK(s.t, err)
	return s.submit(link.Path, []string{"token", link.Query().Get("token"), "password", password}).status
}

// opens reports whether a handle's key opens a private link.
func (s *server) opens(code string) bool {
	return s.visit("/"+code, "Authorization", "Bearer "+s.key).status == http.StatusFound
}

package demo

import (
	"cmp"
	"context"

	"shortlist/internal/account"
)

// The slugs of the sample workspaces. Workspace has most of the data.
const (
	Workspace = "marketing"
	product   = "product"
)

// The emails of the sample team. All but the last have the demo's password.
const (
	lead       = "marketing-lead@example.com"
	copywriter = "copywriter@example.com"
	developer  = "developer@example.com"
	// Viewer can only read the marketing workspace.
	Viewer = "analyst@example.com"
	// support has its role through a group.
	support = "support@example.com"
	// agency has yet to accept its invitation.
	agency = "agency@example.com"
)

var sampleUsers = []struct {
	email, name string
	groups      []string
}{
	{lead, "Marketing lead", []string{"staff"}},
	{copywriter, "Copywriter", []string{"staff"}},
	{developer, "Developer", []string{"staff"}},
	{Viewer, "Analyst", []string{"staff"}},
	{support, "Support", []string{"staff", "support"}},
}

var sampleWorkspaces = []struct {
	slug, name string
	roles      map[string]account.Role
	viewers    string // a group
}{
	{Workspace, "Marketing", map[string]account.Role{
		Email: account.Owner, lead: account.Owner, copywriter: account.Editor, Viewer: account.Viewer,
	}, "support"},
	{product, "Product", map[string]account.Role{Email: account.Editor, developer: account.Owner}, "staff"},
}

func (d *Data) createUsers(ctx context.Context) error {
	admin, _, err := d.Accounts.CreateUser(ctx, account.Root, account.UserFields{
		Email: new(Email), Name: new("Demo"), Admin: new(true), Password: new(Password),
	})
	d.owner = account.Caller{User: admin.ID, Email: admin.Email, Admin: true}
	d.users = map[string]int64{Email: admin.ID}
	for _, p := range sampleUsers {
		u, _, userErr := d.Accounts.CreateUser(ctx, d.owner, account.UserFields{
			Email: &p.email, Name: &p.name, Groups: &p.groups, Password: new(Password),
		})
		d.users[p.email], err = u.ID, cmp.Or(err, userErr)
	}
	return err
}

func (d *Data) createWorkspaces(ctx context.Context) (err error) {
	for _, w := range sampleWorkspaces {
		_, createErr := d.Accounts.CreateWorkspace(ctx, d.owner, account.WorkspaceFields{Slug: &w.slug, Name: &w.name})
		_, groupErr := d.Accounts.SetGroupRole(ctx, d.owner, w.slug, w.viewers, account.Viewer)
		err = cmp.Or(err, createErr, groupErr)
		for email, role := range w.roles {
			_, _, memberErr := d.Accounts.SetMember(ctx, d.owner, w.slug, email, role)
			err = cmp.Or(err, memberErr)
		}
	}
	caller, callerErr := d.caller(ctx, lead, Workspace)
	_, _, keyErr := d.Accounts.CreateKey(ctx, caller, "", account.KeyFields{
		Name: new("Game server"), Scopes: &[]string{"scores:write", "boards:read"},
	})
	return cmp.Or(err, callerErr, keyErr)
}

// invite leaves an invitation that nobody has accepted yet.
func (d *Data) invite(ctx context.Context) error {
	caller, err := d.caller(ctx, lead, Workspace)
	if err == nil {
		_, _, err = d.Accounts.SetMember(ctx, caller, Workspace, agency, account.Editor)
	}
	return err
}

// caller returns one of the sample users in a workspace, or with an empty slug in their personal one.
func (d *Data) caller(ctx context.Context, email, slug string) (account.Caller, error) {
	caller, err := d.Accounts.CallerOf(ctx, account.Identity{User: d.users[email]})
	if err != nil {
		return caller, err
	}
	return d.Accounts.InWorkspace(ctx, caller, slug)
}

package cli

import (
	"context"

	"shortlist/client"
)

type memberCommand struct {
	Add  memberAdd    `cmd:"" aliases:"set" help:"Give someone a role, or another one. An email without an account is invited."`
	List memberList   `cmd:"" aliases:"ls" help:"List the members."`
	Rm   memberRemove `cmd:"" help:"Remove members. What they have made stays."`
}

type groupCommand struct {
	Add  groupAdd    `cmd:"" aliases:"set" help:"Give everyone in a group a role, or another one."`
	List groupList   `cmd:"" aliases:"ls" help:"List the groups that have a role."`
	Rm   groupRemove `cmd:"" help:"Take groups' roles away."`
}

type roleFlag struct {
	Role string `required:"" enum:"viewer,editor,owner" placeholder:"ROLE" help:"viewer reads, editor also writes, and owner also manages members, keys and settings."`
}

type memberAdd struct {
	WorkspaceArg

	Email string `arg:"" help:"Their email."`
	roleFlag
}

func (a *memberAdd) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	m, err := server.SetWorkspaceMember(ctx, a.Slug, a.Email, a.Role)
	switch {
	case err != nil:
		return err
	case m.Invitation != nil:
		return r.printPasswordLink(c, m, m.Invitation, m.Email)
	case m.Mailed:
		defer c.remark("An invitation is being mailed to %s.", m.Email)
	case m.Status == "unverified":
		defer c.remark("%s gets the role once their email has been verified.", m.Email)
	}
	return r.print(c, m, memberRows(m.WorkspaceMember))
}

func memberRows(members ...client.WorkspaceMember) [][]string {
	rows := [][]string{{"EMAIL", "NAME", "ROLE", "STATUS"}}
	for _, m := range members {
		rows = append(rows, []string{m.Email, truncate(m.Name, 40), m.Role, m.Status})
	}
	return rows
}

type memberList struct{ WorkspaceArg }

func (l *memberList) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	members, err := collect(server.WorkspaceMembers(ctx, l.Slug))
	if err != nil {
		return err
	}
	return r.print(c, members, memberRows(members...))
}

type memberRemove struct {
	WorkspaceArg

	Emails []string `arg:"" name:"email" help:"Their emails."`
}

func (m *memberRemove) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return r.deleteEach(c, "Removed", m.Emails, func(email string) error {
		return server.RemoveWorkspaceMember(ctx, m.Slug, email)
	})
}

type workspaceLeave struct{ WorkspaceArg }

func (l *workspaceLeave) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	me, err := server.Me(ctx)
	if err != nil {
		return err
	}
	if me.Email == "" {
		return failWith(exitUsage, "this key has no account that could leave")
	}
	return r.deleteEach(c, "Left", []string{l.Slug}, func(slug string) error {
		return server.RemoveWorkspaceMember(ctx, slug, me.Email)
	})
}

type groupAdd struct {
	WorkspaceArg

	Group string `arg:"" help:"The group's name."`
	roleFlag
}

func (a *groupAdd) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	g, err := server.SetWorkspaceGroup(ctx, a.Slug, a.Group, a.Role)
	if err != nil {
		return err
	}
	return r.print(c, g, groupRows(g))
}

func groupRows(groups ...client.WorkspaceGroup) [][]string {
	rows := [][]string{{"GROUP", "ROLE"}}
	for _, g := range groups {
		rows = append(rows, []string{g.Name, g.Role})
	}
	return rows
}

type groupList struct{ WorkspaceArg }

func (l *groupList) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	groups, err := server.WorkspaceGroups(ctx, l.Slug)
	if err != nil {
		return err
	}
	return r.print(c, groups, groupRows(groups...))
}

type groupRemove struct {
	WorkspaceArg

	Groups []string `arg:"" name:"group" help:"The groups' names."`
}

func (g *groupRemove) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return r.deleteEach(c, "Removed", g.Groups, func(name string) error {
		return server.RemoveWorkspaceGroup(ctx, g.Slug, name)
	})
}

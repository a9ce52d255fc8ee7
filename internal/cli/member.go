package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"shortlist/client"
	"shortlist/internal/lib/optional"
)

type memberCommand struct {
	Add  memberAdd    `cmd:"" aliases:"set" help:"Give people a role, or another one. An email without an account is invited."`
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

	Emails []string `arg:"" name:"email" help:"Their emails."`
	roleFlag
}

func (a *memberAdd) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if len(a.Emails) > 1 {
		return a.addSeveral(ctx, c, r, server)
	}
	m, err := server.SetWorkspaceMember(ctx, a.Slug, a.Emails[0], a.Role)
	if err != nil {
		return err
	}
	if m.Invitation != nil {
		return r.printPasswordLink(c, m, m.Invitation, m.Email)
	}
	defer remarkOnNewMember(c, &m)
	return r.print(c, m, memberRows(m.WorkspaceMember))
}

// addSeveral goes on after an error, and returns all errors at the end.
func (a *memberAdd) addSeveral(ctx context.Context, c console, r *remote, server *client.Client) (failures error) {
	added, rows := []client.AddedMember{}, [][]string{{"EMAIL", "ROLE", "STATUS", "INVITATION"}}
	for _, email := range a.Emails {
		m, err := server.SetWorkspaceMember(ctx, a.Slug, email, a.Role)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", email, err))
			continue
		}
		remarkOnNewMember(c, &m)
		added, rows = append(added, m), append(rows, []string{m.Email, m.Role, m.Status, optional.Value(m.Invitation).URL})
	}
	if slices.ContainsFunc(added, func(m client.AddedMember) bool { return m.Invitation != nil && !m.Mailed }) {
		defer c.remark("Send each invitation to its person alone.")
	}
	return errors.Join(failures, r.print(c, added, rows))
}

func remarkOnNewMember(c console, m *client.AddedMember) {
	if m.Mailed {
		c.remark("An invitation is being mailed to %s.", m.Email)
	} else if m.Status == "unverified" {
		c.remark("%s gets the role once their email has been verified.", m.Email)
	}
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
	if err := r.print(c, members, memberRows(members...)); err != nil || r.JSON {
		return err
	}
	groups, err := server.WorkspaceGroups(ctx, l.Slug)
	for _, g := range groups {
		c.remark("Everyone in the group %s also has the role %s.", g.Name, g.Role)
	}
	return err
}

type memberRemove struct {
	WorkspaceArg

	Emails []string `arg:"" name:"email" help:"Their emails."`
}

func (m *memberRemove) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return r.deleteEach(c, "Removed", m.Emails, func(email string) error {
		return removeMember(ctx, c, server, m.Slug, email)
	})
}

// removeMember takes away someone's own role, and says if they still have access.
func removeMember(ctx context.Context, c console, server *client.Client, slug, email string) error {
	kept, err := server.RemoveWorkspaceMember(ctx, slug, email)
	if kept != "" {
		c.remark("%s still has the role %s in %s, through a group or as an administrator.", email, kept, slug)
	}
	return err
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
		return removeMember(ctx, c, server, slug, me.Email)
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

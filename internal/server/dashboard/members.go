package dashboard

import (
	"cmp"
	"slices"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
)

// This file has the page of a workspace's members and groups.

// teamView is one of the pages that manage a shared workspace.
func teamView(template, title string, data any) *view {
	return &view{Template: template, Title: title, Section: "team", Data: data}
}

// team reads the shared workspace that the page's path names, afresh. The user must have at least a role in it.
func (v *viewContext) team(needed account.Role) (account.Workspace, error) {
	w, err := v.Accounts.Workspace(v.Context(), v.Caller, v.PathValue("slug"))
	return w, cmp.Or(err, v.Caller.RequireRole(w.ID, needed, account.ErrWorkspaceNotFound))
}

func teamPath(slug string) string { return "/-/workspaces/" + slug }

type memberList struct {
	Invite, AddGroup *form
	Members          []shownMember
	Next             string
	Groups           []account.GroupRole
	NextGroup        string // the name of the first group that is not shown, or ""
	MayLeave         bool   // the user has a role of their own, rather than only through a group
}

type shownMember struct {
	account.Member

	// ByGroup is the group that gives the member the highest role, if any gives one. That role outlasts their own.
	ByGroup account.GroupRole
}

// MayInviteAgain reports whether an owner can replace the member's invitation once it has expired.
func (m shownMember) MayInviteAgain() bool { return m.Invited && m.Unverified }

// bestGroup returns the group that gives a user the highest role. Its Role is Outsider if none gives any.
func bestGroup(u *account.User, groups []account.GroupRole) (best account.GroupRole) {
	for _, g := range groups {
		if g.Role > best.Role && !u.Unverified && slices.Contains(u.Groups, g.Name) {
			best = g
		}
	}
	return best
}

func membersPage(v *viewContext) (*view, error) {
	slug, editor := v.PathValue("slug"), formValues("role", account.Editor.String())
	list := memberList{Invite: v.form("invite", editor), AddGroup: v.form("add-group", editor)}
	members, next, err := v.Accounts.Members(v.Context(), v.Caller, slug, v.Query("cursor"), pageSize)
	if err != nil {
		return nil, err
	}
	groups, err := v.Accounts.GroupRoles(v.Context(), v.Caller, slug)
	if err != nil {
		return nil, err
	}
	for _, m := range members {
		list.Members = append(list.Members, shownMember{m, bestGroup(&m.User, groups)})
	}
	list.Next = next
	list.Groups = slices.DeleteFunc(groups, func(g account.GroupRole) bool { return g.Name < v.Query("group") })
	if len(list.Groups) > pageSize {
		list.Groups, list.NextGroup = list.Groups[:pageSize], list.Groups[pageSize].Name
	}
	_, err = v.Accounts.Member(v.Context(), v.Caller, slug, v.Caller.Email)
	if list.MayLeave = err == nil; fault.Is(err, fault.NotFound) {
		err = nil
	}
	return teamView("members", "Members", list), err
}

// withArticle returns a role as in "an editor".
func withArticle(role account.Role) string {
	if role == account.Viewer {
		return "a viewer"
	}
	return "an " + role.String()
}

// changeRole also sends a new invitation, if the member's has expired or the server sends mail.
func changeRole(v *viewContext) error {
	m, err := v.Accounts.Member(v.Context(), v.Caller, v.PathValue("slug"), v.PostFormValue("email"))
	role, roleErr := account.ParseRole(v.PostFormValue("role"))
	if err = cmp.Or(err, roleErr); err != nil {
		return err
	}
	if m.ID == v.Caller.User && role < m.Role && !v.Caller.Admin {
		if err := v.confirm("Give up being an owner?", "You will be "+withArticle(role)+
			", and only another owner or an administrator can change that.", "Change my role"); err != nil {
			return err
		}
	}
	m, invitation, err := v.Accounts.SetMember(v.Context(), v.Caller, v.PathValue("slug"), m.Email, role)
	if err != nil {
		return err
	}
	return v.showOutcome(v.outcomeOf(&m, invitation))
}

// removeMember takes a member's own role away, and says if they keep one through a group.
func removeMember(v *viewContext) error {
	m, remains, err := v.memberToRemove(v.PostFormValue("email"), account.Owner)
	if err != nil {
		return err
	}
	if m.ID == v.Caller.User {
		return leaveWorkspace(v)
	}
	text := "They lose their access to " + v.Workspace.Name + " at once. The links and keys that they made here stay."
	done := "Removed " + m.Email + "."
	if remains != "" {
		text = "They lose the role of their own, but are still " + remains + "."
	}
	if err := v.confirm("Remove "+m.Email+"?", text, "Remove"); err != nil {
		return err
	}
	if _, err = v.Accounts.RemoveMember(v.Context(), v.Caller, v.PathValue("slug"), m.Email); err == nil && remains != "" {
		return v.reloadWithWarning(done + " They are still " + remains + ".")
	}
	return v.reloadAfter(err, done)
}

func leaveWorkspace(v *viewContext) error {
	m, remains, err := v.memberToRemove(v.Caller.Email, account.Viewer)
	if err != nil {
		return err
	}
	text := "You lose your access, and only an owner can let you back in. The links that you made here stay."
	if remains != "" {
		text = "You lose the role of your own, but are still " + remains + "."
	}
	if err := v.confirm("Leave "+v.Workspace.Name+"?", text, "Leave"); err != nil {
		return err
	}
	if _, err = v.Accounts.RemoveMember(v.Context(), v.Caller, v.PathValue("slug"), m.Email); err == nil && remains != "" {
		return v.reloadWithWarning("You have no role of your own here any more, but are still " + remains + ".")
	}
	return v.redirectAfter(err, v.PagePath("", workspaceParam, account.PersonalSlug),
		"You have left "+v.Workspace.Name+".")
}

// memberToRemove returns a member, and what would still let them in without a role of their own, or "". The user needs
// a role to remove them.
func (v *viewContext) memberToRemove(email string, needed account.Role) (m account.Member, remains string, _ error) {
	w, err := v.team(needed)
	if err != nil {
		return m, "", err
	}
	m, err = v.Accounts.Member(v.Context(), v.Caller, w.Slug, email)
	groups, groupsErr := v.Accounts.GroupRoles(v.Context(), v.Caller, w.Slug)
	if g := bestGroup(&m.User, groups); m.Admin {
		remains = "an administrator of the whole server"
	} else if g.Role != account.Outsider {
		remains = withArticle(g.Role) + " through the group “" + g.Name + "”"
	}
	return m, remains, cmp.Or(err, groupsErr)
}

func setGroupRole(v *viewContext) error {
	role, err := account.ParseRole(v.PostFormValue("role"))
	if err != nil {
		return err
	}
	g, err := v.Accounts.SetGroupRole(v.Context(), v.Caller, v.PathValue("slug"), v.PostFormValue("group"), role)
	return v.reloadAfter(fault.RenameField(err, "name", "group"),
		"Everyone in the group “"+g.Name+"” is now "+withArticle(role)+".")
}

func removeGroup(v *viewContext) error {
	w, err := v.team(account.Owner)
	if err != nil {
		return err
	}
	group := v.PostFormValue("group")
	if err := v.confirm("Remove the group “"+truncate(80, group)+"”?", "Its users lose their access to "+w.Name+
		" at once, unless they have a role of their own or through another group.", "Remove"); err != nil {
		return err
	}
	if _, err := v.Accounts.SetGroupRole(v.Context(), v.Caller, w.Slug, group, account.Outsider); err != nil {
		return err
	}
	next := v.URL.RequestURI()
	if now, err := v.Caller.Current(v.Context()); err == nil && now.RoleIn(w.ID) == account.Outsider {
		next = v.PagePath("", workspaceParam, account.PersonalSlug)
	}
	return v.redirectAfter(nil, next, "Removed the group “"+group+"”.")
}

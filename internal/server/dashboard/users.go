package dashboard

import (
	"net/url"
	"strings"

	"shortlist/internal/account"
)

func usersPage(v *viewContext) (_ *view, err error) {
	if email := strings.TrimSpace(v.Query("email")); email != "" {
		u, err := v.Accounts.UserByEmail(v.Context(), "email", email)
		if err == nil {
			v.Redirect("/-/users/" + formatNumber(u.ID))
			return nil, nil
		}
		v.formError = v.setError(err)
	}
	list := &listPage[account.User]{Form: v.form("invite", nil)}
	if group := v.Query("group"); group != "" {
		list.Items, list.Next, err = v.Accounts.UsersInGroup(v.Context(), v.Caller, group, v.Query("cursor"), pageSize)
	} else {
		list.Items, list.Next, err = v.Accounts.Users(v.Context(), v.Caller, v.Query("cursor"), pageSize)
	}
	return settingsView("users", "Users", list), err
}

func userValues(u *account.User) url.Values {
	return formValues(
		"email", u.Email, "name", u.Name,
		"admin", checkbox(u.Admin), "groups", joinList(u.Groups),
		"locked", checkbox(u.Locked || u.Deleting), "disabled", checkbox(u.Disabled), "verified", checkbox(!u.Unverified),
		"board_quota", formatLimit(u.BoardQuota), "member_quota", formatLimit(u.MemberQuota),
	)
}

func formatLimit(limit *int64) string {
	if limit == nil {
		return ""
	}
	return formatNumber(*limit)
}

// userFields returns what the posted form changes of a user.
func (in *input) userFields() (account.UserFields, error) {
	f := account.UserFields{
		Email: in.text("email"), Name: in.text("name"), Admin: in.flag("admin"), Groups: in.list("groups"),
		Locked: in.flag("locked"), Disabled: in.flag("disabled"), Verified: in.flag("verified"),
		BoardQuota: in.limit("board_quota"), MemberQuota: in.limit("member_quota"),
	}
	return f, in.err
}

func inviteUser(v *viewContext) error {
	f, err := v.input(userValues(&account.User{})).userFields()
	if err != nil {
		return err
	}
	f.Verified = nil // this form has no such field
	u, invitation, err := v.Accounts.CreateUser(v.Context(), v.Caller, f)
	if err == nil {
		v.showResetLink("Invite "+u.Email, invitation)
	}
	return err
}

func (v *viewContext) showResetLink(title string, r *account.IssuedLink) {
	v.showSecret(title, secret{Text: v.aboutResetLink(r), Value: r.URL(v.Links.Domains.BaseURL(), account.ResetPath)})
}

// aboutResetLink says what to do with an invitation or a reset link.
func (v *viewContext) aboutResetLink(r *account.IssuedLink) string {
	lead := "Send them this link"
	if r.Mailed {
		lead = "A mail is on its way to them. If it does not arrive, send them this link"
	}
	if v.Accounts.NoPasswords {
		return lead + ", which leads to single sign-on."
	}
	return lead + ", by which they choose a password. It works once, until " + v.ExactTime(r.ExpiresAt).Text +
		", and is shown only now."
}

func (v *viewContext) user() (account.User, error) {
	return v.Accounts.User(v.Context(), v.Caller, v.PathValue("user"))
}

// maxShownMemberships is how many of their workspaces a user's page names.
const maxShownMemberships = 100

func userPage(v *viewContext) (*view, error) {
	u, err := v.user()
	if err != nil {
		return nil, err
	}
	workspaces, total, err := v.Accounts.Memberships(v.Context(), v.Caller, &u, maxShownMemberships)
	return settingsView("user", u.Email, struct {
		User           *account.User
		First          bool // the root user, who cannot be deleted
		Edit, Delete   *form
		Workspaces     []account.Membership
		MoreWorkspaces int
	}{
		&u, u.ID == account.Root.User, v.form("edit", userValues(&u)), v.form("delete", nil),
		workspaces, total - len(workspaces),
	}), err
}

func editUser(v *viewContext) error {
	u, err := v.user()
	if err == nil {
		err = v.mergeEdits(userValues(&u))
	}
	if err != nil {
		return err
	}
	in, path := v.input(userValues(&u)), "/-/users/"+formatNumber(u.ID)
	f, err := in.userFields()
	if err != nil || !in.changed {
		return v.saved(err, in)
	}
	verifies := u.Unverified && f.Verified != nil && *f.Verified
	if verifies && u.InvitedBy != "" && !u.NeverUsed() {
		if err := v.confirm("Vouch for whoever holds this account?", u.InvitedBy+" invited "+u.Email+
			", and could have used the invitation themselves. Whoever has used it keeps their password and keys, and gets "+
			"all that is shared with this email. If you are not sure who that is, go back and make a link to set a "+
			"password, and send it to the owner of the address: using it evicts anyone else.", "Verify"); err != nil {
			return err
		}
	}
	if u, err = v.Accounts.EditUser(v.Context(), v.Caller, v.PathValue("user"), f); err != nil {
		return err
	}
	if u.ID == v.Caller.User && !u.Admin {
		return v.redirectAfter(nil, "/-/account", "Saved. You are no longer an administrator.")
	}
	obstacles := userObstacles(&u)
	if verifies && u.NeverUsed() && !v.Accounts.SendsMail() && !v.Accounts.NoPasswords {
		obstacles += " Their invitation has ended, since someone else may have kept it. Make them a new link."
	}
	if obstacles != "" {
		return v.redirectWithWarning(path, "Saved."+obstacles)
	}
	return v.redirectAfter(nil, path, "Saved.")
}

func resetPassword(v *viewContext) error {
	reset, err := v.Accounts.NewResetLink(v.Context(), v.Caller, v.PathValue("user"))
	if err == nil {
		v.showResetLink("A link to set a password", reset)
	}
	return err
}

func signUserOut(v *viewContext) error {
	ended, err := v.Accounts.SignOutEverywhere(v.Context(), v.Caller, v.PathValue("user"))
	if ended == 0 {
		return v.reloadAfter(err, "They were not signed in anywhere.")
	}
	return v.reloadAfter(err, "They are signed out everywhere.")
}

func unbindUser(v *viewContext) error {
	if err := v.confirm("Remove the binding?", "They are signed out, and lose the provider's groups. Whoever next "+
		"signs in through the provider with their email gets this account.", "Remove the binding"); err != nil {
		return err
	}
	return v.reloadAfter(v.Accounts.Unbind(v.Context(), v.Caller, v.PathValue("user")), "The binding is removed.")
}

// deleteUser uses v.Serving as its context, since handing millions of links over can outlast a request's own.
func deleteUser(v *viewContext) error {
	u, err := v.user()
	if err != nil {
		return err
	}
	heir := account.Heir{
		Email: strings.TrimSpace(v.PostFormValue("transfer_to")), KeepDisabled: v.PostForm.Has("keep_disabled"),
	}
	text := "Their keys and sign-ins end. "
	if heir.Email != "" {
		text += "Their personal links and boards go to " + heir.Email + ". "
	}
	if heir.Email != "" && u.Disabled && !heir.KeepDisabled {
		text += "Their links will work again. "
	}
	if err := v.confirm("Delete "+u.Email+"?", text+"This cannot be undone; locking them can.",
		"Delete the user"); err != nil {
		return err
	}
	err = v.Handovers.DeleteUser(v.Serving, v.Caller, v.PathValue("user"), heir)
	return v.redirectAfter(err, "/-/users", "Deleted "+u.Email+".")
}

func groupsPage(v *viewContext) (_ *view, err error) {
	list := &listPage[account.Group]{Form: v.form("join", nil)}
	list.Items, list.Next, err = v.Accounts.Groups(v.Context(), v.Caller, v.Query("cursor"), pageSize)
	return settingsView("groups", "Groups", list), err
}

func joinGroup(v *viewContext) error {
	group := strings.TrimSpace(v.PostFormValue("group"))
	u, changed, err := v.Accounts.SetMembership(v.Context(), v.Caller, v.PostFormValue("email"), group, true)
	if err != nil {
		return err
	}
	text := u.Email + " is now in the group “" + group + "”."
	if !changed {
		text = "Nothing was changed, since " + u.Email + " is in the group “" + group + "” already."
	}
	if obstacles := userObstacles(&u); obstacles != "" || !changed {
		return v.reloadWithWarning(text + obstacles)
	}
	return v.reloadAfter(nil, text)
}

func leaveGroup(v *viewContext) error {
	group := v.PostFormValue("group")
	u, changed, err := v.Accounts.SetMembership(v.Context(), v.Caller, v.PostFormValue("email"), group, false)
	if err == nil && !changed {
		return v.reloadWithWarning("Nothing was changed, since " + u.Email + " is not in the group “" + group + "”.")
	}
	return v.reloadAfter(err, u.Email+" has left the group “"+group+"”.")
}

// userObstacles says what keeps a user from signing in or from opening shared links. Each sentence follows a space.
func userObstacles(u *account.User) (text string) {
	if u.Disabled {
		text += " Their account is disabled, so they cannot sign in and their links do not work."
	}
	if u.Locked || u.Deleting {
		text += " Their account is locked, so they cannot sign in."
	}
	if u.Unverified {
		text += " Their email is not confirmed, so no private link is shared with them."
	}
	return text
}

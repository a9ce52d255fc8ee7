package dashboard

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"shortlist/internal/account"
	"shortlist/internal/board"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/paging"
	"shortlist/internal/link"
)

// This file has the list of workspaces, which for an administrator is the overview of the server, and a workspace's
// settings.

type workspaceList struct {
	account.Overview // someone who is no administrator gets only the workspaces, without counts

	Links  link.Matches // in all workspaces
	Create *form
}

func workspacesPage(v *viewContext) (_ *view, err error) {
	list := workspaceList{Create: v.form("create", formValues("join", checkbox(true)))}
	cursor, start := v.Query("cursor"), strings.ToLower(strings.TrimSpace(v.Query("slug")))
	if cursor == "" && start != "" {
		cursor = paging.From(start)
	}
	if v.Caller.Admin {
		err = list.readOverview(v, cursor)
	} else {
		var workspaces []account.Workspace
		workspaces, list.Next, err = v.Accounts.Workspaces(v.Context(), v.Caller, true, cursor, pageSize)
		for _, w := range workspaces {
			list.Items = append(list.Items, account.WorkspaceSummary{Workspace: w})
		}
	}
	differs := func(w account.WorkspaceSummary) bool { return !strings.HasPrefix(w.Slug, start) }
	if i := slices.IndexFunc(list.Items, differs); i >= 0 {
		list.Items, list.Next = list.Items[:i], ""
	}
	return settingsView("workspaces", "Workspaces", list), err
}

func (list *workspaceList) readOverview(v *viewContext, cursor string) error {
	inAll, err := v.Accounts.InWorkspace(v.Context(), v.Caller, account.AllSlug)
	if err != nil {
		return err
	}
	if list.Overview, err = v.Accounts.Overview(v.Context(), v.Caller, cursor, pageSize); err != nil {
		return err
	}
	list.Links, err = v.Links.CountMatchesQuickly(v.Context(), inAll, link.Query{})
	return err
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

func createWorkspace(v *viewContext) error {
	name := strings.TrimSpace(v.PostFormValue("name"))
	slug := cmp.Or(strings.TrimSpace(v.PostFormValue("slug")),
		strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(name), "-"), "-"))
	w, err := v.Accounts.CreateWorkspace(v.Context(), v.Caller, account.WorkspaceFields{Slug: &slug, Name: &name})
	if err != nil {
		return err
	}
	if v.PostForm.Has("join") {
		if _, _, err := v.Accounts.SetMember(v.Context(), v.Caller, w.Slug, v.Caller.Email, account.Owner); err != nil {
			return v.redirectWithWarning(teamPath(w.Slug),
				"The workspace is made, but you are not yet a member. "+v.partError(err))
		}
	}
	return v.redirectAfter(nil, teamPath(w.Slug), "The workspace is ready. Now invite its members.")
}

// workspaceValues returns what the form of a workspace's settings holds at first. Only an administrator's has quotas.
func (v *viewContext) workspaceValues(w *account.Workspace) url.Values {
	values := formValues("name", w.Name, "slug", w.Slug)
	if v.Caller.Admin {
		values.Set("quota.creates", formatLimit(w.Quota.Creates))
		values.Set("board_quota", formatLimit(w.BoardQuota))
		values.Set("member_quota", formatLimit(w.MemberQuota))
		if w.Quota.Per != 0 {
			values.Set("quota.per", duration.Format(w.Quota.Per))
		}
	}
	return values
}

type workspaceSettings struct {
	Form    *form
	Creates *account.Usage // nil unless the workspace has a quota on new links
	Boards  board.Usage
}

func workspaceSettingsPage(v *viewContext) (*view, error) {
	w, err := v.team(account.Owner)
	if err != nil {
		return nil, err
	}
	s := workspaceSettings{Form: v.form("edit", v.workspaceValues(&w))}
	if s.Boards, err = v.Boards.Usage(v.Context(), v.Caller); err == nil && w.Quota.Creates != nil {
		s.Creates, err = v.Accounts.QuotaOnCreates(v.Context(), v.Caller)
	}
	return teamView("workspace-settings", "Team settings", s), err
}

func editWorkspace(v *viewContext) error {
	w, err := v.team(account.Owner)
	if err == nil {
		err = v.mergeEdits(v.workspaceValues(&w))
	}
	if err != nil {
		return err
	}
	in := v.input(v.workspaceValues(&w))
	f := account.WorkspaceFields{
		Name: in.text("name"), Slug: in.text("slug"), Creates: in.limit("quota.creates"), Per: in.text("quota.per"),
		BoardQuota: in.limit("board_quota"), MemberQuota: in.limit("member_quota"),
	}
	if in.err != nil || !in.changed {
		return v.saved(in.err, in)
	}
	w, err = v.Accounts.EditWorkspace(v.Context(), v.Caller, w.Slug, f)
	return v.redirectAfter(err, teamPath(w.Slug)+"/settings", "Saved.")
}

func deleteWorkspace(v *viewContext) error {
	w, err := v.team(account.Owner)
	if err != nil {
		return err
	}
	if err := v.confirm("Delete "+w.Name+"?", "Its members lose their roles, its keys stop working, its statistics "+
		"are gone, and its deleted links cannot be restored. This cannot be undone.", "Delete the workspace"); err != nil {
		return err
	}
	return v.redirectAfter(v.Accounts.DeleteWorkspace(v.Context(), v.Caller, w.Slug),
		v.PagePath("", workspaceParam, account.PersonalSlug), "Deleted "+w.Name+".")
}

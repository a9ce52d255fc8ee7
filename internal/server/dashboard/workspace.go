package dashboard

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"shortlist/internal/account"
	"shortlist/internal/lib/duration"
	"shortlist/internal/link"
	"shortlist/internal/server/page"
)

// A page's workspace is in its URL, so that each tab has its own, and a URL opens the same view for a colleague. A
// cookie remembers the last one, but only decides where a GET that names none is redirected to. It never decides where
// a form writes.
const workspaceParam = "workspace"

// needsNoWorkspace matches the paths that take no workspaceParam: those of one thing, which belongs to a workspace
// already, and those outside the dashboard.
var needsNoWorkspace = regexp.MustCompile(
	`^/-/((links|shares|boards|jobs|webhooks|workspaces)/|sign-in|report$)|^/[^-]`)

// shownWorkspace is the workspace that a page is in.
type shownWorkspace struct{ account.Workspace }

// All reports whether this is an administrator's view of every workspace.
func (w shownWorkspace) All() bool { return w.Slug == account.AllSlug }

// Role returns the user's role in the page's workspace.
func (v *viewContext) Role() account.Role { return v.Caller.RoleIn(v.Workspace.ID) }

// MayEdit reports whether the user may change the links and boards of the page's workspace.
func (v *viewContext) MayEdit() bool { return v.Role() >= account.Editor }

// MayCreate reports whether the user may add links and boards to the page's workspace.
func (v *viewContext) MayCreate() bool { return v.MayEdit() && !v.Workspace.All() }

// IsOwner reports whether the user may manage the members, keys and settings of the page's workspace.
func (v *viewContext) IsOwner() bool { return v.Role() == account.Owner }

// findWorkspace gives the page its workspace. On a page that is inWorkspace, the caller then names it too, and may
// instead have been redirected to the one that they used last. Any other page only passes it on to the navigation.
func (v *viewContext) findWorkspace(needed access) error {
	if !v.Caller.Known() {
		return nil
	}
	v.Workspace.Workspace = account.Workspace{ID: v.Caller.User, Slug: account.PersonalSlug}
	slug, last := cmp.Or(v.PathValue("slug"), v.Query(workspaceParam)), v.SiteCookie(page.WorkspaceCookie)
	if needed != inWorkspace {
		_, _ = v.enterWorkspace(cmp.Or(slug, last)) // the page does not depend on it
		return nil
	}
	opened := !v.Posted() && v.part() == ""
	if slug == "" && opened && v.Query("user") == "" && v.returnToWorkspace(last) {
		v.Redirect(v.URL.RequestURI())
		v.responded = true
		return nil
	}
	caller, err := v.enterWorkspace(cmp.Or(slug, v.workspaceSlug()))
	if err != nil {
		return err
	}
	if v.Caller = caller; opened && !v.Workspace.All() && v.workspaceSlug() != last {
		v.SetSiteCookie(page.WorkspaceCookie, v.workspaceSlug(), duration.Year)
	}
	return nil
}

// enterWorkspace makes a workspace the page's, and returns a caller who names it. An empty slug changes nothing.
func (v *viewContext) enterWorkspace(slug string) (account.Caller, error) {
	caller, err := v.Accounts.InWorkspace(v.Context(), v.Caller, slug)
	if err == nil && slug != "" {
		v.Workspace = shownWorkspace{caller.NamedWorkspace()}
	}
	return caller, err
}

// enterWorkspaceOf makes the owner of what the page shows its workspace. The caller has been allowed to read that.
func (v *viewContext) enterWorkspaceOf(owner int64) error {
	w, err := v.Accounts.WorkspaceByID(v.Context(), owner)
	if err == nil && !w.Deleted {
		v.Workspace = shownWorkspace{Workspace: w}
	}
	return err
}

// returnToWorkspace enters the workspace that the user was last in, and reports whether that is a shared one. If there
// is none that they can open, someone who has nothing personal starts in a shared workspace of theirs.
func (v *viewContext) returnToWorkspace(last string) bool {
	if _, err := v.enterWorkspace(last); err == nil && last != "" {
		return v.Workspace.Shared()
	}
	if v.URL.Path != page.HomePath || v.HasQuery() || !v.Caller.IsMember() || !v.personalIsEmpty() {
		return false
	}
	w, err := v.Accounts.MainWorkspace(v.Context(), v.Caller)
	return err == nil && w.Shared() && v.enterWorkspaceOf(w.ID) == nil && v.Workspace.Shared()
}

// personalIsEmpty reports whether the user's personal workspace is known to have neither links nor boards.
func (v *viewContext) personalIsEmpty() bool {
	caller, err := v.Accounts.InWorkspace(v.Context(), v.Caller, account.PersonalSlug)
	if err != nil {
		return false
	}
	if own, err := v.Links.List(v.Context(), caller, link.Query{Limit: 1}); err != nil || len(own.Links) > 0 {
		return false
	}
	boards, _, err := v.Boards.List(v.Context(), caller, "", 1)
	return err == nil && len(boards) == 0
}

// workspaceSlug returns what the page's URLs have as workspaceParam. That is "" for someone with only a personal one.
func (v *viewContext) workspaceSlug() string {
	if v.Workspace.Slug == account.PersonalSlug && v.Query(workspaceParam) != account.PersonalSlug && !v.hasSwitcher() {
		return ""
	}
	return v.Workspace.Slug
}

// withWorkspace adds the page's workspace to a path, unless that names one or needs none.
func (v *viewContext) withWorkspace(path string) string {
	path, fragment, hasFragment := strings.Cut(path, "#")
	bare, rawQuery, _ := strings.Cut(path, "?")
	query, _ := url.ParseQuery(rawQuery) // a page would not read the pairs that this leaves out either
	if query.Get(workspaceParam) == "" && !needsNoWorkspace.MatchString(bare) && v.workspaceSlug() != "" {
		path = withQuery(bare, query, workspaceParam, v.workspaceSlug())
	}
	if hasFragment {
		return path + "#" + fragment
	}
	return path
}

// Redirect sends the browser to a path on this site, in the page's workspace.
func (v *viewContext) Redirect(path string) { v.Request.Redirect(v.withWorkspace(path)) }

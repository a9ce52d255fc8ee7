package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"shortlist/internal/account"
	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
)

// maxMoveChoices bounds the workspaces that the page for a move lists. Any other is named by typing its slug.
const maxMoveChoices = 50

// moveQuestion is the page that asks where to move something. It posts the form that has led to it again.
type moveQuestion struct {
	confirmation

	Form    *form
	Choices []account.Workspace
	More    bool
}

// MayMove reports whether the user has anywhere to move something of the page's workspace, given whether they made it.
func (v *viewContext) MayMove(madeIt bool) bool {
	return v.MayEdit() && v.hasSwitcher() && (v.switchable.more || len(v.moveChoices(v.switchable.some, madeIt)) > 0)
}

// Made reports whether the user made a link.
func (v *viewContext) Made(l *link.Link) bool { return l.MadeBy() == v.Caller.Maker() }

// moveChoices returns those of some shared workspaces, and the personal one, that the user may move something to.
func (v *viewContext) moveChoices(shared []account.Workspace, madeIt bool) []account.Workspace {
	choices := slices.Clone(shared)
	if v.Caller.MayMoveToPersonal(v.Workspace.Workspace, madeIt) {
		choices = append(choices, account.Workspace{ID: v.Caller.User, Slug: account.PersonalSlug, Name: "Personal"})
	}
	return slices.DeleteFunc(choices, func(w account.Workspace) bool {
		return w.Slug == v.Workspace.Slug || v.Caller.RoleIn(w.ID) < account.Editor
	})
}

// chooseWorkspace returns the workspace that the posted form moves something to. Until the user has chosen one that
// they may edit, it shows the page that asks, and returns errUnconfirmed.
func (v *viewContext) chooseWorkspace(title, text string, madeIt bool) (account.Workspace, error) {
	typed := strings.TrimSpace(v.PostFormValue("other"))
	if slug := cmp.Or(typed, v.PostFormValue("to")); slug != "" {
		caller, err := v.Accounts.InWorkspace(v.Context(), v.Caller, slug)
		if err = cmp.Or(err, caller.RequireHere(account.WriteLinks)); err == nil {
			return caller.NamedWorkspace(), nil
		}
		v.formError = v.setError(err)
	} else if v.PostForm.Has("asked") {
		v.formError = v.setError(fault.Required.New("choose a workspace"))
	}
	shared, err := v.sharedWorkspaces(maxMoveChoices)
	if err != nil {
		return account.Workspace{}, err
	}
	again := maps.Clone(v.PostForm)
	again.Del("to")
	again.Del("other")
	again.Set("asked", "yes")
	v.render(&view{Template: "move", Title: title, Data: moveQuestion{
		confirmation{Text: text, Values: again},
		v.form(v.PostFormValue("do"), nil), v.moveChoices(shared.some, madeIt), shared.more,
	}})
	return account.Workspace{}, errUnconfirmed
}

// prepareMove completes a bulk move, and its texts, with the workspace that the user chooses.
func (v *viewContext) prepareMove(action *bulkAction, change *link.BulkChange) error {
	what, madeAll := "the links that match", false
	if keys := v.PostForm["link"]; !v.PostForm.Has("matching") {
		if what = plural("link", int64(len(keys))); len(keys) == 1 {
			_, what, _ = strings.Cut(keys[0], "/")
		}
		madeAll = !v.Caller.MayMoveToPersonal(v.Workspace.Workspace, false) && v.madeAll(keys)
	}
	to, err := v.chooseWorkspace("Move "+truncate(80, what), "Short links keep working, and take their statistics "+
		"along. Only the members of the new workspace can then see and edit them.", madeAll)
	name := strings.ReplaceAll(to.Name, "%", "%%")
	change.To, action.question, action.done = to.Slug, "Move %s to "+name+"?", "Moved %s to "+name+"."
	return err
}

// madeAll reports whether the user made all of the links with some keys.
func (v *viewContext) madeAll(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool {
		domain, code, _ := strings.Cut(key, "/")
		l, err := v.Links.Get(v.Context(), v.Caller, domain, code)
		return err != nil || !v.Made(&l)
	})
}

func moveBoard(v *viewContext) error {
	b, err := v.board()
	if err = cmp.Or(err, v.Caller.RequireRole(b.Owner, account.Editor, nil)); err != nil {
		return err
	}
	to, err := v.chooseWorkspace("Move "+b.Name, "The board keeps its name and its scores. A key that does not reach "+
		"the new workspace can no longer send scores to it.", false)
	if err == nil {
		_, err = v.Boards.Edit(v.Context(), v.Caller, b.Name, board.Changes{Workspace: &to.Slug})
	}
	return v.reloadAfter(err, "Moved "+b.Name+" to "+to.Name+".")
}

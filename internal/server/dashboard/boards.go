package dashboard

import (
	"net/url"
	"strings"

	"shortlist/internal/account"
	"shortlist/internal/board"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
)

func boardPath(name string) string { return "/-/boards/" + name }

// board returns the board that the page is about, and puts the page in its workspace.
func (v *viewContext) board() (board.Board, error) {
	b, err := v.Boards.Get(v.Context(), v.Caller, v.PathValue("name"))
	if err == nil {
		err = v.enterWorkspaceOf(b.Owner)
	}
	return b, err
}

type boardList struct {
	Form   *form
	Boards []board.Board
	Next   string
	Usage  board.Usage
}

func boardsPage(v *viewContext) (_ *view, err error) {
	list := &boardList{Form: v.form("create", formValues("zone", v.Now.Location().String()))}
	list.Boards, list.Next, err = v.Boards.List(v.Context(), v.Caller, v.Query("cursor"), pageSize)
	if err == nil && v.Caller.WorkspaceOrAll() != account.AllWorkspaces {
		list.Usage, err = v.Boards.Usage(v.Context(), v.Caller)
	}
	return &view{Template: "boards", Title: "Boards", Section: "boards", Data: list}, err
}

func createBoard(v *viewContext) error {
	value := func(name string) string { return strings.TrimSpace(v.PostFormValue(name)) }
	b, err := v.Boards.Create(v.Context(), v.Caller, board.Draft{
		Name: value("name"), Period: value("period"), Zone: value("zone"),
		Scoring: board.Scoring{
			Operator: board.Operator(value("operator")), Order: board.Order(value("order")), Ties: board.Ties(value("ties")),
		},
		Changes: board.Changes{Public: new(v.PostForm.Has("public"))},
	})
	err = fault.RenameField(err, "tz", "zone")
	return v.redirectAfter(err, boardPath(b.Name), "The board is ready for its first score.")
}

// Summary says in a few words how a board works.
func (*viewContext) Summary(b board.Board) string {
	words := map[string]string{
		"all": "All time", "day": "Daily", "week": "Weekly", "month": "Monthly",
		"sum": "scores add up", "best": "best score counts",
		"set": "latest score counts", "desc": "highest first", "asc": "lowest first",
	}
	return strings.Join([]string{words[string(b.Unit)], words[string(b.Operator)], words[string(b.Order)]}, " · ")
}

type boardSettings struct {
	Board     board.Board
	Form, Ban *form
	Screen    string // the absolute URL of the big screen
	Bans      []string
	Next      string
}

func boardValues(b *board.Board) url.Values {
	values := formValues("public", checkbox(b.Public))
	if b.Grace != board.Endless && b.Unit != board.AllTime { // without periods, the form has no such field
		values.Set("grace", duration.Format(b.Grace))
	}
	return values
}

func boardSettingsPage(v *viewContext) (*view, error) {
	b, err := v.board()
	if err != nil {
		return nil, err
	}
	s := &boardSettings{
		Board:  b,
		Form:   v.form("edit", boardValues(&b)),
		Ban:    v.form("ban", nil),
		Screen: v.Links.Domains.BaseURL() + boardPath(b.Name) + "/screen",
	}
	s.Bans, s.Next, err = v.Boards.Bans(v.Context(), v.Caller, b.Name, v.Query("cursor"), pageSize)
	return &view{Template: "board-settings", Title: "Settings of " + b.Name, Section: "boards", Data: s}, err
}

func editBoard(v *viewContext) error {
	b, err := v.board()
	if err == nil {
		err = v.mergeEdits(boardValues(&b))
	}
	if err != nil {
		return err
	}
	in := v.input(boardValues(&b))
	changes := board.Changes{Public: in.flag("public")}
	if grace := in.text("grace"); grace != nil {
		*grace = strings.TrimSpace(*grace)
		changes.Grace, changes.Endless = grace, *grace == ""
	}
	if in.changed {
		_, err = v.Boards.Edit(v.Context(), v.Caller, b.Name, changes)
	}
	return v.saved(err, in)
}

func deleteBoard(v *viewContext) error {
	b, err := v.board()
	if err != nil {
		return err
	}
	if err := v.confirm("Delete "+b.Name+"?", "All of its scores are gone, of every period. This cannot be undone.",
		"Delete the board"); err != nil {
		return err
	}
	return v.redirectAfter(v.Boards.Delete(v.Context(), v.Caller, b.Name), "/-/boards", "Deleted "+b.Name+".")
}

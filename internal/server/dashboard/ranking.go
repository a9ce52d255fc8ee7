package dashboard

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"strconv"

	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
)

const (
	rankingRows = 50
	// neighbours is how many are shown on each side of a member.
	neighbours = 5
	// How many rows the big screen shows by default, and at most.
	screenRows    = 10
	maxScreenRows = 100
)

// ranking is the top of a board's period, or the entries around one member.
type ranking struct {
	board.Ranking

	Board          board.Board
	Member         *board.Entry
	LoadError      string
	Earlier, Later string // the names of the neighbouring periods

	Find, Jump, Score *form
}

// TopPercent gives the member's rank as a percentage, as in "top 5%".
func (r *ranking) TopPercent() string {
	return fmt.Sprintf("top %.0f%%", math.Ceil(100*float64(r.Member.Rank)/float64(r.Total)))
}

func rankingPage(v *viewContext) (*view, error) {
	b, err := v.Boards.Get(v.Context(), v.Caller, v.PathValue("name"))
	if err != nil {
		return nil, err
	}
	r := &ranking{Board: b, Find: v.form("find", v.URL.Query()), Score: v.form("score", nil)}
	if member := v.Query("member"); member != "" {
		var entry board.Entry
		entry, r.Ranking, err = v.Boards.Member(v.Context(), v.Caller, b.Name, v.Query("period"), member, neighbours)
		if err == nil {
			r.Member = &entry
		} else if fault.Is(err, fault.NotFound) && r.Period != "" {
			err = nil // the member has no score yet, so show the period without them
		}
	} else {
		r.Ranking, err = v.Boards.Top(v.Context(), v.Caller, b.Name, v.Query("period"), v.Query("cursor"), rankingRows)
	}
	r.LoadError, r.Jump = v.partError(err), v.form("jump", formValues("period", r.Period))
	r.Earlier, r.Later = b.Neighbours(cmp.Or(r.Period, v.Query("period")), v.Now)
	return &view{Template: "ranking", Title: b.Name, Section: "boards", Data: r, Parts: []string{"ranking"}}, nil
}

func addScore(v *viewContext) error {
	in, member := v.input(nil), v.PostFormValue("member")
	value := in.number("value")
	if cause := board.MemberProblem(member); cause != "" {
		return fault.InvalidValue.Field("member", "%s", cause)
	}
	if value == nil {
		in.reject("value", "is required")
	}
	if in.err != nil {
		return in.err
	}
	_, err := v.Boards.Post(v.Context(), v.Caller, v.PathValue("name"), board.PostRequest{
		Events: []board.Op{{Member: []byte(member), Value: *value, At: board.NoTimestamp}}, Wait: true,
	})
	return v.redirectAfter(err, boardPath(v.PathValue("name")), "Recorded "+formatNumber(*value)+" for "+member+".")
}

// postedMember reads the name of the member that the pressed button is for. The name is percent-encoded in the form,
// since a browser would change a line break in it.
func (v *viewContext) postedMember() (string, error) {
	member, err := url.PathUnescape(v.PostFormValue("who"))
	if err != nil {
		return "", fault.MalformedRequest.New("the member's name is not properly escaped")
	}
	return member, nil
}

func removeMember(v *viewContext) error {
	name, period := v.PathValue("name"), v.PostFormValue("period")
	member, err := v.postedMember()
	if err != nil {
		return err
	}
	back := withQuery(boardPath(name), url.Values{}, "period", v.Query("period"))
	if v.PostForm.Has("ban") {
		if err := v.confirm("Ban "+member+"?", "They lose their score in every open period, "+
			"and later ones are dropped until you lift the ban.", "Ban"); err != nil {
			return err
		}
		_, err = v.Boards.Ban(v.Context(), v.Caller, name, member)
		return v.redirectAfter(err, back, "Banned "+member+".")
	}
	if err := v.confirm("Remove "+member+"?", "They lose their score in this period. A new one brings them back.",
		"Remove"); err != nil {
		return err
	}
	_, err = v.Boards.Remove(v.Context(), v.Caller, name, period, member)
	return v.redirectAfter(err, back, "Removed "+member+".")
}

// screenPage shows a board's top with nothing around it, for a big screen. Other sites can embed it only if the board
// is public.
func screenPage(v *viewContext) (*view, error) {
	rows, err := strconv.Atoi(cmp.Or(v.Query("limit"), strconv.Itoa(screenRows)))
	if err != nil || rows < 1 || rows > maxScreenRows {
		return nil, fault.OutOfRange.Field("limit", "must be between 1 and %d", maxScreenRows)
	}
	r := &ranking{Board: board.Board{Name: v.PathValue("name")}}
	switch r.Ranking, err = v.Boards.Top(v.Context(), v.Caller, r.Board.Name, v.Query("period"), "", rows); {
	case fault.Is(err, fault.Unauthenticated):
		return nil, fault.BoardNotFound.New("there is no public board of this name")
	case fault.Is(err, fault.Unavailable): // show a page that keeps trying, since nobody is there to reload it
		r.LoadError = v.partError(err)
	case err != nil:
		return nil, err
	}
	if r.Public {
		v.Out.Header().Set("Cache-Control", "public, max-age=1")
	}
	return &view{
		Template: "screen", Title: r.Board.Name, Data: r, Layout: "screen",
		Parts: []string{"ranking"}, Framable: r.Public || r.LoadError != "",
	}, nil
}

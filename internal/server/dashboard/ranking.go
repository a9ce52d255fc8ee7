package dashboard

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
)

const (
	// How many rows a board's page and its big screen show by default, and either of them at most.
	rankingRows    = 50
	screenRows     = 10
	maxRankingRows = 100
	// neighbours is how many are shown on each side of a member.
	neighbours = 5
)

var errNoScreen = fault.BoardNotFound.New("there is no public board of this name; " +
	"it may have been deleted or made private, or your sign-in may have ended")

// ranking is the top of a board's period, or the entries around one member.
type ranking struct {
	board.Ranking

	Board     board.Board
	LoadError string

	Asked  string       // the member that the page is about, or ""
	Member *board.Entry // nil unless they have a score
	Banned bool

	Earlier, Later, Current string // the names of the neighbouring periods, and of the present one
	Find, Jump, Score       *form

	now time.Time
	err error // of reading the ranking
}

// TopPercent gives the member's rank as a percentage, as in "top 5%".
func (r *ranking) TopPercent() string {
	return fmt.Sprintf("top %.0f%%", math.Ceil(100*float64(r.Member.Rank)/float64(r.Total)))
}

// Bannable reports whether what was asked for can be a member's name.
func (r *ranking) Bannable() bool { return board.CheckMember("", r.Asked) == nil }

// Future reports whether the period has yet to begin.
func (r *ranking) Future() bool { return r.StartsAt.After(r.now) }

// Ended reports whether the period is over. It may still take late scores.
func (r *ranking) Ended() bool { return !r.EndsAt.IsZero() && !r.EndsAt.After(r.now) }

// Dropped reports whether the server no longer keeps the period.
func (r *ranking) Dropped() bool { return r.failedWith(fault.PeriodNotFound) }

func (r *ranking) failedWith(code fault.Code) bool {
	return r.err != nil && fault.From(r.err).Code() == code
}

// Settled reports whether asking again would show the same.
func (r *ranking) Settled() bool { return r.Final || r.Dropped() || fault.Is(r.err, fault.Invalid) }

// NotLive returns what the page says in place of "Live", or "".
func (r *ranking) NotLive() string {
	switch {
	case r.failedWith(fault.BoardNotReady):
		return "Not live: loading…"
	case r.err != nil:
		return "Not live"
	case r.Final:
		return "Final"
	case r.Future():
		return "Not begun"
	default:
		return ""
	}
}

// rowLimit reads the query's limit.
func (v *viewContext) rowLimit(byDefault int) (int, error) {
	rows, err := strconv.Atoi(cmp.Or(v.Query("limit"), strconv.Itoa(byDefault)))
	if err != nil || rows < 1 || rows > maxRankingRows {
		return 0, fault.OutOfRange.Field("limit", "must be between 1 and %d", maxRankingRows)
	}
	return rows, nil
}

func rankingPage(v *viewContext) (*view, error) {
	b, err := v.board()
	if err != nil {
		return nil, err
	}
	rows, err := v.rowLimit(rankingRows)
	if err != nil {
		return nil, err
	}
	r := &ranking{
		Board: b, Asked: v.Query("member"), Find: v.form("find", v.URL.Query()), Score: v.form("score", nil), now: v.Now,
	}
	if r.Asked == "" {
		r.Ranking, r.err = v.Boards.Top(v.Context(), v.Caller, b.Name, v.Query("period"), v.Query("cursor"), rows)
	} else {
		r.err = r.findMember(v)
	}
	// A name that was typed with spaces around it means the one without, unless a program has sent just that name.
	if trimmed := strings.TrimSpace(r.Asked); trimmed != r.Asked && r.Member == nil && !r.Banned && r.err == nil &&
		v.Query("exact")+v.part() == "" && !v.Posted() {
		v.Redirect(withQuery(boardPath(b.Name), v.URL.Query(), "member", trimmed))
		return nil, nil
	}
	r.Period = cmp.Or(r.Period, b.PeriodName(v.Query("period"), v.Now))
	r.LoadError, r.Jump = v.partError(r.err), v.form("jump", formValues("period", r.Period))
	r.Earlier, r.Later = b.Neighbours(r.Period, v.Now)
	r.Current = b.PeriodName("", v.Now)
	return &view{Template: "ranking", Title: b.Name, Section: "boards", Data: r, Parts: []string{"ranking"}}, nil
}

// findMember reads the entries around the member that was asked for. It is no error if they have no score.
func (r *ranking) findMember(v *viewContext) (err error) {
	if r.Banned, err = v.Boards.IsBanned(v.Context(), v.Caller, r.Board.Name, r.Asked); err != nil {
		return err
	}
	var entry board.Entry
	entry, r.Ranking, err = v.Boards.Member(v.Context(), v.Caller, r.Board.Name, v.Query("period"), r.Asked, neighbours)
	if err == nil {
		r.Member = &entry
	} else if fault.From(err).Code() == fault.MemberNotFound {
		return nil
	}
	return err
}

// screenPage shows a board's top with nothing around it, for a big screen. Other sites can embed it only if the board
// is public.
func screenPage(v *viewContext) (*view, error) {
	rows, err := v.rowLimit(screenRows)
	if err != nil {
		return nil, err
	}
	r := &ranking{Board: board.Board{Name: v.PathValue("name")}, now: v.Now}
	r.Ranking, r.err = v.Boards.Top(v.Context(), v.Caller, r.Board.Name, v.Query("period"), "", rows)
	if fault.Is(r.err, fault.Unauthenticated) {
		r.err = errNoScreen
	}
	// Nobody is there to reload a screen. So one that is open stays, says what is wrong, and keeps trying.
	if r.err != nil && v.part() == "" && !fault.Is(r.err, fault.Unavailable) {
		return nil, r.err
	}
	if r.LoadError = v.partError(r.err); r.Public && r.err == nil {
		v.Out.Header().Set("Cache-Control", "public, max-age=1")
	}
	return &view{
		Template: "screen", Title: r.Board.Name, Data: r, Layout: "screen",
		Parts: []string{"ranking"}, Framable: r.Public || r.LoadError != "",
	}, nil
}

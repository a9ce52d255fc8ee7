package dashboard

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/dustin/go-humanize"

	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
)

// This file has the forms that act on one member of a board.

// typedMember reads a member's name that a person has typed. Spaces around it are a slip, which would otherwise make a
// second member who looks like the first.
func (v *viewContext) typedMember() (string, error) {
	member := strings.TrimSpace(v.PostFormValue("member"))
	return member, board.CheckMember("member", member)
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

func errBanned(member string) error {
	return fault.StateConflict.New("the score was not counted, because %s is banned from this board; "+
		"lift the ban in the board's settings first", member)
}

func addScore(v *viewContext) error {
	member, err := v.typedMember()
	if err != nil {
		return err
	}
	in := v.input(nil)
	value := in.number("value")
	if strings.TrimSpace(v.PostFormValue("value")) == "" {
		in.reject("value", "is required")
	}
	if in.err != nil {
		return in.err
	}
	b, err := v.board()
	if err != nil {
		return err
	}
	// Post reports a ban only if the ranking is ready, so it is also asked for beforehand.
	if banned, err := v.Boards.IsBanned(v.Context(), v.Caller, b.Name, member); err != nil {
		return err
	} else if banned {
		return errBanned(member)
	}
	before, _, _ := v.Boards.Member(v.Context(), v.Caller, b.Name, "", member, 0) // the zero entry, if it is not known
	posted, err := v.Boards.Post(v.Context(), v.Caller, b.Name, board.PostRequest{
		Events: []board.Op{{Member: []byte(member), Value: *value, At: board.NoTimestamp}}, Wait: true,
	})
	switch {
	case err != nil:
		return err
	case posted.Banned > 0:
		return errBanned(member)
	}
	sent := humanize.Comma(*value)
	back := withQuery(boardPath(b.Name), url.Values{}, "limit", v.Query("limit"))
	after, r, err := v.Boards.Member(v.Context(), v.Caller, b.Name, "", member, 0)
	now := fmt.Sprintf("%s, at rank %s of %s", humanize.Comma(after.Score), humanize.Comma(after.Rank),
		humanize.Comma(r.Total))
	switch {
	case err != nil || !posted.Readable:
		return v.redirectWithWarning(back, "Stored "+sent+" for "+member+", but the ranking does not show it yet.")
	case b.Operator == board.Best && (after.Score != *value || after.Standing == before.Standing):
		return v.redirectWithWarning(back, "Nothing changed: "+sent+" does not beat the best score of "+member+
			", which is "+now+".")
	case after.Standing == before.Standing:
		return v.redirectWithWarning(back, "Nothing changed: the score of "+member+" is still "+now+".")
	default:
		return v.redirectAfter(nil, back, "Recorded "+sent+" for "+member+", who now has "+now+".")
	}
}

// removeScore handles both buttons beside a member. It leads back to the member, where they can still be banned.
func removeScore(v *viewContext) error {
	b, boardErr := v.board()
	name, period := b.Name, v.PostFormValue("period")
	member, err := v.postedMember()
	if err = cmp.Or(boardErr, err); err != nil {
		return err
	}
	back := withQuery(boardPath(name), v.QueryWithout(), "member", member)
	if member != strings.TrimSpace(member) {
		back = withQuery(boardPath(name), v.QueryWithout(), "member", member, "exact", "1")
	}
	if v.PostForm.Has("ban") {
		return v.ban(member, period, back)
	}
	where, later := "", " A new one brings them back."
	if period != "" && period != string(board.AllTime) {
		where, later = " in "+period, " Their other periods stay as they are, and they can go on scoring."
	}
	if err := v.confirm("Remove "+member+"?", "They lose their score"+where+"."+later, "Remove"); err != nil {
		return err
	}
	found, err := v.Boards.Remove(v.Context(), v.Caller, name, period, member)
	if err == nil && found.HadScore != nil && !*found.HadScore {
		return v.redirectWithWarning(back, "Nothing changed: "+member+" had no score"+where+".")
	}
	return v.redirectAfter(err, back, "Removed the score of "+member+where+".")
}

func banByName(v *viewContext) error {
	member, err := v.typedMember()
	if err != nil {
		return err
	}
	return v.ban(member, "", v.URL.RequestURI())
}

// ban bans a member, and redirects to back. Period is the one in which the user saw their score, or "". The member
// leaves that too, even if it is final.
func (v *viewContext) ban(member, period, back string) error {
	b, err := v.board()
	if err != nil {
		return err
	}
	if period == b.PeriodName("", v.Now) {
		period = "" // a ban covers it anyway
	}
	loses, keeps := "in every open period", " Final periods keep their scores."
	switch {
	case b.Unit == board.AllTime:
		loses, keeps = "on this board", ""
	case period != "":
		loses, keeps = "in "+period+" and in every open period", " Other final periods keep their scores."
	}
	if err := v.confirm("Ban "+member+"?", "They lose their score "+loses+
		", and later ones are dropped until you lift the ban."+keeps, "Ban"); err != nil {
		return err
	}
	var found board.Removal
	if period == "" {
		found, err = v.Boards.Ban(v.Context(), v.Caller, b.Name, member)
	} else {
		found, err = v.Boards.RemoveAndBan(v.Context(), v.Caller, b.Name, period, member)
	}
	switch hadNone := found.HadScore != nil && !*found.HadScore; {
	case err != nil:
		return err
	case period != "" && !hadNone:
		return v.redirectAfter(nil, back, "Banned "+member+", and removed their score in "+period+".")
	case found.WasBanned:
		return v.redirectWithWarning(back, "Nothing changed: "+member+" was banned already.")
	case hadNone:
		return v.redirectAfter(nil, back, "Banned "+member+", who had no current score.")
	default:
		return v.redirectAfter(nil, back, "Banned "+member+".")
	}
}

func liftBan(v *viewContext) error {
	member, err := v.postedMember()
	if err != nil {
		return err
	}
	wasBanned, err := v.Boards.Unban(v.Context(), v.Caller, v.PathValue("name"), member)
	if err == nil && !wasBanned {
		return v.reloadWithWarning("Nothing changed: " + member + " was not banned.")
	}
	return v.reloadAfter(err, "New scores of "+member+" count again.")
}

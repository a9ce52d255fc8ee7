package cli

import (
	"context"
	"fmt"
	"slices"

	"shortlist/client"
)

type boardCommand struct {
	remote

	Create  boardCreate  `cmd:"" help:"Make a leaderboard."`
	List    boardList    `cmd:"" aliases:"ls" help:"List your boards."`
	Usage   boardUsage   `cmd:"" help:"Show your use of the quotas on boards and members."`
	Edit    boardEdit    `cmd:"" help:"Change a board's grace, or who may read it."`
	Move    boardMove    `cmd:"" help:"Move boards to another workspace, with their scores."`
	Add     boardAdd     `cmd:"" help:"Add one event, or those of a file."`
	Import  boardImport  `cmd:"" help:"Import a table of scores, once."`
	Top     boardTop     `cmd:"" help:"Show the ranking."`
	Rank    boardRank    `cmd:"" help:"Show the ranks of some members."`
	Export  boardExport  `cmd:"" help:"Write a ranking to a file, which board import takes."`
	Kick    boardKick    `cmd:"" help:"Remove a member, or ban them."`
	Bans    boardBans    `cmd:"" help:"List those who are banned."`
	Unban   boardUnban   `cmd:"" help:"Lift a ban."`
	Verify  boardVerify  `cmd:"" help:"Compare the index with the ledger, and repair it."`
	Rebuild boardRebuild `cmd:"" help:"Make the index again from the ledger."`
	Rm      boardRemove  `cmd:"" help:"Delete boards with all of their scores, for good."`
}

// BoardArg names a board on the command line.
type BoardArg struct {
	Name string `arg:"" name:"board" help:"The board's name."`
	anyBoardWorkspace
}

// PeriodArg names one of a board's periods.
type PeriodArg struct {
	BoardArg

	Period string `short:"p" help:"previous, or a period such as 2030-01-31, 2030-W05 or 2030-01."`
}

func (a PeriodArg) ref() client.BoardRef { return client.BoardRef{Name: a.Name, Period: a.Period} }

// graceFlag is how long a period takes late events.
type graceFlag struct {
	Grace string `placeholder:"1h" help:"How long a period takes late events before it closes for good; endless keeps periods open, for a backfill."`
}

const endless = "endless"

func (g graceFlag) field() client.Optional[string] {
	switch g.Grace {
	case "":
		return client.Optional[string]{}
	case endless:
		return client.Null[string]()
	default:
		return client.Set(g.Grace)
	}
}

type boardCreate struct {
	Name string `arg:"" name:"board" help:"The board's name."`

	Operator string `default:"sum" enum:"sum,best,set" help:"An event adds to the score (sum), replaces a worse one (best), or replaces any (set)."`
	Order    string `default:"desc" enum:"desc,asc" help:"The highest score leads (desc), or the lowest (asc)."`
	Ties     string `default:"first" enum:"first,shared" help:"Equal scores rank by who came first (first), or alike (shared)."`
	Period   string `default:"all" enum:"all,day,week,month" help:"Start afresh each day, week or month, or never (all)."`
	Zone     string `name:"tz" help:"The IANA time zone of the periods, such as Europe/Berlin. By default, UTC."`
	graceFlag
	Public bool `help:"Let anyone read it."`
	InWorkspace
}

func (b *boardCreate) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	made, err := server.CreateBoard(ctx, client.NewBoard{
		Name: b.Name, Operator: b.Operator, Order: b.Order, Ties: b.Ties,
		Period: b.Period, Zone: b.Zone, Grace: b.field(), Public: b.Public,
	})
	if err != nil {
		return err
	}
	return r.print(c, made, boardRows(made))
}

type boardList struct{ InWorkspace }

func (*boardList) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	boards, err := collect(server.AllBoards(ctx))
	if err != nil {
		return err
	}
	if len(boards) == 0 && !r.JSON {
		fmt.Fprintln(c.err, "No boards found.")
		return nil
	}
	return r.print(c, boards, boardRows(boards...))
}

type boardUsage struct{ InWorkspace }

func (*boardUsage) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	u, err := server.BoardUsage(ctx)
	if err != nil {
		return err
	}
	row := func(what string, used, quota int64) []string {
		if quota == 0 {
			return []string{what, fmt.Sprint(used), "none"}
		}
		return []string{what, fmt.Sprint(used), fmt.Sprint(quota)}
	}
	return r.print(c, u, [][]string{
		{"WHAT", "USED", "QUOTA"}, row("boards", u.Boards, u.BoardQuota), row("members", u.Members, u.MemberQuota),
	})
}

func boardRows(boards ...client.Board) [][]string {
	rows := [][]string{{"BOARD", "OPERATOR", "ORDER", "TIES", "PERIOD", "ZONE", "GRACE", "READERS"}}
	for _, b := range boards {
		grace, readers := endless, "private"
		if b.Grace != nil {
			grace = *b.Grace
		}
		if b.Public {
			readers = "public"
		}
		rows = append(rows, []string{b.Name, b.Operator, b.Order, b.Ties, b.Period, b.Zone, grace, readers})
	}
	if slices.ContainsFunc(boards, func(b client.Board) bool { return isShared(b.Workspace) }) {
		rows[0] = append(rows[0], "WORKSPACE")
		for i, b := range boards {
			rows[i+1] = append(rows[i+1], b.Workspace)
		}
	}
	return rows
}

type boardEdit struct {
	BoardArg
	graceFlag

	Public *bool `negatable:"private" help:"Let anyone read it, or only you."`
}

func (b *boardEdit) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if b.Grace == "" && b.Public == nil {
		return failWith(exitUsage, "nothing to change; give --grace, --public or --private")
	}
	before, _ := server.Board(ctx, b.Name) // only for a remark
	edited, err := server.EditBoard(ctx, b.Name, client.BoardPatch{Grace: b.field(), Public: ifGiven(b.Public)})
	if err != nil {
		return err
	}
	remarkIfUnchanged(c, before, edited)
	return r.print(c, edited, boardRows(edited))
}

type boardRemove struct {
	Names []string `arg:"" name:"board" help:"The boards' names."`
	anyBoardWorkspace
}

func (b *boardRemove) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return r.deleteEach(c, "Deleted", b.Names, func(name string) error { return server.DeleteBoard(ctx, name) })
}

type boardVerify struct{ PeriodArg }

func (b *boardVerify) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	verdict, err := server.VerifyBoard(ctx, b.ref())
	if err == nil {
		err = r.printLine(c, verdict, "Checked %s: %s", plural(verdict.Checked, "member", "members"),
			plural(verdict.Mismatches, "mismatch", "mismatches"))
	}
	if err == nil && verdict.Mismatches > 0 {
		return failWith(exitFailed, "the index differed from the ledger, and has been made again")
	}
	return err
}

type boardRebuild struct{ PeriodArg }

func (b *boardRebuild) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	rebuilt, err := server.RebuildBoard(ctx, b.ref())
	if err != nil {
		return err
	}
	return r.printLine(c, rebuilt, "Rebuilt with %s", plural(rebuilt.Members, "member", "members"))
}

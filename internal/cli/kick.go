package cli

import (
	"context"

	"shortlist/client"
)

type boardKick struct {
	PeriodArg

	Member string `arg:"" help:"Who to remove."`
	Ban    bool   `help:"Also remove them from every open period, and drop their later events."`
}

func (b *boardKick) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	found, err := server.Kick(ctx, b.ref(), b.Member, b.Ban)
	if err != nil {
		return err
	}
	wasBanned := found.WasBanned != nil && *found.WasBanned
	result := map[string]any{
		"member": b.Member, "banned": b.Ban || wasBanned, "was_banned": found.WasBanned, "had_score": found.HadScore,
	}
	unranked := found.HadScore != nil && !*found.HadScore
	switch {
	case b.Ban && !wasBanned:
		if unranked { // which may mean that the name is mistyped
			c.remark("%s has no rank in this period.", b.Member)
		}
		return r.printLine(c, result, "Banned %s", b.Member)
	case unranked && b.Ban:
		return r.printNoChange(c, result, "Nothing changed: %s was banned already.", b.Member)
	case unranked:
		return r.printNoChange(c, result, "Nothing changed: %s has no rank in this period.", b.Member)
	case found.HadScore == nil:
		return r.printLine(c, result, "%s has no score now; the board cannot say at present whether they had one", b.Member)
	default:
		return r.printLine(c, result, "Removed %s", b.Member)
	}
}

type boardBans struct{ BoardArg }

func (b *boardBans) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	bans, err := collect(server.AllBans(ctx, b.Name))
	if err != nil {
		return err
	}
	var rows [][]string
	for _, ban := range bans {
		rows = append(rows, []string{ban.Member})
	}
	return r.print(c, bans, rows)
}

type boardUnban struct {
	BoardArg

	Member string `arg:"" help:"Whose events are to count again."`
}

func (b *boardUnban) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	wasBanned, err := server.LiftBan(ctx, b.Name, b.Member)
	if err != nil {
		return err
	}
	result := map[string]any{"member": b.Member, "banned": false, "was_banned": wasBanned}
	switch {
	case wasBanned == nil:
		return r.printLine(c, result, "%s is not banned now; the server does not say whether they were", b.Member)
	case !*wasBanned:
		return r.printNoChange(c, result, "Nothing changed: %s was not banned.", b.Member)
	default:
		return r.printLine(c, result, "Unbanned %s", b.Member)
	}
}

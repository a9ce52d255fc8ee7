package cli

import (
	"context"

	"shortlist/client"
)

type linkResetStats struct {
	Codes  []string `arg:"" name:"code" help:"The links' codes or short URLs."`
	Domain string   `placeholder:"HOST" help:"The links' domain, unless it is the main one."`
	anyWorkspace
}

func (l *linkResetStats) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	reset := func(ref client.LinkRef) error { return server.ResetStats(ctx, ref) }
	return r.deleteEach(c, "Reset the statistics of", l.Codes, func(code string) error {
		return withLink(LinkArg{Code: code, Domain: l.Domain}, reset)
	})
}

type networksCommand struct {
	List networksList `cmd:"" aliases:"ls" help:"List the networks whose clicks are left out."`
	Set  networksSet  `cmd:"" help:"Replace the networks whose clicks are left out."`
}

type networksList struct{ InWorkspace }

func (l *networksList) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	excluded, err := server.ExcludedNetworks(ctx)
	if err != nil {
		return err
	}
	return l.print(ctx, c, r, server, excluded)
}

func (l *networksList) print(
	ctx context.Context, c console, r *remote, server *client.Client, excluded client.ExcludedNetworks,
) error {
	if len(excluded.Networks) == 0 && !r.JSON {
		c.remark("No network's clicks are left out in %s.", l.place(ctx, server, ""))
		return nil
	}
	rows := [][]string{{"EXCLUDED NETWORK"}}
	for _, network := range excluded.Networks {
		rows = append(rows, []string{network})
	}
	return r.print(c, excluded, rows)
}

type networksSet struct {
	Networks []string `arg:"" optional:"" name:"network" help:"Networks such as 203.0.113.0/24, or single addresses."`
	None     bool     `help:"Count the clicks of every network again."`
	networksList
}

func (s *networksSet) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if s.None != (len(s.Networks) == 0) {
		return failWith(exitUsage, "give either some networks or --none")
	}
	excluded, err := server.SetExcludedNetworks(ctx, s.Networks...)
	if err != nil {
		return err
	}
	return s.print(ctx, c, r, server, excluded)
}

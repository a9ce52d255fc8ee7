package cli

import (
	"context"
	"slices"

	"shortlist/client"
)

type utmCommand struct {
	remote

	Links utmLinks  `cmd:"" help:"Make one link for each channel, all or none."`
	Save  utmSave   `cmd:"" help:"Add a preset, or replace the one with that name."`
	List  utmList   `cmd:"" aliases:"ls" help:"List the presets."`
	Rm    utmRemove `cmd:"" help:"Delete presets. The links that were made with them stay."`
}

type utmLinks struct {
	Presets  []string `group:"Channels" name:"preset" short:"p" placeholder:"NAME" help:"A preset, which is one channel. Repeat it, or separate names with commas."`
	Sources  []string `group:"Channels" name:"source" short:"s" placeholder:"NAME" help:"A further channel, which is only a utm_source. Likewise."`
	Campaign string   `group:"Channels" short:"c" placeholder:"NAME" help:"The utm_campaign of every link."`
	newLinkFlags
}

func (u *utmLinks) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if len(u.Presets)+len(u.Sources) == 0 {
		return failWith(exitUsage, "name the channels with --preset or --source (see --help)")
	}
	common, err := u.request(c)
	if err != nil {
		return err
	}
	links, err := server.CreateChannelLinks(ctx,
		client.ChannelLinks{Link: common, Presets: u.Presets, Sources: u.Sources, Campaign: u.Campaign})
	if err != nil {
		return err
	}
	rows, channels := [][]string{{"CHANNEL", "SHORT URL", "DESTINATION"}}, slices.Concat(u.Presets, u.Sources)
	for i, made := range links {
		rows = append(rows, []string{channels[i], unescapedURL(made.ShortURL), made.URL})
	}
	return r.print(c, links, rows)
}

type utmSave struct {
	Name     string `arg:"" help:"The preset's name, such as that of a channel."`
	Source   string `help:"Its utm_source, such as newsletter."`
	Medium   string `help:"Its utm_medium, such as email."`
	Campaign string `help:"Its utm_campaign."`
	Term     string `help:"Its utm_term."`
	Content  string `help:"Its utm_content."`
	InWorkspace
}

func (s *utmSave) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	saved, err := server.SaveUTMPreset(ctx, s.Name,
		client.UTMValues{Source: s.Source, Medium: s.Medium, Campaign: s.Campaign, Term: s.Term, Content: s.Content})
	if err != nil {
		return err
	}
	return r.print(c, saved, presetRows(saved))
}

type utmList struct{ InWorkspace }

func (l *utmList) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	presets, err := server.UTMPresets(ctx)
	if err != nil {
		return err
	}
	if len(presets) == 0 && !r.JSON {
		c.remark("No presets found in %s.", l.place(ctx, server, ""))
		return nil
	}
	return r.print(c, presets, presetRows(presets...))
}

func presetRows(presets ...client.UTMPreset) [][]string {
	rows := [][]string{{"NAME", "SOURCE", "MEDIUM", "CAMPAIGN", "TERM", "CONTENT"}}
	for _, p := range presets {
		rows = append(rows, []string{p.Name, p.Source, p.Medium, p.Campaign, p.Term, p.Content})
	}
	return rows
}

type utmRemove struct {
	Names []string `arg:"" name:"name" help:"The presets' names."`
	InWorkspace
}

func (u *utmRemove) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return r.deleteEach(c, "Deleted", u.Names, func(name string) error { return server.DeleteUTMPreset(ctx, name) })
}

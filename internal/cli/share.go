package cli

import (
	"cmp"
	"context"
	"strconv"

	"shortlist/client"
	"shortlist/internal/lib/optional"
)

type shareCommand struct {
	remote

	Add  shareAdd    `cmd:"" help:"Share the report on a link or a tag, and print its secret address."`
	List shareList   `cmd:"" aliases:"ls" help:"List the shares."`
	Rm   shareRevoke `cmd:"" aliases:"revoke" help:"Revoke shares, at once and for good."`
}

// shareSubject names a link or a tag.
type shareSubject struct {
	Code   string `arg:"" optional:"" help:"A link's code or short URL."`
	Domain string `placeholder:"HOST" help:"The link's domain, unless it is the main one."`
	Tag    string `short:"t" help:"A tag, in place of a link."`
	InWorkspace
}

func (s *shareSubject) link() LinkArg { return LinkArg{Code: s.Code, Domain: s.Domain} }

type shareAdd struct {
	shareSubject
	Title    string `help:"The report's heading. By default, the tag or the short URL."`
	Expires  string `placeholder:"WHEN" help:"When it expires: 30d, 2030-01-31, \"2030-01-31 18:00\" or never."`
	Password bool   `help:"Ask for a password that opens it, or read that from standard input."`
}

func (a *shareAdd) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if (a.Code == "") == (a.Tag == "") {
		return failWith(exitUsage, "name either a link or a --tag (see --help)")
	}
	expires, err := parseTimeFlag("expires", a.Expires, "never")
	request := client.NewSharedReport{Tag: a.Tag, Title: a.Title, ExpiresAt: valueOf(expires.at)}
	if err == nil && a.Password {
		request.Password, err = askPassword(c)
	}
	if err != nil {
		return err
	}
	made, err := onLink(a.link(), func(ref client.LinkRef) (client.SharedReport, error) {
		request.Domain, request.Code = ref.Domain, ref.Code
		return server.CreateShare(ctx, request)
	})
	if err != nil {
		return err
	}
	if !r.JSON {
		defer c.remark("That is share %d. Expires: %s", made.ID, formatTime(made.ExpiresAt, "never"))
	}
	if a.Tag != "" {
		tagged, err := server.ListLinks(ctx, client.LinkQuery{Tags: []string{made.Tag}, Limit: 1})
		if err == nil && len(tagged.Items) == 0 {
			defer c.remark("No link in %s has that tag yet.", a.place(ctx, server, ""))
		}
	}
	return r.printLine(c, made, "%s", made.URL)
}

type shareList struct{ shareSubject }

func (l *shareList) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	shares, err := onLink(l.link(), func(ref client.LinkRef) ([]client.SharedReport, error) {
		return collect(server.AllShares(ctx, client.ShareQuery{Tag: l.Tag, LinkRef: ref}))
	})
	if err != nil {
		return err
	}
	if len(shares) == 0 && !r.JSON {
		c.remark("No shares found in %s.", l.place(ctx, server, ""))
		return nil
	}
	rows := [][]string{{"ID", "OF", "TITLE", "STATE", "PASSWORD", "EXPIRES", "MADE BY", "URL"}}
	for _, s := range shares {
		of := "tag " + s.Tag
		if s.Tag == "" {
			of = "link " + cmp.Or(s.Code, "(gone)")
		}
		rows = append(rows, []string{
			strconv.FormatInt(s.ID, 10), truncate(of, 40), truncate(s.Title, 40), s.State,
			map[bool]string{true: "yes", false: "no"}[s.HasPassword], formatTime(s.ExpiresAt, "never"),
			optional.Value(s.MadeBy), s.URL,
		})
	}
	return r.print(c, shares, rows)
}

type shareRevoke struct {
	IDs []string `arg:"" name:"id" help:"The shares' IDs, as share list shows them."`
	anyWorkspace
}

func (v *shareRevoke) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return r.deleteEach(c, "Revoked share", v.IDs, func(text string) error {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return failWith(exitUsage, "%s is not a share's ID; see shortlist share list", text)
		}
		return server.RevokeShare(ctx, id)
	})
}

// remarkOnEndedShares names the shares of some tags that a merge has ended.
func remarkOnEndedShares(ctx context.Context, c console, server *client.Client, tags ...string) {
	for _, tag := range tags {
		shares, _ := collect(server.AllShares(ctx, client.ShareQuery{Tag: tag})) // only for a remark
		for _, s := range shares {
			if s.State == "tag_merged" {
				c.remark("Share %d, of %s, has been ended by a merge; shortlist share add makes another.", s.ID, s.Tag)
			}
		}
	}
}

package cli

import (
	"context"
	"fmt"
	"slices"

	"shortlist/client"
	"shortlist/internal/link/moderation"
)

type adminCommand struct {
	remote

	Block     adminBlock     `cmd:"" help:"Block domains with their subdomains, and so every link to them."`
	Unblock   adminUnblock   `cmd:"" help:"Take domains off the blocklist."`
	Blocklist adminBlocklist `cmd:"" help:"List the blocked domains."`
	Reports   adminReports   `cmd:"" help:"List visitors' reports of abuse."`
	Dismiss   adminDismiss   `cmd:"" help:"Close reports, which are then kept."`
	TestMail  adminTestMail  `cmd:"" help:"Send a mail now, and say why if that fails."`
	Audit     adminAudit     `cmd:"" help:"List who changed what, newest first."`
}

// DomainArgs name domains on the command line.
type DomainArgs struct {
	Domains []string `arg:"" name:"domain" help:"Such as example.com."`
}

type adminBlock struct{ DomainArgs }

func (b *adminBlock) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	var blocked client.Blocked
	for some := range slices.Chunk(b.Domains, moderation.MaxNewBlocks) {
		added, err := server.Block(ctx, some...)
		if err != nil {
			return err
		}
		blocked.Added += added
	}
	return r.printLine(c, blocked, "Blocked %s", plural(int64(blocked.Added), "new domain", "new domains"))
}

type adminUnblock struct{ DomainArgs }

func (u *adminUnblock) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return r.deleteEach(c, "Unblocked", u.Domains, func(domain string) error {
		if err := server.Unblock(ctx, domain); err != nil {
			return err
		}
		status, err := server.BlockStatus(ctx, domain)
		if status.BlockedBy != nil {
			return fmt.Errorf("it is off the list, but still blocked as a part of %s", *status.BlockedBy)
		}
		return err
	})
}

type adminBlocklist struct{}

func (*adminBlocklist) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	blocks, err := collect(server.AllBlocks(ctx))
	if err != nil {
		return err
	}
	var rows [][]string
	for _, b := range blocks {
		rows = append(rows, []string{b.Domain})
	}
	return r.print(c, blocks, rows)
}

type adminReports struct {
	Closed bool `help:"List the closed ones, with who closed them and how."`
}

func (a *adminReports) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if a.Closed {
		return a.listClosed(ctx, c, r, server)
	}
	reports, err := collect(server.AllReports(ctx))
	if err != nil {
		return err
	}
	rows := [][]string{{"ID", "WHEN", "SHORT URL", "STATE", "OWNER", "DESTINATION", "REASON"}}
	for _, report := range reports {
		l := client.Link{State: "deleted"}
		if report.Link != nil {
			l = *report.Link
		}
		if report.Link != nil && report.Owner == "" {
			if report.Owner = "workspace " + l.Workspace; l.MadeBy != nil {
				report.Owner += ", made by " + *l.MadeBy
			}
		}
		rows = append(rows, []string{
			fmt.Sprint(report.ID), formatTime(&report.CreatedAt, ""), unescapedURL(report.ShortURL),
			l.State, report.Owner, truncate(l.URL, 60), truncate(report.Reason, 200),
		})
	}
	return r.print(c, reports, rows)
}

func (*adminReports) listClosed(ctx context.Context, c console, r *remote, server *client.Client) error {
	reports, err := collect(server.ClosedReports(ctx))
	if err != nil {
		return err
	}
	rows := [][]string{{"ID", "CLOSED", "BY", "OUTCOME", "SHORT URL", "REASON", "NOTE"}}
	for _, report := range reports {
		rows = append(rows, []string{
			fmt.Sprint(report.ID), formatTime(report.ClosedAt, ""), report.ClosedBy, report.Outcome,
			unescapedURL(report.ShortURL), truncate(report.Reason, 200), truncate(report.Note, 200),
		})
	}
	return r.print(c, reports, rows)
}

type adminDismiss struct {
	Note string   `help:"A remark that is kept with the reports."`
	IDs  []string `arg:"" name:"id" help:"The reports' IDs."`
}

func (d *adminDismiss) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return r.deleteEach(c, "Dismissed", d.IDs, byID(ctx, func(ctx context.Context, id int64) error {
		return server.DismissReportWithNote(ctx, id, d.Note)
	}))
}

type adminAudit struct {
	Limit uint `short:"n" default:"50" help:"The most to list; 0 is all."`

	User    string `placeholder:"EMAIL" help:"Only what this person did."`
	Action  string `help:"Only this action, such as link.edit, or all of one kind, such as link."`
	Subject string `placeholder:"TEXT" help:"Only what was done to something with this in its name: a code, an email, a board or a blocked domain."`
	From    string `placeholder:"WHEN" help:"The first date, such as 2030-01-31, or an RFC 3339 time."`
	To      string `placeholder:"WHEN" help:"The last date, or the time to stop at."`
	Zone    string `name:"tz" help:"The dates' IANA time zone, such as Europe/Berlin. By default, UTC."`
}

func (a *adminAudit) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	entries, err := collectUpTo(a.Limit, server.SearchAudit(ctx, client.AuditQuery{
		User: a.User, Action: a.Action, Subject: a.Subject, From: a.From, To: a.To, Zone: a.Zone,
	}))
	if err != nil {
		return err
	}
	rows := [][]string{{"WHEN", "WHO", "ACTION", "SUBJECT", "DETAILS"}}
	for _, e := range entries {
		who := e.User
		if e.KeyID != nil {
			who += fmt.Sprintf(" (key %d)", *e.KeyID)
		}
		rows = append(rows, []string{formatTime(&e.At, ""), who, e.Action, e.Subject, truncate(e.Details, 200)})
	}
	return r.print(c, entries, rows)
}

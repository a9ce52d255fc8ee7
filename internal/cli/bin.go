package cli

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"shortlist/client"
)

type linkRemove struct {
	Codes  []string `arg:"" name:"code" help:"The links' codes or short URLs."`
	Domain string   `placeholder:"HOST" help:"The links' domain, unless it is the main one."`
	Erase  bool     `help:"Erase them and their statistics for good. This also works on links in the bin."`
	anyWorkspace
}

func (l *linkRemove) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	did, remove := "Deleted", server.DeleteLink
	if l.Erase {
		did, remove = "Erased", server.EraseLink
	}
	removedAny := false
	err := r.deleteEach(c, did, l.Codes, func(code string) error {
		err := withLink(LinkArg{Code: code, Domain: l.Domain}, func(ref client.LinkRef) error { return remove(ctx, ref) })
		removedAny = removedAny || err == nil
		return err
	})
	if removedAny && !l.Erase && !r.JSON {
		c.remark("While a deleted link is in the bin, 'shortlist link restore CODE' brings it back.")
	}
	return err
}

type linkRestore struct{ LinkArg }

func (l *linkRestore) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	restored, err := onLink(l.LinkArg, func(ref client.LinkRef) (client.Link, error) {
		return server.RestoreLink(ctx, ref)
	})
	if err != nil {
		return err
	}
	if restored.State != "active" {
		defer fmt.Fprintf(c.err, "The link is restored, but does not redirect: it is %s.\n", printable(restored.State))
	}
	return printLink(ctx, c, r, server, restored)
}

// printBin lists deleted links.
func printBin(c console, links []client.Link) error {
	rows := [][]string{{"SHORT URL", "CLICKS", "DELETED", "BY", "KEPT UNTIL", "DESTINATION", "FORMER CODE"}}
	for i := range links {
		l, by := &links[i], ""
		if l.Deletion.By != nil {
			by = *l.Deletion.By
		}
		rows = append(rows, []string{
			unescapedURL(l.ShortURL), humanize.Comma(l.Clicks), formatTime(&l.Deletion.At, ""), by,
			formatTime(&l.Deletion.ErasesAt, ""), truncate(l.URL, 60), l.Deletion.FormerCode,
		})
	}
	return printTable(c.out, rows)
}

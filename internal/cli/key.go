package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"shortlist/client"
)

type keyCommand struct {
	remote

	Add  keyAdd    `cmd:"" help:"Make an API key, and print it this once."`
	List keyList   `cmd:"" aliases:"ls" help:"List keys, with their use of quotas."`
	Edit keyEdit   `cmd:"" help:"Change a key."`
	Rm   keyRevoke `cmd:"" aliases:"revoke" help:"Revoke keys for good, with the keys that they have made. Their links stay."`
}

// keyFlags limit what a key may do.
type keyFlags struct {
	Scopes    *[]string `name:"scope" short:"s" help:"links:read, links:write, stats:read, conversions:write, boards:read, boards:write, scores:write or admin. With none, or \"\", it has all of its user's rights."`
	Expires   string    `placeholder:"WHEN" help:"When it expires: 90d, 2030-01-31, \"2030-01-31 18:00\" or never."`
	Creates   string    `group:"Quota" placeholder:"N" help:"Links that it may create in a period, or none for no quota of its own."`
	Redirects string    `group:"Quota" placeholder:"N" help:"Redirects that its links may serve in a period, or none."`
	Per       *string   `group:"Quota" placeholder:"1d" help:"The period."`
}

func (f *keyFlags) patch() (client.KeyPatch, error) {
	expires, expiresErr := parseTimeFlag("expires", f.Expires, "never")
	creates, createsErr := parseLimit("creates", f.Creates)
	redirects, redirectsErr := parseLimit("redirects", f.Redirects)
	patch := client.KeyPatch{Scopes: listFlag(f.Scopes), ExpiresAt: expires.at}
	if quota := (client.Quota{Creates: creates, Redirects: redirects, Per: ifGiven(f.Per)}); quota != (client.Quota{}) {
		patch.Quota = client.Set(quota)
	}
	return patch, cmp.Or(expiresErr, createsErr, redirectsErr)
}

// parseLimit reads a flag that takes a number, or the word none.
func parseLimit(flag, text string) (client.Optional[int64], error) {
	switch n, err := strconv.ParseInt(text, 10, 64); {
	case text == "":
		return client.Optional[int64]{}, nil
	case text == "none":
		return client.Null[int64](), nil
	case err != nil:
		return client.Optional[int64]{}, failWith(exitUsage, "--%s %q is neither a whole number nor none", flag, text)
	default:
		return client.Set(n), nil
	}
}

type keyAdd struct {
	Name   string `arg:"" optional:"" help:"What it is for."`
	User   string `placeholder:"EMAIL" help:"Whose it is. By default, yours."`
	YOURLS bool   `name:"yourls" help:"Make it for the YOURLS API alone, where it can then sign with a timestamp."`
	keyFlags
	InWorkspace
}

func (a *keyAdd) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	p, err := a.patch()
	if err != nil {
		return err
	}
	made, err := server.CreateKey(ctx, client.NewKey{
		Name: a.Name, User: a.User, Scopes: valueOf(p.Scopes), ExpiresAt: p.ExpiresAt, Quota: p.Quota, YOURLS: a.YOURLS,
	})
	if err != nil {
		return err
	}
	if !r.JSON {
		defer fmt.Fprintf(c.err, "That is key %d. Keep it: it is shown only once.\n", made.ID)
	}
	return r.printLine(c, made, "%s", made.Secret)
}

type keyList struct {
	User string `placeholder:"EMAIL" help:"Only this user's."`
	InWorkspace
}

func (l *keyList) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	keys, err := collect(server.AllKeys(ctx, l.User))
	if err != nil {
		return err
	}
	return r.print(c, keys, keyRows(keys...))
}

func keyRows(keys ...client.Key) [][]string {
	rows := [][]string{{"ID", "KEY", "NAME", "OWNER", "SCOPES", "EXPIRES", "LAST USED", "QUOTAS", "MADE BY KEY"}}
	for _, k := range keys {
		var quotas []string
		for _, u := range k.Usage {
			quotas = append(quotas,
				fmt.Sprintf("%s of %s %s per %s", humanize.Comma(u.Used), humanize.Comma(u.Limit), u.Of, u.Per))
		}
		scopes := cmp.Or(strings.Join(k.Scopes, ","), "all")
		if k.YOURLS {
			scopes += " (YOURLS only)"
		}
		owner := k.User
		if k.CreatedBy != "" {
			owner = k.Workspace + ", made by " + k.CreatedBy
		}
		maker := ""
		if k.MadeBy != nil {
			maker = strconv.FormatInt(*k.MadeBy, 10)
		}
		rows = append(rows, []string{
			strconv.FormatInt(k.ID, 10), k.Hint + "…", truncate(k.Name, 40), owner, scopes,
			formatTime(k.ExpiresAt, "never"), formatTime(k.LastUsedAt, "never"), strings.Join(quotas, "; "), maker,
		})
	}
	return rows
}

type keyEdit struct {
	ID   int64   `arg:"" help:"The key's ID, as key list shows it."`
	Name *string `help:"A new name."`
	keyFlags
}

func (e *keyEdit) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	patch, err := e.patch()
	if err != nil {
		return err
	}
	if patch.Name = ifGiven(e.Name); patch == (client.KeyPatch{}) {
		return failWith(exitUsage, "nothing to change; give a flag such as --scope or --creates (see --help)")
	}
	before, err := server.Key(ctx, e.ID)
	if err != nil {
		return err
	}
	k, err := server.EditKey(ctx, e.ID, patch)
	if err != nil {
		return err
	}
	before.LastUsedAt, before.Usage = k.LastUsedAt, k.Usage
	remarkIfUnchanged(c, before, k)
	return r.print(c, k, keyRows(k))
}

type keyRevoke struct {
	IDs          []string `arg:"" name:"id" help:"The keys' IDs, as key list shows them."`
	KeepChildren bool     `help:"Let the keys that they have made go on working."`
}

func (k *keyRevoke) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return r.deleteEach(c, "Deleted", k.IDs, byID(ctx, func(ctx context.Context, id int64) error {
		if k.KeepChildren {
			return server.RevokeKeyKeepingChildren(ctx, id)
		}
		key, _ := server.Key(ctx, id) // only for the warning, which must not keep a leaked key alive
		if err := warnOfWorkspaceKeys(c, &key); err != nil {
			return err
		}
		return server.RevokeKey(ctx, id)
	}))
}

// warnOfWorkspaceKeys names the workspaces' keys that go with a key. At a terminal, it then asks whether to go on.
func warnOfWorkspaceKeys(c console, key *client.Key) error {
	for _, k := range key.WorkspaceKeys {
		fmt.Fprintf(c.err, "Revoking key %d also revokes key %d (%s) of the workspace %s.\n",
			key.ID, k.ID, printable(cmp.Or(k.Name, k.Hint+"…")), printable(k.Workspace))
	}
	if len(key.WorkspaceKeys) == 0 || !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	fmt.Fprint(c.err, "Go on? [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is no
	if !strings.HasPrefix(strings.ToLower(answer), "y") {
		return failWith(exitUsage, "was not revoked; --keep-children spares the keys that it has made")
	}
	return nil
}

// byID adapts a function that takes an ID for deleteEach, whose arguments are text.
func byID(ctx context.Context, del func(context.Context, int64) error) func(string) error {
	return func(text string) error {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return failWith(exitUsage, "is not an ID, which is a number")
		}
		return del(ctx, id)
	}
}

package cli

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"

	"shortlist/client"
	"shortlist/internal/account"
)

// InWorkspace gives a command the flag --workspace. Its client is then in that workspace.
type InWorkspace struct {
	Workspace workspaceSlug `short:"w" env:"SHORTLIST_WORKSPACE" placeholder:"SLUG" help:"A workspace, or for an administrator's reads all. By default, the key's workspace or your personal one."`
}

type workspaceSlug string

// slug returns the workspace that a command works in.
func (w InWorkspace) slug(ctx context.Context, server *client.Client) string {
	if w.Workspace != "" {
		return strings.ToLower(string(w.Workspace))
	}
	if me, _ := server.Me(ctx); me.Key != nil && isShared(me.Key.Workspace) { // the command's own request shows any error
		return me.Key.Workspace
	}
	return account.PersonalSlug
}

// place names the workspace that a command works in, for a message. user is the value of its flag --user.
func (w InWorkspace) place(ctx context.Context, server *client.Client, user string) string {
	switch slug := w.slug(ctx, server); {
	case slug == account.AllSlug:
		return "any workspace"
	case isShared(slug):
		return "the workspace " + slug
	case user != "":
		return "the personal workspace of " + user
	default:
		return "your personal workspace"
	}
}

// anyWorkspace lets a command that names a link accept --workspace, so that a script can give it to every command. It
// has no effect, since the link is found in any workspace.
type anyWorkspace struct {
	Workspace string `short:"w" hidden:""`
}

// anyBoardWorkspace is anyWorkspace for a command that names a board, where -w has other meanings.
type anyBoardWorkspace struct {
	Workspace string `hidden:""`
}

// namedWorkspace returns the value of the command's InWorkspace, or "".
func namedWorkspace(parsed *kong.Context) string {
	for _, flag := range parsed.Flags() {
		if slug, ok := reflect.TypeAssert[workspaceSlug](flag.Target); ok {
			return string(slug)
		}
	}
	return ""
}

type workspaceCommand struct {
	remote

	Add      workspaceAdd      `cmd:"" aliases:"create" help:"Make a shared workspace."`
	List     workspaceList     `cmd:"" aliases:"ls" help:"List your workspaces, with your role."`
	Show     workspaceShow     `cmd:"" help:"Show a workspace."`
	Edit     workspaceEdit     `cmd:"" help:"Rename a workspace, or set its quotas."`
	Rm       workspaceRemove   `cmd:"" help:"Delete workspaces that have no links or boards, with their keys."`
	Member   memberCommand     `cmd:"" help:"Manage the people in a workspace."`
	Group    groupCommand      `cmd:"" help:"Manage the groups that have a role in a workspace."`
	Networks networksCommand   `cmd:"" help:"Leave a workspace's own clicks out of its statistics, by network."`
	Leave    workspaceLeave    `cmd:"" help:"Give up your own role in a workspace."`
	Overview workspaceOverview `cmd:"" help:"As an administrator: list all workspaces with their counts."`
}

// WorkspaceArg names a workspace on the command line.
type WorkspaceArg struct {
	Slug string `arg:"" help:"The workspace's slug, such as marketing."`
}

type workspaceQuotaFlags struct {
	Creates     string  `group:"Quota" placeholder:"N" help:"Links that may be created in it in a period, or none for no quota of its own."`
	Per         *string `group:"Quota" placeholder:"1d" help:"The period."`
	BoardQuota  string  `group:"Quota" placeholder:"N" help:"The boards that it may have; 0 is no limit, and none is the server's quota."`
	MemberQuota string  `group:"Quota" placeholder:"N" help:"The same for the players on those boards."`
}

func (f *workspaceQuotaFlags) patch() (client.WorkspacePatch, error) {
	creates, createsErr := parseLimit("creates", f.Creates)
	boards, boardsErr := parseLimit("board-quota", f.BoardQuota)
	players, playersErr := parseLimit("member-quota", f.MemberQuota)
	patch := client.WorkspacePatch{BoardQuota: boards, MemberQuota: players}
	if quota := (client.WorkspaceQuota{Creates: creates, Per: ifGiven(f.Per)}); quota != (client.WorkspaceQuota{}) {
		patch.Quota = client.Set(quota)
	}
	return patch, cmp.Or(createsErr, boardsErr, playersErr)
}

type workspaceAdd struct {
	WorkspaceArg

	Name string `help:"What people see. By default, the slug."`
	workspaceQuotaFlags
}

func (a *workspaceAdd) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	p, err := a.patch()
	if err != nil {
		return err
	}
	w, err := server.CreateWorkspace(ctx, client.NewWorkspace{
		Slug: a.Slug, Name: a.Name, Quota: p.Quota, BoardQuota: p.BoardQuota, MemberQuota: p.MemberQuota,
	})
	if err != nil {
		return err
	}
	if !r.JSON {
		defer c.remark("Next, give it an owner: shortlist workspace member add %s EMAIL --role owner", w.Slug)
	}
	return r.print(c, w, workspaceRows(w))
}

func workspaceRows(workspaces ...client.Workspace) [][]string {
	rows := [][]string{{"SLUG", "NAME", "YOUR ROLE", "QUOTAS"}}
	for _, w := range workspaces {
		var quotas []string
		if q := w.Quota; q != nil {
			quotas = append(quotas, plural(valueOf(q.Creates), "link", "links")+" per "+valueOf(q.Per))
		}
		add := func(quota *int64, one, many string) {
			if quota != nil && *quota == 0 {
				quotas = append(quotas, "any number of "+many)
			} else if quota != nil {
				quotas = append(quotas, plural(*quota, one, many))
			}
		}
		add(w.BoardQuota, "board", "boards")
		add(w.MemberQuota, "player", "players")
		rows = append(rows, []string{w.Slug, truncate(w.Name, 40), w.Role, strings.Join(quotas, "; ")})
	}
	return rows
}

type workspaceList struct {
	Mine bool `help:"As an administrator: only those that you are a member of."`
}

func (l *workspaceList) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	list := server.AllWorkspaces
	if l.Mine {
		list = server.MyWorkspaces
	}
	workspaces, err := collect(list(ctx))
	if err != nil {
		return err
	}
	return r.print(c, workspaces, workspaceRows(workspaces...))
}

type workspaceShow struct{ WorkspaceArg }

func (s *workspaceShow) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	w, err := server.Workspace(ctx, s.Slug)
	if err != nil {
		return err
	}
	return r.print(c, w, workspaceRows(w))
}

type workspaceEdit struct {
	WorkspaceArg

	NewSlug *string `name:"slug" placeholder:"SLUG" help:"A new slug. The old one stops working at once."`
	Name    *string `help:"A new name."`
	workspaceQuotaFlags
}

func (e *workspaceEdit) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	patch, err := e.patch()
	if err != nil {
		return err
	}
	if patch.Slug, patch.Name = ifGiven(e.NewSlug), ifGiven(e.Name); patch == (client.WorkspacePatch{}) {
		return failWith(exitUsage, "nothing to change; give a flag such as --name or --creates (see --help)")
	}
	before, _ := server.Workspace(ctx, e.Slug) // only for a remark
	w, err := server.EditWorkspace(ctx, e.Slug, patch)
	if err != nil {
		return err
	}
	remarkIfUnchanged(c, before, w)
	return r.print(c, w, workspaceRows(w))
}

type workspaceRemove struct {
	Slugs []string `arg:"" name:"slug" help:"The workspaces' slugs."`
}

func (w *workspaceRemove) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return r.deleteEach(c, "Deleted", w.Slugs, func(slug string) error { return server.DeleteWorkspace(ctx, slug) })
}

type workspaceOverview struct{}

func (*workspaceOverview) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	o, err := server.Overview(ctx, client.Paging{})
	for err == nil && o.NextCursor != nil {
		earlier := o.Items
		o, err = server.Overview(ctx, client.Paging{Cursor: *o.NextCursor})
		o.Items = append(earlier, o.Items...)
	}
	if err != nil {
		return err
	}
	rows := [][]string{{"SLUG", "NAME", "MEMBERS", "GROUPS", "KEYS", "BOARDS", "LINKS", "NOTE"}}
	for _, w := range o.Items {
		links, note := humanize.Comma(w.Links.Count), ""
		if !w.Links.Exact {
			links += "+"
		}
		if !w.HasOwner {
			note = "no owner"
		}
		rows = append(rows, []string{
			w.Slug, truncate(w.Name, 40), humanize.Comma(w.Members), humanize.Comma(w.Groups), humanize.Comma(w.Keys),
			humanize.Comma(w.Boards), links, note,
		})
	}
	if !r.JSON {
		defer fmt.Fprintf(c.err, "The server has %s, %s and %s.\n", plural(o.Users, "user", "users"),
			plural(o.Workspaces, "shared workspace", "shared workspaces"), plural(o.Boards, "board", "boards"))
	}
	return r.print(c, o, rows)
}

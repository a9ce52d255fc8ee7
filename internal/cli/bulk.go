package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"shortlist/client"
	"shortlist/internal/job"
)

// filterFlags select links, as those of link list do.
type filterFlags struct {
	Tags  []string `name:"tag" short:"t" help:"Only links with this tag."`
	State string   `help:"Only links that are active, scheduled, expired, exhausted or disabled; or deleted, for the bin."`
	User  string   `placeholder:"EMAIL" help:"As an administrator: this user's links."`
	InWorkspace
}

type linkCount struct {
	Search []string `arg:"" optional:"" help:"Words to look for in codes, URLs, titles and tags."`
	filterFlags
}

func (l *linkCount) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	count, err := server.CountLinks(ctx,
		client.LinkQuery{Search: strings.Join(l.Search, " "), User: l.User, Tags: l.Tags, State: l.State})
	if err != nil {
		return err
	}
	if r.JSON {
		return printJSON(c.out, count)
	}
	_, err = fmt.Fprintln(c.out, count.Count)
	if !count.Exact {
		fmt.Fprintln(c.err, "Counting has stopped there, and more links may match.")
	}
	return err
}

type linkBulk struct {
	linkCount

	AddTag      string `xor:"action" placeholder:"TAG" help:"Give them this tag."`
	RemoveTag   string `xor:"action" placeholder:"TAG" help:"Take this tag off them."`
	NeverExpire bool   `xor:"action" help:"Remove their expiry."`
	Disable     bool   `xor:"action" help:"Turn them off."`
	Enable      bool   `xor:"action" help:"Turn them on."`
	MoveTo      string `xor:"action" placeholder:"SLUG" help:"Move them to this workspace, or to personal."`
	Delete      bool   `xor:"action" help:"Put them in the bin."`
	Restore     bool   `xor:"action" help:"Take them out of the bin. It implies --state deleted."`
	Erase       bool   `xor:"action" help:"Erase them from the bin, for good. It implies --state deleted."`
	All         bool   `help:"Change every link. Needed if you give no words, tag or state."`
}

func (l *linkBulk) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	change := client.BulkChange{
		Tag: l.AddTag + l.RemoveTag, To: l.MoveTo,
		Search: strings.TrimSpace(strings.Join(l.Search, " ")), Tags: l.Tags, State: l.State, User: l.User, All: l.All,
	}
	for action, given := range map[string]bool{
		"add_tag": l.AddTag != "", "remove_tag": l.RemoveTag != "", "never_expire": l.NeverExpire,
		"disable": l.Disable, "enable": l.Enable, "move": l.MoveTo != "",
		"delete": l.Delete, "restore": l.Restore, "erase": l.Erase,
	} {
		if given {
			change.Action = action
		}
	}
	if change.Action == "" {
		return failWith(exitUsage, "nothing to change; give a flag such as --add-tag or --disable (see --help)")
	}
	if !l.All && change.Search+l.State == "" && len(l.Tags) == 0 {
		return failWith(exitUsage, "say which links: give words, --tag or --state, or --all for every link")
	}
	if l.Restore || l.Erase {
		change.State = cmp.Or(l.State, "deleted")
	}
	place := l.place(ctx, server, l.User)
	if l.MoveTo != "" && strings.EqualFold(l.MoveTo, l.slug(ctx, server)) {
		return failWith(exitUsage, "this would pick links in %s, and move them nowhere; "+
			"name the workspace that they are in now with --workspace", place)
	}
	j, err := server.ChangeLinks(ctx, change)
	if err != nil {
		return err
	}
	return awaitBulkJob(ctx, c, r, server, j, bulkWords{did: bulkVerbs[change.Action], place: place})
}

// bulkWords describe a change to many links. Either may be empty.
type bulkWords struct {
	did   string // in place of "Changed"
	place string // where it has looked for links
}

var bulkVerbs = map[string]string{"move": "Moved", "delete": "Deleted", "restore": "Restored", "erase": "Erased"}

type linkUndo struct {
	ID string `arg:"" name:"undo-id" help:"What the change has printed, or the undo_id of its job's result."`
}

func (u *linkUndo) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	j, err := server.UndoChange(ctx, u.ID)
	if err != nil {
		return err
	}
	return awaitBulkJob(ctx, c, r, server, j, bulkWords{})
}

// awaitBulkJob waits for a job that changes many links, and prints its result.
func awaitBulkJob(
	ctx context.Context, c console, r *remote, server *client.Client, started client.Job, words bulkWords,
) error {
	j, err := awaitJob(ctx, c, server, started.ID)
	if err != nil {
		return err
	}
	result, err := j.BulkResult()
	if err = cmp.Or(err, printBulkResult(c, r, &result, words)); err != nil {
		return err
	}
	switch {
	case j.Error != nil:
		return failWith(exitFailed, "job %d has failed: %s", j.ID, j.Error.Detail)
	case j.State != string(job.Done):
		return failWith(exitFailed, "job %d has ended as %s", j.ID, j.State)
	case result.Failed > 0:
		return failWith(exitFailed, "not every link could be changed")
	case result.More:
		return failWith(exitFailed, "the job has reached its limit; run the command again for the rest")
	case result.Changed+result.Unchanged == 0 && words.place != "":
		c.remark("Nothing changed: no links match in %s.", words.place)
	}
	return nil
}

// quietWait is how long a command waits for a job before it says that there is one.
const quietWait = 2 * time.Second

// awaitJob waits for a job to finish. If that takes long, or the wait is interrupted, it says how to stop the job.
func awaitJob(ctx context.Context, c console, server *client.Client, id int64) (client.Job, error) {
	quiet, cancel := context.WithTimeout(ctx, quietWait)
	defer cancel()
	if j, err := server.WaitForJob(quiet, id); err == nil {
		return j, nil
	}
	c.remark("This is job %d. It goes on if you stop waiting; shortlist job cancel %[1]d stops it.", id)
	return (&jobShow{ID: id, Wait: true}).fetch(ctx, c, server)
}

func printBulkResult(c console, r *remote, result *client.BulkResult, words bulkWords) error {
	rows := [][]string{
		{cmp.Or(words.did, "Changed"), humanize.Comma(result.Changed)},
		{"Unchanged", humanize.Comma(result.Unchanged)},
		{"Failed", humanize.Comma(result.Failed)},
	}
	if result.Skipped > 0 {
		rows = append(rows, []string{"Left alone", humanize.Comma(result.Skipped)})
	}
	for _, code := range result.SkippedCodes {
		fmt.Fprintln(c.err, printable(code)+": has been changed since, and is left alone")
	}
	if result.UndoID != "" {
		defer fmt.Fprintln(c.err, "To undo this: shortlist link undo", printable(result.UndoID))
	}
	for _, reason := range slices.Sorted(maps.Keys(result.Obstacles)) {
		rows = append(rows, []string{"Still stopped: " + reason, humanize.Comma(result.Obstacles[reason])})
	}
	for _, p := range result.Problems {
		fmt.Fprintln(c.err, printable(cmp.Or(p.Code, "a link")+": "+strings.TrimSpace(p.Field+" "+p.Message)))
	}
	return r.print(c, result, rows)
}

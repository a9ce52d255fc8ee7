package cli

import (
	"context"

	"github.com/dustin/go-humanize"

	"shortlist/client"
)

type tagCommand struct {
	remote

	List   tagList   `cmd:"" aliases:"ls" help:"List the tags, with how many links have each."`
	Rename tagRename `cmd:"" help:"Rename a tag on all links, or merge it into another."`
	Rm     tagRemove `cmd:"" help:"Take a tag off all links."`
}

// tagOwnerFlags say whose tags are meant.
type tagOwnerFlags struct {
	User string `placeholder:"EMAIL" help:"As an administrator: the tags of this user's links."`
	InWorkspace
}

type tagList struct {
	Search string `arg:"" optional:"" help:"A part of the name."`
	tagOwnerFlags
}

func (t *tagList) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	tags, rows := []client.Tag{}, [][]string{{"TAG", "LINKS"}}
	for tag, err := range server.AllTags(ctx, client.TagQuery{Search: t.Search, User: t.User}) {
		if err != nil {
			return err
		}
		tags, rows = append(tags, tag), append(rows, []string{tag.Name, humanize.Comma(tag.Links)})
	}
	if len(tags) == 0 && !r.JSON {
		c.remark("No tags found in %s.", t.place(ctx, server, t.User))
		return nil
	}
	return r.print(c, tags, rows)
}

type tagRename struct {
	Tag  string `arg:"" help:"The tag."`
	Name string `arg:"" name:"new-name" help:"Its new name. If other links have that tag already, the two are merged."`
	tagOwnerFlags
}

func (t *tagRename) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	change, err := server.RenameTag(ctx, client.TagRef{Name: t.Tag, User: t.User}, t.Name)
	if err != nil {
		return err
	}
	defer remarkOnEndedShares(ctx, c, server, t.Tag, t.Name)
	return awaitTagChange(ctx, c, r, server, change)
}

type tagRemove struct {
	Tag string `arg:"" help:"The tag."`
	tagOwnerFlags
}

func (t *tagRemove) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	change, err := server.RemoveTag(ctx, client.TagRef{Name: t.Tag, User: t.User})
	if err != nil {
		return err
	}
	return awaitTagChange(ctx, c, r, server, change)
}

func awaitTagChange(ctx context.Context, c console, r *remote, server *client.Client, change client.TagChange) error {
	if change.Job != nil {
		return awaitBulkJob(ctx, c, r, server, *change.Job, bulkWords{})
	}
	if err := printBulkResult(c, r, change.Result, bulkWords{}); err != nil || change.Result.Failed == 0 {
		return err
	}
	return failWith(exitFailed, "not every link could be changed")
}

package api

import (
	"context"
	"net/http"
	"strings"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
)

// LinkFilter selects among links.
type LinkFilter struct {
	Search string   `query:"q" doc:"Words, each of which must be in the code, the URL, the title or a tag. Case is ignored."`
	Tags   []string `query:"tag,explode" doc:"A tag that the links must have. Repeat it to require several."`
	State  string   `query:"state" enum:"active,scheduled,expired,exhausted,disabled,deleted" doc:"Links in the bin are listed only with deleted, the latest deleted first."`
	User   string   `query:"user" doc:"For an administrator: the email of the user whose links to list."`
}

func (f *LinkFilter) query() link.Query {
	return link.Query{Search: f.Search, User: f.User, Tags: f.Tags, State: link.State(f.State)}
}

func (s *server) countLinks(
	ctx context.Context, caller account.Caller, in *LinkFilter,
) (*body[client.LinkCount], error) {
	m, err := s.Links.CountMatches(ctx, caller, in.query())
	return &body[client.LinkCount]{client.LinkCount(m)}, err
}

func bulkOperation(op operation) operation {
	op.DefaultStatus = http.StatusAccepted
	op.Description = "It answers with a job, whose result counts the links that were changed, were unchanged, and " +
		"failed. The filters are those of the list."
	return op.withBody(maxLinkBytes).needs("links:read and links:write")
}

func (s *server) changeLinks(
	ctx context.Context, caller account.Caller, in *body[client.BulkChange],
) (*body[client.Job], error) {
	c := &in.Body
	change := link.BulkChange{Action: link.Action(c.Action), Tag: c.Tag, NewTag: c.NewTag, To: c.To}
	var (
		j   *job.Job
		err error
	)
	switch filtered := c.All || strings.TrimSpace(c.Search) != "" || len(c.Tags) > 0 || c.State != ""; {
	case len(c.Codes) > 0 && (filtered || c.User != ""):
		err = fault.IncompatibleFields.Field("codes", "cannot be given together with q, tags, state, user or all")
	case len(c.Codes) > 0:
		j, err = s.BulkChanges.StartForCodes(ctx, caller, c.Domain, c.Codes, change)
	case c.Domain != "":
		err = fault.IncompatibleFields.Field("domain", "is only for codes")
	case filtered:
		filter := LinkFilter{c.Search, c.Tags, c.State, c.User}
		j, err = s.BulkChanges.Start(ctx, caller, filter.query(), change, s.Links.Now())
	default:
		err = fault.Required.Field("all", "must be true to change every link; or give q, tags, state or codes")
	}
	if err != nil {
		return nil, err
	}
	return &body[client.Job]{PresentJob(*j)}, nil
}

package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
)

func (s *server) tagRoutes() {
	op := operations("Tags", "links:read", "links:read and links:write")
	route(s, s.listTags, op("list-tags", "GET /tags", "List the tags, with how many links have each").inWorkspace())
	rename := op("rename-tag", "PATCH /tags/{name}", "Rename a tag, or merge it into another").withBody(maxLinkBytes)
	route(s, s.renameTag, s.changingTag(rename))
	route(s, s.removeTag, s.changingTag(op("remove-tag", "DELETE /tags/{name}", "Take a tag off all links")))
}

// changingTag describes the two answers of changeTag.
func (s *server) changingTag(op operation) operation {
	op = op.inWorkspace().withResponse("The links were few, and have been changed", schemaOf[client.BulkResult](s))
	op.Responses["202"] = &huma.Response{
		Description: "The links are many, and this job changes them",
		Content:     map[string]*huma.MediaType{"application/json": {Schema: schemaOf[client.Job](s)}},
	}
	return op
}

type listTagsRequest struct {
	Paging

	Search string `query:"q" doc:"A part of the name. Case is ignored."`
	User   string `query:"user" doc:"For an administrator: the email of the user whose tags to list."`
}

func (s *server) listTags(
	ctx context.Context, caller account.Caller, in *listTagsRequest,
) (*body[client.TagPage], error) {
	tags, next, err := s.Links.Tags(ctx, caller,
		link.TagQuery{Search: in.Search, User: in.User, Cursor: in.Cursor, Limit: in.Limit})
	items := mapSlice(tags, func(t link.TagCount) client.Tag { return client.Tag{Name: t.Name, Links: t.Links} })
	return &body[client.TagPage]{client.TagPage{Items: items, NextCursor: nilIfZero(next)}}, err
}

// TagRef names a tag in a request.
type TagRef struct {
	Name string `path:"name" doc:"Percent-encoded, so that a / in it is %2F. Case is ignored."`
	User string `query:"user" doc:"For an administrator: the email of the user whose links to change."`
}

type renameTagRequest struct {
	TagRef

	Body client.TagPatch
}

// resultOrJob is the answer to a change that is left to a job if it is large.
type resultOrJob struct {
	Status   int
	Location string `header:"Location" hidden:"true"`
	Body     any
}

func (s *server) renameTag(ctx context.Context, caller account.Caller, in *renameTagRequest) (*resultOrJob, error) {
	answer, err := s.changeTag(ctx, caller, in.User,
		link.BulkChange{Action: link.ReplaceTag, Tag: in.Name, NewTag: in.Body.Name})
	return answer, fault.RenameField(err, "new_tag", "name")
}

func (s *server) removeTag(ctx context.Context, caller account.Caller, in *TagRef) (*resultOrJob, error) {
	return s.changeTag(ctx, caller, in.User, link.BulkChange{Action: link.RemoveTag, Tag: in.Name})
}

func (s *server) changeTag(
	ctx context.Context, caller account.Caller, user string, c link.BulkChange,
) (*resultOrJob, error) {
	result, j, err := s.BulkChanges.ChangeTag(ctx, caller, user, c)
	if j == nil || err != nil {
		return &resultOrJob{Status: http.StatusOK, Body: result}, err
	}
	return &resultOrJob{http.StatusAccepted, fmt.Sprint(Prefix, "/jobs/", j.ID), PresentJob(*j)}, nil
}

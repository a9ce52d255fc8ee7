package api

import (
	"cmp"
	"context"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/share"
)

func (s *server) shareRoutes() {
	op := operations("Shares", "links:read", "links:write")
	route(s, s.createShare, op("create-share", "POST /shares", "Share the report on a tag or a link").
		needs("links:read and links:write").creating(maxLinkBytes).inWorkspace())
	route(s, s.listShares, op("list-shares", "GET /shares", "List shares, the newest first").inWorkspace())
	route(s, s.getShare, op("get-share", "GET /shares/{id}", "Get a share", notFound))
	route(s, s.revokeShare, op("revoke-share", "DELETE /shares/{id}", "Revoke a share", notFound))
}

func (s *server) createShare(
	ctx context.Context, caller account.Caller, in *body[client.NewSharedReport],
) (*body[client.SharedReport], error) {
	n := &in.Body
	made, err := s.Shares.Create(ctx, caller, share.Draft{
		Subject: share.Subject{Tag: n.Tag, Domain: n.Domain, Code: n.Code},
		Title:   n.Title, Password: n.Password, ExpiresAt: n.ExpiresAt,
	})
	if err != nil {
		return nil, err
	}
	return s.answerShare(ctx, made)
}

type listSharesRequest struct {
	Paging

	Tag    string `query:"tag" doc:"Only the shares of this tag."`
	Code   string `query:"code" doc:"Only the shares of this link."`
	Domain string `query:"domain" doc:"The link's domain, unless it is the main one."`
}

func (s *server) listShares(
	ctx context.Context, caller account.Caller, in *listSharesRequest,
) (*body[client.SharedReportPage], error) {
	shares, next, err := s.Shares.List(ctx, caller, share.Subject{Tag: in.Tag, Domain: in.Domain, Code: in.Code},
		in.Cursor, in.Limit)
	items, slugErr := s.presentShares(ctx, shares...)
	return &body[client.SharedReportPage]{client.SharedReportPage{Items: items, NextCursor: nilIfZero(next)}},
		cmp.Or(err, slugErr)
}

type shareRef struct {
	ID int64 `path:"id"`
}

func (s *server) getShare(
	ctx context.Context, caller account.Caller, in *shareRef,
) (*body[client.SharedReport], error) {
	found, err := s.Shares.Get(ctx, caller, in.ID)
	if err != nil {
		return nil, err
	}
	return s.answerShare(ctx, found)
}

func (s *server) revokeShare(ctx context.Context, caller account.Caller, in *shareRef) (*struct{}, error) {
	return nil, s.Shares.Revoke(ctx, caller, in.ID)
}

func (s *server) answerShare(ctx context.Context, one share.Share) (*body[client.SharedReport], error) {
	shown, err := s.presentShares(ctx, one)
	return &body[client.SharedReport]{shown[0]}, err
}

func (s *server) presentShares(ctx context.Context, shares ...share.Share) ([]client.SharedReport, error) {
	slugs, err := s.Accounts.Slugs(ctx, mapSlice(shares, func(one share.Share) int64 { return one.Owner }))
	return mapSlice(shares, func(one share.Share) client.SharedReport {
		shown := client.SharedReport{
			ID: one.ID, URL: s.Shares.URL(&one), State: string(one.State(s.Links.Now())), Title: one.Title, Tag: one.Tag,
			Workspace: slugs[one.Owner], HasPassword: one.PasswordHash != "", MadeBy: nilIfZero(one.MakerName),
			CreatedAt: one.CreatedAt, ExpiresAt: nilIfZero(one.ExpiresAt),
		}
		if one.Link != nil {
			shown.Code, shown.Domain = one.Link.Code, s.Links.Domains.Name(one.Link.Domain)
		}
		return shown
	}), err
}

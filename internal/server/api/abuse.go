package api

import (
	"context"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/link/moderation"
)

const maxBlocksBytes = 4 << 20

func (s *server) abuseRoutes() {
	op := operations("Administration", "admin", "admin")
	route(s, s.listBlocks, op("list-blocks", "GET /blocklist", "List the blocked domains"))
	route(s, s.addBlocks,
		op("add-blocks", "POST /blocklist", "Block domains, and so every link to them").withBody(maxBlocksBytes))
	route(s, s.blockStatus, op("get-block-status", "GET /blocklist/{domain}", "Tell whether a domain is blocked"))
	route(s, s.removeBlock, op("remove-block", "DELETE /blocklist/{domain}", "Unblock a domain", notFound))
	route(s, s.listReports, op("list-reports", "GET /reports", "List visitors' reports of abuse"))
	route(s, s.dismissReport, op("dismiss-report", "DELETE /reports/{id}", "Close a report, which is then kept", notFound))
	route(s, s.listAudit, op("list-audit", "GET /audit", "List who changed what, newest first"))
}

func (s *server) listBlocks(ctx context.Context, caller account.Caller, in *Paging) (*body[client.BlockPage], error) {
	blocks, next, err := s.Blocklist.List(ctx, caller, in.Cursor, in.Limit)
	items := mapSlice(blocks, func(b moderation.Block) client.Block { return client.Block(b) })
	return &body[client.BlockPage]{client.BlockPage{Items: items, NextCursor: nilIfZero(next)}}, err
}

func (s *server) addBlocks(
	ctx context.Context, caller account.Caller, in *body[client.NewBlocks],
) (*body[client.Blocked], error) {
	added, err := s.Blocklist.Add(ctx, caller, in.Body.Domains)
	return &body[client.Blocked]{client.Blocked{Added: added}}, err
}

type blockRef struct {
	Domain string `path:"domain"`
}

func (s *server) blockStatus(
	ctx context.Context, caller account.Caller, in *blockRef,
) (*body[client.BlockStatus], error) {
	by, err := s.Blocklist.BlockedBy(ctx, caller, in.Domain)
	return &body[client.BlockStatus]{client.BlockStatus{BlockedBy: nilIfZero(by)}}, err
}

func (s *server) removeBlock(ctx context.Context, caller account.Caller, in *blockRef) (*struct{}, error) {
	return nil, s.Blocklist.Remove(ctx, caller, in.Domain)
}

type listReportsRequest struct {
	Paging

	State string `query:"state" enum:"open,closed" default:"open" doc:"Open reports come oldest first, and closed ones newest first."`
}

func (s *server) listReports(
	ctx context.Context, caller account.Caller, in *listReportsRequest,
) (*body[client.ReportPage], error) {
	reports, next, err := s.AbuseReports.List(ctx, caller, in.State == "closed", in.Cursor, in.Limit)
	items := mapSlice(reports, func(report moderation.AbuseReport) client.Report {
		r := client.Report{
			ID: report.ID, ShortURL: report.ShortURL, Reason: report.Reason, CreatedAt: report.CreatedAt, Owner: report.Owner,
			ClosedAt: nilIfZero(report.ClosedAt), ClosedBy: report.ClosedBy, Outcome: string(report.Outcome), Note: report.Note,
		}
		if report.Link != nil {
			r.Link = new(s.presentLink(report.Link, s.Links.Now()))
		}
		return r
	})
	return &body[client.ReportPage]{client.ReportPage{Items: items, NextCursor: nilIfZero(next)}}, err
}

type dismissReportRequest struct {
	ID   int64  `path:"id"`
	Note string `query:"note" doc:"A remark that is kept with the report."`
}

func (s *server) dismissReport(
	ctx context.Context, caller account.Caller, in *dismissReportRequest,
) (*struct{}, error) {
	_, err := s.AbuseReports.Close(ctx, caller, in.ID, in.Note)
	return nil, err
}

type listAuditRequest struct {
	Paging
	client.AuditQuery
}

func (s *server) listAudit(
	ctx context.Context, caller account.Caller, in *listAuditRequest,
) (*body[client.AuditPage], error) {
	entries, next, err := s.Accounts.AuditLog(ctx, caller, account.AuditQuery(in.AuditQuery), in.Cursor, in.Limit)
	items := mapSlice(entries, func(e account.AuditEntry) client.AuditEntry {
		return client.AuditEntry{
			ID: e.ID, At: e.At, UserID: nilIfZero(e.User), User: e.Email,
			KeyID: nilIfZero(e.Key), Action: e.Action, Subject: e.Subject, Details: e.Details,
		}
	})
	return &body[client.AuditPage]{client.AuditPage{Items: items, NextCursor: nilIfZero(next)}}, err
}

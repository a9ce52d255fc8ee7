package api

import (
	"context"
	"strconv"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/board"
	"shortlist/internal/lib/duration"
)

// Bounds on a request's body.
const (
	maxBoardBytes  = 16 << 10
	maxLookupBytes = 1 << 20
	maxEventsBytes = 16 << 20
)

func (s *server) boardRoutes() {
	op := operations("Boards", "boards:read", "boards:write")
	route(s, s.createBoard, op("create-board", "POST /boards", "Create a board", conflict).inWorkspace().
		creating(maxBoardBytes))
	route(s, s.listBoards, op("list-boards", "GET /boards", "List your boards").inWorkspace())
	route(s, s.boardUsage, op("get-board-usage", "GET /board-usage", "Get your use of the quotas on boards").inWorkspace())

	// onBoard makes an operation whose path follows /boards/{name}.
	onBoard := func(id, method, path, summary string) operation {
		return op(id, method+" /boards/{name}"+path, summary, notFound)
	}
	route(s, s.getBoard, onBoard("get-board", "GET", "", "Get a board's settings"))
	route(s, s.editBoard, onBoard("edit-board", "PATCH", "", "Change a board").withBody(maxBoardBytes))
	route(s, s.deleteBoard, onBoard("delete-board", "DELETE", "", "Delete a board with all of its scores"))
	events := onBoard(postEvents, "POST", "/events", "Add up to 10,000 events, all or none")
	s.eventsRoute(events.needs("scores:write").withBody(maxEventsBytes))

	top := onBoard("get-top", "GET", "/top", "Get the ranking, from the top")
	route(s, s.top, s.publicRead(top, schemaOf[client.Top](s)))
	member := onBoard("get-member", "GET", "/members/{member}", "Get a member's rank")
	route(s, s.member, s.publicRead(member, schemaOf[client.Standing](s)))
	lookup := onBoard("lookup-members", "POST", "/lookup", "Get the ranks of up to 1,000 members").needs("boards:read")
	route(s, s.lookup, s.publicRead(lookup.withBody(maxLookupBytes), schemaOf[client.Entries](s)))
	stream := onBoard("stream-top", "GET", "/stream", "Follow the top, as server-sent events")
	s.streamRoute(s.publicRead(stream, schemaOf[client.Top](s)))

	route(s, s.removeMember, onBoard("remove-member", "DELETE", "/members/{member}", "Remove or ban a member"))
	route(s, s.listBans, onBoard("list-bans", "GET", "/bans", "List those who are banned"))
	route(s, s.liftBan, onBoard("lift-ban", "DELETE", "/bans/{member}", "Lift a ban"))
	route(s, s.verifyBoard, onBoard("verify-board", "POST", "/verify", "Compare the index with the ledger, and repair it"))
	route(s, s.rebuildBoard, onBoard("rebuild-board", "POST", "/rebuild", "Make the index again from the ledger"))

	schemas := s.huma.OpenAPI().Components.Schemas.Map()
	allowString(schemas["Event"].Properties["value"])
	allowString(schemas["Entry"].Properties["score"])
	allowString(schemas["Standing"].Properties["score"])
}

// BoardRef names a board in a request.
type BoardRef struct {
	Name string `path:"name"`
}

// PeriodRef names one of a board's periods.
type PeriodRef struct {
	BoardRef

	Period string `query:"period" doc:"current (the default), previous, or a name such as 2026-12-24, 2026-W52 or 2026-12."`
}

// MemberRef names a member in a request.
type MemberRef struct {
	Member string `path:"member" doc:"Percent-encoded."`
}

func (s *server) createBoard(
	ctx context.Context, caller account.Caller, in *body[client.NewBoard],
) (*body[client.Board], error) {
	n := in.Body
	return s.boardResponse(ctx)(s.Boards.Create(ctx, caller, board.Draft{
		Name: n.Name, Period: n.Period, Zone: n.Zone,
		Scoring: board.Scoring{Operator: board.Operator(n.Operator), Order: board.Order(n.Order), Ties: board.Ties(n.Ties)},
		Changes: board.Changes{Grace: n.Grace.Pointer(), Endless: n.Grace.IsNull(), Public: &n.Public},
	}))
}

func (s *server) listBoards(ctx context.Context, caller account.Caller, in *Paging) (*body[client.BoardPage], error) {
	boards, next, err := s.Boards.List(ctx, caller, in.Cursor, in.Limit)
	if err != nil {
		return nil, err
	}
	items, err := s.presentBoards(ctx, boards...)
	return &body[client.BoardPage]{client.BoardPage{Items: items, NextCursor: nilIfZero(next)}}, err
}

func (s *server) boardUsage(ctx context.Context, caller account.Caller, _ *struct{}) (*body[client.BoardUsage], error) {
	u, err := s.Boards.Usage(ctx, caller)
	return &body[client.BoardUsage]{client.BoardUsage{
		Boards: u.Boards, BoardQuota: u.Quotas.Boards, Members: u.Members, MemberQuota: u.Quotas.Members,
	}}, err
}

func (s *server) getBoard(ctx context.Context, caller account.Caller, in *BoardRef) (*body[client.Board], error) {
	return s.boardResponse(ctx)(s.Boards.Get(ctx, caller, in.Name))
}

type editBoardRequest struct {
	BoardRef

	Body client.BoardPatch
}

func (s *server) editBoard(
	ctx context.Context, caller account.Caller, in *editBoardRequest,
) (*body[client.Board], error) {
	p := in.Body
	return s.boardResponse(ctx)(s.Boards.Edit(ctx, caller, in.Name, board.Changes{
		Grace: p.Grace.Pointer(), Endless: p.Grace.IsNull(), Public: p.Public.Pointer(), Workspace: p.Workspace.Pointer(),
	}))
}

func (s *server) deleteBoard(ctx context.Context, caller account.Caller, in *BoardRef) (*struct{}, error) {
	return nil, s.Boards.Delete(ctx, caller, in.Name)
}

// boardResponse returns the function that answers with what a service has returned.
func (s *server) boardResponse(ctx context.Context) func(board.Board, error) (*body[client.Board], error) {
	return func(b board.Board, err error) (*body[client.Board], error) {
		if err != nil {
			return nil, err
		}
		shown, err := s.presentBoards(ctx, b)
		return &body[client.Board]{shown[0]}, err
	}
}

func (s *server) presentBoards(ctx context.Context, boards ...board.Board) ([]client.Board, error) {
	slugs, err := s.Accounts.Slugs(ctx, mapSlice(boards, func(b board.Board) int64 { return b.Owner }))
	return mapSlice(boards, func(b board.Board) client.Board { return presentBoard(b, slugs[b.Owner]) }), err
}

func presentBoard(b board.Board, workspace string) client.Board {
	shown := client.Board{
		Name: b.Name, Operator: string(b.Operator), Order: string(b.Order), Ties: string(b.Ties),
		Period: string(b.Unit), Zone: b.Zone.String(), Public: b.Public, CreatedAt: b.CreatedAt, Workspace: workspace,
	}
	if b.Grace != board.Endless {
		shown.Grace = new(duration.Format(b.Grace))
	}
	return shown
}

type removeMemberRequest struct {
	PeriodRef
	MemberRef

	Ban bool `query:"ban" doc:"Also remove them from every open period, and drop their later events."`
}

// banResponse says in a header what the server found, since its status is 204 either way.
type banResponse struct {
	WasBanned bool `header:"Shortlist-Was-Banned" doc:"Whether the member was banned before this request."`
}

type removalResponse struct {
	HadScore  string `header:"Shortlist-Had-Score" enum:"true,false" doc:"Whether the member had a score in the period. It is left out if the index cannot say, as while it is loading."`
	WasBanned bool   `header:"Shortlist-Was-Banned" doc:"Whether the member was banned before this request."`
}

func (s *server) removeMember(
	ctx context.Context, caller account.Caller, in *removeMemberRequest,
) (_ *removalResponse, err error) {
	var found board.Removal
	switch {
	case !in.Ban:
		found, err = s.Boards.Remove(ctx, caller, in.Name, in.Period, in.Member)
	case in.Period == "":
		found, err = s.Boards.Ban(ctx, caller, in.Name, in.Member)
	default:
		found, err = s.Boards.RemoveAndBan(ctx, caller, in.Name, in.Period, in.Member)
	}
	response := &removalResponse{WasBanned: found.WasBanned}
	if found.HadScore != nil {
		response.HadScore = strconv.FormatBool(*found.HadScore)
	}
	return response, err
}

type listBansRequest struct {
	BoardRef
	Paging
}

func (s *server) listBans(
	ctx context.Context, caller account.Caller, in *listBansRequest,
) (*body[client.BanPage], error) {
	members, next, err := s.Boards.Bans(ctx, caller, in.Name, in.Cursor, in.Limit)
	items := mapSlice(members, func(member string) client.Ban { return client.Ban{Member: member} })
	return &body[client.BanPage]{client.BanPage{Items: items, NextCursor: nilIfZero(next)}}, err
}

type liftBanRequest struct {
	BoardRef
	MemberRef
}

func (s *server) liftBan(ctx context.Context, caller account.Caller, in *liftBanRequest) (*banResponse, error) {
	wasBanned, err := s.Boards.Unban(ctx, caller, in.Name, in.Member)
	return &banResponse{wasBanned}, err
}

type checkRequest struct {
	BoardRef

	Period string `query:"period" doc:"Only this period; all by default."`
}

// verifyBoard and rebuildBoard use s.Serving as their context. A large board takes minutes, and package httpserver
// cancels a request's own context after a minute in which its handler has written nothing.

func (s *server) verifyBoard(
	_ context.Context, caller account.Caller, in *checkRequest,
) (*body[client.Verdict], error) {
	verdict, err := s.Boards.Verify(s.Serving, caller, in.Name, in.Period)
	return &body[client.Verdict]{client.Verdict(verdict)}, s.explainShutdown(err)
}

func (s *server) rebuildBoard(
	_ context.Context, caller account.Caller, in *checkRequest,
) (*body[client.Rebuilt], error) {
	members, err := s.Rebuilds.Rebuild(s.Serving, caller, in.Name, in.Period)
	return &body[client.Rebuilt]{client.Rebuilt{Members: members}}, s.explainShutdown(err)
}

// explainShutdown replaces an error with errStopping if the server has begun to stop, which is then its likely cause.
func (s *server) explainShutdown(err error) error {
	if err != nil && s.Serving.Err() != nil {
		return errStopping
	}
	return err
}

package api

import (
	"context"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
)

var workspaceParameter = &huma.Param{
	Name: "workspace", In: "query", Schema: &huma.Schema{Type: huma.TypeString},
	Description: "A workspace's slug, personal, or for an administrator's reads all. " +
		"By default, the key's workspace or else your personal one.",
}

// inWorkspace lets an operation take the parameter workspace. Its handler gets the caller in that workspace.
func (op operation) inWorkspace() operation {
	op.Parameters, op.Errors = append(op.Parameters, workspaceParameter), append(op.Errors, notFound)
	return op
}

// enterWorkspace is the middleware that reads the parameter workspace. It takes that out of the query, since huma would
// refuse a parameter that the handler's input does not have.
func (s *server) enterWorkspace(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	query := r.URL.Query()
	if !query.Has(workspaceParameter.Name) {
		next(ctx)
		return
	}
	caller, err := s.callerIn(ctx, query.Get(workspaceParameter.Name))
	if err != nil {
		s.errorProblem(err).write(w)
		return
	}
	query.Del(workspaceParameter.Name)
	r.URL.RawQuery = query.Encode()
	next(huma.WithContext(ctx, context.WithValue(ctx.Context(), callerKey{}, caller)))
}

// callerIn returns the caller of a request that has the parameter workspace. A link or a board that the path names is
// found in any workspace, so there the parameter has no effect, and a program can send it with every such request.
func (s *server) callerIn(ctx huma.Context, slug string) (account.Caller, error) {
	switch op, caller := ctx.Operation(), callerOf(ctx.Context()); {
	case slices.Contains(op.Parameters, workspaceParameter):
		return s.Accounts.InWorkspace(ctx.Context(), caller, slug)
	case strings.HasPrefix(op.Path, Prefix+"/links/") || strings.HasPrefix(op.Path, Prefix+"/boards/"):
		return caller, nil
	default:
		return account.Anonymous, fault.UnknownField.Field(workspaceParameter.Name,
			"is only for links, boards, tags, statistics, imports and exports, lists of keys or jobs, and new keys")
	}
}

package api

import (
	"context"
	"slices"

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
	caller, err := account.Anonymous, error(fault.UnknownField.Field(workspaceParameter.Name,
		"is only for creates, lists, statistics, imports and exports; what the path names is found in any workspace"))
	if slices.Contains(ctx.Operation().Parameters, workspaceParameter) {
		caller, err = s.Accounts.InWorkspace(ctx.Context(), callerOf(ctx.Context()), query.Get(workspaceParameter.Name))
	}
	if err != nil {
		s.errorProblem(err).write(w)
		return
	}
	query.Del(workspaceParameter.Name)
	r.URL.RawQuery = query.Encode()
	next(huma.WithContext(ctx, context.WithValue(ctx.Context(), callerKey{}, caller)))
}

package api

import (
	"cmp"
	"context"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
)

func (s *server) keyRoutes() {
	op := operations("Keys", anyScope, anyScope)
	route(s, s.createKey, op("create-key", "POST /keys", "Create an API key", conflict).inWorkspace().
		creating(maxAccountBytes))
	route(s, s.listKeys, op("list-keys", "GET /keys", "List your keys, or as an administrator everyone's").inWorkspace())
	route(s, s.getKey, op("get-key", "GET /keys/{id}", "Get a key, with its use of quotas", notFound))
	route(s, s.editKey, op("edit-key", "PATCH /keys/{id}", "Change a key", notFound).withBody(maxAccountBytes))
	route(s, s.revokeKey, op("revoke-key", "DELETE /keys/{id}", "Revoke a key, and the keys that it has made", notFound))
}

// KeyRef names a key in a request.
type KeyRef struct {
	ID int64 `path:"id"`
}

func keyFields(p *client.KeyPatch) account.KeyFields {
	f := account.KeyFields{Name: p.Name.Pointer(), Scopes: p.Scopes.Pointer(), ExpiresAt: timeField(p.ExpiresAt)}
	if p.Quota.IsNull() {
		f.Creates, f.Redirects = new(*int64), new(*int64)
	} else if q := p.Quota.Pointer(); q != nil {
		f.Creates, f.Redirects, f.Per = limitField(q.Creates), limitField(q.Redirects), q.Per.Pointer()
	}
	return f
}

func (s *server) createKey(
	ctx context.Context, caller account.Caller, in *body[client.NewKey],
) (*body[client.CreatedKey], error) {
	n := in.Body
	named := caller.NamedWorkspace().Slug
	caller, err := s.Accounts.InWorkspace(ctx, caller, n.Workspace)
	if err != nil {
		return nil, err
	}
	if named != "" && named != caller.NamedWorkspace().Slug {
		return nil, fault.IncompatibleFields.Field("workspace", "differs between the body and the query")
	}
	f := keyFields(&client.KeyPatch{ExpiresAt: n.ExpiresAt, Quota: n.Quota})
	f.Name, f.Scopes, f.YOURLS = nilIfZero(n.Name), listField(n.Scopes), n.YOURLS
	k, secret, err := s.Accounts.CreateKey(ctx, caller, n.User, f)
	if err != nil {
		return nil, err
	}
	shown, _ := s.presentKey(ctx, &k) // the key is stored, so a failure here must not lose its secret
	return &body[client.CreatedKey]{client.CreatedKey{Key: shown, Secret: secret}}, nil
}

type listKeysRequest struct {
	Paging

	User string `query:"user" doc:"Only the keys of the user with this email."`
}

func (s *server) listKeys(
	ctx context.Context, caller account.Caller, in *listKeysRequest,
) (*body[client.KeyPage], error) {
	keys, next, err := s.Accounts.Keys(ctx, caller, in.User, in.Cursor, in.Limit)
	items := make([]client.Key, len(keys))
	for i := 0; i < len(keys) && err == nil; i++ {
		items[i], err = s.presentKey(ctx, &keys[i])
	}
	return &body[client.KeyPage]{client.KeyPage{Items: items, NextCursor: nilIfZero(next)}}, err
}

func (s *server) getKey(ctx context.Context, caller account.Caller, in *KeyRef) (*body[client.Key], error) {
	k, err := s.Accounts.Key(ctx, caller, in.ID)
	return s.keyResponse(ctx, caller, &k, err)
}

type editKeyRequest struct {
	KeyRef

	Body client.KeyPatch
}

func (s *server) editKey(ctx context.Context, caller account.Caller, in *editKeyRequest) (*body[client.Key], error) {
	k, err := s.Accounts.EditKey(ctx, caller, in.ID, keyFields(&in.Body))
	return s.keyResponse(ctx, caller, &k, err)
}

type revokeKeyRequest struct {
	KeyRef

	KeepChildren bool `query:"keep_children" doc:"Let the keys that it has made go on working, as when you replace a key with one of those."`
}

func (s *server) revokeKey(ctx context.Context, caller account.Caller, in *revokeKeyRequest) (*struct{}, error) {
	return nil, s.Accounts.RevokeKey(ctx, caller, in.ID, in.KeepChildren)
}

func (s *server) keyResponse(
	ctx context.Context, caller account.Caller, k *account.Key, err error,
) (*body[client.Key], error) {
	if err != nil {
		return nil, err
	}
	shown, err := s.presentKey(ctx, k)
	teamKeys, teamErr := s.Accounts.WorkspaceKeysRevokedWith(ctx, caller, k)
	for _, key := range teamKeys {
		shown.WorkspaceKeys = append(shown.WorkspaceKeys, client.WorkspaceKey(key))
	}
	return &body[client.Key]{shown}, cmp.Or(err, teamErr)
}

func (s *server) presentKey(ctx context.Context, k *account.Key) (client.Key, error) {
	email, emailErr := s.Accounts.Email(ctx, k.Owner)
	workspace, workspaceErr := s.Accounts.WorkspaceByID(ctx, k.Owner)
	usages, usageErr := s.Accounts.Usages(ctx, k)
	shown := client.Key{
		ID: k.ID, Name: k.Name, Hint: k.Hint, User: email, MadeBy: nilIfZero(k.MadeBy), Scopes: k.Scopes.Names(),
		CreatedAt: k.CreatedAt, ExpiresAt: nilIfZero(k.ExpiresAt), LastUsedAt: nilIfZero(k.UsedAt), YOURLS: k.ForYOURLS(),
		Workspace: workspace.Slug, CreatedBy: k.CreatedBy,
		Usage: mapSlice(usages, func(u account.Usage) client.Usage {
			return client.Usage{
				Of: string(u.Resource), Used: u.Used, Limit: u.Limit, Per: duration.Format(u.Per), ResetsAt: u.ResetsAt().UTC(),
			}
		}),
	}
	if q := k.Quota; q.Per != 0 {
		shown.Quota = &client.Quota{
			Creates: orNull(q.Creates), Redirects: orNull(q.Redirects), Per: client.Set(duration.Format(q.Per)),
		}
	}
	return shown, cmp.Or(emailErr, workspaceErr, usageErr)
}

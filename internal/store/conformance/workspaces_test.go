package conformance

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
	"shortlist/internal/store/enginetest"
)

// newWorkspace returns an administrator in a new workspace.
func (n *node) newWorkspace(slug string) account.Caller {
	n.t.Helper()
	n.Accounts.OwnedResources = []account.OwnedResources{n.Service}
	_, err := n.Accounts.CreateWorkspace(n.t.Context(), account.Root, account.WorkspaceFields{Slug: &slug})
	testkit.OK(n.t, err)
	caller, err := n.Accounts.InWorkspace(n.t.Context(), account.Root, slug)
	testkit.OK(n.t, err)
	return caller
}

// lateArrival calls arrive once, just after a look for a workspace's links.
type lateArrival struct {
	*link.Service

	arrive func()
}

func (l *lateArrival) OwnedBy(ctx context.Context, workspace int64) (bool, error) {
	owns, err := l.Service.OwnedBy(ctx, workspace)
	l.arrive()
	l.arrive = func() {}
	return owns, err
}

func TestNoLinkIsLeftInADeletedWorkspace(t *testing.T) {
	eachNode(t, 0, func(t *testing.T, n *node) {
		caller := n.newWorkspace("late")
		late := &lateArrival{n.Service, func() { n.make(caller, draft("", "")) }}
		n.Accounts.OwnedResources = []account.OwnedResources{late}
		err := n.Accounts.DeleteWorkspace(t.Context(), account.Root, "late")
		testkit.Same(t, "a deletion that has found no link", fault.From(err).Code(), fault.WorkspaceNotEmpty)

		caller = n.newWorkspace("gone")
		testkit.OK(t, n.Accounts.DeleteWorkspace(t.Context(), account.Root, "gone"))
		_, err = n.try(caller, draft("orphan", ""), "")
		testkit.Same(t, "a create that has found the workspace",
			[]any{errors.Is(err, account.ErrWorkspaceNotFound), n.visit("orphan")}, []any{true, link.State("absent")})

		for round := range 10 {
			slug := fmt.Sprint("race", round)
			caller := n.newWorkspace(slug)
			testkit.Same(t, "which of a create and a deletion succeed", testkit.Race(2, func(i int) bool {
				if i == 0 {
					return n.Accounts.DeleteWorkspace(t.Context(), account.Root, slug) == nil
				}
				_, err := n.try(caller, draft("", ""), "")
				return err == nil
			}), map[bool]int{true: 1, false: 1})
		}
	})
}

func TestWorkspacesAndTheirMembersAreBounded(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		store := place.Open(t)
		commit := func(w unit.Write) error { return store.Commit(t.Context(), w) }
		fill := func(last int, insert string) {
			place.Exec(t, fmt.Sprintf(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
				INSERT INTO %s FROM n`, last, insert))
		}
		fill(account.MaxWorkspaces-1,
			`workspaces (id, version, slug, name, per, created_at) SELECT -i, 1, 'w' || i, '', 0, 0`)
		last := &account.SaveWorkspace{Workspace: &account.Workspace{Slug: "last", CreatedAt: testkit.NewClock().Now()}}
		testkit.OK(t, commit(last))
		last.Workspace.Slug = "more"
		id := last.ID
		testkit.Same(t, "one workspace more", commit(last), account.ErrTooManyWorkspaces)

		fill(account.MaxMembers+1, `users (id, email, admin, created_at) SELECT -i, 'u' || i, FALSE, 0`)
		fill(account.MaxMembers, fmt.Sprintf(`workspace_members SELECT %d, -i, 1`, id))
		fill(account.MaxWorkspaceGroups, fmt.Sprintf(`workspace_groups SELECT %d, 'g' || i, 1`, id))
		group := func(name string) account.SetGroupRole {
			return account.SetGroupRole{Workspace: id, GroupRole: account.GroupRole{Name: name, Role: account.Owner}}
		}
		testkit.Same(t, "another role for one of them, and one more", []error{
			commit(account.SetMember{Workspace: id, User: -1, Role: account.Owner}), commit(group("g1")),
			commit(account.SetMember{Workspace: id, User: -account.MaxMembers - 1, Role: account.Owner}), commit(group("more")),
		}, []error{nil, nil, account.ErrTooManyMembers, account.ErrTooManyMembers})
	})
}

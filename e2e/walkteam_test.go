package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/webhook/webhooktest"
)

// neededRole returns the role that a route needs in a shared workspace, or Outsider if it has nothing to do with one.
func neededRole(method, path string, takesWorkspace bool) account.Role {
	needs := expectations[method+" "+path].needs
	switch {
	case path == "/links/bulk/undo": // its body names the links
		return account.Editor
	case needs == "admin" || strings.HasPrefix(path, "/users") || !takesWorkspace && !strings.Contains(path, "{"):
		return account.Outsider
	case strings.HasPrefix(path, "/domains"):
		return account.Outsider
	case strings.HasPrefix(path, "/keys"), strings.HasPrefix(path, "/webhooks"):
		return account.Owner
	case method == http.MethodGet || strings.HasSuffix(needs, ":read"):
		return account.Viewer
	case path == "/excluded-networks":
		return account.Owner
	case strings.HasPrefix(path, "/workspaces"):
		return account.Owner
	default:
		return account.Editor
	}
}

func TestEveryRouteInASharedWorkspaceAsEveryCaller(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	description := decode[struct {
		Paths map[string]map[string]struct{ Parameters []struct{ Name, In string } }
	}](t, s.visit("/api/v1/openapi.json"), 200)
	s.member(client.NewUser{Email: "root@example.com", Role: "admin"})
	rival := s.team("rival")
	outsider, outsidersKey := rival.add("outsider@example.com", "owner"), s.withKey(client.NewKey{Workspace: "rival"})
	inGroup := s.member(client.NewUser{Email: "grouped@example.com", Groups: []string{"staff"}})
	member := s.member(client.NewUser{Email: amy})

	walked := 0
	for described, operations := range description.Paths {
		for method, operation := range operations {
			walked++
			w := &walker{
				server: s, method: strings.ToUpper(method), path: strings.TrimPrefix(described, "/api/v1"), number: 100 * walked,
				shared: true,
				takesWorkspace: slices.ContainsFunc(operation.Parameters, func(p struct{ Name, In string }) bool {
					return p.Name == "workspace" && p.In == "query"
				}),
			}
			w.newOwner()
			needed := neededRole(w.method, w.path, w.takesWorkspace)
			if needed == account.Outsider {
				w.tryAsKeyOutsideItsWorkspace()
				continue
			}
			try := func(caller string, as *server, role account.Role) {
				switch {
				case role == account.Outsider:
					w.tryFor(caller, as, http.StatusNotFound)
				case role < needed:
					w.tryFor(caller, as, http.StatusForbidden)
				default:
					w.tryFor(caller, as, 0)
				}
			}
			try("an outsider", outsider, account.Outsider)
			try("another workspace's key", outsidersKey, account.Outsider)
			for role := account.Viewer; role <= account.Owner; role++ {
				w.workspace.give(amy, role.String())
				try("a member who is "+role.String(), member, role)
			}
			for role := account.Viewer; role <= account.Editor; role++ {
				s.must("PUT "+w.workspace.path("groups", "staff"), `{"role": "`+role.String()+`"}`)
				try("a group that is "+role.String(), inGroup, role)
			}
			try("its own key", s.withKey(client.NewKey{Workspace: w.workspace.slug}), account.Editor)
			try("an administrator", s, account.Owner)
			if w.takesWorkspace && w.method == http.MethodGet {
				w.checkListsOnlyItsOwn(outsider, outsidersKey)
			}
		}
	}
}

// tryAsKeyOutsideItsWorkspace calls a route about users or the whole server with a workspace's key.
func (w *walker) tryAsKeyOutsideItsWorkspace() {
	want := http.StatusForbidden
	if needs := expectations[w.method+" "+w.path].needs; needs != "admin" && needs != localKey &&
		w.path != "/directory" {
		if want = 0; strings.Contains(w.path, "{") && w.path != "/domains/{host}" {
			want = http.StatusNotFound
		}
	}
	w.tryFor("a workspace's key", w.withKey(client.NewKey{Workspace: w.workspace.slug}), want)
}

// checkListsOnlyItsOwn checks that a list, an export or a search in the outsiders' own workspaces has nothing of this
// one.
func (w *walker) checkListsOnlyItsOwn(outsiders ...*server) {
	queries := []string{"", "?workspace=rival"}
	if w.path == "/links" {
		queries = append(queries, "?q=mine", "?q=mine&workspace=rival")
	}
	for _, outsider := range outsiders {
		for _, query := range queries {
			if r := outsider.api(http.MethodGet, w.path+query, ""); strings.Contains(r.body, "mine") || r.status >= 500 {
				w.t.Errorf("GET %s%s as an outsider: %d %.200s", w.path, query, r.status, r.body)
			}
		}
	}
}

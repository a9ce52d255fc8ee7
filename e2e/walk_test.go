package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/webhook/webhooktest"
)

// What a route needs, beside a scope by its name.
const (
	anyKey   = "any key"
	fullKey  = "a key without scopes"    // one with scopes gets 403
	ownKey   = "a key that may see that" // one with scopes gets 404
	anyWrite = "links:write or boards:write"
	localKey = "the server's own key" // every API key gets 403
)

var expectations = map[string]struct{ needs, body string }{
	"POST /links":                {"links:write", `{"url": "example.com"}`},
	"POST /links/batch":          {"links:write", `{"links": [{"url": "example.com"}]}`},
	"GET /links":                 {"links:read", ""},
	"GET /link-count":            {"links:read", ""},
	"POST /links/bulk":           {fullKey, `{"action": "enable", "tags": ["none"]}`}, // it needs two scopes
	"GET /links/{code}":          {"links:read", ""},
	"PATCH /links/{code}":        {"links:write", `{"title": "new"}`},
	"DELETE /links/{code}":       {"links:write", ""},
	"POST /links/{code}/restore": {"links:write", ""},
	"GET /directory":             {"links:read", ""},
	"GET /tags":                  {"links:read", ""},
	"PATCH /tags/{name}":         {fullKey, `{"name": "new"}`},
	"DELETE /tags/{name}":        {fullKey, ""},
	"GET /links/{code}/qr":       {"links:read", ""},
	"GET /links/{code}/stats":    {"stats:read", ""},
	"GET /stats":                 {"stats:read", ""},
	"POST /imports":              {"links:write", "example.com"},
	"GET /qr-codes":              {"links:read", ""},
	"GET /clicks":                {"stats:read", ""},
	"GET /export":                {"links:read", ""},
	"GET /trending":              {"links:read", ""},

	"POST /conversions": {"conversions:write", `{"click_id": "{click}", "id": "1", "event": "sale"}`},

	"DELETE /links/{code}/stats": {"links:write", ""},
	"GET /excluded-networks":     {"links:read", ""},
	"PUT /excluded-networks":     {fullKey, `{"networks": ["203.0.113.0/24"]}`},

	"POST /shares":        {fullKey, `{"tag": "shared"}`},
	"GET /shares":         {"links:read", ""},
	"GET /shares/{id}":    {"links:read", ""},
	"DELETE /shares/{id}": {"links:write", ""},

	"GET /utm-presets":           {"links:read", ""},
	"PUT /utm-presets/{name}":    {"links:write", `{"utm_source": "new"}`},
	"DELETE /utm-presets/{name}": {"links:write", ""},
	"POST /links/channels":       {"links:write", `{"link": {"url": "example.com"}, "sources": ["a"]}`},

	"GET /links/{code}/history": {"links:read", ""},
	"POST /links/{code}/revert": {fullKey, `{"version": 1}`},
	"POST /links/bulk/undo":     {fullKey, `{"undo_id": "{undo}"}`},

	"POST /boards":                           {"boards:write", `{"name": "new-{name}"}`},
	"POST /boards/{name}/imports":            {"scores:write", "amy,1"},
	"GET /board-usage":                       {"boards:read", ""},
	"GET /boards":                            {"boards:read", ""},
	"GET /boards/{name}":                     {"boards:read", ""},
	"PATCH /boards/{name}":                   {"boards:write", `{"grace": "2h"}`},
	"DELETE /boards/{name}":                  {"boards:write", ""},
	"POST /boards/{name}/events":             {"scores:write", `{"events": []}`},
	"GET /boards/{name}/top":                 {"boards:read", ""},
	"GET /boards/{name}/members/{member}":    {"boards:read", ""},
	"POST /boards/{name}/lookup":             {"boards:read", `{"members": []}`},
	"GET /boards/{name}/stream":              {"boards:read", ""},
	"DELETE /boards/{name}/members/{member}": {"boards:write", ""},
	"GET /boards/{name}/export":              {"boards:read", ""},
	"GET /boards/{name}/bans":                {"boards:read", ""},
	"DELETE /boards/{name}/bans/{member}":    {"boards:write", ""},
	"POST /boards/{name}/verify":             {"boards:write", ""},
	"POST /boards/{name}/rebuild":            {"boards:write", ""},

	"POST /domains":          {"admin", `{"host": "new-{host}"}`},
	"GET /domains":           {anyKey, ""},
	"GET /domains/{host}":    {anyKey, ""},
	"PATCH /domains/{host}":  {"admin", `{"code_length": 8}`},
	"DELETE /domains/{host}": {"admin", ""},

	"POST /webhooks":                                   {fullKey, `{"url": "{receiver}", "events": ["link.expiring"]}`},
	"GET /webhooks":                                    {anyWrite, ""},
	"GET /webhooks/{id}":                               {fullKey, ""},
	"PATCH /webhooks/{id}":                             {fullKey, `{"enabled": false}`},
	"DELETE /webhooks/{id}":                            {fullKey, ""},
	"POST /webhooks/{id}/test":                         {fullKey, ""},
	"GET /webhooks/{id}/deliveries":                    {fullKey, ""},
	"GET /webhooks/{id}/deliveries/{delivery}":         {fullKey, ""},
	"POST /webhooks/{id}/deliveries/{delivery}/resend": {fullKey, ""},

	"GET /jobs":         {anyKey, ""},
	"GET /jobs/{id}":    {"links:write", ""},
	"DELETE /jobs/{id}": {"links:write", ""},

	"GET /me":                                 {anyKey, ""},
	"POST /users":                             {"admin", `{"email": "new-{name}@example.com"}`},
	"GET /users":                              {"admin", ""},
	"GET /users/{user}":                       {anyKey, ""},
	"PATCH /users/{user}":                     {fullKey, `{"name": "New"}`},
	"DELETE /users/{user}":                    {"admin", ""},
	"DELETE /users/{user}/sso":                {"admin", ""},
	"POST /users/{user}/reset":                {"admin", ""},
	"DELETE /users/{user}/sessions":           {fullKey, ""},
	"GET /users/{user}/sessions":              {fullKey, ""},
	"DELETE /users/{user}/sessions/{session}": {fullKey, ""},
	"DELETE /users/{user}/two-factor":         {"admin", ""},
	"POST /users/{user}/sign-in-link":         {localKey, ""},
	"POST /keys":                              {fullKey, `{}`},
	"GET /keys":                               {anyKey, ""},
	"GET /keys/{id}":                          {ownKey, ""},
	"PATCH /keys/{id}":                        {ownKey, `{"name": "new"}`},
	"DELETE /keys/{id}":                       {ownKey, ""},

	"POST /workspaces":                          {"admin", `{"slug": "new-{name}"}`},
	"GET /workspaces":                           {anyKey, ""},
	"GET /workspaces/{slug}":                    {anyKey, ""},
	"PATCH /workspaces/{slug}":                  {fullKey, `{"name": "New"}`},
	"DELETE /workspaces/{slug}":                 {fullKey, ""},
	"GET /workspaces/{slug}/members":            {fullKey, ""},
	"PUT /workspaces/{slug}/members/{email}":    {fullKey, `{"role": "editor"}`},
	"DELETE /workspaces/{slug}/members/{email}": {fullKey, ""},
	"GET /workspaces/{slug}/groups":             {fullKey, ""},
	"PUT /workspaces/{slug}/groups/{name}":      {fullKey, `{"role": "editor"}`},
	"DELETE /workspaces/{slug}/groups/{name}":   {fullKey, ""},
	"GET /overview":                             {"admin", ""},

	"POST /users/{user}/confirmation": {fullKey, ""},
	"POST /mail/test":                 {"admin", `{"to": "amy@example.com"}`},

	"GET /blocklist":             {"admin", ""},
	"POST /blocklist":            {"admin", `{"domains": ["new.example"]}`},
	"DELETE /blocklist/{domain}": {"admin", ""},
	"GET /blocklist/{domain}":    {"admin", ""},
	"GET /reports":               {"admin", ""},
	"DELETE /reports/{id}":       {"admin", ""},
	"GET /audit":                 {"admin", ""},
}

// walker calls one route, on things that belong to an ordinary user, or to a shared workspace.
type walker struct {
	*server

	method, path string
	number       int
	owner        string
	fill         *strings.Replacer

	shared, takesWorkspace bool
	workspace              team // the owner's, if the things are shared or the route is about workspaces
}

// newOwner makes a user with one of everything. If it is shared, a key of their workspace makes it all.
func (w *walker) newOwner() {
	w.number++
	name := fmt.Sprint("mine", w.number)
	w.owner = name + "@example.com"
	owner := w.member(client.NewUser{Email: w.owner})
	user := owner
	if aboutWorkspaces := strings.HasPrefix(w.path, "/workspaces"); aboutWorkspaces || w.shared {
		w.workspace = w.team(name)
		w.workspace.give(w.owner, "owner")
		if aboutWorkspaces { // it stays empty, so that it can be deleted
			w.workspace.give("colleague@example.com", "viewer")
			w.must("PUT "+w.workspace.path("groups", name), `{"role": "viewer"}`)
		} else {
			owner = owner.withKey(client.NewKey{Workspace: name})
		}
	}
	owner.shorten(client.NewLink{URL: example, Alias: name, Tags: []string{name}})
	if strings.HasPrefix(w.path, "/board") {
		owner.score(owner.board(client.NewBoard{Name: name}), points("amy", 1))
	} else if strings.HasPrefix(w.path, "/blocklist") {
		w.must("POST /blocklist", `{"domains": ["blocked.example"]}`)
	}
	host := fmt.Sprintf("go%d.example", w.number)
	if strings.HasSuffix(w.path, "/{host}") {
		w.must("POST /domains", `{"host": "`+host+`"}`)
	}
	id := owner.keyID()
	if strings.HasPrefix(w.path, "/reports") {
		w.submit("/-/report", []string{"link", name, "reason", "spam"})
		reports := decode[client.ReportPage](w.t, w.must("GET /reports", ""), 200).Items
		id = reports[len(reports)-1].ID
	}
	if strings.HasPrefix(w.path, "/jobs") { // one that has been cancelled, since it could otherwise finish at any time
		id = owner.awaitJob(owner.startImport("", "example.com").ID, "done").ID
		w.place.Exec(w.t, fmt.Sprint("UPDATE jobs SET state = 'cancelled' WHERE id = ", id))
	}
	receiver := ""
	switch {
	case strings.HasPrefix(w.path, "/webhooks"):
		if w.shared {
			user = user.in(name)
		}
		r := user.subscribe("link.expiring")
		id, receiver = r.id, r.URL
		user.must("POST "+r.path()+"/test", "")
	case strings.HasPrefix(w.path, "/shares"):
		id = owner.share(client.NewSharedReport{Tag: name}).ID
	case strings.HasPrefix(w.path, "/utm-presets"):
		owner.must("PUT /utm-presets/"+name, `{"utm_source": "old"}`)
	}
	session := ""
	if strings.HasSuffix(w.path, "/{session}") {
		session = w.plantSession(w.owner)
	} else if strings.HasSuffix(w.path, "/two-factor") {
		w.plantSecondFactor(w.owner)
	}
	if strings.HasSuffix(w.path, "/restore") {
		owner.must("DELETE /links/"+name, "")
	}
	clickID := ""
	if w.path == "/conversions" {
		owner.must("PATCH /links/"+name, `{"track_conversions": true}`)
		clickID = w.clickID("/" + name)
	}
	undoID := ""
	if strings.HasSuffix(w.path, "/undo") { // of a change that is undone already, so that no job changes anything later
		undoID = owner.changeLinks(client.BulkChange{Action: "disable", All: true}).UndoID
		owner.undo(undoID)
	}
	w.fill = strings.NewReplacer("{code}", name, "{name}", name, "{member}", "amy", "{user}", w.owner, "{id}",
		fmt.Sprint(id), "{domain}", "blocked.example", "{session}", session, "{host}", host,
		"{receiver}", receiver, "{delivery}", "1",
		"{undo}", undoID, "{click}", clickID, "{slug}", name, "{email}", "colleague@example.com")
}

// expected returns the refusal that a caller must get, or 0 for none.
func expected(needs, path, caller string) int {
	owned := strings.Contains(path, "{") && path != "/domains/{host}" || path == "/links/bulk/undo"
	switch {
	case caller == "nobody" || caller == "a wrong key":
		return http.StatusUnauthorized
	case needs == localKey:
		return http.StatusForbidden
	case caller == "admin":
		return 0
	case needs == "admin":
		return http.StatusForbidden
	case caller == "another user" && owned:
		return http.StatusNotFound
	case caller == "another user" || caller == "the owner" || caller == needs || needs == anyKey:
		return 0
	case caller == "links:read" && needs == "stats:read":
		return 0
	case needs == anyWrite && (caller == "links:write" || caller == "boards:write"):
		return 0
	case needs == ownKey:
		return http.StatusNotFound
	default:
		return http.StatusForbidden
	}
}

// describedScope returns what the OpenAPI description must say that a route needs.
func describedScope(method, path string) string {
	switch needs := expectations[method+" "+path].needs; {
	case strings.HasPrefix(path, "/jobs/"):
		return "that of the job"
	case strings.HasPrefix(path, "/webhooks"):
		return anyWrite + ", and those that read the webhook's events"
	case needs == anyKey || needs == ownKey:
		return "any"
	case path == "/tags/{name}", path == "/links/{code}/revert", strings.HasPrefix(path, "/links/bulk"):
		return "links:read and links:write"
	case method+" "+path == "POST /shares":
		return "links:read and links:write"
	case path == "/keys": // a key with scopes may make keys too, but not the one in this test's body
		return "any"
	case needs == fullKey:
		return "all"
	default:
		return needs
	}
}

func TestEveryRouteAsEveryCaller(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	description := decode[struct {
		OpenAPI string
		Paths   map[string]map[string]struct {
			Scope string `json:"x-scope"`
		}
	}](t, s.visit("/api/v1/openapi.json"), 200)
	testkit.Contains(t, description.OpenAPI, "3.1")
	s.member(client.NewUser{Email: "root@example.com", Role: "admin"})
	other := s.member(client.NewUser{Email: "other@example.com"})
	admin := s.withKey(client.NewKey{Scopes: []string{"admin"}})
	for _, caller := range []*server{other, s} { // a zip of QR codes needs a link, whichever route comes first
		caller.shorten(client.NewLink{URL: example})
	}

	walked := 0
	for described, operations := range description.Paths {
		for method, operation := range operations {
			method, path := strings.ToUpper(method), strings.TrimPrefix(described, "/api/v1")
			if _, known := expectations[method+" "+path]; !known {
				t.Fatalf("%s %s has no expectation", method, path)
			}
			testkit.Same(t, "the scope described for "+method+" "+path, operation.Scope, describedScope(method, path))
			walked++
			w := &walker{server: s, method: method, path: path, number: 100 * walked}
			w.newOwner()
			w.try("nobody", s.as(""))
			s.clock.Advance(10 * time.Second) // or there would be too many wrong keys
			w.try("a wrong key", s.as("x"))
			w.try("another user", other)
			for _, scope := range []string{
				"links:read", "links:write", "boards:read", "boards:write", "scores:write", "stats:read", "conversions:write",
			} {
				w.try(scope, s.withKey(client.NewKey{User: w.owner, Scopes: []string{scope}}))
			}
			w.try("the owner", s.withKey(client.NewKey{User: w.owner}))
			w.try("admin", admin)
		}
	}
	testkit.Same(t, "routes walked", walked, len(expectations))
}

func (w *walker) try(caller string, as *server) {
	w.tryFor(caller, as, expected(expectations[w.method+" "+w.path].needs, w.path, caller))
}

// tryFor calls the route, which must give the wanted refusal, or with 0 succeed.
func (w *walker) tryFor(caller string, as *server, want int) {
	route, method, target := w.method+" "+w.path, w.method, w.fill.Replace(w.path)
	if w.path == "/utm-presets/{name}" && !w.takesWorkspace && (caller == "admin" || caller == "another user") {
		return // the name is of a preset in their own workspace; nothing names another user's personal one
	}
	if w.takesWorkspace {
		target += "?workspace=" + w.workspace.slug
	} else if w.path == "/tags/{name}" && caller == "admin" {
		target += "?user=" + w.owner
	}
	if w.path == "/conversions" && !w.shared && (caller == "admin" || caller == "another user") {
		want = http.StatusUnprocessableEntity // the click is not from their own workspace
	}
	if strings.HasSuffix(route, "/stream") && want == 0 {
		method = http.MethodHead // or it would never end
	} else if route == "DELETE /users/{user}" {
		target += "?transfer_to=root@example.com"
	}
	before := w.must("GET /audit?limit=1", "").body
	r := as.api(method, target, w.fill.Replace(expectations[route].body))
	var problem string
	switch {
	case want == 0 && r.status == http.StatusNotImplemented && strings.Contains(r.body, "--smtp"):
	case want == 0 && r.status >= 300 || want != 0 && r.status != want:
		problem = fmt.Sprint("want ", want)
	case want != 0 && w.must("GET /audit?limit=1", "").body != before:
		problem = "something has changed"
	case want == http.StatusUnauthorized && r.header.Get("WWW-Authenticate") != "Bearer":
		problem = "it has no challenge"
	case caller == "another user" && strings.Contains(r.body, `"mine`):
		problem = "that is someone else's"
	}
	if problem != "" {
		w.t.Errorf("%s as %s: %d %.200s; %s", route, caller, r.status, r.body, problem)
	}
	if want == 0 && w.method != http.MethodGet {
		w.newOwner()
	}
}

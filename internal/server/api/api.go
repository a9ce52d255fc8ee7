// Package api is the JSON API under /api/v1/, and its OpenAPI description.
package api

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"golang.org/x/time/rate"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/account/handover"
	"shortlist/internal/account/twofactor"
	"shortlist/internal/board"
	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/job"
	"shortlist/internal/lib/cache"
	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
	"shortlist/internal/link/domain"
	"shortlist/internal/link/moderation"
	"shortlist/internal/link/utm"
	"shortlist/internal/mail"
	"shortlist/internal/report"
	"shortlist/internal/server/limits"
	"shortlist/internal/server/requester"
	"shortlist/internal/share"
	"shortlist/internal/transfer"
	"shortlist/internal/webhook"
)

// Prefix starts the path of every route.
const Prefix = "/api/v1"

// Services are what the API's handlers call.
type Services struct {
	Accounts      *account.Service
	Links         *link.Service
	Domains       *domain.Service
	Blocklist     *moderation.Blocklist
	AbuseReports  *moderation.Reports
	Imports       *transfer.Importer
	Handovers     *handover.Service
	SecondFactors *twofactor.Service
	BulkChanges   *link.BulkChanger
	Rebuilds      *board.Rebuilder
	Jobs          *job.Runner
	Webhooks      *webhook.Service
	Mail          *mail.Service // nil without a mail server
	Statistics    *report.Service
	Conversions   *conversion.Service
	RawClicks     *click.RawClicks
	Shares        *share.Service
	UTM           *utm.Service
	Boards        *board.Service
	Streams       *Streams
	Pools         *limits.Pools
	Proxies       requester.Proxies
	// Serving is cancelled when the server begins to stop. It ends streams and other requests that have no time limit.
	Serving context.Context
}

type server struct {
	Services

	mux      router
	huma     huma.API
	messages *cache.Cache[streamRequest, *message]
	log      *slog.Logger
	outages  rate.Sometimes // keeps an outage from flooding the log
}

// huma takes these two settings only as globals.
func init() {
	huma.NewError = humaProblem
	huma.ValidateStrictCasing = true
}

// New returns the API's handler, and its OpenAPI description.
func New(services Services, log *slog.Logger) (http.Handler, *huma.OpenAPI) {
	mux := router{http.NewServeMux()}
	s := &server{
		Services: services, mux: mux, messages: newMessages(), log: log, outages: rate.Sometimes{Interval: 10 * time.Second},
	}
	s.huma = humago.New(mux, config(services.Links.Domains.BaseURL()))
	s.huma.UseMiddleware(s.authenticate, checkLength, checkRepeats, s.enterWorkspace)
	s.linkRoutes()
	s.domainRoutes()
	s.tagRoutes()
	s.utmRoutes()
	s.directoryRoutes()
	s.shareRoutes()
	s.statsRoutes()
	s.ownClickRoutes()
	s.clickRoutes()
	s.conversionRoutes()
	s.boardRoutes()
	s.transferRoutes()
	s.jobRoutes()
	s.webhookRoutes()
	s.userRoutes()
	s.workspaceRoutes()
	s.sessionRoutes()
	s.keyRoutes()
	s.abuseRoutes()
	s.mailRoutes()
	mux.HandleFunc("/", noRoute(mux.ServeMux))
	describeCodes(s.huma.OpenAPI())
	describeWebhooks(s.huma.OpenAPI(), s.Webhooks.Types)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Every body is read as JSON, whatever its Content-Type says, since curl -d labels it as a form.
		r.Header.Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if _, err := url.ParseQuery(r.URL.RawQuery); err != nil { // otherwise the parameter would be silently ignored
			WriteError(w, fault.MalformedRequest.New("the query is not properly escaped: %s", truncate(err.Error())))
			return
		}
		mux.ServeHTTP(w, r)
	}), s.huma.OpenAPI()
}

// ExampleCommand returns a shell command that shortens a link.
func ExampleCommand(server, key string) string {
	return fmt.Sprintf(`curl %s/api/v1/links -H "Authorization: Bearer %s" -d '{"url": "https://example.com/"}'`,
		server, key)
}

func config(baseURL string) huma.Config {
	c := huma.DefaultConfig("Shortlist", "1")
	c.Info.Description = "Short links and leaderboards. Times are RFC 3339, and errors are RFC 9457 problems."
	c.Servers = []*huma.Server{{URL: baseURL}}
	c.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"key": {Type: "http", Scheme: "bearer"}}
	c.Security = []map[string][]string{{"key": {}}}
	c.OpenAPIPath = Prefix + "/openapi"
	c.DocsPath, c.SchemasPath, c.CreateHooks = "", "", nil
	c.Formats = map[string]huma.Format{"application/json": jsonFormat, "json": jsonFormat}
	c.RejectUnknownQueryParameters = true

	schemas := c.Components.Schemas
	describeAs[client.Optional[string], string](schemas)
	describeAs[client.Optional[[]string], []string](schemas)
	describeAs[client.Optional[int], int](schemas)
	describeAs[client.Optional[bool], bool](schemas)
	describeAs[client.Optional[time.Time], time.Time](schemas)
	describeAs[client.Optional[int64], int64](schemas)
	describeAs[client.Optional[[]client.Rule], []client.Rule](schemas)
	describeAs[client.Optional[client.AllowPatch], client.AllowPatch](schemas)
	describeAs[client.Optional[client.PreviewPatch], client.PreviewPatch](schemas)
	describeAs[client.Optional[client.Quota], client.Quota](schemas)
	describeAs[client.Optional[client.WorkspaceQuota], client.WorkspaceQuota](schemas)
	describeAs[client.Optional[client.BrandPatch], client.BrandPatch](schemas)
	describeAs[problem, client.Problem](schemas)
	return c
}

// describeAs makes the OpenAPI description show T with the schema of Like.
func describeAs[T, Like any](schemas huma.Registry) {
	schemas.RegisterTypeAlias(reflect.TypeFor[T](), reflect.TypeFor[Like]())
}

type callerKey struct{}

// callerOf returns the caller that the middleware authenticate has found.
func callerOf(ctx context.Context) account.Caller { return ctx.Value(callerKey{}).(account.Caller) }

// identify returns the caller whose API key the request has. If the operation makes that optional, a request without
// one gets account.Nobody, and the handler decides what that caller may do.
func (s *server) identify(ctx huma.Context) (caller account.Caller, err error) {
	authenticate := s.Accounts.Authenticate
	if ctx.Operation().OperationID == postEvents {
		authenticate = s.Accounts.AuthenticateForScores
	}
	r, _ := humago.Unwrap(ctx)
	from := s.Proxies.Client(r)
	if header := ctx.Header("Authorization"); header != "" || ctx.Operation().Security == nil {
		caller, err = authenticate(ctx.Context(), from, requester.BearerKey(header))
	}
	caller.Address = from
	return caller, err
}

// keyOptional is the Security of an operation that can be called without a key.
var keyOptional = []map[string][]string{{"key": {}}, {}}

// authenticate runs before the body is read, so that a caller without a key takes no memory.
func (s *server) authenticate(ctx huma.Context, next func(huma.Context)) {
	caller, err := s.identify(ctx)
	if err != nil {
		_, w := humago.Unwrap(ctx)
		s.errorProblem(err).write(w)
		return
	}
	next(huma.WithContext(ctx, context.WithValue(caller.Context(ctx.Context()), callerKey{}, caller)))
}

// checkLength refuses a body whose Content-Length is too large, without waiting for it to arrive.
func checkLength(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	if limit := ctx.Operation().MaxBodyBytes; limit > 0 && r.ContentLength > limit {
		WriteError(w, fault.BodyTooLarge.New("the body has %d bytes; the limit is %d", r.ContentLength, limit))
		return
	}
	next(ctx)
}

// checkRepeats refuses a second value for a query parameter that takes one. huma would silently ignore it.
func checkRepeats(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	query := r.URL.Query()
	for _, p := range ctx.Operation().Parameters {
		if p.In == "query" && p.Schema.Type != huma.TypeArray && len(query[p.Name]) > 1 {
			WriteError(w, fault.DuplicateField.Field(p.Name, "can be given only once"))
			return
		}
	}
	next(ctx)
}

// methods are those that the operations have.
var methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// noRoute answers a request that matches no operation with a problem: 405 if the path has other methods, or else 404.
func noRoute(mux *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var allowed []string
		probe := *r
		for _, probe.Method = range methods {
			if _, pattern := mux.Handler(&probe); pattern != "/" {
				allowed = append(allowed, probe.Method)
			}
		}
		if len(allowed) == 0 {
			WriteError(w, fault.RouteNotFound.New("there is no such route; see %s/openapi.json", Prefix))
			return
		}
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		WriteError(w, fault.MethodNotAllowed.New("this route takes %s", w.Header().Get("Allow")))
	}
}

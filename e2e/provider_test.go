package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"shortlist/internal/lib/testkit"
)

const ssoCallback = "https://sho.rt/-/sso/callback"

// provider is a real OpenID Connect provider on loopback; see testdata/provider.mjs.
type provider struct {
	t      *testing.T
	issuer string
	input  io.Writer
	output *bufio.Scanner
}

// startProvider returns a provider that is down until it is told to serve.
func startProvider(t *testing.T) *provider {
	t.Helper()
	_, err := os.Stat("../node_modules/oidc-provider")
	skipIfMissing(t, err, "oidc-provider is not installed; first: npm ci")
	command := exec.Command("node", "testdata/provider.mjs")
	command.Stderr = t.Output()
	input, err := command.StdinPipe()
	testkit.OK(t, err)
	output, err := command.StdoutPipe()
	testkit.OK(t, err)
	testkit.OK(t, command.Start())
	t.Cleanup(func() {
		testkit.OK(t, input.Close())
		testkit.OK(t, command.Wait())
	})
	p := &provider{t: t, input: input, output: bufio.NewScanner(output)}
	p.output.Scan()
	p.issuer = p.output.Text()
	return p
}

// serve gives the provider its settings, and a new signing key.
func (p *provider) serve(callback string, claimsInToken bool) *provider {
	p.t.Helper()
	testkit.OK(p.t, json.NewEncoder(p.input).Encode(map[string]any{"callback": callback, "claimsInToken": claimsInToken}))
	p.output.Scan()
	testkit.Same(p.t, "the provider's output", p.output.Text(), "ready")
	return p
}

// flags returns those of a server that uses the provider, and then some more.
func (p *provider) flags(more ...string) []string {
	return append([]string{
		"--oidc-issuer=" + p.issuer, "--oidc-client-id=shortlist", "--oidc-client-secret=the/client's secret",
	}, more...)
}

// claims are what the provider says about a person.
type claims map[string]any

func verified(email string, groups ...string) claims {
	c := claims{"email": email, "email_verified": true}
	if groups != nil {
		c["groups"] = groups
	}
	return c
}

func (c claims) with(name string, value any) claims {
	c = maps.Clone(c)
	c[name] = value
	return c
}

func (c claims) String() string {
	text, _ := json.Marshal(c) // the tests' claims are plain values
	return string(text)
}

// surfer keeps cookies and follows redirects as a browser does, between the provider and a server's domains.
type surfer struct {
	node     *server // where requests for the server's domains go
	provider *provider
	jar      *cookiejar.Jar
}

func (s *server) surfer(p *provider) *surfer {
	jar, _ := cookiejar.New(nil) // it never fails
	return &surfer{s, p, jar}
}

// request makes one request, which is a POST if there is a form, and returns any URL that it redirects to.
func (f *surfer) request(address string, form url.Values) (_ reply, next string) {
	t := f.node.t
	t.Helper()
	u, err := url.Parse(address)
	testkit.OK(t, err)
	target, method := *f.node, http.MethodGet
	if strings.HasPrefix(address, f.provider.issuer+"/") {
		target.url = f.provider.issuer
	}
	if form != nil {
		method = http.MethodPost
	}
	var cookies []string
	for _, cookie := range f.jar.Cookies(u) {
		cookies = append(cookies, cookie.String())
	}
	r := target.send(method, u.RequestURI(), form.Encode(), "Host", u.Host, "Cookie", strings.Join(cookies, "; "),
		"User-Agent", person, "Accept", "text/html", "Content-Type", "application/x-www-form-urlencoded")
	f.jar.SetCookies(u, (&http.Response{Header: r.header}).Cookies())
	if location := r.header.Get("Location"); location != "" {
		u, err = u.Parse(location)
		testkit.OK(t, err)
		next = u.String()
	}
	return r, next
}

// follow goes on until a page is shown, or the next URL begins with until. It returns the last reply and URL.
func (f *surfer) follow(address string, form url.Values, until string) (reply, string) {
	f.node.t.Helper()
	for range 10 {
		r, next := f.request(address, form)
		if next == "" {
			return r, address
		}
		if strings.HasPrefix(next, until) {
			return r, next
		}
		address, form = next, nil
	}
	f.node.t.Fatalf("too many redirects, the last to %s", address)
	return reply{}, ""
}

// open follows a URL to a page, or to the example destination, which it does not request.
func (f *surfer) open(address string) (reply, string) {
	f.node.t.Helper()
	return f.follow(address, nil, example)
}

// authorize opens a URL that leads to the provider, signs in there, and returns the callback without opening it.
func (f *surfer) authorize(address, subject string, c claims) (callback string) {
	f.node.t.Helper()
	r, form := f.open(address)
	testkit.Contains(f.node.t, r.body, "<title>Provider")
	_, callback = f.follow(form, url.Values{"subject": {subject}, "claims": {c.String()}}, ssoCallback)
	return callback
}

// signIn goes through the provider to the account page, and returns the page at which it ends.
func (f *surfer) signIn(subject string, c claims) reply {
	f.node.t.Helper()
	r, _ := f.open(f.authorize("https://sho.rt/-/sso?next=/-/account", subject, c))
	return r
}

func (f *surfer) signedIn() bool {
	r, _ := f.request("https://sho.rt/-/account", nil)
	return r.status == http.StatusOK
}

// shows checks a page's status, and that it has some texts.
func shows(t *testing.T, r reply, status int, texts ...string) {
	t.Helper()
	_, content, _ := strings.Cut(r.body, "<body")
	if r.status != status {
		t.Fatalf("got %d; want %d:\n%.2000s", r.status, status, content)
	}
	testkit.Contains(t, content, texts...)
}

package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
)

// browser keeps cookies, and follows the server's redirects to its own pages.
type browser struct {
	t *testing.T
	http.Client
}

func newBrowser(t *testing.T) *browser {
	jar, err := cookiejar.New(nil)
	testkit.OK(t, err)
	return &browser{t, http.Client{Jar: jar}}
}

// page returns the body of the answer to a Get or a PostForm.
func (b *browser) page(resp *http.Response, err error) string {
	b.t.Helper()
	testkit.OK(b.t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	testkit.OK(b.t, err)
	return string(text)
}

func TestTheOperatorGetsInWithoutAPasswordOrAPhone(t *testing.T) {
	t.Parallel()
	const root = "root@example.com"
	data := "--data=" + t.TempDir()
	server := spawn(t, "shortlist", "serve", data, "--require-two-factor")
	run := func(wantExit int, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "shortlist", append(args, data)...)
		cmd.Env, cmd.Stderr = []string{"HOME=" + t.TempDir(), "GORACE=atexit_sleep_ms=0"}, t.Output()
		out, _ := cmd.Output() // the exit code is checked
		testkit.Same(t, "the exit code of "+strings.Join(args, " "), cmd.ProcessState.ExitCode(), wantExit)
		return strings.TrimSpace(string(out))
	}
	signIn := func(b *browser) {
		t.Helper()
		link := run(0, "user", "sign-in-link")
		testkit.Contains(t, b.page(b.Get(link)), "signs you in as "+root)
		testkit.Contains(t, b.page(b.PostForm(link, nil)), "Your account")
		testkit.Contains(t, b.page(b.PostForm(link, nil)), "has been used")
	}
	run(0, "user", "add", root, "--role=admin")
	run(5, "user", "sign-in-link", "--key="+adminKey)

	first, setUp := newBrowser(t), server.url+"/-/two-factor/set-up"
	signIn(first)
	secret := regexp.MustCompile(`secret=(\w+)`).FindStringSubmatch(first.page(first.Get(setUp)))[1]
	code, err := totp.GenerateCode(secret, time.Now())
	testkit.OK(t, err)
	form := url.Values{"do": {"set-up"}, "secret": {secret}, "new_otp": {code}}
	testkit.Contains(t, first.page(first.PostForm(setUp, form)), "Save your recovery codes")

	// The phone is lost, passwords are off, and nothing of use answers at the provider's address.
	provider := httptest.NewServer(http.NotFoundHandler())
	defer provider.Close()
	server.kill()
	server = spawn(t, "shortlist", "serve", data, "--no-passwords", "--oidc-issuer="+provider.URL, "--oidc-client-id=x")
	testkit.Same(t, "the factor shows", strings.HasSuffix(run(0, "user", "show"), " on"), true)
	second := newBrowser(t)
	signIn(second)

	var sessions []client.Session
	testkit.OK(t, json.Unmarshal([]byte(run(0, "user", "sessions", "--json")), &sessions))
	testkit.Same(t, "the sessions", len(sessions), 2)
	testkit.Contains(t, run(0, "user", "sessions", root), sessions[0].ID, "operator", "127.0.0.1")
	run(3, "user", "sign-out", root, "--session=none")
	run(0, "user", "sign-out", root, "--session="+sessions[0].ID)
	testkit.Contains(t, second.page(second.Get(server.url+"/-/account")), "<title>Sign in")

	run(5, "user", "reset-two-factor", root, "--key="+adminKey)
	run(0, "user", "reset-two-factor", root)
	run(4, "user", "reset-two-factor", root)
	testkit.Contains(t, run(0, "admin", "audit"), "user.sign_in_link", "method: operator", "user.two_factor_reset")
}

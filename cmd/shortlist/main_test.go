package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
)

// TestMain puts this test's own binary on the PATH, as shortlist.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"shortlist": main})
}

// TestScripts uses the commands as a person at a shell would.
func TestScripts(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata", func(*testscript.Env) {})
}

// runScripts runs the scripts in a folder, each after setUp.
func runScripts(t *testing.T, dir string, setUp func(*testscript.Env)) {
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("TZ", "UTC")
			env.Setenv("SHORTLIST_LISTEN", "127.0.0.1:0")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			setUp(env)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"await": await, "click": clickOn, "status": status},
	})
}

// await DIR sets $URL once a server is running on that data folder.
func await(ts *testscript.TestScript, _ bool, args []string) {
	testkit.Eventually(scriptFailer{ts}, "the server starts", func() bool {
		note, _ := os.ReadFile(ts.MkAbs(filepath.Join(args[0], "server.json")))
		ts.Setenv("URL", string(serverURL.Find(note)))
		return ts.Getenv("URL") != ""
	})
}

// click CODE visits a link at $URL as a person, and waits until that is counted. It sets $CLICK_ID to any token.
func clickOn(ts *testscript.TestScript, _ bool, args []string) {
	server := &process{Client: client.New(ts.Getenv("URL"), ts.Getenv("SHORTLIST_ADMIN_KEY")), url: ts.Getenv("URL")}
	_, token, _ := strings.Cut(server.location(scriptFailer{ts}, args[0]), "sl_id=")
	ts.Setenv("CLICK_ID", token)
	testkit.Eventually(scriptFailer{ts}, "the click is counted", func() bool {
		link, err := server.Link(context.Background(), client.LinkRef{Code: args[0]})
		return err == nil && link.Clicks > 0
	})
}

// status CODE ARGS... runs shortlist, which must exit with that code.
func status(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("shortlist", args[1:]...)
	if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Exec does not wrap it.
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d (%v); want %s", code, err, args[0])
	}
}

type scriptFailer struct{ *testscript.TestScript }

func (scriptFailer) Helper() {}

const adminKey = "the-administrators-key"

var serverURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// process is a server in a process of its own.
type process struct {
	*client.Client

	url string
	cmd *exec.Cmd
}

// spawn runs a command that ends in starting a server, and waits until it serves.
func spawn(t *testing.T, command ...string) *process {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "SHORTLIST_LISTEN=127.0.0.1:0", "SHORTLIST_ADMIN_KEY=" + adminKey,
	}
	cmd.Stderr = t.Output()
	out, err := cmd.StdoutPipe()
	testkit.OK(t, err)
	testkit.OK(t, cmd.Start())
	p := &process{cmd: cmd}
	t.Cleanup(p.kill)
	greeting, err := bufio.NewReader(out).ReadString('\n')
	testkit.OK(t, err)
	p.url = serverURL.FindString(greeting)
	p.Client = client.New(p.url, adminKey)
	return p
}

// kill is kill -9.
func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

// location returns where a code redirects to, without going there.
func (p *process) location(t testkit.Failer, code string) string {
	t.Helper()
	req, err := http.NewRequest(http.MethodGet, p.url+"/"+code, nil)
	testkit.OK(t, err)
	req.Header.Set("User-Agent", "curl/8")
	resp, err := p.HTTP.Do(req)
	testkit.OK(t, err)
	defer resp.Body.Close()
	_, _ = io.Copy(io.Discard, resp.Body)
	return resp.Header.Get("Location")
}

func TestWatchingPrintsEachChangeAndOutlastsARestart(t *testing.T) {
	t.Parallel()
	data := "--data=" + t.TempDir()
	server := spawn(t, "shortlist", "serve", data)
	_, err := server.CreateBoard(t.Context(), client.NewBoard{Name: "b"})
	testkit.OK(t, err)
	watch := exec.CommandContext(t.Context(), "shortlist", "board", "top", "b", "--watch", "--json", data)
	out, err := watch.StdoutPipe()
	testkit.OK(t, err)
	testkit.OK(t, watch.Start())
	lines := bufio.NewReader(out)
	for _, want := range []string{`"items":[]`, `"score":1,`, `"score":2,`} {
		line, err := lines.ReadString('\n')
		testkit.OK(t, err)
		testkit.Contains(t, line, want)
		_, err = server.PostEvents(t.Context(), "b", []client.Event{{Member: "amy", Value: 1}})
		testkit.OK(t, err)
	}
	server.kill()
	server = spawn(t, "shortlist", "serve", data, "--listen="+strings.TrimPrefix(server.url, "http://"))
	_, err = server.PostEvents(t.Context(), "b", []client.Event{{Member: "zed", Value: 1}})
	for line := ""; err == nil && !strings.Contains(line, "zed"); {
		line, err = lines.ReadString('\n')
	}
	testkit.OK(t, err)
	testkit.OK(t, watch.Process.Signal(os.Interrupt))
	testkit.OK(t, watch.Wait())
}

func TestTheDemoTouchesNoStoreAndLeavesNothing(t *testing.T) {
	t.Parallel()
	scratch := t.TempDir()
	demo := exec.CommandContext(t.Context(), "shortlist", "demo", "--listen=127.0.0.1:0")
	demo.Env = []string{
		"TMPDIR=" + scratch, "SHORTLIST_DATA=" + filepath.Join(scratch, "real"), "SHORTLIST_DATABASE=not a URL",
		"HOME=" + t.TempDir(),
	}
	out, err := demo.StdoutPipe()
	testkit.OK(t, err)
	testkit.OK(t, demo.Start())
	greeting, lines := "", bufio.NewScanner(out)
	for !strings.Contains(greeting, "/-/shares/") && lines.Scan() {
		greeting += lines.Text() + "\n"
	}
	testkit.Contains(t, greeting, "sample data")
	shared, err := http.Get(strings.TrimSpace(lines.Text()))
	testkit.OK(t, err)
	defer shared.Body.Close()
	page, err := io.ReadAll(shared.Body)
	testkit.OK(t, err)
	testkit.Contains(t, string(page), "Starter pack", " EUR")

	visitor := client.New(serverURL.FindString(greeting), "")
	first, err := visitor.Top(t.Context(), client.BoardRef{Name: "arcade"}, client.Paging{})
	testkit.OK(t, err)
	testkit.Eventually(t, "the board moves", func() bool {
		top, err := visitor.Top(t.Context(), client.BoardRef{Name: "arcade"}, client.Paging{})
		return err == nil && !slices.Equal(top.Items, first.Items)
	})
	list := exec.CommandContext(t.Context(), "shortlist", "board", "list")
	list.Env = demo.Env[len(demo.Env)-1:]
	boards, err := list.Output()
	testkit.OK(t, err)
	testkit.Contains(t, string(boards), "arcade")

	testkit.OK(t, demo.Process.Signal(os.Interrupt))
	testkit.OK(t, demo.Wait())
	left, err := os.ReadDir(scratch)
	testkit.OK(t, err)
	testkit.Same(t, "what is left", len(left), 0)
}

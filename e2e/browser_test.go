package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"shortlist/internal/lib/testkit"
)

// person is the user agent of an ordinary browser. That of a headless one would count as a bot.
const person = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150.0.0.0 Safari/537.36"

// browser is a headless Chromium, on a server. Its test fails on any error in the console.
type browser struct {
	t   *testing.T
	ctx context.Context
	url string

	requestsMayFail atomic.Bool
	policyMayBlock  atomic.Bool // whether the test means to break the content security policy, or the rules on origins
}

// skipIfMissing skips a test that lacks a program or a file, or fails it if $REQUIRE_ENGINES is set.
func skipIfMissing(t *testing.T, err error, advice string) {
	t.Helper()
	if err != nil && os.Getenv("REQUIRE_ENGINES") == "" {
		t.Skip(advice)
	}
	testkit.OK(t, err)
}

func (s *server) browse() *browser {
	t := s.t
	t.Helper()
	// The headless shell is Chromium without its user interface, and takes less than half of the processor time.
	program, err := exec.LookPath("chromium-headless-shell")
	if err != nil {
		program, err = exec.LookPath("chromium")
	}
	skipIfMissing(t, err, "neither chromium-headless-shell nor chromium is on PATH")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 8*time.Minute)
	ctx, stopProgram := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.UserAgent(person), chromedp.WindowSize(1280, 900),
		chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("no-sandbox", os.Getuid() == 0), chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		// Nothing leaves this machine.
		chromedp.Flag("host-resolver-rules", "MAP go.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := &browser{t: t, ctx: ctx, url: s.url}
	b.do()

	var watcher sync.WaitGroup
	messages := chromedp.Console(ctx)
	watcher.Go(func() {
		for m, err := range messages {
			// Chromium also remarks on a page's own status, such as the 422 of a form.
			ownStatus := m.Source == "network" && strings.Contains(m.Text, "status of 4") && !strings.Contains(m.URL, "part=") &&
				!strings.Contains(m.URL, "/assets/") && !strings.Contains(m.URL, "/trend") && !strings.Contains(m.URL, "/qr/")
			expected := ownStatus || m.Source == "network" && b.requestsMayFail.Load() ||
				(m.Source == "security" || strings.Contains(m.Text, "blocked by CORS policy")) && b.policyMayBlock.Load()
			if err == nil && !expected && m.Type != chromedp.ConsoleDebug && m.Type != chromedp.ConsoleInfo {
				t.Errorf("in the console, from %s: %s", m.URL, m)
			}
		}
	})
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx) // lets it finish with its folder; what follows ends it anyway
		closeTab()
		stopProgram()
		cancel()
		watcher.Wait()
	})
	return b
}

// allowFailedRequests keeps requests that fail from failing the test, from now on.
func (b *browser) allowFailedRequests() { b.requestsMayFail.Store(true) }

// stepContext returns the context for one step in the browser, which has a timeout.
func (b *browser) stepContext() context.Context {
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	b.t.Cleanup(cancel)
	return ctx
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx := b.ctx // the first call starts the browser, which ends with its context
	if len(steps) > 0 {
		ctx = b.stepContext()
	}
	testkit.OK(b.t, chromedp.Do(ctx, steps...))
}

// load does something that leads to a page, and returns its status.
func (b *browser) load(step chromedp.Action[chromedp.Void]) int64 {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.stepContext(), step)
	testkit.OK(b.t, err)
	return response.Status
}

func (b *browser) open(path string) int64 {
	b.t.Helper()
	return b.load(chromedp.Navigate(b.url + path))
}

func (b *browser) follow(selector string) {
	b.t.Helper()
	b.load(chromedp.Click(chromedp.CSS(selector)))
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// fill types into fields, given as selector, text, selector, text, over what they hold.
func (b *browser) fill(fields ...string) {
	b.t.Helper()
	for i := 0; i < len(fields); i += 2 {
		b.do(chromedp.WaitVisible(chromedp.CSS(fields[i])))
		evaluate[bool](b, "(document.querySelector(%q).select(), true)", fields[i])
		if len(fields[i+1]) < 100 {
			b.do(chromedp.SendKeys(chromedp.CSS(fields[i]), fields[i+1]))
			continue
		}
		// A long text is pasted, because the browser draws the page again for each key.
		b.do(chromedp.Focus(chromedp.CSS(fields[i])))
		_, err := chromedp.Call(b.stepContext(), input.InsertText, input.InsertTextParams{Text: fields[i+1]})
		testkit.OK(b.t, err)
	}
}

// submit fills in fields, and presses Enter in the last.
func (b *browser) submit(fields ...string) int64 {
	b.t.Helper()
	b.fill(fields...)
	return b.load(chromedp.KeyEvent("\r"))
}

func evaluate[T any](b *browser, script string, args ...any) T {
	b.t.Helper()
	if len(args) > 0 {
		script = fmt.Sprintf(script, args...)
	}
	value, err := chromedp.Run(b.stepContext(), chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	testkit.OK(b.t, err)
	return value
}

// text returns what can be read in the elements that match, with single spaces.
func (b *browser) text(selector string) string {
	b.t.Helper()
	// It fails while one page gives way to the next, and then there is no text.
	text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](fmt.Sprintf(
		"[...document.querySelectorAll(%q)].map(e => e.innerText || e.value).join(' ')", selector)))
	return strings.Join(strings.Fields(text), " ")
}

// await waits for a text to appear without a reload.
func (b *browser) await(selector, text string) {
	b.t.Helper()
	testkit.Eventually(b.t, selector+" says "+text, func() bool { return strings.Contains(b.text(selector), text) })
}

func (b *browser) signIn(email, password string) {
	b.t.Helper()
	b.open("/-/sign-in?next=/-/docs") // which keeps the time zone for the pages to come
	b.submit("#email", email, "#password", password)
	b.awaitTimeZone()
}

// awaitTimeZone waits until the page is drawn in the browser's own time zone.
func (b *browser) awaitTimeZone() {
	b.t.Helper()
	testkit.Eventually(b.t, "the page is in the viewer's zone", func() bool {
		settled, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](
			`document.readyState == "complete" &&
		document.documentElement.dataset.zone == Intl.DateTimeFormat().resolvedOptions().timeZone`))
		return settled
	})
}

func (b *browser) setTimeZone(name string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: name})
	testkit.OK(b.t, err)
}

func (b *browser) as(userAgent string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetUserAgentOverride,
		emulation.SetUserAgentOverrideParams{UserAgent: userAgent})
	testkit.OK(b.t, err)
}

func (b *browser) setAppearance(width int64, scheme string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 844))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
			{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
		}})
	testkit.OK(b.t, err)
}

func (b *browser) withoutScripts() {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled,
		emulation.SetScriptExecutionDisabledParams{Value: true})
	testkit.OK(b.t, err)
}

//go:build drill

package drill

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/engineset"
)

const (
	adminKey = "the-drills-own-key"
	// nodeHost is not 127.0.0.1, where other tests could take the port of a node that has been killed.
	nodeHost = "127.0.0.9"
)

var (
	// Runs with different values of $ENGINE_SET have servers of their own, and can go side by side.
	engines = engineset.Set{Name: "drill" + os.Getenv("ENGINE_SET"), Script: []string{"../scripts/engines"}}
	// The addresses of the two nodes, and of HAProxy.
	addresses [2]string
	balancer  string
)

func TestMain(m *testing.M) {
	code := m.Run()
	_, _ = engines.Do("down") // it has said what went wrong
	os.Exit(code)
}

// running names the engines that useEngines has started.
var running []string

// useEngines starts these engines and HAProxy in place of any others, unless they are running.
func useEngines(t *testing.T, names ...string) {
	if slices.Equal(running, names) {
		return
	}
	engine(t, "down")
	engine(t, append([]string{"up"}, names...)...)
	var errs [3]error
	addresses[0], errs[0] = engineset.FreeAddress(nodeHost)
	addresses[1], errs[1] = engineset.FreeAddress(nodeHost)
	balancer, errs[2] = engines.Balance(addresses[0], addresses[1])
	testkit.OK(t, cmp.Or(errs[:]...))
	running = names
}

// engine does something to one of the engines' servers.
func engine(t *testing.T, args ...string) string {
	t.Helper()
	out, err := engines.Do(args...)
	testkit.OK(t, err)
	return out
}

// node is a Shortlist server on a fixed address. Its process can be ended and started again.
type node struct {
	*client.Client

	t       *testing.T
	address string
	flags   []string
	cmd     *exec.Cmd
}

func clientOf(address string) *client.Client {
	c := client.New("http://"+address, adminKey)
	c.HTTP.Transport = &http.Transport{MaxIdleConnsPerHost: 64}
	return c
}

// startNodes starts both with these engines, and waits until HAProxy has them.
func startNodes(t *testing.T, names ...string) (nodes [2]*node) {
	if slices.Contains(names, "cassandra") {
		useEngines(t, "postgres", "ring")
	} else {
		useEngines(t, "postgres", "standby", "redis", "rank-redis", "kafka")
	}
	for i, address := range addresses {
		n := &node{Client: clientOf(address), t: t, address: address, flags: engines.Flags(names...)}
		if slices.Contains(names, "rank-redis") {
			n.flags = append(n.flags, "--rank-shards=6")
		}
		n.launch()
		t.Cleanup(func() { n.end(syscall.SIGTERM) })
		nodes[i] = n
	}
	for _, n := range nodes { // which have started at once, as they may
		n.await()
	}
	return nodes
}

func (n *node) launch() {
	n.cmd = exec.Command("../bin/shortlist", append([]string{
		"serve", "--listen", n.address, "--admin-key", adminKey, "--base-url=http://sho.rt", "--public-metrics",
		"--drain-delay=1.5s", "--miss-limit=0", "--log-level=warn",
	}, n.flags...)...)
	n.cmd.Env, n.cmd.Stderr = []string{"HOME=" + n.t.TempDir()}, n.t.Output()
	testkit.OK(n.t, n.cmd.Start())
}

// await waits until the node answers, and HAProxy has checked it often enough to use it.
func (n *node) await() {
	n.t.Helper()
	const checks = `request_duration_seconds_count{route="GET /-/readyz",status="200"}`
	var stale float64 // which have queued during a slow start, and were given up
	testkit.Eventually(n.t, "the node answers", func() bool { stale = n.metric(checks); return stale > 0 })
	testkit.Eventually(n.t, "the node is in rotation", func() bool { return n.metric(checks) >= stale+3 })
}

func (n *node) start() {
	n.launch()
	n.await()
}

func (n *node) signal(s syscall.Signal) { _ = n.cmd.Process.Signal(s) } // it may have ended

func (n *node) end(s syscall.Signal) {
	n.signal(s)
	n.signal(syscall.SIGCONT)
	_ = n.cmd.Wait() // it may have been killed
}

func (n *node) metric(name string) (value float64) {
	resp, err := n.HTTP.Get("http://" + n.address + "/-/metrics")
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	page, _ := io.ReadAll(resp.Body)
	_, rest, _ := strings.Cut(string(page), "\nshortlist_"+name+" ")
	_, _ = fmt.Sscan(rest, &value) // what is absent is 0
	return value
}

// worker returns the node that has the lease for aggregating clicks.
func worker(t *testing.T, nodes [2]*node) (n *node) {
	testkit.Eventually(t, "one node is the worker", func() bool {
		a, b := nodes[0].metric("worker"), nodes[1].metric("worker")
		n = nodes[int(b)]
		return a+b == 1
	})
	return n
}

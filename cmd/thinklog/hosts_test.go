package main_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

// host is an HTTP server with a home of its own. The server may be replaced while others use it.
type host struct {
	home
	server atomic.Pointer[driver.HTTP]
}

func (h *host) start() error {
	s, err := h.ServeHTTP("--rate-limit", "0")
	if err == nil {
		s.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		h.server.Store(s)
	}
	return err
}

func (h *host) call(token, tool string, a args) string {
	h.t.Helper()
	reply, err := h.server.Load().Call(token, tool, a)
	check(h.t, err)
	return reply
}

// startHosts starts three at the same moment. Each must exit 0 when the test ends.
func startHosts(t *testing.T, database string) (hosts [3]*host) {
	var starting sync.WaitGroup
	var errs [3]error
	for i := range hosts {
		hosts[i] = &host{home: sqliteHome(t)}
		hosts[i].Database = database
		starting.Go(func() { errs[i] = hosts[i].start() })
		t.Cleanup(func() {
			if s := hosts[i].server.Load(); s != nil {
				check(t, s.Close())
				lacks(t, s.Log.String(), postgrestest.Password, "panicked")
			}
		})
	}
	starting.Wait()
	check(t, errors.Join(errs[:]...))
	return hosts
}

func TestHostsStartTogetherOnAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	for i := range 5 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			h := postgresHome(t)
			hosts, token := startHosts(t, h.Database), h.token("team")
			for i, host := range hosts {
				contains(t, host.call(token, "think", args{"thought": prose(i)}), fmt.Sprintf("Thought #%d ", i+1))
				lacks(t, host.server.Load().Log.String(), "WARN", "ERROR")
			}
		})
	}
}

func TestAnyHostTakesAnyRequest(t *testing.T) {
	t.Parallel()
	h := postgresHome(t)
	hosts, token := startHosts(t, h.Database), h.token("team")
	turn := 0
	next := func() *driver.HTTP {
		turn++
		return hosts[turn%len(hosts)].server.Load()
	}
	session := []string{"Mcp-Session-Id", send(t, next(), 200, "POST", "/mcp", token, driver.Request(1, "initialize", driver.Hello("2025-06-18"))).Header.Get("Mcp-Session-Id")}
	for i, stage := range engine.Stages()[:5] {
		call := args{"name": occam, "arguments": step(i+1, stage, "Checked "+stage, "user_request", "Export", "next_thought_needed", i < 4)}
		lacks(t, send(t, next(), 200, "POST", "/mcp", token, driver.Request(2, "tools/call", call), session...).Body, "ERROR")
	}
	if e := h.entries(); len(e) != 5 || e[4].Status != "COMPLETED" || e[4].SessionID != e[0].SessionID || e[4].Client != "driver" {
		t.Errorf("the workflow is %+v", e)
	}
	send(t, next(), 401, "GET", "/", "", nil, "Cookie", "thinklog="+session[1])
	send(t, next(), 200, "DELETE", "/mcp", token, nil, session...)
	send(t, next(), 404, "POST", "/mcp", token, driver.Request(3, "ping", args{}), session...)

	signIn := func() []string {
		signedIn := send(t, next(), 303, "POST", "/signin", "", []byte("token="+token), "Content-Type", "application/x-www-form-urlencoded")
		cookie, _, _ := strings.Cut(signedIn.Header.Get("Set-Cookie"), ";")
		return []string{"Cookie", cookie}
	}
	leaving, staying := signIn(), signIn()
	contains(t, send(t, next(), 200, "GET", "/workflows/w1", "", nil, staying...).Body, "Checked implementation")
	send(t, next(), 303, "POST", "/signout", "", nil, leaving...)
	send(t, next(), 401, "GET", "/", "", nil, leaving...)
	if stored, err := postgrestest.Query(h.Database, "SELECT string_agg(encode(id || owner || sealed, 'escape'), ' ') FROM thinklog.passes"); stored == "" || strings.Contains(stored, token) {
		t.Errorf("the database has the sign-ins %q: %v", stored, err)
	}

	laptop := sqliteHome(t)
	laptop.Env = []string{"THINKLOG_TOKEN=" + token}
	laptop.run("think", "--project", "app", "written offline")
	for range hosts {
		laptop.run("sync", "--all-projects", next().URL)
	}
	h.intact("written offline")
	laptop.intact("Checked implementation")

	h.run("token", "revoke", "team")
	for range hosts {
		s := next()
		send(t, s, 401, "GET", "/", token, nil)
		send(t, s, 401, "GET", "/", "", nil, staying...)
	}
}

func TestErasureReachesEveryHostsCaches(t *testing.T) {
	t.Parallel()
	h := postgresHome(t)
	h.run("think", answer+" "+marker)
	h.fill(600)
	stopped := h.otherHost()
	stopped.run("reindex")
	hosts, token := startHosts(t, h.Database), h.token("team")
	for _, host := range hosts {
		host.run("model", "install", "--no-wait", tinyModel(t))
	}
	for _, host := range hosts {
		host.waitForVectors(601)
		firstHit(t, host.call(token, "recall", args{"query": question}), 1)
		eventually(t, "the index has the text", func() bool { return host.filesWith(marker) != nil })
	}
	h.run("erase", "1", "--yes")
	for _, host := range hosts {
		lacks(t, host.call(token, "recall", args{"query": "idempotency"}), marker, "Thought #1 ")
		lacks(t, send(t, host.server.Load(), 200, "GET", "/thoughts/1", token, nil).Body, marker)
	}
	for _, host := range hosts {
		eventually(t, "the caches are purged", func() bool { return host.filesWith(marker) == nil && !host.modelStatus().Damaged })
		firstHit(t, host.call(token, "recall", args{"query": "item5"}), 6)
	}
	if n, err := postgrestest.Query(h.Database, "SELECT count(*) FROM thinklog.vectors"); n != "600" {
		t.Errorf("the database has %s vectors: %v", n, err)
	}
	if stopped.filesWith(marker) == nil {
		t.Fatal("the test does not see the text in the index of a host that is not running")
	}
	stopped.run("recall", "item5")
	stopped.erased()
}

// load writes through random hosts until it is stopped.
type load struct {
	mu      sync.Mutex
	acked   map[string]int // the number that each thought was given
	refused []string       // the thoughts of which a host said that they were not written
	byHost  [3]int
}

func (l *load) write(hosts [3]*host, token, text string) {
	i := rand.N(len(hosts))
	reply, err := hosts[i].server.Load().Call(token, "think", args{"thought": text, "project": "app"})
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		l.acked[text] = driver.Numbers(reply)[0]
		l.byHost[i]++
	} else if errors.Is(err, driver.ErrTool) && !strings.Contains(reply, "may or may not") {
		l.refused = append(l.refused, text)
	}
}

// recovers waits until every host has acknowledged further writes, and says that it is healthy.
func (l *load) recovers(t *testing.T, hosts [3]*host) {
	t.Helper()
	counts := func() [3]int {
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.byHost
	}
	for i, before := range counts() {
		eventually(t, "a host writes again", func() bool { return counts()[i] > before+15 })
		send(t, hosts[i].server.Load(), 200, "GET", "/healthz", "", nil)
	}
}

func TestHostsUnderLoadOutliveFaults(t *testing.T) {
	t.Parallel()
	postgrestest.Require(t)
	database, err := postgrestest.New(os.Getenv(postgrestest.Variable), "synchronous_commit = off") // which thinklog must overrule
	check(t, err)
	t.Cleanup(database.Close)
	h := sqliteHome(t)
	h.Database, err = database.NewDatabase()
	check(t, err)
	proxy, err := postgrestest.NewProxy(h.Database)
	check(t, err)
	t.Cleanup(proxy.Close)
	hosts, token := startHosts(t, proxy.URL), h.token("team")

	l := &load{acked: map[string]int{}}
	var stopped atomic.Bool
	var clients sync.WaitGroup
	stop := func() {
		stopped.Store(true)
		clients.Wait()
	}
	defer stop()
	for client := range 12 {
		clients.Go(func() {
			for i := 0; !stopped.Load(); i++ {
				l.write(hosts, token, fmt.Sprintf("written by client%d as number%d", client, i))
			}
		})
	}
	unhealthy := func() {
		var asking sync.WaitGroup
		for _, host := range hosts {
			asking.Go(func() {
				if r, err := host.server.Load().Do("GET", "/healthz", "", nil); r.Status != 503 {
					t.Errorf("without its database, a host answers %d: %v", r.Status, err)
				}
			})
		}
		asking.Wait()
	}
	cutSome := func(chosen func(toServer bool, data []byte) bool) {
		var cuts atomic.Int32
		proxy.CutWhen(func(toServer bool, data []byte) bool { return chosen(toServer, data) && cuts.Add(1) <= 20 })
		eventually(t, "connections are cut", func() bool { return cuts.Load() > 20 })
		proxy.CutWhen(nil)
	}
	l.recovers(t, hosts)
	for range max(*kills/40, 1) {
		for _, host := range hosts {
			check(t, host.server.Load().Cmd.Process.Kill())
			_ = host.server.Load().Wait() // it reports the kill
			check(t, host.start())
			l.recovers(t, hosts)
		}
		for _, mode := range []string{"fast", "immediate"} {
			check(t, database.Stop(mode))
			unhealthy()
			check(t, database.Start())
			l.recovers(t, hosts)
		}
		cutSome(func(toServer bool, data []byte) bool { return !toServer && postgrestest.ConfirmsCommit(data) })
		l.recovers(t, hosts)
		cutSome(func(bool, []byte) bool { return rand.N(50) == 0 })
		l.recovers(t, hosts)

		thawed := make(chan bool)
		proxy.CutWhen(func(bool, []byte) bool { return <-thawed }) // the network drops everything, without a word
		unhealthy()
		close(thawed)
		l.recovers(t, hosts)
	}
	stop()

	numbers := map[string]int{}
	for i, e := range h.entries() {
		if e.ID != int64(i+1) || numbers[e.Thought] != 0 {
			t.Fatalf("entry %d is #%d, and its text was #%d", i+1, e.ID, numbers[e.Thought])
		}
		numbers[e.Thought] = i + 1
	}
	for text, n := range l.acked {
		if numbers[text] != n {
			t.Fatalf("%q was acknowledged as #%d, and is #%d", text, n, numbers[text])
		}
	}
	for _, text := range l.refused {
		if numbers[text] != 0 {
			t.Fatalf("%q was refused, and is #%d", text, numbers[text])
		}
	}
	t.Logf("%d writes were acknowledged and %d refused; the journal has %d", len(l.acked), len(l.refused), len(numbers))
	hosts[0].intact()
	lacks(t, database.Log(), "written by")
}

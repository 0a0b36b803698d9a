package main_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

func send(t *testing.T, s *driver.HTTP, status int, method, path, token string, body []byte, headers ...string) driver.Response {
	t.Helper()
	r, err := s.Do(method, path, token, body, headers...)
	check(t, err)
	if r.Status != status {
		t.Fatalf("%s %s %v: want %d, got %d: %.300s", method, path, headers, status, r.Status, r.Body)
	}
	return r
}

func TestHTTPSessions(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("servers-own-folder")
	s, token, other := h.serveHTTP(), h.token("laptop"), h.token("other")
	think := driver.Request(2, "tools/call", args{"name": "think", "arguments": args{"thought": marker}})
	for _, version := range handshakeVersions {
		hello := send(t, s, 200, "POST", "/mcp", token, driver.Request(1, "initialize", driver.Hello(version)))
		contains(t, hello.Body, version)
		session := []string{"Mcp-Session-Id", hello.Header.Get("Mcp-Session-Id"), "Mcp-Protocol-Version", version}
		contains(t, send(t, s, 200, "POST", "/mcp", token, think, session...).Body, "Project: unfiled")
		send(t, s, 404, "POST", "/mcp", other, think, session...)
		send(t, s, 200, "DELETE", "/mcp", token, nil, session...)
		send(t, s, 404, "POST", "/mcp", token, think, session...)
	}
	send(t, s, 404, "POST", "/mcp", token, think, "Mcp-Session-Id", "never-issued")
	for range 2 {
		reply, err := s.Call(token, "think", args{"thought": "sessionless", "project": `C:\src\billing`})
		check(t, err)
		contains(t, reply, "Project: billing")
	}
	entries := h.entries()
	if e := entries[len(entries)-2:]; e[0].SessionID != e[1].SessionID || e[0].Author != "laptop" || entries[0].SessionID == entries[1].SessionID || entries[0].Client != "driver" {
		t.Errorf("sessions and authors: %+v", entries)
	}
	if files := h.filesWith(token); files != nil {
		t.Errorf("the token is stored in %v", files)
	}
}

func TestHTTPGuards(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	s, token := h.serveHTTP("--verbose"), h.token("laptop")
	hello := driver.Request(1, "initialize", driver.Hello("2025-11-25"))
	send(t, s, 200, "GET", "/healthz", "", nil)
	send(t, s, 200, "POST", "/mcp", token, hello, "Origin", s.URL)
	for _, method := range []string{"POST", "GET", "DELETE"} {
		send(t, s, 403, method, "/mcp", token, hello, "Origin", "http://elsewhere.example")
	}
	send(t, s, 403, "POST", "/signin", "", nil, "Sec-Fetch-Site", "cross-site")
	send(t, s, 403, "GET", "/", token, nil, "Host", "rebound.example")
	contains(t, send(t, s, 413, "POST", "/mcp", token, []byte(strings.Repeat(" ", 4<<20+1))).Body, "4 MiB")
	contains(t, send(t, s, 400, "POST", "/mcp", token, []byte("{\"id\":1,\"x\":\"\xff\"}")).Body, "UTF-8")
	send(t, s, 400, "POST", "/mcp", token, []byte("{"+marker))
	_, err := s.Call(token, "think", args{"thought": marker})
	check(t, err)
	send(t, s, 200, "GET", "/search?q="+marker, token, nil)
	contains(t, send(t, s, 200, "GET", "/metrics", token, nil).Body,
		"thinklog_entries 1", `thinklog_tool_call_seconds_count{outcome="ok",tool="think"} 1`, `thinklog_http_requests_total{code="413",route="/mcp"} 1`)
	check(t, s.Close())
	contains(t, s.Log.String(), "author=laptop")
	lacks(t, s.Log.String(), marker, token)
}

func TestSignInIsForPagesOnly(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	s, token := h.serveHTTP(), h.token("laptop")
	s.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	form := []string{"Content-Type", "application/x-www-form-urlencoded"}
	send(t, s, 401, "POST", "/signin", "", []byte("token="), form...)
	signedIn := send(t, s, 303, "POST", "/signin", "", []byte("next=//elsewhere.example&token="+token), form...)
	cookie, attributes, _ := strings.Cut(signedIn.Header.Get("Set-Cookie"), ";")
	if signedIn.Header.Get("Location") != "/" || strings.Contains(cookie, token) || !strings.Contains(attributes, "HttpOnly") {
		t.Errorf("signing in gave %v", signedIn.Header)
	}
	send(t, s, 200, "GET", "/", "", nil, "Cookie", cookie)
	send(t, s, 401, "POST", "/mcp", "", nil, "Cookie", cookie)
	h.run("token", "revoke", "laptop")
	send(t, s, 401, "GET", "/", "", nil, "Cookie", cookie)
}

func TestRateLimitIsPerToken(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	s, eager, calm := h.serveHTTP("--rate-limit", "0.01"), h.token("eager"), h.token("calm")
	for range 5 {
		send(t, s, 200, "GET", "/", eager, nil)
	}
	r, err := s.Post(eager, "think", args{"thought": "one too many"})
	check(t, err)
	if r.Status != 429 || r.Header.Get("Retry-After") == "" || h.entries() != nil {
		t.Errorf("got %d and %v", r.Status, r.Header)
	}
	send(t, s, 200, "GET", "/", calm, nil)
}

func TestNoAuthAndProxy(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	open := h.serveHTTP("--no-auth")
	send(t, open, 200, "GET", "/", "", nil)
	send(t, open, 403, "GET", "/", "", nil, "Host", "rebound.example")
	send(t, h.serveHTTP("--behind-proxy"), 200, "GET", "/", h.token("laptop"), nil, "Host", "journal.example")
}

func TestTLS(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	flags, client := h.tlsFlags()
	s := h.serveHTTP(flags...)
	s.Client = client
	contains(t, s.URL, "https://")
	send(t, s, 200, "GET", "/healthz", "", nil, "Host", "example.com")
	send(t, s, 403, "GET", "/healthz", "", nil, "Host", "rebound.example")
}

func TestSIGTERMFinishesACallInFlight(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	h := newHome(t)
	s := h.serveHTTP("--no-auth")
	addr := strings.TrimPrefix(s.URL, "http://")
	conn, err := net.Dial("tcp", addr)
	check(t, err)
	defer conn.Close()
	body := driver.Request(1, "tools/call", args{"name": "think", "arguments": args{"thought": "in flight"}, "_meta": driver.ModernMeta()})
	fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"+
		"Mcp-Protocol-Version: %s\r\nMcp-Method: tools/call\r\nMcp-Name: think\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", addr, driver.Modern, len(body))
	replies := bufio.NewReader(conn)
	read := func() string {
		r, err := http.ReadResponse(replies, nil)
		check(t, err)
		defer r.Body.Close()
		text, err := io.ReadAll(r.Body)
		check(t, err)
		return r.Status + string(text)
	}
	contains(t, read(), "100 Continue") // the handler has begun
	check(t, s.Cmd.Process.Signal(syscall.SIGTERM))
	for { // until the server has stopped listening
		probe, err := net.Dial("tcp", addr)
		if err != nil {
			break
		}
		probe.Close()
		time.Sleep(time.Millisecond)
	}
	_, err = conn.Write(body)
	check(t, err)
	contains(t, read(), "Thought #1 recorded")
	check(t, s.Wait())
	h.intact("in flight")
}

func TestSessionsAreBounded(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	s, token := h.serveHTTP("--rate-limit", "0"), h.token("laptop")
	start := func(client string) []string {
		hello := driver.Hello("2025-06-18")
		hello["clientInfo"] = args{"name": client, "version": "1"}
		return []string{"Mcp-Session-Id", send(t, s, 200, "POST", "/mcp", token, driver.Request(1, "initialize", hello)).Header.Get("Mcp-Session-Id")}
	}
	think := driver.Request(2, "tools/call", args{"name": "think", "arguments": args{"thought": "x"}})
	first := start(strings.Repeat("n", 3<<20))
	contains(t, send(t, s, 200, "POST", "/mcp", token, think, first...).Body, "recorded")
	second := start("second")
	for range 1999 {
		start("later")
	}
	send(t, s, 404, "POST", "/mcp", token, think, first...)
	send(t, s, 200, "POST", "/mcp", token, think, second...)
	if e := h.entries(); e[0].Client != "" || e[1].Client != "second" {
		t.Errorf("the clients are %.20q and %.20q", e[0].Client, e[1].Client)
	}
}

func TestClientWithoutATokenIsAskedForOneInALine(t *testing.T) {
	t.Parallel()
	s := newHome(t).serveHTTP()
	for path, method := range map[string]string{
		"/mcp": "POST", "/register": "POST", "/.well-known/oauth-protected-resource/mcp": "GET",
		"/.well-known/oauth-authorization-server": "GET", "/mcp/.well-known/openid-configuration": "GET",
	} {
		if body := send(t, s, 401, method, path, "", nil).Body; strings.Count(body, "\n") != 1 || !strings.Contains(body, "Authorization: Bearer") {
			t.Errorf("%s gives %.200q", path, body)
		}
	}
	contains(t, send(t, s, 401, "GET", "/projects", "", nil).Body, "<form")
}

func TestServerWithoutRoomAnswers429(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	s, token := h.serveHTTP(), h.token("laptop")
	// Each of these announces a large message and never sends it.
	var held []net.Conn
	for status := ""; !strings.Contains(status, " 429 "); {
		c, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		check(t, err)
		defer c.Close()
		fmt.Fprintf(c, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", token, 4<<20)
		status, err = bufio.NewReader(c).ReadString('\n')
		if held = append(held, c); err != nil || len(held) > 16 {
			t.Fatalf("request %d got %q: %v", len(held), status, err)
		}
	}
	send(t, s, 200, "GET", "/healthz", "", nil)
	large := append(driver.Request(1, "initialize", driver.Hello("2025-06-18")), strings.Repeat(" ", 3<<20)...)
	for _, c := range held {
		c.Close()
	}
	eventually(t, "there is room again", func() bool {
		r, err := s.Do("POST", "/mcp", token, large)
		return err == nil && r.Status == 200
	})
}

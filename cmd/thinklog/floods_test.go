package main_test

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// What many calls or connections must not take from the server's real clients.

// maxStrangers is how many connections without a token docs/server.md says that the server keeps.
const maxStrangers = 512

func TestInitializeThatFailsGetsNoSession(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	s, token := h.serveHTTP("--rate-limit", "0"), h.token("laptop")
	good := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}`
	session := send(t, s, 200, "POST", "/mcp", token, []byte(good)).Header.Get("Mcp-Session-Id")
	with := func(old, replacement string) string { return strings.Replace(good, old, replacement, 1) }
	refused := func(body string, headers ...string) {
		t.Helper()
		r, err := s.Do("POST", "/mcp", token, []byte(body), headers...)
		check(t, err)
		if r.Header.Get("Mcp-Session-Id") != "" || strings.Contains(r.Body, `"result"`) {
			t.Fatalf("%s %v got %v and %.100s", body, headers, r.Header, r.Body)
		}
	}
	malformed := []string{
		`{"method":"initialize"}`,
		`{"jsonrpc":"2.0","id":1,"method":"initialize"}`,
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":null}`,
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}`,
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":[]}`,
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":"x"}`,
		"[" + good + "]", good + good, good[:len(good)-1],
		with(`"id":1,`, ``), with(`"id":1`, `"id":null`), with(`"id":1`, `"id":{}`),
		with(`"id":1`, `"id":1,"result":{}`), with(`"2.0"`, `"1.0"`), with(`"method"`, `"Method"`),
		with(`"2025-06-18"`, `5`), with(`"protocolVersion":"2025-06-18",`, ``),
		with(`{},`, `[],`), with(`{},`, `{"roots":5},`),
		with(`"a"`, `5`),
		with(`"params":{`, `"params":{"_meta":`+encode(driver.ModernMeta())+`,`),
	}
	refused(good, "Content-Type", "text/plain")
	for i := range 2100 { // more than the sessions that a token can have
		refused(malformed[i%len(malformed)])
	}
	send(t, s, 200, "POST", "/mcp", token, driver.Request(2, "ping", args{}), "Mcp-Session-Id", session)
}

// dial opens a bare connection to s until the test ends.
func dial(t *testing.T, s *driver.HTTP) net.Conn {
	t.Helper()
	u, err := url.Parse(s.URL)
	check(t, err)
	c, err := net.Dial("tcp", u.Host)
	check(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

// askOn sends a request with a token on this very connection, and reports anything but 200 or 429.
func askOn(t *testing.T, c net.Conn, token string) {
	t.Helper()
	fmt.Fprintf(c, "HEAD /projects HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n", token)
	r, err := http.ReadResponse(bufio.NewReader(c), &http.Request{Method: http.MethodHead})
	if err != nil {
		t.Errorf("a client with a token was cut off: %v", err)
		return
	}
	defer r.Body.Close()
	if r.StatusCode != http.StatusOK && r.StatusCode != http.StatusTooManyRequests {
		t.Errorf("a client with a token got %s", r.Status)
	}
}

func TestConnectionsWithoutATokenAreCappedAndLockNobodyOut(t *testing.T) {
	t.Parallel()
	const health = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
	for name, sent := range map[string]string{
		"health":      health,
		"wrong token": "GET /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer wrong\r\n\r\n",
		"half a form": "POST /signin HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 99\r\n\r\ntoken=",
		"silent":      "",
		"silent TLS":  "",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			flags, client := h.tlsFlags()
			secure := strings.HasSuffix(name, "TLS")
			if !secure {
				flags, client = nil, &http.Client{Transport: new(http.Transport)}
			}
			s, token := h.serveHTTP(flags...), h.token("laptop")
			s.Client = client
			known, first := dial(t, s), dial(t, s)
			if secure {
				config := client.Transport.(*http.Transport).TLSClientConfig.Clone()
				config.ServerName = "example.com"
				known, first = tls.Client(known, config), tls.Client(first, config)
			}
			askOn(t, known, token)
			var closed atomic.Int32
			var firstClosed atomic.Bool
			fmt.Fprint(first, health) // so it cannot time out before eventually gives up
			go func() {
				_, _ = io.Copy(io.Discard, first) // until either side closes it
				firstClosed.Store(true)
			}()
			const flood = 900
			for range flood {
				c := dial(t, s)
				fmt.Fprint(c, sent)
				go func() {
					_, _ = io.Copy(io.Discard, c) // until either side closes it
					closed.Add(1)
				}()
			}
			send(t, s, 200, "GET", "/healthz", "", nil)
			send(t, s, 200, "GET", "/", token, nil)
			askOn(t, known, token)
			eventually(t, "the oldest connections are closed", func() bool {
				send(t, s, 200, "GET", "/healthz", "", nil, "Connection", "close") // each new connection enforces the cap
				return firstClosed.Load() && closed.Load() >= flood-maxStrangers
			})
		})
	}
}

func TestClientsWithATokenAreNotCapped(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	s, token := h.serveHTTP("--behind-proxy", "--rate-limit", "0"), h.token("team")
	var clients []net.Conn
	for range 3 {
		var asking sync.WaitGroup
		for range maxStrangers / 2 {
			c := dial(t, s)
			clients = append(clients, c)
			asking.Go(func() { askOn(t, c, token) })
		}
		asking.Wait()
	}
	for _, c := range clients {
		askOn(t, c, token)
	}
}

func TestSignInThatFailsEndsNoOther(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	s, token := h.serveHTTP(), h.token("laptop")
	s.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	form := []string{"Content-Type", "application/x-www-form-urlencoded"}
	cookie, _, _ := strings.Cut(send(t, s, 303, "POST", "/signin", "", []byte("token="+token), form...).Header.Get("Set-Cookie"), ";")
	for range 51 { // more than the sign-ins that a token can have
		send(t, s, 401, "POST", "/signin", token, []byte("token="+token+"x"), form...)
		send(t, s, 401, "GET", "/signin?code=wrong&token="+token, "", nil)
	}
	send(t, s, 200, "GET", "/", "", nil, "Cookie", cookie)
}

// The server has nothing to announce. If it had, a request could listen for ever, and those would need a cap.
func TestListeningOverHTTPEndsAtOnce(t *testing.T) {
	t.Parallel()
	s := newHome(t).serveHTTP("--no-auth")
	everything := args{"toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true, "resourceSubscriptions": []string{"file:///a"}}
	listen := driver.Request(1, "subscriptions/listen", args{"notifications": everything, "_meta": driver.ModernMeta()})
	contains(t, send(t, s, 200, "POST", "/mcp", "", listen, "Mcp-Protocol-Version", driver.Modern, "Mcp-Method", "subscriptions/listen").Body, `"result"`)
}

package httpserver

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/engine"
)

// What needs the real binary is tested in cmd/thinklog. These need a clock, a panic or the server's insides.

func testServer(t *testing.T, log *driver.Log) *Server {
	e := engine.Open(engine.Config{Home: t.TempDir(), Remote: true})
	t.Cleanup(func() { e.Close() })
	return newServer(e, Config{NoAuth: true, SessionTTL: time.Minute, Log: slog.New(slog.NewTextHandler(log, nil))})
}

func TestIdleSessionExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := testServer(t, new(driver.Log))
		handler, stop := s.mcp()
		defer stop()
		post := func(session, method string, params driver.Args) *httptest.ResponseRecorder {
			r := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(string(driver.Request(1, method, params))))
			r.Header.Set("Content-Type", "application/json")
			r.Header.Set("Mcp-Session-Id", session)
			w := httptest.NewRecorder()
			s.authenticated(false, handler).ServeHTTP(w, r)
			return w
		}
		session := post("", "initialize", driver.Hello("2025-11-25")).Header().Get("Mcp-Session-Id")
		for _, tt := range []struct {
			idle time.Duration
			want int
		}{{40 * time.Second, 200}, {40 * time.Second, 200}, {2 * time.Minute, 404}} {
			time.Sleep(tt.idle)
			if w := post(session, "ping", driver.Args{}); w.Code != tt.want {
				t.Errorf("after %s idle: got %d, want %d", tt.idle, w.Code, tt.want)
			}
		}
	})
}

func TestLinkAndSignInExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := engine.Open(engine.Config{Home: t.TempDir(), Remote: true})
		defer e.Close()
		s, err := Listen(e, Config{Addr: "127.0.0.1:0", SessionTTL: 24 * time.Hour})
		if err != nil {
			t.Fatal(err)
		}
		defer s.listener.Close()
		open := func(age time.Duration, want int) *httptest.ResponseRecorder {
			link, w := s.SignInLink(), httptest.NewRecorder()
			time.Sleep(age)
			if s.signIn(w, httptest.NewRequest(http.MethodGet, link, nil)); w.Code != want {
				t.Fatalf("a link that is %s old: got %d, want %d", age, w.Code, want)
			}
			return w
		}
		if w := open(10*time.Minute, http.StatusUnauthorized); !strings.Contains(w.Body.String(), "expired") || w.Header().Get("Set-Cookie") != "" {
			t.Errorf("got %v and %s", w.Header(), w.Body)
		}
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		cookie, _, _ := strings.Cut(open(10*time.Minute-time.Second, http.StatusSeeOther).Header().Get("Set-Cookie"), ";")
		r.Header.Set("Cookie", cookie)
		for hour := 1; hour <= 25; hour++ { // using a sign-in does not make it last longer
			time.Sleep(time.Hour)
			if _, err := s.identify(r, true); (err == nil) != (hour < 24) {
				t.Errorf("after %d hours: %v", hour, err)
			}
		}
	})
}

func TestBodyOfUnknownLengthKeepsOnlyTheRoomThatItNeeds(t *testing.T) {
	s := testServer(t, new(driver.Log))
	handler, stop := s.mcp()
	defer stop()
	r := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(string(driver.Request(1, "initialize", driver.Hello("2025-11-25")))))
	r.ContentLength = -1
	freed := false
	s.authenticated(false, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r)
		freed = s.memory.TryAcquire(memoryBudget - 2*requestOverhead)
	})).ServeHTTP(httptest.NewRecorder(), r)
	if !freed || !s.memory.TryAcquire(2*requestOverhead) {
		t.Errorf("room is still taken; freed while serving: %v", freed)
	}
}

func TestPanicIsAnsweredWithoutItsText(t *testing.T) {
	var log driver.Log
	w := httptest.NewRecorder()
	testServer(t, &log).observed(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("stored " + "text") })).
		ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
	if w.Code != http.StatusInternalServerError || strings.Contains(w.Body.String()+log.String(), "stored text") || !strings.Contains(log.String(), "panicked") {
		t.Errorf("got %d, %q and the log %q", w.Code, w.Body, log.String())
	}
}

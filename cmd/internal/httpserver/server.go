// Package httpserver is the long-lived server: MCP, the viewer and metrics behind bearer tokens.
package httpserver

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/thinklog/thinklog/cmd/internal/viewer"
	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store"
)

// Config sets up a Server.
type Config struct {
	Addr            string
	TLSCert, TLSKey string
	// BehindProxy allows plain HTTP on any address, and any Host.
	BehindProxy bool
	// NoAuth lets every request act as Local. It is for loopback only.
	NoAuth bool
	// ViewerOnly leaves out /mcp, /sync and /metrics.
	ViewerOnly bool
	// Shared says that other hosts may serve the same database.
	Shared     bool
	RateLimit  float64       // requests a second for each token; 0 for no limit
	SessionTTL time.Duration // how long an idle MCP session or a browser's sign-in lasts
	Local      engine.Caller // the person who runs the server
	Version    string
	Log        *slog.Logger
	// ReadOnlyHint is that of mcpserver.Options.
	ReadOnlyHint bool
}

// ErrConfig matches the error for settings that are unsafe or do not go together.
var ErrConfig = errors.New("cannot serve")

const (
	// stallTime is how long a client may take to send a request, or to accept the next part of a reply.
	stallTime = time.Minute
	// drainTime is how long requests in flight get to finish.
	drainTime = 20 * time.Second
	// healthTime is how long the journal may take to answer before the server counts as unhealthy.
	healthTime = 5 * time.Second
)

// Server serves one engine on one address.
type Server struct {
	Config
	engine    *engine.Engine
	listener  net.Listener
	loopback  bool
	cert      *certificate // nil without TLS
	metrics   *metrics
	buckets   sync.Map // a *rate.Limiter for each token's name
	strangers strangers
	memory    *semaphore.Weighted // see admit
	outage    rate.Sometimes      // keeps the same error in every request from filling the log

	sessions, browsers *store.HTTPSessions // a browser's cookie is not its token
	link               atomic.Pointer[link]
	localToken         string // stands for Local in a sign-in, which so works on no other host
}

func newServer(e *engine.Engine, c Config) *Server {
	return &Server{
		Config: c, engine: e, metrics: newMetrics(e), memory: semaphore.NewWeighted(memoryBudget), localToken: rand.Text(),
		strangers: strangers{since: map[net.Conn]time.Time{}},
		outage:    rate.Sometimes{Interval: 10 * time.Second},
		sessions:  e.HTTPSessions("session", c.SessionTTL, maxSessions), browsers: e.HTTPSessions("browser", c.SessionTTL, maxBrowsers),
	}
}

// Listen checks c and binds its address. Serve must follow.
func Listen(e *engine.Engine, c Config) (*Server, error) {
	addr, err := net.ResolveTCPAddr("tcp", c.Addr)
	if err != nil {
		return nil, fmt.Errorf("%w: %w; give an address such as 127.0.0.1:7700", ErrConfig, err)
	}
	s := newServer(e, c)
	s.loopback = addr.IP.IsLoopback()
	problem := ""
	switch {
	case (c.TLSCert == "") != (c.TLSKey == ""):
		problem = "--tls-cert and --tls-key go together"
	case c.NoAuth && (!s.loopback || c.BehindProxy):
		problem = "--no-auth is only for a loopback address such as 127.0.0.1:7700, with no proxy; for anything else, use `thinklog token add`"
	case !s.loopback && c.TLSCert == "" && !c.BehindProxy:
		problem = c.Addr + " is open to other machines, and tokens would cross the network unencrypted: " +
			"give --tls-cert and --tls-key, or --behind-proxy if a proxy provides TLS, or listen on 127.0.0.1"
	case !(c.RateLimit >= 0):
		problem = "--rate-limit is in requests a second, or 0 for no limit"
	}
	if problem != "" {
		return nil, fmt.Errorf("%w: %s", ErrConfig, problem)
	}
	if c.TLSCert != "" {
		s.cert = &certificate{certFile: c.TLSCert, keyFile: c.TLSKey}
		if _, err := s.cert.get(nil); err != nil {
			return nil, err
		}
	}
	if s.listener, err = net.ListenTCP("tcp", addr); err != nil {
		return nil, err
	}
	return s, nil
}

// URL returns the address of the viewer.
func (s *Server) URL() string {
	if s.cert != nil {
		return "https://" + s.listener.Addr().String()
	}
	return "http://" + s.listener.Addr().String()
}

// Serve answers requests until ctx ends, and then finishes those in flight.
func (s *Server) Serve(ctx context.Context) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", s.health)
	mux.HandleFunc("/signin", s.signIn)
	mux.HandleFunc("POST /signout", s.signOut)
	mux.Handle("/", s.authenticated(true, viewer.New(s.engine, callerOf, s.Log)))
	if !s.ViewerOnly {
		handler, stop := s.mcp()
		defer stop()
		mux.Handle("/mcp", s.authenticated(false, handler))
		syncs := s.authenticated(false, s.engine.SyncHandler(s.syncCaller))
		mux.Handle("/sync", syncs)
		mux.Handle("/sync/", syncs)
		mux.Handle("/metrics", s.authenticated(false, s.metrics.handler()))
	}
	server := &http.Server{
		Handler:           s.observed(s.guarded(mux)),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: stallTime, WriteTimeout: stallTime, IdleTimeout: 2 * stallTime,
		MaxHeaderBytes: 64 << 10, ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelDebug),
		ConnContext: s.strangers.accept, ConnState: s.strangers.follow,
	}
	failed := make(chan error, 1)
	go func() {
		if s.cert == nil {
			failed <- server.Serve(s.listener)
			return
		}
		server.TLSConfig = &tls.Config{GetCertificate: s.cert.get, MinVersion: tls.VersionTLS12}
		failed <- server.ServeTLS(s.listener, "", "")
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if err := server.Shutdown(drain); err != nil {
		s.Log.Warn("closing connections that did not finish in time")
		server.Close()
	}
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), healthTime)
	defer cancel()
	if err := s.engine.Ready(ctx); err != nil {
		s.unavailable(w, err)
		return
	}
	fmt.Fprintln(w, "ok")
}

// unavailable logs the cause and does not send it, because it names paths and the client may have no token.
func (s *Server) unavailable(w http.ResponseWriter, err error) {
	s.outage.Do(func() { s.Log.Error("cannot read the journal", "error", err) })
	http.Error(w, "The journal cannot be read. The server's log says why.", http.StatusServiceUnavailable)
}

// guarded refuses what a web page on another site could make a browser send.
func (s *Server) guarded(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		checked := *r
		if r.URL.Path == "/mcp" {
			checked.Method = http.MethodPost // MCP wants Origin checked whatever the method
		}
		switch {
		case !s.allowsHost(r.Host):
			http.Error(w, "The Host header does not name this server. If a proxy passes it on, start the server with --behind-proxy.", http.StatusForbidden)
		case origins.Check(&checked) != nil:
			http.Error(w, "Requests from another origin are refused.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// allowsHost refuses a foreign name that was made to resolve to this server.
func (s *Server) allowsHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if addr, err := netip.ParseAddr(name); err == nil && (addr.IsLoopback() || !s.loopback) {
		return true
	}
	return s.BehindProxy || strings.EqualFold(name, "localhost") || s.cert != nil && s.cert.covers(name)
}

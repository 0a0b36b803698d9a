package httpserver

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/thinklog/thinklog/cmd/internal/mcpserver"
)

// mcp returns the handler of /mcp, and the function that stops its background work.
func (s *Server) mcp(serving context.Context) (http.Handler, func()) {
	tools := mcpserver.New(s.engine, mcpserver.Options{Version: s.Version, Log: s.Log, ReadOnlyHint: s.ReadOnlyHint, Observe: s.metrics.observeTool})
	transport := server.NewStreamableHTTPServer(tools,
		server.WithSessionIdManager(&sessionIDs{}), server.WithSessionIdleTTL(s.SessionTTL),
		server.WithSessionOwner(func(r *http.Request) string { return "token " + callerOf(r).Author }),
		server.WithDisableStreaming(true),           // the server never speaks first
		server.WithDisableLocalhostProtection(true), // guarded checks Host, for every route
		server.WithMaxRequestBodyBytes(mcpserver.MaxMessage),
		// The library's log messages can quote requests, so they are dropped.
		server.WithStreamableHTTPLogger(slog.New(slog.DiscardHandler)))
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !readBody(w, r) {
			return
		}
		ctx, cancel := context.WithCancel(mcpserver.WithCaller(r.Context(), callerOf(r)))
		defer cancel()
		if r.Header.Get("Mcp-Method") == string(mcp.MethodSubscriptionsListen) {
			defer context.AfterFunc(serving, cancel)() // it would never finish by itself
		}
		transport.ServeHTTP(w, r.WithContext(ctx))
	})
	return handler, func() { _ = transport.Shutdown(context.Background()) } // it has no listener of its own to fail
}

// readBody refuses a message that is too large or not UTF-8, which the library would change silently.
func readBody(w http.ResponseWriter, r *http.Request) bool {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, mcpserver.MaxMessage))
	status, code, why := http.StatusBadRequest, mcp.INVALID_REQUEST, "The request ended early, and nothing was recorded."
	switch tooLarge := new(http.MaxBytesError); {
	case errors.As(err, &tooLarge):
		status, why = http.StatusRequestEntityTooLarge, mcpserver.TooLarge
	case err != nil:
	case !utf8.Valid(body):
		code, why = mcp.PARSE_ERROR, mcpserver.NotUTF8
	default:
		r.Body = io.NopCloser(bytes.NewReader(body))
		return true
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(mcpserver.Refusal(body, code, why)) // the client may be gone
	return false
}

// sessionIDs knows the live sessions of protocol revisions before 2026-07-28. Any
// other id counts as ended, which tells a client to initialize again.
type sessionIDs struct{ live sync.Map }

func (s *sessionIDs) Generate() string {
	id := rand.Text()
	s.live.Store(id, true)
	return id
}

func (s *sessionIDs) Validate(id string) (ended bool, err error) {
	if id == "" {
		return false, errors.New("the header Mcp-Session-Id is missing: send initialize first")
	}
	_, live := s.live.Load(id)
	return !live, nil
}

func (s *sessionIDs) Terminate(id string) (notAllowed bool, err error) {
	s.live.Delete(id)
	return false, nil
}

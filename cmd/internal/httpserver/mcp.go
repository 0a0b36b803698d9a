package httpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/thinklog/thinklog/cmd/internal/mcpserver"
)

// mcp returns the handler of /mcp, and the function that stops its background work.
func (s *Server) mcp() (http.Handler, func()) {
	tools := mcpserver.New(s.engine, mcpserver.Options{Version: s.Version, Log: s.Log, ReadOnlyHint: s.ReadOnlyHint, Observe: s.metrics.observeTool})
	transport := server.NewStreamableHTTPServer(tools,
		server.WithSessionIdManager(anySession{}),
		server.WithDisableStreaming(true),           // the server never speaks first
		server.WithDisableLocalhostProtection(true), // guarded checks Host, for every route
		server.WithMaxRequestBodyBytes(mcpserver.MaxMessage),
		// The library's log messages can quote requests, so they are dropped.
		server.WithStreamableHTTPLogger(slog.New(slog.DiscardHandler)))
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, ok := readBody(w, r)
		if !ok {
			return
		}
		visitOf(r).shrink(requestOverhead + int64(len(body))) // its length may not have been known
		if h, found := helloIn(r, body); found {
			s.initialize(w, r, h, body, transport)
			return
		}
		c, err := s.inSession(r.Context(), callerOf(r), r)
		if errors.Is(err, errNoSession) {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		} else if err != nil {
			s.unavailable(w, err)
			return
		}
		transport.ServeHTTP(w, r.WithContext(mcpserver.WithCaller(r.Context(), c)))
	})
	return handler, func() { _ = transport.Shutdown(context.Background()) } // it has no listener of its own to fail
}

// readBody refuses a message that is too large or not UTF-8, which the library would change silently.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, mcpserver.MaxMessage))
	status, code, why := http.StatusBadRequest, mcp.INVALID_REQUEST, "The request ended early, and nothing was recorded."
	tooLarge := new(http.MaxBytesError)
	switch {
	case errors.As(err, &tooLarge):
		status, why = http.StatusRequestEntityTooLarge, mcpserver.TooLarge
	case err != nil:
	case !utf8.Valid(body):
		code, why = mcp.PARSE_ERROR, mcpserver.NotUTF8
	default:
		r.Body = io.NopCloser(bytes.NewReader(body))
		return body, true
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(mcpserver.Refusal(body, code, why)) // the client may be gone
	return nil, false
}

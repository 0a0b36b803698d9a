package httpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"
)

// response remembers what the log needs, and extends the write deadline whenever a download makes progress.
type response struct {
	http.ResponseWriter
	status int
	author string
}

func (r *response) WriteHeader(status int) {
	r.status = cmp.Or(r.status, status)
	r.ResponseWriter.WriteHeader(status)
}

func (r *response) Write(b []byte) (int, error) {
	r.status = cmp.Or(r.status, http.StatusOK)
	_ = http.NewResponseController(r.ResponseWriter).SetWriteDeadline(time.Now().Add(stallTime)) // Write reports a dead connection
	return r.ResponseWriter.Write(b)
}

func (r *response) Flush() { _ = http.NewResponseController(r.ResponseWriter).Flush() }

// route stands for a path in logs and metrics. Paths and queries hold names and search words, so they are not logged.
func route(path string) string {
	switch path {
	case "/mcp", "/healthz", "/metrics", "/signin", "/signout", "/export", "/sync", "/sync/entries":
		return path
	}
	return "viewer"
}

// observed counts and logs requests, and keeps a panic from reaching the client or ending the server.
func (s *Server) observed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, out, route := time.Now(), &response{ResponseWriter: w}, route(r.URL.Path)
		defer func() {
			cause := recover()
			begun := out.status != 0
			err, _ := cause.(error)
			if cause != nil && !errors.Is(err, http.ErrAbortHandler) {
				s.Log.Error("a request panicked", "route", route, "type", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
			}
			if cause != nil && !begun {
				http.Error(out, "thinklog failed on this request. The server's log has the details.", http.StatusInternalServerError)
			}
			status, level := cmp.Or(out.status, http.StatusOK), slog.LevelDebug
			if status >= http.StatusInternalServerError || status == http.StatusUnauthorized || status == http.StatusForbidden {
				level = slog.LevelInfo
			}
			s.metrics.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
			s.Log.Log(context.Background(), level, "request", "route", route, "status", status, "author", out.author, "from", r.RemoteAddr, "took", time.Since(start))
			if cause != nil && begun {
				panic(http.ErrAbortHandler) // half a reply must not look whole
			}
		}()
		next.ServeHTTP(out, r)
	})
}

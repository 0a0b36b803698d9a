package httpserver

import (
	"net/http"

	"golang.org/x/sync/semaphore"

	"github.com/thinklog/thinklog/cmd/internal/mcpserver"
	"github.com/thinklog/thinklog/engine"
)

// Each request reserves memory for its body and for the work on it. When the budget is used up, further requests get 429.
// So a server that is sent more than it can do keeps its memory, and answers the rest within seconds.
const (
	memoryBudget    = 64 << 20
	requestOverhead = memoryBudget / 512
)

// A visit is a request behind authenticated: who makes it, and the part of the budget that it has.
type visit struct {
	caller engine.Caller
	memory *semaphore.Weighted
	bytes  int64
}

type visitKey struct{}

func visitOf(r *http.Request) *visit { return r.Context().Value(visitKey{}).(*visit) }

func callerOf(r *http.Request) engine.Caller { return visitOf(r).caller }

// shrink gives back all but so many bytes.
func (v *visit) shrink(bytes int64) {
	v.memory.Release(v.bytes - bytes)
	v.bytes = bytes
}

// admit reserves more memory, or answers 429 and returns false.
func (v *visit) admit(w http.ResponseWriter, bytes int64) bool {
	if v.memory.TryAcquire(bytes) {
		v.bytes += bytes
		return true
	}
	w.Header().Set("Retry-After", "1")
	http.Error(w, "The server is overloaded, and nothing was recorded. Wait as Retry-After says.", http.StatusTooManyRequests)
	return false
}

// memoryFor returns what a request takes while it is served.
func memoryFor(r *http.Request) int64 {
	if r.ContentLength < 0 {
		return requestOverhead + mcpserver.MaxMessage
	}
	return requestOverhead + min(r.ContentLength, mcpserver.MaxMessage)
}

package httpserver

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/thinklog/thinklog/cmd/internal/mcpserver"
)

// maxClientName is in bytes. It is more than the journal keeps.
const maxClientName = 1000

const incomplete = "initialize needs the param protocolVersion. Send it again with that, and with capabilities and clientInfo."

// hello is a request to start a session. The library would answer one without any params.
type hello struct {
	Method mcp.MCPMethod
	Params struct {
		ProtocolVersion string
		ClientInfo      struct{ Name string }
	}
}

// helloIn reports whether a request asks for a session, however badly.
func helloIn(r *http.Request, body []byte) (h hello, found bool) {
	if !hasSessions(r) || r.Method != http.MethodPost {
		return h, false
	}
	_ = json.Unmarshal(body, &h) // the library says what is wrong with it
	return h, h.Method == mcp.MethodInitialize
}

// initialize starts a session only once the library has answered with a result, because a new session can end an old one.
func (s *Server) initialize(w http.ResponseWriter, r *http.Request, h hello, body []byte, library http.Handler) {
	held := &heldReply{ResponseWriter: w, status: http.StatusOK}
	library.ServeHTTP(held, r)
	var reply struct{ Result *struct{} }
	_ = json.Unmarshal(held.body.Bytes(), &reply) // what is not JSON has no result
	name := h.Params.ClientInfo.Name
	switch {
	case reply.Result == nil:
	case h.Params.ProtocolVersion == "":
		_ = json.NewEncoder(w).Encode(mcpserver.Refusal(body, mcp.INVALID_PARAMS, incomplete)) // the client may be gone
		return
	default:
		author, client := callerOf(r).Author, name[:min(len(name), maxClientName)]
		id, err := s.sessions.Issue(r.Context(), author, author+"\x00"+strings.ToValidUTF8(client, ""))
		if err != nil {
			s.unavailable(w, err)
			return
		}
		w.Header().Set(sessionHeader, id)
	}
	w.WriteHeader(held.status)
	_, _ = held.body.WriteTo(w) // the client may be gone
}

// heldReply keeps a reply back, so that its headers can still be changed.
type heldReply struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (h *heldReply) WriteHeader(status int) { h.status = status }

func (h *heldReply) Write(b []byte) (int, error) { return h.body.Write(b) }

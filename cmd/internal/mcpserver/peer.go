package mcpserver

import (
	"bytes"
	"encoding/json"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/thinklog/thinklog/engine"
)

// Peer is the client at the other end of stdio.
type Peer struct {
	engine.Caller
	// Conversation, if set, returns the present session, in place of the Caller's.
	Conversation func() string
	// AskForFolder is set if the server was started outside any project. The client's root is then the Caller's project, if it has just one.
	AskForFolder bool
}

func (p *Peer) caller() engine.Caller {
	c := p.Caller
	if p.Conversation != nil {
		c.Session = p.Conversation()
	}
	return c
}

const rootsRequest = "thinklog-roots"

// followRoots asks for the client's roots when they may be new. It reports whether line was the answer.
func (c *connection) followRoots(line []byte) bool {
	var message struct {
		ID, Method string
		Result     struct{ Roots []struct{ URI string } }
	}
	if !bytes.Contains(line, []byte("roots")) && !bytes.Contains(line, []byte("initialized")) || json.Unmarshal(line, &message) != nil {
		return false
	}
	switch {
	case message.Method == "" && message.ID == rootsRequest:
		c.peer.Project = ""
		if len(message.Result.Roots) == 1 {
			c.peer.Project = folderOf(message.Result.Roots[0].URI)
		}
		return true
	case message.Method != "notifications/initialized" && message.Method != "notifications/roots/list_changed":
	case c.session.GetClientCapabilities().Roots != nil:
		c.send(mcp.JSONRPCRequest{JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId(rootsRequest), Request: mcp.Request{Method: string(mcp.MethodListRoots)}})
	}
	return false
}

// folderOf returns the path of a file URL, or "".
func folderOf(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return ""
	}
	if runtime.GOOS == "windows" {
		return filepath.FromSlash(strings.TrimPrefix(u.Path, "/"))
	}
	return u.Path
}

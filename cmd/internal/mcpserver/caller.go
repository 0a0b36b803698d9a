package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
	"github.com/thinklog/thinklog/engine"
)

type callerKey struct{}

// WithCaller returns a context whose tool calls are made by c. Its Session is used for calls that name none.
func WithCaller(ctx context.Context, c engine.Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// callerOf adds what the request says of its client and conversation. It panics if
// the transport named no caller, since the zero Caller may do everything.
func callerOf(ctx context.Context, request mcp.CallToolRequest) engine.Caller {
	c := ctx.Value(callerKey{}).(engine.Caller)
	session := server.ClientSessionFromContext(ctx)
	// Requests of 2026-07-28 and later each name their client, and have no session.
	info := server.RequestProtocolInfoFromContext(ctx)
	if info != nil && info.Modern {
		if info.ClientInfo != nil {
			c.Client = info.ClientInfo.Name
		}
	} else if session, ok := session.(server.SessionWithClientInfo); ok {
		c.Client = cmp.Or(c.Client, session.GetClientInfo().Name)
	}
	if request.Params.Meta == nil {
		return c
	}
	meta := request.Params.Meta.AdditionalFields
	field := func(key string) string {
		s, _ := meta[key].(string)
		return s
	}
	c.CallID, c.Traceparent = field("claudecode/toolUseId"), field("traceparent")
	conversation := cmp.Or(field("vscode.conversationId"), codexConversation(meta["x-codex-turn-metadata"]))
	if conversation != "" && len(conversation) <= hooks.MaxID {
		c.Session = conversation
	}
	return c
}

// codexConversation reads Codex's turn metadata, which is an object or the JSON of one.
func codexConversation(value any) string {
	fields, _ := value.(map[string]any)
	if encoded, ok := value.(string); ok && json.Unmarshal([]byte(encoded), &fields) != nil {
		return ""
	}
	session, _ := fields["session_id"].(string)
	thread, _ := fields["thread_id"].(string)
	return cmp.Or(session, thread)
}

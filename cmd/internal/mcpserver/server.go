// Package mcpserver offers the engine as MCP tools, over any transport.
package mcpserver

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/thinklog/thinklog/engine"
)

// MaxMessage is the size in bytes of the largest message that a transport accepts.
const MaxMessage = 4 << 20

//go:embed text/*.md
var texts embed.FS

func text(name string) string {
	b, err := texts.ReadFile("text/" + name + ".md")
	if err != nil {
		panic(err) // the files are embedded
	}
	return strings.TrimSpace(string(b))
}

// Options sets up a server.
type Options struct {
	Version string
	Log     *slog.Logger
	// ReadOnlyHint declares the tools that write to the journal read-only too.
	ReadOnlyHint bool
	// Observe, if set, is told of each tool call.
	Observe func(tool string, failed bool, took time.Duration)
}

// tool is one tool's declaration and handler.
type tool struct {
	name, title string
	readOnly    bool
	properties  []property
	required    []string
	handle      func(context.Context, *engine.Engine, engine.Caller, json.RawMessage) (*mcp.CallToolResult, error)
}

// property is a flat schema, since several clients reject anything else.
type property struct {
	Name        string    `json:"-"`
	Type        string    `json:"type"`
	Description string    `json:"description,omitempty"`
	Enum        []string  `json:"enum,omitempty"`
	Items       *property `json:"items,omitempty"`
}

var (
	filesProperty   = property{Name: "files", Type: "array", Items: &property{Type: "string"}, Description: "Code concerned: path, path:LINE or path:FROM-TO."}
	projectProperty = property{Name: "project", Type: "string", Description: "Name or absolute path, if not the current one."}
	sessionProperty = property{Name: "session", Type: "string", Description: "Usually left out."}
)

// New returns the MCP server. Each transport says who is calling, with WithCaller.
func New(e *engine.Engine, o Options) *server.MCPServer {
	s := server.NewMCPServer("thinklog", o.Version,
		server.WithInstructions(text("instructions")), server.WithToolCapabilities(false), server.WithPromptCapabilities(false))
	for _, t := range []tool{thinkTool(), recallTool(), stepTool(), traceTool()} {
		s.AddTool(t.declaration(o), t.handler(e, o))
	}
	s.AddPrompt(workflowPrompt())
	return s
}

func (t tool) declaration(o Options) mcp.Tool {
	schema := mcp.ToolInputSchema{Type: "object", Properties: map[string]any{}, Required: t.required}
	for _, p := range t.properties {
		schema.Properties[p.Name] = p
	}
	return mcp.Tool{
		Name: t.name, Description: text(t.name), InputSchema: schema,
		Annotations: mcp.ToolAnnotation{
			Title: t.title, ReadOnlyHint: new(t.readOnly || o.ReadOnlyHint), IdempotentHint: &t.readOnly,
			DestructiveHint: new(false), OpenWorldHint: new(false),
		},
		// Otherwise Claude Code hides the tool behind a search.
		Meta: &mcp.Meta{AdditionalFields: map[string]any{"anthropic/alwaysLoad": true}},
	}
}

// handler makes every failure a tool result, which the model reads, where a protocol error may never reach it.
func (t tool) handler(e *engine.Engine, o Options) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (result *mcp.CallToolResult, _ error) {
		start := time.Now()
		defer func() {
			cause := recover()
			if cause != nil {
				// The value may hold journal text; its type and the stack do not.
				o.Log.Error("a tool panicked", "tool", t.name, "type", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
				result = mcp.NewToolResultError("thinklog failed on this call, which may not be recorded. The server's log has the details.")
			}
			if o.Observe != nil {
				o.Observe(t.name, result.IsError, time.Since(start))
			}
		}()
		result, err := t.handle(ctx, e, callerOf(ctx, request), request.Params.RawArguments)
		if err == nil {
			return result, nil
		}
		if !errors.Is(err, engine.ErrInvalid) && !errors.Is(err, engine.ErrNotFound) && !errors.Is(err, engine.ErrDenied) && ctx.Err() == nil {
			o.Log.Error("a tool failed", "tool", t.name, "error", err)
		}
		return cmp.Or(result, mcp.NewToolResultError("Error: "+err.Error())), nil
	}
}

package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/thinklog/thinklog/cmd/internal/arguments"
	"github.com/thinklog/thinklog/engine"
)

func traceTool() tool {
	return tool{
		name: arguments.TraceTool, title: "Trace", readOnly: true, required: []string{"id"}, handle: trace,
		properties: []property{
			{Name: "id", Type: "string", Description: "A thought (12 or @1a2b3c4d), a workflow (w12) or a session (s:NAME)."},
			{Name: "format", Type: "string", Enum: []string{"markdown", "madr"}, Description: "madr gives a decision record. Default: markdown."},
			{Name: "offset", Type: "integer", Description: "Where to go on, as the last page said."},
		},
	}
}

func trace(ctx context.Context, e *engine.Engine, c engine.Caller, raw json.RawMessage) (*mcp.CallToolResult, error) {
	p, err := arguments.Trace(raw, &c)
	if err != nil {
		return nil, err
	}
	page, err := e.Page(ctx, c, p.ID, p.Format, p.Offset)
	if err != nil {
		return nil, err
	}
	return mcp.NewToolResultText(page), nil
}

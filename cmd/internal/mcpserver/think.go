package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/thinklog/thinklog/cmd/internal/arguments"
	"github.com/thinklog/thinklog/engine"
)

func thinkTool() tool {
	return tool{
		name: arguments.ThinkTool, title: "Think", required: []string{"thought"}, handle: think,
		properties: []property{
			{Name: "thought", Type: "string", Description: "Your reasoning, in Markdown."},
			{Name: "tags", Type: "array", Items: &property{Type: "string"}, Description: "Labels to filter by later."},
			{Name: "supersedes", Type: "array", Items: &property{Type: "integer"}, Description: "Numbers of this project's thoughts that this one replaces."},
			projectProperty, sessionProperty,
		},
	}
}

func think(ctx context.Context, e *engine.Engine, c engine.Caller, raw json.RawMessage) (*mcp.CallToolResult, error) {
	t, err := arguments.Think(raw, &c)
	if err != nil {
		return nil, err
	}
	recorded, err := e.Think(ctx, c, t)
	if err != nil {
		return nil, err
	}
	return mcp.NewToolResultText(recorded.Text()), nil
}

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
			{Name: "tags", Type: "array", Items: &property{Type: "string"}, Description: "Labels, such as rule, finding or question."},
			{Name: "supersedes", Type: "array", Items: &property{Type: "integer"}, Description: "What it replaces, by number or handle: 12 or @1a2b3c4d."},
			{Name: "about", Type: "integer", Description: "Number or handle of the thought that it reports on or answers."},
			{Name: "outcome", Type: "string", Enum: engine.Outcomes(), Description: "What came of that thought. Needs about."},
			{Name: "cues", Type: "array", Items: &property{Type: "string"}, Description: "If it should last: up to 5 short questions that it answers, in other, everyday words."},
			{Name: "expires", Type: "string", Description: "If temporary: a date, or 30d and the like."},
			filesProperty, projectProperty, sessionProperty,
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

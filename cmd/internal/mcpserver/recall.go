package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/thinklog/thinklog/cmd/internal/arguments"
	"github.com/thinklog/thinklog/engine"
)

func recallTool() tool {
	return tool{
		name: arguments.RecallTool, title: "Recall", readOnly: true, handle: recall,
		properties: []property{
			{Name: "query", Type: "string", Description: "Words, #12 for that thought, or path:LINE for the reasons behind it."},
			{Name: "limit", Type: "integer", Description: "1 to 50. Default: the best few."},
			{Name: "scope", Type: "string", Enum: []string{"all", "project", "session"}, Description: "Default: all, with the current project first."},
			{Name: "file", Type: "string", Description: "A file or folder."},
			{Name: "tag", Type: "string"},
			{Name: "since", Type: "string", Description: "A date, a time, 7d, yesterday and the like."},
			{Name: "until", Type: "string", Description: "As since."},
			{Name: "decisions_only", Type: "boolean"},
			{Name: "project", Type: "string", Description: "Name or absolute path of yours. Only scope confines."},
			sessionProperty,
		},
	}
}

func recall(ctx context.Context, e *engine.Engine, c engine.Caller, raw json.RawMessage) (*mcp.CallToolResult, error) {
	q, err := arguments.Recall(raw, &c)
	if err != nil {
		return nil, err
	}
	recalled, err := e.Recall(ctx, c, q)
	if err != nil {
		return nil, err
	}
	return mcp.NewToolResultText(recalled.Text()), nil
}

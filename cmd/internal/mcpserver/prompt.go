package mcpserver

import (
	"cmp"
	"context"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// workflowPrompt is what clients offer as a slash command.
func workflowPrompt() (mcp.Prompt, server.PromptHandlerFunc) {
	const description = "Work through a request in stages, to the simplest solution"
	prompt := mcp.NewPrompt("occams_razor", mcp.WithPromptDescription(description),
		mcp.WithArgument("request", mcp.ArgumentDescription("What to build, change or fix"), mcp.RequiredArgument()))
	return prompt, func(_ context.Context, r mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		request := cmp.Or(strings.TrimSpace(r.Params.Arguments["request"]), "(None was given. Ask the user what they want.)")
		return mcp.NewGetPromptResult(description, []mcp.PromptMessage{
			mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text("prompt")+"\n"+request)),
		}), nil
	}
}

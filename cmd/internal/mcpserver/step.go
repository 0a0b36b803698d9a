package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/thinklog/thinklog/cmd/internal/arguments"
	"github.com/thinklog/thinklog/engine"
)

func stepTool() tool {
	return tool{
		name: arguments.StepTool, title: "Occam's razor thinking", handle: step,
		required: []string{"thought", "thought_number", "thinking_stage", "next_thought_needed"},
		properties: []property{
			{Name: "thought", Type: "string", Description: "Your work for this stage."},
			{Name: "thought_number", Type: "integer", Description: "Counts this workflow's steps, from 1."},
			{Name: "thinking_stage", Type: "string", Enum: engine.Stages()},
			{Name: "next_thought_needed", Type: "boolean", Description: "false only to end, at implementation or reporting_issue."},
			{Name: "user_request", Type: "string", Description: "The user's words. Required to start."},
			{Name: "workflow", Type: "string", Description: "The handle from the last reply, such as w12. Leave out to start."},
			{Name: "needs_clarification", Type: "boolean", Description: "true to ask the user clarification_questions."},
			{Name: "clarification_questions", Type: "array", Items: &property{Type: "string"}},
			{Name: "user_clarification", Type: "string", Description: "The user's answer."},
			{Name: "requested_stage_override", Type: "string", Description: "An earlier stage to go back to. Say why in thought."},
			{Name: "issue_description", Type: "string", Description: "What blocks the task."},
			filesProperty, projectProperty, sessionProperty,
		},
	}
}

// step answers in one shape whatever happens, as text and as structured content: clients show the model one or the other.
func step(ctx context.Context, e *engine.Engine, c engine.Caller, raw json.RawMessage) (*mcp.CallToolResult, error) {
	var g engine.Guidance
	s, err := arguments.Step(raw, &c)
	if err == nil {
		g, err = e.Step(ctx, c, s)
	}
	if err != nil {
		g = engine.Guidance{Status: "ERROR", Prompt: err.Error()}
	}
	result := mcp.NewToolResultStructured(g, g.Text())
	result.IsError = g.Refused()
	return result, err
}

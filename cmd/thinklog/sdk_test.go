package main_test

import (
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sdk is the official Go client, which shares no code with our server's library.
type sdk struct {
	*mcp.ClientSession
	t *testing.T
}

func connect(t *testing.T, transport mcp.Transport) sdk {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "go-sdk", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	check(t, err)
	t.Cleanup(func() { session.Close() })
	return sdk{session, t}
}

func (s sdk) call(tool string, a args) (string, *mcp.CallToolResult) {
	s.t.Helper()
	result, err := s.CallTool(s.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: a})
	check(s.t, err)
	return result.Content[0].(*mcp.TextContent).Text, result
}

// step checks that the text and the structured content say the same.
func (s sdk) step(a args, status, next string, more ...string) {
	s.t.Helper()
	text, result := s.call(occam, a)
	structured := result.StructuredContent.(map[string]any)
	got, _ := structured["next_stage"].(string)
	if structured["status"] != status || got != next || result.IsError != (status == "ERROR") {
		s.t.Fatalf("want %s and %q, got %v", status, next, structured)
	}
	contains(s.t, text, append(more, "Status: "+status, "Workflow: "+structured["workflow"].(string), "Prompt: "+structured["prompt"].(string))...)
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func TestOfficialClient(t *testing.T) {
	t.Parallel()
	transports := map[string]func(home) mcp.Transport{
		"stdio": func(h home) mcp.Transport { return &mcp.CommandTransport{Command: h.Command("serve")} },
		"http": func(h home) mcp.Transport {
			return &mcp.StreamableClientTransport{Endpoint: h.serveHTTP().URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(h.token("laptop"))}}
		},
	}
	for name, transport := range transports {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			c := connect(t, transport(h))
			completeAWorkflow(c)
			c.step(step(1, "context_analysis", "The exporter is vendored.", "user_request", "Export invoices as PDF", "project", "web"), "CONTINUE", "outcome_definition")
			c.step(step(2, "reporting_issue", "The licence forbids it."), "CONTINUE", "reporting_issue", "Summarise")
			c.step(step(3, "reporting_issue", "Stopping.", "next_thought_needed", false, "issue_description", "No PDF licence"), "BLOCKED", "")
			check(t, c.Close())

			later := h.serve("--project", "billing")
			contains(t, later.recall("invoices"), "· billing ·", "· web ·")
			contains(t, later.call("trace", args{"id": "w1"}), "COMPLETED", "LOOPBACK_ACCEPTED", "skipped_stage at #3", "> About a minute")
			contains(t, h.run("audit", "--project", "web"), "blocked at #14")
		})
	}
}

func completeAWorkflow(c sdk) {
	c.step(step(1, "context_analysis", "Invoices are read on every view.", "user_request", "Cache invoices", "project", "billing"),
		"CONTINUE", "outcome_definition", "Next call: workflow=w1, thinking_stage=outcome_definition, thought_number=2")
	c.step(step(2, "outcome_definition", "Staleness is open.", "needs_clarification", true, "clarification_questions", []string{"How stale?"}),
		"CLARIFICATION_NEEDED", "outcome_definition", "- How stale?")
	c.step(step(3, "implementation", "Just do it."), "ERROR", "outcome_definition", "not due yet", "thought_number=3")
	c.step(step(3, "outcome_definition", "Answered.", "user_clarification", "About a minute"), "CONTINUE", "outcome_definition", "> About a minute")
	c.step(step(4, "outcome_definition", "Views take under 50 ms."), "CONTINUE", "solution_exploration")
	c.step(step(5, "solution_exploration", "- Redis: shared\n- A map: nothing to run"), "CONTINUE", "simplicity_evaluation")
	c.step(step(6, "simplicity_evaluation", "Neither bounds memory.", "requested_stage_override", "solution_exploration"),
		"LOOPBACK_ACCEPTED", "solution_exploration", "> Neither bounds memory.")
	c.step(step(7, "solution_exploration", "- An LRU: bounded\n- Redis: a service"), "CONTINUE", "simplicity_evaluation")
	c.step(step(8, "simplicity_evaluation", "Keep invoices in an LRU."), "CONTINUE", "implementation")
	c.step(step(9, "implementation", "Added the LRU."), "CONTINUE", "implementation", "simplified")
	c.step(step(10, "implementation", "Dropped a wrapper; the tests pass.", "next_thought_needed", false), "COMPLETED", "")
}

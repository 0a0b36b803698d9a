package headless

import (
	"cmp"
	"encoding/json"
	"fmt"
)

// A reply is what a client's events have said so far. Each client prints one JSON object a line.
type reply struct {
	answer  []string // the parts of the model's last message
	problem string   // the error that the client has reported, or ""
	session string
}

// decode returns what it understands of a line, since most are events of other shapes.
func decode[Event any](line []byte) (e Event) {
	_ = json.Unmarshal(line, &e)
	return e
}

// report notes an error, with its HTTP status if there is one.
func (r *reply) report(message string, status int) {
	r.problem = cmp.Or(message, "unknown error")
	if status != 0 {
		r.problem += fmt.Sprintf(" (%d)", status)
	}
}

func readClaude(r *reply, line []byte) {
	e := decode[struct {
		Type, Subtype, Result string
		IsError               bool `json:"is_error"`
		Status                int  `json:"api_error_status"`
	}](line)
	switch {
	case e.Type != "result":
	case e.IsError:
		r.report(cmp.Or(e.Result, e.Subtype), e.Status)
	default:
		r.answer = []string{e.Result}
	}
}

// readCodex passes over the events of the type "error", which Codex may recover from.
func readCodex(r *reply, line []byte) {
	e := decode[struct {
		Type  string
		Item  struct{ Type, Text string }
		Error struct{ Message string }
	}](line)
	switch {
	case e.Type == "turn.failed":
		r.report(e.Error.Message, 0)
	case e.Type == "item.completed" && e.Item.Type == "agent_message":
		r.answer = []string{e.Item.Text}
	}
}

func readGemini(r *reply, line []byte) {
	e := decode[struct {
		Type, Role, Content, Status string
		Error                       struct{ Message string }
	}](line)
	switch {
	case e.Type == "result" && e.Status != "success":
		r.report(e.Error.Message, 0)
	case e.Type == "tool_use":
		r.answer = nil
	case e.Type == "message" && e.Role == "assistant":
		r.answer = append(r.answer, e.Content)
	}
}

func readOpenCode(r *reply, line []byte) {
	e := decode[struct {
		Type, SessionID string
		Part            struct{ Text string }
		Error           struct {
			Name string
			Data apiError
		}
	}](line)
	r.session = cmp.Or(r.session, e.SessionID)
	switch e.Type {
	case "error":
		r.report(cmp.Or(e.Error.Data.Message, e.Error.Name), e.Error.Data.StatusCode)
	case "step_start":
		r.answer = nil
	case "text":
		r.answer = append(r.answer, e.Part.Text)
	}
}

type apiError struct {
	Message    string
	StatusCode int
}

func readCopilot(r *reply, line []byte) {
	e := decode[struct {
		Type string
		Data struct {
			apiError
			Content string
		}
	}](line)
	switch e.Type {
	case "session.error":
		r.report(e.Data.Message, e.Data.StatusCode)
	case "assistant.message":
		r.answer = []string{e.Data.Content}
	}
}

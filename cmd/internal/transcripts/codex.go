package transcripts

import (
	"cmp"
	"encoding/json"
	"strings"
)

// codexFormat reads Codex's rollout files. Their first line says where the
// conversation runs, and a call shows as the model's request, as an event at
// its end, as a completed item, or as several of these with one id.
type codexFormat struct {
	queue     *queue
	reasoning bool
	place     place
	start     *place // as of the first session_meta line
}

type codexLine struct {
	Timestamp timestamp    `json:"timestamp"`
	Type      string       `json:"type"`
	Payload   codexPayload `json:"payload"`
}

// codexPayload is the union of the payloads that matter here.
type codexPayload struct {
	Type string `json:"type"`
	ID   string `json:"id"`

	// session_meta, turn_context
	Cwd string `json:"cwd"`
	Git struct {
		Branch string `json:"branch"`
		Commit string `json:"commit_hash"`
	} `json:"git"`

	// function_call, function_call_output
	CallID    string          `json:"call_id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	Output    struct {
		Success *flag `json:"success"`
	} `json:"output"`

	// mcp_tool_call_end
	Invocation codexInvocation `json:"invocation"`
	Result     struct {
		Ok  codexResult `json:"Ok"`
		Err present     `json:"Err"`
	} `json:"result"`

	// item_completed
	Item struct {
		codexInvocation
		Type   string      `json:"type"`
		ID     string      `json:"id"`
		Status string      `json:"status"`
		Result codexResult `json:"result"`
		Error  present     `json:"error"`
	} `json:"item"`

	// reasoning
	Summary []struct {
		Text string `json:"text"`
	} `json:"summary"`
}

type codexInvocation struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

type codexResult struct {
	IsError      flag `json:"isError"`
	IsErrorSnake flag `json:"is_error"`
}

func (r codexResult) failed() bool { return bool(r.IsError || r.IsErrorSnake) }

// present is true for any JSON value but null.
type present bool

func (p *present) UnmarshalJSON(data []byte) error {
	*p = string(data) != "null"
	return nil
}

func (f *codexFormat) wants(line []byte) bool {
	return namesThinkingTool(line) ||
		containsAny(line, `session_meta"`, `turn_context"`) ||
		f.reasoning && containsAny(line, `reasoning"`) ||
		f.queue.mentioned(line, `"call_id"`)
}

func (f *codexFormat) decode(line []byte, number int) error {
	var l codexLine
	if err := unmarshal(line, &l); err != nil {
		return err
	}
	f.place.advance(l.Timestamp)
	switch p := &l.Payload; l.Type {
	case "session_meta":
		f.begin(p)
	case "turn_context":
		f.moveTo(p.Cwd)
	case "response_item":
		f.responseItem(p, number)
	case "event_msg":
		f.event(p, number)
	}
	return nil
}

// begin takes the first session_meta only: a fork repeats its parent's after its own.
func (f *codexFormat) begin(p *codexPayload) {
	if f.start != nil {
		return
	}
	f.place.session = cmp.Or(p.ID, f.place.session)
	f.place.dir, f.place.branch, f.place.commit = p.Cwd, p.Git.Branch, p.Git.Commit
	f.start = new(f.place)
}

// moveTo follows a change of folder. The branch and the commit are recorded
// once, so they are only claimed within the folder they were recorded for.
func (f *codexFormat) moveTo(dir string) {
	if dir == "" {
		return
	}
	f.place.dir, f.place.branch, f.place.commit = dir, "", ""
	if f.start == nil {
		return
	}
	if rest, ok := strings.CutPrefix(dir, f.start.dir); ok && (rest == "" || rest[0] == '/' || rest[0] == '\\') {
		f.place.branch, f.place.commit = f.start.branch, f.start.commit
	}
}

func (f *codexFormat) responseItem(p *codexPayload, number int) {
	switch p.Type {
	case "function_call":
		f.add(p.CallID, codexInvocation{p.Name, p.Arguments}, false, number)
	case "function_call_output":
		if s := p.Output.Success; s != nil && !*s {
			f.queue.fail(p.CallID)
		}
	case "reasoning":
		var parts []string
		for _, s := range p.Summary {
			if strings.TrimSpace(s.Text) != "" {
				parts = append(parts, s.Text)
			}
		}
		if f.reasoning && len(parts) > 0 {
			id := cmp.Or(p.ID, f.place.lineID(number))
			f.queue.add(f.place.call(id, reasoningTool, thoughtArguments(strings.Join(parts, "\n\n"))))
		}
	}
}

func (f *codexFormat) event(p *codexPayload, number int) {
	switch item := &p.Item; {
	case p.Type == "mcp_tool_call_end":
		f.add(p.CallID, p.Invocation, bool(p.Result.Err) || p.Result.Ok.failed(), number)
	case p.Type == "item_completed" && item.Type == "McpToolCall":
		failed := strings.EqualFold(item.Status, "failed") || bool(item.Error) || item.Result.failed()
		f.add(item.ID, item.codexInvocation, failed, number)
	}
}

func (f *codexFormat) add(id string, in codexInvocation, failed bool, number int) {
	if tool, ok := thinkingTool(in.Tool); ok {
		c := f.place.call(cmp.Or(id, f.place.lineID(number)), tool, arguments(in.Arguments))
		c.Failed = failed
		f.queue.add(c)
	} else if failed {
		f.queue.fail(id) // an event need not repeat the invocation
	}
}

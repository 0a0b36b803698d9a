package transcripts

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// codexFormat reads Codex's rollout files. Their first line says where the
// conversation runs, and a call shows as the model's request, as an event at
// its end, as a completed item, or as several of these with one id.
type codexFormat struct {
	*conversation
	start *Place // as of the first session_meta line
}

func newCodexFormat(c *conversation, _ File) format {
	f := &codexFormat{conversation: c}
	if c.resumed {
		f.start = new(c.place)
	}
	return f
}

func isCodexs(line []byte) bool {
	var l codexLine
	return unmarshal(line, &l) == nil && (l.Type == "session_meta" || l.Type == "response_item")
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
		Remote string `json:"repository_url"`
	} `json:"git"`

	// function_call, function_call_output
	CallID    string          `json:"call_id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	Input     json.RawMessage `json:"input"`
	Output    json.RawMessage `json:"output"`

	// message, compacted
	Role    string `json:"role"`
	Phase   string `json:"phase"`
	Content text   `json:"content"`
	Message string `json:"message"`

	// mcp_tool_call_end
	Invocation codexInvocation `json:"invocation"`
	Result     struct {
		Ok  codexResult `json:"Ok"`
		Err present     `json:"Err"`
	} `json:"result"`

	// item_completed
	Item struct {
		codexInvocation
		Type    string             `json:"type"`
		ID      string             `json:"id"`
		Status  string             `json:"status"`
		Result  codexResult        `json:"result"`
		Error   present            `json:"error"`
		Changes map[string]present `json:"changes"`
	} `json:"item"`

	// reasoning
	Summary text `json:"summary"`
}

type codexInvocation struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

type codexResult struct {
	IsError      flag            `json:"isError"`
	IsErrorSnake flag            `json:"is_error"`
	Content      json.RawMessage `json:"content"`
}

func (r codexResult) failed() bool { return bool(r.IsError || r.IsErrorSnake) }

// present is true for any JSON value but null.
type present bool

func (p *present) UnmarshalJSON(data []byte) error {
	*p = string(data) != "null"
	return nil
}

func (f *codexFormat) wants(line []byte) bool {
	return f.Conclusions || namesThinkingTool(line) ||
		containsAny(line, `session_meta"`, `turn_context"`) ||
		f.Reasoning && containsAny(line, `reasoning"`) ||
		f.queue.mentioned(line, `"call_id"`)
}

func (f *codexFormat) decode(line []byte, number int) error {
	var l codexLine
	if err := unmarshal(line, &l); err != nil {
		return err
	}
	f.place.advance(l.Timestamp)
	p := &l.Payload
	switch l.Type {
	case "session_meta":
		f.describe(p)
	case "turn_context":
		f.moveTo(p.Cwd)
	case "compacted":
		if strings.HasPrefix(p.Message, "Another language model started") {
			_, p.Message, _ = strings.Cut(p.Message, "\n")
		}
		f.summary(cmp.Or(f.lastCall, f.place.lineID(number))+":summary", p.Message)
	case "response_item":
		f.responseItem(p, number)
	case "event_msg":
		f.event(p, number)
	}
	return nil
}

// describe takes the first session_meta only: a fork repeats its parent's after its own.
func (f *codexFormat) describe(p *codexPayload) {
	if f.start != nil {
		return
	}
	f.place.Session = cmp.Or(p.ID, f.place.Session)
	f.place.Dir, f.place.Branch, f.place.Commit, f.place.Remote = p.Cwd, p.Git.Branch, p.Git.Commit, p.Git.Remote
	f.start = new(f.place)
}

// moveTo follows a change of folder. The branch, the commit and the remote are recorded
// once, so they are only claimed within the folder they were recorded for.
func (f *codexFormat) moveTo(dir string) {
	if dir == "" {
		return
	}
	f.place.Dir, f.place.Branch, f.place.Commit, f.place.Remote = dir, "", "", ""
	if f.start == nil {
		return
	}
	if rest, ok := strings.CutPrefix(dir, f.start.Dir); ok && (rest == "" || rest[0] == '/' || rest[0] == '\\') {
		f.place.Branch, f.place.Commit, f.place.Remote = f.start.Branch, f.start.Commit, f.start.Remote
	}
}

func (f *codexFormat) responseItem(p *codexPayload, number int) {
	id := cmp.Or(p.ID, f.place.lineID(number))
	switch p.Type {
	case "function_call":
		f.call(cmp.Or(p.CallID, f.place.lineID(number)), p.Name, p.Arguments)
	case "custom_tool_call":
		f.call(p.CallID, p.Name, p.Input)
	case "function_call_output", "custom_tool_call_output":
		f.result(p.CallID, p.Output, refused.Match(p.Output))
	case "reasoning":
		f.reason(id, string(cmp.Or(p.Content, p.Summary)))
	case "message":
		f.message(p, id)
	}
}

// refused matches the output of a call that failed or that no tool took.
var refused = regexp.MustCompile(`^"(?:unsupported (?:custom tool )?call|apply_patch verification failed|patch rejected|aborted|Exit code: [1-9])` +
	`|^\{.*"success":\s*"?false"?\s*[,}]`)

func (f *codexFormat) message(p *codexPayload, id string) {
	message := string(p.Content)
	_, rest, hasPlan := strings.Cut(message, "<proposed_plan>")
	switch {
	case p.Role == "user" && !strings.HasPrefix(message, "# AGENTS.md instructions"):
		f.ask("", message)
	case p.Role != "assistant" || p.Phase == "commentary":
	case hasPlan:
		plan, _, _ := strings.Cut(rest, "</proposed_plan>")
		f.plan(id, plan)
	default:
		f.say(cmp.Or(p.ID, f.lastCall+":answer"), message)
	}
}

func (f *codexFormat) event(p *codexPayload, number int) {
	item := &p.Item
	switch {
	case p.Type == "mcp_tool_call_end":
		f.add(p.CallID, p.Invocation, bool(p.Result.Err) || p.Result.Ok.failed(), number)
		f.queue.answer(p.CallID, p.Result.Ok.Content)
	case p.Type == "item_completed" && item.Type == "McpToolCall":
		failed := strings.EqualFold(item.Status, "failed") || bool(item.Error) || item.Result.failed()
		f.add(item.ID, item.codexInvocation, failed, number)
		f.queue.answer(item.ID, item.Result.Content)
	case p.Type == "item_completed" && item.Type == "FileChange": // also for a patch that was applied from a shell or a script
		f.use(item.ID, slices.Sorted(maps.Keys(item.Changes)))
		f.result(item.ID, nil, !strings.EqualFold(item.Status, "completed"))
	}
}

func (f *codexFormat) add(id string, in codexInvocation, failed bool, number int) {
	if tool, ok := thinkingTool(in.Tool); ok {
		c := f.place.call(cmp.Or(id, f.place.lineID(number)), tool, arguments(in.Arguments))
		c.Failed = failed
		f.enqueue(c)
	} else if failed {
		f.queue.fail(id) // an event need not repeat the invocation
	}
}

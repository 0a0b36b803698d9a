package transcripts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/agent"
	"github.com/thinklog/thinklog/store/lazy"
)

// codexFormat reads Codex's rollout files. Their first line says where the
// conversation runs, and a call shows as the model's request, as an event at
// its end, as a completed item, or as several of these with one id.
type codexFormat struct {
	*conversation
	path   string
	isFork bool
	// concluded is the last call of a turn that is over. Format 2 named an answer after such a call.
	concluded string
	start     *Place // as of the first session_meta line
	// A message is an item, an event, or both. Events count until a request has come as an item. lastEvent is the text of the last that did.
	hasItems  bool
	lastEvent string
}

func newCodexFormat(c *conversation, file File) format {
	f := &codexFormat{conversation: c, path: file.Path}
	if c.resumed {
		f.start = new(c.place)
	}
	return f
}

func isCodexs(line []byte) bool {
	var l codexLine
	return unmarshal(line, &l) == nil && (l.Type == "session_meta" || l.Type == "response_item" || l.Type == "event_msg")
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
	Cwd        string                     `json:"cwd"`
	ForkedFrom string                     `json:"forked_from_id"`
	Source     struct{ Subagent present } `json:"source"`
	Git        struct {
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
	Role     string `json:"role"`
	Phase    string `json:"phase"`
	Content  text   `json:"content"`
	Message  string `json:"message"`
	Metadata struct {
		Kinds []string `json:"content_item_kinds"`
	} `json:"internal_chat_message_metadata_passthrough"`

	// thread_rolled_back
	Turns int `json:"num_turns"`

	// exec_command_end
	codexCommand

	// mcp_tool_call_end
	Invocation codexInvocation `json:"invocation"`
	Result     struct {
		Ok  codexResult `json:"Ok"`
		Err present     `json:"Err"`
	} `json:"result"`

	// item_completed
	Item struct {
		codexInvocation
		codexCommand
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

type codexCommand struct {
	Command  agent.CommandLine `json:"command"`
	Printed  string            `json:"aggregated_output"`
	ExitCode int               `json:"exit_code"`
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
	return f.Conclusions || f.Reasoning || namesThinkingTool(line) ||
		containsAny(line, `session_meta"`, `turn_context"`, `thread_rolled_back"`, `"user"`) ||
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
	if f.steps == nil && !f.resumed {
		f.turn.id = cmp.Or(p.ForkedFrom, p.ID) // so that turns without ids get the same ones in a fork
	}
	if f.start != nil {
		return
	}
	f.subagent, f.isFork = f.subagent || bool(p.Source.Subagent), p.ForkedFrom != ""
	f.place.name(p.ID)
	f.place.Dir, f.place.Branch, f.place.Commit, f.place.Remote = p.Cwd, p.Git.Branch, p.Git.Commit, p.Git.Remote
	f.start = new(f.place)
}

// moveTo follows a change of folder. The branch, the commit and the remote are recorded
// once, so they are only claimed within the folder they were recorded for.
func (f *codexFormat) moveTo(dir string) {
	if !f.changeFolder(dir) {
		return
	}
	f.place.Branch, f.place.Commit, f.place.Remote = "", "", ""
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
		f.output(p)
	case "reasoning":
		f.reason(id, string(cmp.Or(p.Content, p.Summary)))
	case "message":
		if string(p.Content) != f.lastEvent {
			f.message(p, id)
		}
		f.hasItems, f.lastEvent = f.hasItems || p.Role == "user" && agent.Request(string(p.Content)) != "", ""
	}
}

var (
	// refused matches the output of a call that did not run, or of a patch that did not apply.
	refused = lazy.Regexp(`^(?:unsupported (?:custom tool )?call|apply_patch verification failed|(?:patch|exec command) rejected|aborted|[\w ]{0,30}(?:blocked|denied) by \w* ?hook)`)
	// outputHead matches what Codex puts before a command's output, and exitCode finds a failure in that.
	outputHead = lazy.Regexp(`^(?:[A-Z][\w ]+[: ].*\n){1,6}?Output:\n?`)
	exitCode   = lazy.Regexp(`(?:Exit code:|exited with code) (-?[1-9]\d*)`)
)

func (f *codexFormat) output(p *codexPayload) {
	var structured struct {
		Output   string
		Success  *flag
		Metadata codexCommand
		AgentID  string `json:"agent_id"`
		Answers  map[string]struct{ Answers []string }
	}
	output := textOf(p.Output)
	_ = unmarshal(arguments(p.Output), &structured) // arguments returns valid JSON
	head := outputHead().FindString(output[:min(len(output), 1000)])
	code := exitCode().FindStringSubmatch(head)
	switch {
	case refused().MatchString(output[:min(len(output), 100)]):
		f.refuse(p.CallID, "")
	case code != nil:
		f.result(p.CallID, jsonText("Exit code "+code[1]+"\n"+output[len(head):]), true)
	case structured.Metadata.ExitCode != 0 || structured.Success != nil && !bool(*structured.Success):
		f.result(p.CallID, jsonText(structured.Output), true)
	case f.isQuestion(p.CallID):
		f.settle(p.CallID)
		for _, question := range slices.Sorted(maps.Keys(structured.Answers)) {
			f.interject(question + ": " + strings.Join(structured.Answers[question].Answers, "; "))
		}
	case structured.AgentID != "":
		f.delegate(codexRollouts(f.path, structured.AgentID)...)
	default:
		f.result(p.CallID, p.Output, false)
	}
}

// codexRollouts returns the transcript of a thread, if it is in the folder of the one at path or in that of another day.
func codexRollouts(path, thread string) (found []string) {
	root := filepath.Join(filepath.Dir(path), "..", "..", "..")
	for _, in := range [][2]string{{filepath.Dir(path), ""}, {root, "2[0-9][0-9][0-9]/*/*/"}} {
		names, _ := fs.Glob(os.DirFS(in[0]), in[1]+"rollout-*"+thread+".jsonl*")
		if names != nil {
			return []string{filepath.Join(in[0], names[0])}
		}
	}
	return nil
}

// ran is for the end of a command, which may come long after its call's output, or without a call.
func (f *codexFormat) ran(callID string, c codexCommand) {
	f.settle(callID)
	if c.ExitCode != 0 {
		f.fail(string(c.Command), fmt.Sprintf("Exit code %d\n%s", c.ExitCode, c.Printed))
	}
}

func (f *codexFormat) message(p *codexPayload, id string) {
	message := string(p.Content)
	isUsers := func(kind string) bool { return strings.HasPrefix(kind, "user") || kind == "unknown" }
	switch {
	case p.Role == "user" && f.subagent && f.isFork:
		f.turn.edits = nil // those were its parent's
	case p.Role == "user" && (strings.HasPrefix(message, "<skill>") || len(p.Metadata.Kinds) > 0 && !slices.ContainsFunc(p.Metadata.Kinds, isUsers)):
		f.prod(p.ID)
	case p.Role == "user":
		if f.turn.answer != nil {
			f.concluded = f.lastCall
		}
		f.ask(p.ID, message)
	case p.Role == "assistant" && p.Phase == "commentary":
		f.remark(message)
	case p.Role == "assistant":
		_, rest, _ := strings.Cut(message, "<proposed_plan>")
		plan, _, _ := strings.Cut(rest, "</proposed_plan>")
		f.plan(id, plan)
		if p.ID == "" && f.lastCall != f.concluded {
			p.ID = f.lastCall + ":answer"
		}
		f.say(p.ID, planTags.Replace(message))
	}
}

var planTags = strings.NewReplacer("<proposed_plan>", "", "</proposed_plan>", "")

func (f *codexFormat) event(p *codexPayload, number int) {
	item := &p.Item
	switch {
	case (p.Type == "user_message" || p.Type == "agent_message") && !f.hasItems:
		p.Role, p.Content, f.lastEvent = "user", text(p.Message), p.Message
		if p.Type == "agent_message" {
			p.Role = "assistant"
		}
		f.message(p, f.place.lineID(number))
	case p.Type == "thread_rolled_back":
		f.withdrawLast(p.Turns)
	case p.Type == "exec_command_end":
		f.ran(p.CallID, p.codexCommand)
	case p.Type == "item_completed" && item.Type == "CommandExecution" && item.Status != "declined":
		f.ran(item.ID, item.codexCommand)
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

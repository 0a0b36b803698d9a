package transcripts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/agent"
	"github.com/thinklog/thinklog/store/lazy"
)

// claudeFormat reads Claude Code's transcripts, in which every line says where
// it was written and holds a message made of blocks.
type claudeFormat struct {
	*conversation
	path string
	// turnOf has the id of the turn that each line's chain of parents leads through, and head is that of the line being read.
	turnOf map[digest]string
	head   string
	// isChained says that a line's parent has been found, so a later line without one starts over.
	isChained bool
	// prompts has those of the subagents that are at work, by the id of their call.
	prompts   map[string]string
	subagents func() map[string][]string
}

func newClaudeFormat(c *conversation, f File) format {
	subagents := subagentsByPrompt(filepath.Join(filepath.Dir(f.Path), Stem(f.Path)))
	return &claudeFormat{conversation: c, path: f.Path, turnOf: map[digest]string{}, prompts: map[string]string{}, subagents: subagents}
}

func isClaudes(line []byte) bool {
	var l claudeLine
	return unmarshal(line, &l) == nil && (l.Type == "user" || l.Type == "assistant") && l.Message.Content != nil
}

type claudeLine struct {
	Type       string                `json:"type"`
	UUID       string                `json:"uuid"`
	SessionID  string                `json:"sessionId"`
	Timestamp  timestamp             `json:"timestamp"`
	Cwd        string                `json:"cwd"`
	GitBranch  string                `json:"gitBranch"`
	Meta       flag                  `json:"isMeta"`
	Summary    flag                  `json:"isCompactSummary"`
	APIError   flag                  `json:"isApiErrorMessage"`
	Sidechain  flag                  `json:"isSidechain"`
	Origin     struct{ Kind string } `json:"origin"`
	Attachment struct {
		Type, CommandMode string
		Prompt            text
		Origin            struct{ Kind string }
	} `json:"attachment"`
	Message struct {
		Model      string       `json:"model"`
		Content    claudeBlocks `json:"content"`
		StopReason string       `json:"stop_reason"`
	} `json:"message"`
}

// claudeBlocks reads a string as one block of text.
type claudeBlocks []claudeBlock

func (b *claudeBlocks) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte(`"`)) {
		return unmarshal(data, (*[]claudeBlock)(b))
	}
	*b = claudeBlocks{{Type: "text"}}
	return json.Unmarshal(data, &(*b)[0].Text)
}

type claudeBlock struct {
	Type      string          `json:"type"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	Text      string          `json:"text"`
	Thinking  string          `json:"thinking"`
	ToolUseID string          `json:"tool_use_id"`
	Content   json.RawMessage `json:"content"`
	IsError   flag            `json:"is_error"`
}

// wants is true of every line, since each is a link in the chain of parents.
func (f *claudeFormat) wants([]byte) bool { return true }

// matters reports, without decoding, whether line could matter.
func (f *claudeFormat) matters(line []byte) bool {
	isResult := false
	for id := range valuesOf(line, `"tool_use_id"`) {
		isResult = true
		if f.queue.held[id] != nil || f.isQuestion(id) {
			return true
		}
	}
	mayBeTwo := bytes.Count(line, []byte(`"message"`)) > 1 // a record can follow half a result
	if isResult && !mayBeTwo {
		return slices.Contains(slices.Collect(valuesOf(line, `"is_error"`)), "true") || containsAny(line, `"tool_use"`, `"text"`)
	}
	return containsAny(line, `"message"`, `"queued_command"`) || namesThinkingTool(line)
}

func (f *claudeFormat) decode(line []byte, number int) (err error) {
	f.follow(valueOf(line, `"parentUuid"`), line)
	var l claudeLine
	if f.matters(line) {
		err = unmarshal(line, &l)
	}
	began := f.turn.id
	f.subagent = f.subagent || bool(l.Sidechain) && f.steps == nil
	switch {
	case l.Type == "assistant" && !bool(l.APIError) && l.Message.Model != "<synthetic>":
		f.fromModel(&l, f.moveTo(&l, number))
	case l.Type == "user" && bool(l.Summary):
		f.summary(f.moveTo(&l, number), withoutPreface(l.text()))
	case l.Type == "user":
		f.fromUser(&l, f.moveTo(&l, number))
	case l.Attachment.Type == "queued_command" && l.Attachment.CommandMode != "task-notification" && isHuman(l.Attachment.Origin.Kind):
		f.moveTo(&l, number)
		f.interject(string(l.Attachment.Prompt))
	}
	f.noteSubagent(line, l.text()+string(l.Attachment.Prompt))
	if f.turn.id != began {
		f.head = f.turn.id
	}
	if len(f.turnOf) < maxChained {
		f.turnOf[digestOf(valueOf(line, `"uuid"`))] = f.head
	}
	return err
}

// maxChained bounds the lines that a rewind can go back to. A conversation of a gigabyte has about half as many.
const maxChained = 1 << 20

// follow finds the turn that a line goes on from. A rewind leaves no mark, except that the next request goes on from an earlier turn than the last.
func (f *claudeFormat) follow(parent string, line []byte) {
	turn, isKnown := f.turnOf[digestOf(parent)]
	switch {
	case parent == "" || valueOf(line, `"isSidechain"`) == "true":
	case isKnown:
		f.head, f.isChained = turn, true
	case parent != "null":
		f.needsStart = f.needsStart || f.resumed && len(f.turnOf) > 0
		f.head = f.turn.id
	case f.isChained && !containsAny(line, `"compact_boundary"`, `"isCompactSummary"`, `<local-command-caveat>`, `<command-name>/clear`):
		f.head = ""
	}
}

// rewind withdraws the turns after the one that the current line goes on from.
func (f *claudeFormat) rewind() {
	f.returnTo(f.head)
	last := len(f.steps) - 1
	if last < 0 || f.steps[last].id == f.head {
		return
	}
	i := slices.IndexFunc(f.steps, func(s step) bool { return s.id == f.head })
	f.needsStart = f.needsStart || f.resumed && i < 0
	if i >= 0 || f.head == "" {
		f.withdrawFrom(i + 1)
	}
}

// noteSubagent looks for the result of a subagent, or for the notice that one in the background has finished.
func (f *claudeFormat) noteSubagent(line []byte, text string) {
	var id string
	if _, result, ok := bytes.Cut(line, []byte(`"toolUseResult"`)); ok && valueOf(result, `"status"`) != "async_launched" {
		id = valueOf(result, `"agentId"`)
	} else if strings.Contains(text, "<task-notification>") {
		_, id, _ = strings.Cut(text, "<task-id>")
		id, _, _ = strings.Cut(id, "<")
	}
	for call := range valuesOf(line, `"tool_use_id"`) {
		if f.prompts[call] != "" && !containsAny(line, `"agentId"`) {
			f.delegate(f.subagents()[f.prompts[call]]...)
		}
		delete(f.prompts, call)
	}
	if id != "" {
		dir, name := filepath.Dir(f.path), filepath.Base("agent-"+id+".jsonl")
		f.delegate(filepath.Join(dir, Stem(f.path), "subagents", name), filepath.Join(dir, f.place.Session, "subagents", name), filepath.Join(dir, name))
	}
}

// isHuman reports whether a message of this origin may be the user's.
func isHuman(origin string) bool {
	return !slices.Contains([]string{"task-notification", "peer", "coordinator", "auto-continuation"}, origin)
}

// moveTo takes the line's place, and returns its id.
func (f *claudeFormat) moveTo(l *claudeLine, number int) string {
	p := &f.place
	p.advance(l.Timestamp)
	p.name(l.SessionID)
	if l.Cwd != "" || l.GitBranch != "" {
		p.Dir, p.Branch, p.Cwd = cmp.Or(p.Dir, l.Cwd), l.GitBranch, cmp.Or(l.Cwd, p.Cwd) // the project stays when the agent runs cd
	}
	// A resumed conversation copies its history into a new file and keeps the
	// uuids, so ids made from them find the copies too.
	return cmp.Or(l.UUID, p.lineID(number))
}

func (l *claudeLine) text() string {
	var parts []string
	for _, b := range l.Message.Content {
		if b.Type == "text" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n\n")
}

func (f *claudeFormat) fromModel(l *claudeLine, lineID string) {
	switch {
	case bool(l.Sidechain):
	case l.Message.StopReason == "tool_use":
		f.remark(l.text())
	default:
		f.say(lineID+":answer", l.text())
	}
	for i, b := range l.Message.Content {
		id := fmt.Sprintf("%s:%d", lineID, i)
		switch b.Type {
		case "tool_use":
			id = cmp.Or(b.ID, id)
			var input struct{ Plan, Prompt string }
			if (b.Name == "Task" || b.Name == "Agent") && unmarshal(b.Input, &input) == nil {
				f.prompts[id] = strings.TrimSpace(input.Prompt)
			}
			if b.Name == "ExitPlanMode" && unmarshal(b.Input, &input) == nil {
				f.plan(id, input.Plan)
			}
			f.call(id, b.Name, b.Input)
		case "thinking":
			f.reason(id, b.Thinking)
		}
	}
}

// refusal matches the result of a call that did not run to its end, because the user, a hook or the client stopped it.
var refusal = lazy.Regexp(`^(?:Exit code \d+\s+)?(?:The user doesn't want|\[Request interrupted)|<error>Command was aborted|` +
	`^(?:Permission (?:for|to) |Claude requested permission|PreToolUse:|<tool_use_error>|\[Tool call )`)

// answerFrame matches what Claude Code tells the model before and after the user's answers to its questions.
var answerFrame = lazy.Regexp(`^(?:User has answered your questions|Your questions have been answered|The user answered): |\.? (?:You can now continue|Read the answers carefully)[^"]*$`)

func (f *claudeFormat) fromUser(l *claudeLine, lineID string) {
	hasResult := false
	for _, b := range l.Message.Content {
		if b.Type != "tool_result" {
			continue
		}
		hasResult = true
		output := textOf(b.Content)
		switch {
		case bool(b.IsError) && refusal().MatchString(output):
			_, words, _ := strings.Cut(output, "ser said:")
			f.refuse(b.ToolUseID, words)
		case f.isQuestion(b.ToolUseID):
			f.result(b.ToolUseID, jsonText(answerFrame().ReplaceAllString(output, "")), bool(b.IsError))
		default:
			f.result(b.ToolUseID, b.Content, bool(b.IsError))
		}
	}
	switch {
	case bool(l.Sidechain):
	case hasResult:
		if !strings.HasPrefix(l.text(), "[Request interrupted") && l.text() != "Tool loaded." && !bool(l.Meta) {
			f.interject(l.text()) // what the user typed when allowing the call
		}
	case bool(l.Meta) || !isHuman(l.Origin.Kind) || l.text() == "": // an image alone has no text
		f.rewind()
		f.prod(lineID)
	default:
		f.rewind()
		f.ask(lineID, l.text())
	}
}

// withoutPreface cuts off what Claude Code tells the model before and after a summary.
func withoutPreface(summary string) string {
	if strings.HasPrefix(summary, "This session is being continued") {
		_, rest, ok := strings.Cut(summary, "\n")
		if ok {
			summary = rest
		}
	}
	for _, order := range []string{"\nIf you need specific details from before compaction", "\nPlease continue the conversation from", "\nContinue the conversation from"} {
		summary, _, _ = strings.Cut(summary, order)
	}
	return agent.Summary(summary)
}

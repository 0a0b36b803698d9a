package transcripts

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/thinklog/thinklog/store/lazy"
)

// copilotFormat reads the events of Copilot CLI, and those that VS Code writes for hooks, which have fewer fields.
// A subagent's events are among its parent's.
type copilotFormat struct {
	*conversation
	// delegated has the prompts of the calls that are under way. VS Code logs a subagent's prompt as if the user had written it.
	delegated map[string]string
	// order is what a hook has told the agent when it stopped. Copilot logs that too as if the user had written it.
	order string
}

func newCopilotFormat(c *conversation, _ File) format {
	return &copilotFormat{conversation: c, delegated: map[string]string{}}
}

func newVSCodeFormat(c *conversation, f File) format {
	c.place.Dir = cmp.Or(c.place.Dir, vsCodeWorkspace(f.Path))
	return newCopilotFormat(c, f)
}

func copilotFolders(userHome string, getenv func(string) string) []string {
	return []string{filepath.Join(cmp.Or(getenv("COPILOT_HOME"), filepath.Join(userHome, ".copilot")), "session-state")}
}

// vsCodeFolders returns one for each workspace.
func vsCodeFolders(string, func(string) string) []string {
	apps, _ := os.UserConfigDir() // without it, nothing is found
	return foldersLike(apps, "Code*/User/workspaceStorage/*/[Gg]it[Hh]ub.copilot-chat/transcripts")
}

// foldersLike returns what matches the pattern in root. If nothing does, it returns the pattern, for the error that follows.
func foldersLike(root, pattern string) []string {
	found, _ := fs.Glob(os.DirFS(root), pattern) // a bad pattern matches nothing
	if found == nil {
		found = []string{pattern}
	}
	for i, name := range found {
		found[i] = filepath.Join(root, name)
	}
	return found
}

// vsCodeWorkspace returns the folder that a transcript's window had open, or "" if that was remote or not a single one.
func vsCodeWorkspace(transcript string) string {
	var workspace struct{ Folder string }
	content, _ := os.ReadFile(filepath.Join(transcript, "../../../workspace.json"))
	_ = json.Unmarshal(content, &workspace) // a transcript that was moved has none
	folder, err := url.Parse(workspace.Folder)
	if err != nil || folder.Scheme != "file" {
		return ""
	}
	if filepath.IsAbs(folder.Path) {
		return folder.Path
	}
	return filepath.FromSlash(strings.TrimPrefix(folder.Path, "/")) // on Windows, /c:/src
}

func isCopilots(line []byte) bool {
	var l copilotLine
	return unmarshal(line, &l) == nil && l.Type == "session.start"
}

func isVSCodes(line []byte) bool { return containsAny(line, `"vscodeVersion"`) && isCopilots(line) }

type copilotLine struct {
	Type, ID, AgentID string
	Timestamp         timestamp
	Data              struct {
		SessionID string
		Context   copilotContext
		HookType  string
		Output    struct{ Decision, Reason string }

		MessageID, Source, Delivery, ParentToolCallID string
		IsAutopilotContinuation                       flag
		Content, ReasoningText                        string
		Summary, SummaryContent                       string
		ToolRequests                                  []struct{}

		ToolCallID, ToolName, MCPToolName string
		Arguments                         json.RawMessage
		Success                           flag
		Result                            struct{ Content string }
		Error                             struct{ Message string }
	}
}

type copilotContext struct{ Cwd, Branch, HeadCommit string }

func (f *copilotFormat) wants(line []byte) bool {
	return containsAny(line, `"session.start"`, `"session.resume"`, `"session.task_complete"`, `"session.compaction_complete"`,
		`"user.message"`, `"assistant.message"`, `"tool.execution_`, `"session.context_changed"`, `"block"`)
}

func (f *copilotFormat) decode(line []byte, number int) error {
	var l copilotLine
	if err := unmarshal(line, &l); err != nil {
		return err
	}
	f.place.advance(l.Timestamp)
	id, d := cmp.Or(l.ID, f.place.lineID(number)), &l.Data
	if l.AgentID != "" || d.ParentToolCallID != "" {
		f.asSubagent(func() { f.tool(&l) })
		return nil
	}
	switch l.Type {
	case "session.start", "session.resume":
		f.place.name(d.SessionID)
		f.moveTo(d.Context)
	case "session.context_changed":
		var changed struct{ Data copilotContext }
		_ = unmarshal(line, &changed) // it has been decoded once
		f.moveTo(changed.Data)
	case "hook.end":
		if d.HookType == "agentStop" && d.Output.Decision == "block" {
			f.order = d.Output.Reason
			f.prod(id)
		}
	case "user.message":
		f.fromUser(&l)
	case "assistant.message":
		f.reason(id+":reasoning", d.ReasoningText)
		if len(d.ToolRequests) == 0 {
			f.say(id, d.Content)
		} else {
			f.remark(d.Content)
		}
	case "session.task_complete":
		f.say(id, d.Summary)
	case "session.compaction_complete":
		f.summary(id, d.SummaryContent)
	default:
		f.tool(&l)
	}
	return nil
}

func (f *copilotFormat) moveTo(c copilotContext) {
	if f.changeFolder(c.Cwd) {
		f.place.Branch, f.place.Commit = c.Branch, c.HeadCommit
	}
}

// fromUser names a turn by its message and not by its event, whose id changes when VS Code writes a transcript again.
func (f *copilotFormat) fromUser(l *copilotLine) {
	d := &l.Data
	for _, prompt := range f.delegated {
		if prompt == d.Content {
			return
		}
	}
	switch {
	case d.Content == f.order:
		f.order = ""
	case d.Source != "" && d.Source != "user", bool(d.IsAutopilotContinuation):
		f.prod(d.MessageID)
	case d.Delivery == "steering":
		f.interject(d.Content)
	default:
		f.ask(d.MessageID, d.Content)
	}
}

func (f *copilotFormat) tool(l *copilotLine) {
	d := &l.Data
	id := f.current().id + ":" + d.ToolCallID // some providers number their calls
	switch {
	case l.Type == "tool.execution_start":
		thinking, _ := thinkingTool(d.MCPToolName)
		f.call(id, cmp.Or(thinking, d.ToolName), d.Arguments)
		var task struct{ Prompt string }
		if unmarshal(d.Arguments, &task) == nil && task.Prompt != "" {
			f.delegated[id] = task.Prompt
		}
		return
	case l.Type != "tool.execution_complete":
		return
	case !bool(d.Success):
		_, words, _ := strings.Cut(d.Error.Message, "User feedback: ")
		f.refuse(id, words)
	default:
		output, failed := copilotOutcome(d.Result.Content)
		f.result(id, jsonText(output), failed)
	}
	if f.delegated[id] != "" {
		f.use(id, nil) // the last answer was the subagent's
		delete(f.delegated, id)
	}
}

// copilotExit matches the line that follows a command's output. Any text after it is from hooks.
var copilotExit = lazy.Regexp(`<(?:shellId|exited|command)[^<>\n]* exit code (-?\d+)>`)

// copilotOutcome returns a result without Copilot's own words, and whether it is that of a command which failed.
func copilotOutcome(result string) (output string, failed bool) {
	notes := copilotExit().FindAllStringSubmatchIndex(result, -1)
	if notes == nil {
		return strings.TrimPrefix(strings.TrimPrefix(result, "User selected: "), "User responded: "), false
	}
	last := notes[len(notes)-1]
	return result[:last[0]], result[last[2]:last[3]] != "0"
}

// AwaitCopilot returns when the turn that has just ended is in Copilot CLI's transcript, or after a second.
// Copilot writes a tenth of a second after it has started the hook. For another client's transcript, it returns at once.
func AwaitCopilot(ctx context.Context, path string) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for filepath.Base(path) == "events.jsonl" && ctx.Err() == nil && !copilotIsAtRest(path) {
		time.Sleep(10 * time.Millisecond)
	}
}

var copilotEndHook = lazy.Regexp(`"hook\.start".*"(?:agentStop|sessionEnd)"`)

// copilotIsAtRest reports whether a transcript ends with an answer, or with the start of a hook that follows one.
func copilotIsAtRest(path string) bool {
	const tailSize = 64 << 10 // Copilot keeps 20 KiB of a tool's output
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, _ = file.Seek(-tailSize, io.SeekEnd) // a shorter file is read from its start
	tail, _ := io.ReadAll(file)
	tail = bytes.TrimSpace(tail)
	last := tail[bytes.LastIndexByte(tail, '\n')+1:]
	answered := bytes.LastIndex(tail, []byte(`"assistant.message"`)) > bytes.LastIndex(tail, []byte(`"tool.execution_`))
	return answered && containsAny(last, `"assistant.turn_end"`) || copilotEndHook().Match(last)
}

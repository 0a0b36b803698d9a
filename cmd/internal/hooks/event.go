// Package hooks speaks the coding clients' hook protocols, and keeps what a hook must remember of a conversation.
package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/thinklog/thinklog/cmd/internal/agent"
	"github.com/thinklog/thinklog/cmd/internal/transcripts"
	"github.com/thinklog/thinklog/store/lazy"
)

// Event is what a client sends a hook, in the same form for every client.
type Event struct {
	Session, Dir string
	Agent        string // of a subagent, which shares the session and not its context
	Name         string // the client's own name for the event, if it gives one
	// Forgot says that the conversation has just been compacted or cleared.
	Forgot  bool
	Resumed bool // the conversation goes on with the context that it had
	Prompt  string
	Files   []string // that a tool changes
	Summary string
	// Transcript is the file in which the client keeps the conversation, and Answer is how the agent ended its turn, if the client says so.
	Transcript, Answer string
	// Failed is a command that has just failed, and Output is what it printed.
	Failed, Output string
	// Sender is Cursor or Copilot if the input has the marks of one, since both also run Claude Code's hooks. VS Code counts as Copilot.
	Sender string
}

// input is the union of the clients' fields.
type input struct {
	Session       string          `json:"session_id"`
	CamelSession  string          `json:"sessionId"`
	Conversation  string          `json:"conversation_id"`
	Agent         string          `json:"agent_id"`
	Dir           string          `json:"cwd"`
	Roots         []string        `json:"workspace_roots"`
	Name          string          `json:"hook_event_name"`
	CamelName     string          `json:"hookEventName"`
	CursorVersion string          `json:"cursor_version"`
	Source        string          `json:"source"`
	Prompt        string          `json:"prompt"`
	Summary       string          `json:"compact_summary"`
	Transcript    string          `json:"transcript_path"`
	Answer        string          `json:"last_assistant_message"`
	Tool          string          `json:"tool_name"`
	Arguments     json.RawMessage `json:"tool_input"`
	CursorAnswer  string          `json:"text"`
	GeminiAnswer  string          `json:"prompt_response"`
	Timestamp     json.RawMessage `json:"timestamp"`

	// These tell how a tool's call ended.
	Call          string          `json:"tool_use_id"`
	CodexTurn     string          `json:"turn_id"`
	Response      json.RawMessage `json:"tool_response"`
	Error         string          `json:"error"`
	Interrupted   bool            `json:"is_interrupt"`
	CursorError   string          `json:"error_message"`
	CursorCause   string          `json:"failure_type"`
	CursorResult  string          `json:"tool_output"`
	CopilotResult struct {
		Text string `json:"text_result_for_llm"`
	} `json:"tool_result"`
}

const maxInput = 32 << 20

// Read decodes one event. No input at all is the zero event, and a field of an unexpected type counts as absent.
func Read(r io.Reader) (Event, error) {
	var in input
	err := json.NewDecoder(transform.NewReader(io.LimitReader(r, maxInput), unicode.BOMOverride(transform.Nop))).Decode(&in)
	if _, odd := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !odd && !errors.Is(err, io.EOF) {
		return Event{}, errors.New("the hook's input is not the JSON object that a client sends")
	}
	e := Event{
		Session: cmp.Or(in.Conversation, in.Session, in.CamelSession), Agent: in.Agent, Dir: in.Dir, Name: cmp.Or(in.Name, in.CamelName),
		Forgot: in.Source == "compact" || in.Source == "clear", Prompt: agent.Request(in.Prompt), Summary: agent.Summary(in.Summary),
		Transcript: in.Transcript, Answer: cmp.Or(in.Answer, in.GeminiAnswer, in.CursorAnswer),
	}
	e.Resumed = in.Source == "resume"
	e.Failed, e.Output = in.failure()
	if e.Dir == "" && len(in.Roots) > 0 {
		e.Dir = slashedDrive().ReplaceAllString(in.Roots[0], "$1")
	}
	for _, file := range agent.Files(cmp.Or(in.Tool, "edit"), in.Arguments) {
		if e.Dir != "" && !filepath.IsAbs(file) && !strings.Contains(file, "://") {
			file = filepath.Join(e.Dir, file)
		}
		e.Files = append(e.Files, file)
	}
	switch {
	case in.CursorVersion != "" || in.Conversation != "":
		e.Sender = Cursor
	case in.CamelSession != "" || in.CamelName != "":
		e.Sender = Copilot
	case in.Timestamp != nil && !isClaudes(in.Transcript):
		e.Sender = Copilot
	}
	return e, nil
}

// isClaudes reports whether a transcript is Claude Code's. One that is still to be written is known by its place.
func isClaudes(transcript string) bool {
	return filepath.Base(filepath.Dir(filepath.Dir(transcript))) == "projects" || transcripts.SourceOf(transcript) == transcripts.ClaudeCode
}

// Concerns reports whether the subcommand has anything to do for the event, so that it need not open the journal to find out.
func (e Event) Concerns(subcommand string) bool {
	switch subcommand {
	case Prompt:
		return e.Prompt != ""
	case PreEdit:
		return len(e.Files) > 0
	case ToolFailed:
		return e.Failed != ""
	case TurnEnd:
		return e.Agent == "" // Copilot also sends Stop for a subagent, in the middle of the user's turn
	}
	return true
}

// slashedDrive matches a Windows path in the form of a URL's.
var slashedDrive = lazy.Regexp(`^/([A-Za-z]:/)`)

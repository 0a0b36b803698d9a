package transcripts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/agent"
	"github.com/thinklog/thinklog/store/lazy"
)

// geminiFormat reads Gemini CLI's chats. The first line names the conversation. A later one is a message,
// which is written again whenever it grows, or an update that may repeat or remove earlier messages.
// When Gemini CLI compresses a chat, it writes the messages that it keeps again under new ids, and then removes the old ones.
type geminiFormat struct {
	*conversation
	path     string
	messages map[string]geminiSeen // by id
	asked    map[digest]string     // the turn of each request
	// held is a user's message, until the next one shows whether it is a copy.
	held *geminiRequest
	// copying says that the chat is being compressed.
	copying bool
}

type geminiSeen struct {
	turn string
	// isPassing marks a request that Gemini CLI removes whenever the chat is resumed.
	isRequest, isPassing bool
}

type geminiRequest struct {
	id, text string
	at       Position
	place    Place
}

func newGeminiFormat(c *conversation, f File) format {
	c.place.Dir = cmp.Or(geminiProject(f.Path), c.place.Dir)
	return &geminiFormat{conversation: c, path: f.Path, messages: map[string]geminiSeen{}, asked: map[digest]string{}}
}

func isGeminis(line []byte) bool {
	return containsAny(line, `"projectHash"`) || valueOf(line, `"type"`) == "gemini"
}

type geminiLine struct {
	geminiMessage
	SessionID string                       `json:"sessionId"`
	StartTime timestamp                    `json:"startTime"`
	Kind      string                       `json:"kind"`
	RewindTo  string                       `json:"$rewindTo"`
	Patch     struct{ RemoveIDs []string } `json:"$patch"`
	Set       struct {
		Messages []geminiMessage `json:"messages"`
	} `json:"$set"`
}

type geminiMessage struct {
	ID        string          `json:"id"`
	Type      string          `json:"type"`
	Timestamp timestamp       `json:"timestamp"`
	Content   json.RawMessage `json:"content"`
	Typed     text            `json:"displayContent"`
	Model     string          `json:"model"`
	Thoughts  []struct{ Subject, Description string }
	ToolCalls []geminiCall
}

type geminiCall struct {
	ID, Name, Status, AgentID string
	Args, Result              json.RawMessage
	ResultDisplay             text
}

// isWholeChat reports whether a chat is in the older form of one JSON object.
func isWholeChat(path string) bool { return strings.HasSuffix(path, ".json") }

// geminiProject returns the folder that a chat was held in, or "". Gemini CLI notes it beside the folder of chats.
func geminiProject(chat string) string {
	dir := filepath.Dir(chat)
	for range 2 { // a subagent's chat is one deeper
		dir = filepath.Join(dir, "..")
		if root, err := os.ReadFile(filepath.Join(dir, ".project_root")); err == nil {
			return strings.TrimSpace(string(root))
		}
	}
	return ""
}

func (f *geminiFormat) wants(line []byte) bool {
	return f.Reasoning || f.Conclusions || namesThinkingTool(line) || containsAny(line, `"sessionId"`, `"startTime"`, `"user"`, `"$rewindTo"`, `"$patch"`)
}

func (f *geminiFormat) decode(line []byte, number int) error {
	var l geminiLine
	if err := unmarshal(line, &l); err != nil {
		return err
	}
	f.place.name(l.SessionID)
	f.place.advance(l.StartTime)
	f.subagent = f.subagent || l.Kind == "subagent"
	f.needsStart = f.needsStart || f.resumed && l.Set.Messages != nil
	for i, m := range l.Set.Messages {
		_, seen := f.messages[m.ID]
		if !seen || m.ToolCalls != nil && f.turn.answer == nil {
			f.message(&m, cmp.Or(m.ID, fmt.Sprint(f.place.lineID(number), ":", i)))
		}
	}
	f.message(&l.geminiMessage, cmp.Or(l.ID, fmt.Sprint(f.place.lineID(number), ":", len(l.Set.Messages))))
	switch {
	case l.RewindTo != "":
		f.flush()
		f.remove(l.RewindTo)
		f.removeAnswer(l.RewindTo)
	case l.Patch.RemoveIDs != nil && f.copying:
		f.copying, f.held = false, nil
	case l.Patch.RemoveIDs != nil:
		f.flush()
		for _, id := range l.Patch.RemoveIDs {
			if !f.messages[id].isPassing {
				f.remove(id)
			}
		}
		for _, m := range f.turn.answer {
			if slices.Contains(l.Patch.RemoveIDs, m.id) {
				f.removeAnswer(m.id)
				break
			}
		}
	}
	return nil
}

// remove withdraws a request's turn, and all after it. Gemini CLI also removes other messages, such as a call that was cancelled.
func (f *geminiFormat) remove(id string) {
	m, seen := f.messages[id]
	f.needsStart = f.needsStart || f.resumed && !seen
	if m.isRequest {
		f.withdraw(m.turn)
	}
}

// removeAnswer withdraws the turn of a model's message, and all after it. If that is the last turn, its request begins another.
func (f *geminiFormat) removeAnswer(id string) {
	m := f.messages[id]
	if m.isRequest || !slices.ContainsFunc(f.steps, func(s step) bool { return s.id == m.turn }) {
		return
	}
	last := f.turn
	f.withdraw(m.turn)
	f.begin(m.turn, id)
	if last.id == m.turn {
		f.turn.request = last.request
	}
}

// flush reports the message that is held, as of the time when it was read.
func (f *geminiFormat) flush() {
	m := f.held
	if m == nil {
		return
	}
	at, place := f.at, f.place
	f.at, f.place, f.held = m.at, m.place, nil
	f.ask(m.id, m.text)
	f.at, f.place = at, place
	f.asked[digestOf(agent.Request(m.text))] = f.turn.id
	isPassing := strings.HasPrefix(m.text, "/") || strings.HasPrefix(m.text, "?") || strings.HasPrefix(m.text, "<hook_context>")
	f.messages[m.id] = geminiSeen{f.turn.id, f.turn.id == m.id, isPassing}
}

func (f *geminiFormat) message(m *geminiMessage, id string) {
	f.place.advance(m.Timestamp)
	earlier, seen := f.messages[id]
	message := textOf(m.Content)
	switch {
	case m.Type == "user" && strings.Contains(message, "<state_snapshot>"):
		f.flush()
		_, snapshot, _ := strings.Cut(message, "<state_snapshot>")
		snapshot, _, _ = strings.Cut(snapshot, "</state_snapshot>")
		f.summary(id, snapshot)
		f.copying = true
	case m.Type == "user" && message != "" && !seen && (f.held == nil || f.held.id != id):
		f.flush()
		if m.Typed != "" && !strings.Contains(message, string(m.Typed)) && slices.Contains(f.turn.request, string(m.Typed)) {
			f.prod(id) // a hook's reason for going on, which is shown as the request that it follows
			return
		}
		f.held = &geminiRequest{id, message, f.at, f.place}
	case m.Type == "gemini" && (!seen || earlier.turn == f.turn.id) && !f.isCopy(m):
		f.flush()
		f.copying = false
		f.fromModel(m, id, message)
		f.messages[id] = geminiSeen{turn: f.turn.id}
	}
}

// isCopy reports whether a message of the model repeats an earlier one. If so, it also drops the request that is held.
func (f *geminiFormat) isCopy(m *geminiMessage) bool {
	if m.Model != "" || m.ToolCalls != nil || !bytes.HasPrefix(m.Content, []byte("[")) {
		return false
	}
	f.needsStart = f.needsStart || f.resumed
	if f.held != nil {
		turn := f.asked[digestOf(agent.Request(f.held.text))]
		f.copying = f.copying || turn != ""
		if f.copying {
			f.messages[f.held.id], f.held = geminiSeen{turn: turn, isRequest: turn != ""}, nil
		}
	}
	return f.copying
}

var (
	geminiFailure = lazy.Regexp(`\nExit Code: -?[1-9]\d*(?:\n[A-Z<].*){0,4}$`)
	geminiFrame   = lazy.Regexp(`(?m)^(?:</?untrusted_context>|Process Group PGID: .*|Output: |\*\*User answered:\*\*)`)
)

func (f *geminiFormat) fromModel(m *geminiMessage, id, message string) {
	var thoughts []string
	for _, t := range m.Thoughts {
		thoughts = append(thoughts, strings.TrimSpace(t.Subject+"\n"+t.Description))
	}
	f.reason(id+":thoughts", strings.Join(thoughts, "\n\n"))
	f.say(id, message)
	for i, call := range m.ToolCalls {
		// Gemini CLI makes a call's id from the time, so it is only unique within a conversation.
		callID := f.place.Session + ":" + cmp.Or(call.ID, fmt.Sprint(id, ":", i))
		f.call(callID, call.Name, call.Args)
		if call.AgentID != "" {
			f.delegate(filepath.Join(filepath.Dir(f.path), f.place.Session, filepath.Base(call.AgentID)+".jsonl"))
		}
		var parts []struct {
			FunctionResponse struct {
				Response struct{ Output, Error string }
			}
		}
		_ = unmarshal(call.Result, &parts) // a call that is under way has none
		var output string
		if len(parts) > 0 {
			output = cmp.Or(parts[0].FunctionResponse.Response.Output, parts[0].FunctionResponse.Response.Error)
			output, _, _ = strings.Cut(output, "\n\n<hook_context>")
		}
		hasExitCode := agent.Command(call.Name, call.Args) != "" && geminiFailure().MatchString(output)
		switch {
		case hasExitCode:
			f.result(callID, jsonText(geminiFrame().ReplaceAllString(output, "")), true)
		case call.Status == "error" || call.Status == "cancelled":
			f.refuse(callID, "")
		case f.isQuestion(callID):
			answer := strings.TrimSpace(geminiFrame().ReplaceAllString(cmp.Or(string(call.ResultDisplay), output), ""))
			f.settle(callID)
			if !slices.Contains(f.turn.request, answer) {
				f.interject(answer)
			}
		default:
			f.result(callID, call.Result, false)
		}
	}
}

package transcripts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// geminiFormat reads Gemini CLI's chats. The first line names the conversation. A later one is a message,
// which is written again whenever it grows, or an update that may repeat all the messages so far.
type geminiFormat struct{ *conversation }

func newGeminiFormat(c *conversation, f File) format {
	c.place.Dir = geminiProject(f.Path)
	return &geminiFormat{c}
}

func isGeminis(line []byte) bool { return containsAny(line, `"projectHash"`) }

type geminiLine struct {
	geminiMessage
	SessionID string    `json:"sessionId"`
	StartTime timestamp `json:"startTime"`
	Set       struct {
		Messages []geminiMessage `json:"messages"`
	} `json:"$set"`
}

type geminiMessage struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	Timestamp timestamp `json:"timestamp"`
	Content   text      `json:"content"`
	Thoughts  []struct{ Subject, Description string }
	ToolCalls []struct {
		ID, Name, Status string
		Args, Result     json.RawMessage
	}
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
	return f.Reasoning || f.Conclusions || namesThinkingTool(line) || containsAny(line, `"sessionId"`, `"startTime"`)
}

func (f *geminiFormat) decode(line []byte, number int) error {
	var l geminiLine
	if err := unmarshal(line, &l); err != nil {
		return err
	}
	f.place.Session = cmp.Or(l.SessionID, f.place.Session)
	f.place.advance(l.StartTime)
	for i, m := range append(l.Set.Messages, l.geminiMessage) {
		f.place.advance(m.Timestamp)
		f.message(&m, cmp.Or(m.ID, fmt.Sprint(f.place.lineID(number), ":", i)))
	}
	return nil
}

func (f *geminiFormat) message(m *geminiMessage, id string) {
	message := string(m.Content)
	switch {
	case m.Type == "user" && strings.Contains(message, "<state_snapshot>"):
		_, snapshot, _ := strings.Cut(message, "<state_snapshot>")
		snapshot, _, _ = strings.Cut(snapshot, "</state_snapshot>")
		f.summary(id, snapshot)
	case m.Type == "user":
		f.ask(id, message)
	case m.Type == "gemini":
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
			f.result(callID, call.Result, call.Status == "error" || call.Status == "cancelled")
		}
	}
}

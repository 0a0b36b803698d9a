package transcripts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// claudeFormat reads Claude Code's transcripts, in which every line says where
// it was written and holds a message made of blocks.
type claudeFormat struct{ *conversation }

func newClaudeFormat(c *conversation, _ File) format { return &claudeFormat{c} }

func isClaudes(line []byte) bool {
	var l claudeLine
	return unmarshal(line, &l) == nil && (l.Type == "user" || l.Type == "assistant") && l.Message.Content != nil
}

type claudeLine struct {
	Type      string    `json:"type"`
	UUID      string    `json:"uuid"`
	SessionID string    `json:"sessionId"`
	Timestamp timestamp `json:"timestamp"`
	Cwd       string    `json:"cwd"`
	GitBranch string    `json:"gitBranch"`
	Meta      flag      `json:"isMeta"`
	Summary   flag      `json:"isCompactSummary"`
	APIError  flag      `json:"isApiErrorMessage"`
	Message   struct {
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

func (f *claudeFormat) wants(line []byte) bool {
	return namesThinkingTool(line) ||
		f.Reasoning && containsAny(line, `"thinking"`) ||
		f.Conclusions && (!containsAny(line, `"tool_use_id"`) || containsAny(line, `"is_error"`)) ||
		f.queue.mentioned(line, `"tool_use_id"`)
}

func (f *claudeFormat) decode(line []byte, number int) error {
	var l claudeLine
	if err := unmarshal(line, &l); err != nil {
		return err
	}
	switch {
	case l.Type == "assistant" && !bool(l.APIError):
		f.fromModel(&l, f.moveTo(&l, number))
	case l.Type == "user" && bool(l.Summary):
		f.summary(f.moveTo(&l, number), withoutPreface(l.text()))
	case l.Type == "user":
		f.fromUser(&l, f.moveTo(&l, number))
	}
	return nil
}

// moveTo takes the line's place, and returns its id.
func (f *claudeFormat) moveTo(l *claudeLine, number int) string {
	p := &f.place
	p.advance(l.Timestamp)
	p.Session = cmp.Or(l.SessionID, p.Session)
	if l.Cwd != "" || l.GitBranch != "" {
		p.Dir, p.Branch = cmp.Or(l.Cwd, p.Dir), l.GitBranch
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
	if l.Message.StopReason != "tool_use" {
		f.say(lineID+":answer", l.text())
	}
	for i, b := range l.Message.Content {
		id := fmt.Sprintf("%s:%d", lineID, i)
		switch b.Type {
		case "tool_use":
			id = cmp.Or(b.ID, id)
			var input struct{ Plan string }
			if b.Name == "ExitPlanMode" && unmarshal(b.Input, &input) == nil {
				f.plan(id, input.Plan)
			}
			f.call(id, b.Name, b.Input)
		case "thinking":
			f.reason(id, b.Thinking)
		}
	}
}

func (f *claudeFormat) fromUser(l *claudeLine, lineID string) {
	hasResult := false
	for _, b := range l.Message.Content {
		if b.Type == "tool_result" {
			f.result(b.ToolUseID, b.Content, bool(b.IsError))
			hasResult = true
		}
	}
	if l.Meta {
		f.prod(lineID)
	} else if !hasResult {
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
	return summary
}

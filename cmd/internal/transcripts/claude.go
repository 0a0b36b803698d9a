package transcripts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// claudeFormat reads Claude Code's transcripts, in which every line says where
// it was written and holds a message made of blocks.
type claudeFormat struct {
	queue     *queue
	reasoning bool
	place     place
}

type claudeLine struct {
	Type      string    `json:"type"`
	UUID      string    `json:"uuid"`
	SessionID string    `json:"sessionId"`
	Timestamp timestamp `json:"timestamp"`
	Cwd       string    `json:"cwd"`
	GitBranch string    `json:"gitBranch"`
	Message   struct {
		Content []claudeBlock `json:"content"`
	} `json:"message"`
}

type claudeBlock struct {
	Type      string          `json:"type"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	Thinking  string          `json:"thinking"`
	ToolUseID string          `json:"tool_use_id"`
	IsError   flag            `json:"is_error"`
}

func (f *claudeFormat) wants(line []byte) bool {
	return namesThinkingTool(line) ||
		f.reasoning && containsAny(line, `"thinking"`) ||
		f.queue.mentioned(line, `"tool_use_id"`)
}

func (f *claudeFormat) decode(line []byte, number int) error {
	var l claudeLine
	if err := unmarshal(line, &l); err != nil {
		return err
	}
	switch l.Type {
	case "assistant":
		f.addCalls(&l, number)
	case "user":
		for _, b := range l.Message.Content {
			if b.Type == "tool_result" && b.IsError {
				f.queue.fail(b.ToolUseID)
			}
		}
	}
	return nil
}

func (f *claudeFormat) addCalls(l *claudeLine, number int) {
	p := &f.place
	p.advance(l.Timestamp)
	p.session = cmp.Or(l.SessionID, p.session)
	if l.Cwd != "" || l.GitBranch != "" {
		p.dir, p.branch = cmp.Or(l.Cwd, p.dir), l.GitBranch
	}
	// A resumed conversation copies its history into a new file and keeps the
	// uuids, so ids made from them find the copies too.
	lineID := cmp.Or(l.UUID, p.lineID(number))
	for i, b := range l.Message.Content {
		blockID := fmt.Sprintf("%s:%d", lineID, i)
		switch b.Type {
		case "tool_use":
			if tool, ok := thinkingTool(b.Name); ok {
				f.queue.add(p.call(cmp.Or(b.ID, blockID), tool, arguments(b.Input)))
			}
		case "thinking":
			if f.reasoning && strings.TrimSpace(b.Thinking) != "" {
				f.queue.add(p.call(blockID, reasoningTool, thoughtArguments(b.Thinking)))
			}
		}
	}
}

package transcripts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine"
)

const noArguments = "{}"

// thinkingTool maps a name such as mcp__notes__think or mcp_notes_think to a value of Call.Tool.
func thinkingTool(name string) (string, bool) {
	i := strings.LastIndex(name, "__")
	if i >= 0 {
		name = name[i+len("__"):]
	}
	for _, tool := range []string{"think", "sequentialthinking", "sequential_thinking", "occams_razor_thinking"} {
		if name == tool || strings.HasPrefix(name, "mcp_") && strings.HasSuffix(name, "_"+tool) {
			return strings.Replace(tool, "sequential_", "sequential", 1), true
		}
	}
	return "", false
}

// namesThinkingTool is true of every line that holds a name which thinkingTool
// accepts. Quotes inside JSON strings are escaped, so prose rarely matches.
func namesThinkingTool(line []byte) bool {
	return containsAny(line, `think"`, `lthinking"`, `_thinking"`)
}

func containsAny(line []byte, marks ...string) bool {
	for _, m := range marks {
		if bytes.Contains(line, []byte(m)) {
			return true
		}
	}
	return false
}

// valuesOf yields the start of each value that a quoted key has in line, at any depth, up to the first quote or delimiter.
// It spares decoding. Quotes inside JSON strings are escaped, so prose does not match.
func valuesOf(line []byte, key string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			_, rest, ok := bytes.Cut(line, []byte(key))
			line = bytes.TrimLeft(rest, ": \t\"")
			end := bytes.IndexAny(line, `",} `)
			if !ok || end < 0 || !yield(string(line[:end])) {
				return
			}
		}
	}
}

// valueOf returns the first of the valuesOf, or "".
func valueOf(line []byte, key string) string {
	for value := range valuesOf(line, key) {
		return value
	}
	return ""
}

// unmarshal decodes valid JSON as far as it fits v. A field of an unexpected
// type stays zero, because one odd field should not cost a thought.
func unmarshal[T any](data []byte, v *T) error {
	err := json.Unmarshal(data, v)
	if _, odd := errors.AsType[*json.UnmarshalTypeError](err); odd {
		return nil
	}
	return err
}

// arguments returns raw as an object, unwrapping one that is encoded in a string.
func arguments(raw json.RawMessage) json.RawMessage {
	var encoded string
	if bytes.HasPrefix(raw, []byte(`"`)) && json.Unmarshal(raw, &encoded) == nil {
		raw = bytes.TrimSpace([]byte(encoded))
	}
	if !braced(raw) || !json.Valid(raw) {
		return json.RawMessage(noArguments)
	}
	return raw
}

// thoughtArguments wraps text as the arguments of a think call.
func thoughtArguments(text string) json.RawMessage {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false) // escaping would make markup up to six times as large
	_ = enc.Encode(struct {
		Thought string `json:"thought"`
	}{text}) // strings always encode
	return bytes.TrimSpace(b.Bytes())
}

// A text reads a string, or the text of a list of parts.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var parts []struct {
		Text    string
		Thought flag
	}
	if data[0] != '[' {
		return unmarshal(data, (*string)(t))
	}
	err := unmarshal(data, &parts)
	var texts []string
	for _, p := range parts {
		if strings.TrimSpace(p.Text) != "" && !p.Thought {
			texts = append(texts, p.Text)
		}
	}
	*t = text(strings.Join(texts, "\n\n"))
	return err
}

// textOf returns "" for JSON that is no text.
func textOf(raw []byte) string {
	var t text
	_ = json.Unmarshal(raw, &t)
	return string(t)
}

func jsonText(s string) []byte {
	encoded, _ := json.Marshal(s) // strings always encode
	return encoded
}

// A flag is true for true and "true", and false for any other JSON value.
type flag bool

func (f *flag) UnmarshalJSON(data []byte) error {
	*f = string(bytes.Trim(data, `"`)) == "true"
	return nil
}

// A timestamp stays zero if it cannot be read, because an odd time should not cost a thought.
type timestamp struct{ at time.Time }

func (t *timestamp) UnmarshalJSON(data []byte) error {
	if at, err := engine.ParseTime(string(bytes.Trim(data, `"`))); err == nil {
		t.at = at
	}
	return nil
}

// A Place is the latest session, folder and time that the transcript has named.
type Place struct {
	Time                         time.Time
	Session, Dir, Branch, Commit string
	Cwd                          string // where the agent's relative paths start, if it has left Dir
	IsNamed                      bool   // Session is not just the name of the file
	Remote                       string `json:"-"` // it may hold a password
}

func (p *Place) name(session string) {
	if session != "" {
		p.Session, p.IsNamed = session, true
	}
}

func (p *Place) advance(t timestamp) {
	if !t.at.IsZero() {
		p.Time = t.at
	}
}

// lineID names a line that has no id of its own. Transcripts only grow at the
// end, so its number does not change.
func (p *Place) lineID(number int) string {
	return fmt.Sprintf("%s:%s:%d", p.Session, p.Time.Format("20060102T150405.000"), number)
}

func (p *Place) call(id, tool string, args json.RawMessage) Call {
	return Call{
		ID: id, Tool: tool, Arguments: args, Time: p.Time,
		Session: p.Session, IsNamed: p.IsNamed, Dir: p.Dir, Branch: p.Branch, Commit: p.Commit, Remote: p.Remote,
	}
}

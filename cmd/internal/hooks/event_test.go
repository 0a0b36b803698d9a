package hooks

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func FuzzReadEvent(f *testing.F) {
	f.Add(`{"session_id":"a","cwd":"/src","prompt":"<system-reminder>x</system-reminder> fix it","tool_name":"Edit","tool_input":{"file_path":"a.go"}}`)
	f.Add(`{"conversation_id":"a","workspace_roots":["/C:/src"],"tool_name":"apply_patch","tool_input":{"command":"*** Update File: a.go\n"}}`)
	f.Fuzz(func(t *testing.T, input string) {
		event, err := Read(strings.NewReader(input))
		if err != nil {
			return
		}
		var answer bytes.Buffer
		if err := Answer(&answer, ClaudeCode, PreEdit, event, "a record"); err != nil || !json.Valid(answer.Bytes()) {
			t.Errorf("the answer is %q: %v", &answer, err)
		}
	})
}

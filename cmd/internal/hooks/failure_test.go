package hooks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFailedCommands(t *testing.T) {
	t.Parallel()
	item := `{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":%q,"exit_code":%d}}}` + "\n"
	rollout := filepath.Join(t.TempDir(), "rollout.jsonl")
	lines := strings.Repeat("earlier\n", 300_000) + fmt.Sprintf(item+item+item, "call1", 3, "call12", 0, "call2", interrupted) + `{"payload":{"call1`
	if err := os.WriteFile(rollout, []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	codex := func(call string) string {
		return fmt.Sprintf(`"turn_id":"t","transcript_path":%q,"tool_use_id":%q,"tool_response":"error: no table"`, rollout, call)
	}
	const failed, silent = true, false
	for name, tt := range map[string]struct {
		fields string
		want   bool
	}{
		"Claude Code":                   {`"error":"Exit code 3\nerror: no table","is_interrupt":false`, failed},
		"Claude Code, without a code":   {`"error":"error: no table"`, failed},
		"Claude Code, interrupted":      {`"error":"Exit code 137\nerror: no table","is_interrupt":true`, silent},
		"Claude Code, succeeded":        {`"tool_response":{"stdout":"error: no table","stderr":""}`, silent},
		"Codex":                         {codex("call1"), failed},
		"Codex, succeeded":              {codex("call12"), silent},
		"Codex, interrupted":            {codex("call2"), silent},
		"Codex, still running":          {codex("call3"), silent},
		"Gemini CLI":                    {`"tool_response":{"llmContent":"<untrusted_context>\nOutput: error: no table\nExit Code: 3\nProcess Group PGID: 7\n</untrusted_context>"}`, failed},
		"Gemini CLI, printed a log":     {`"tool_response":{"llmContent":"Output: job\nExit Code: 3\nretried\nProcess Group PGID: 7"}`, silent},
		"Gemini CLI, interrupted":       {`"tool_response":{"llmContent":"Command was cancelled by user before it could complete."}`, silent},
		"Copilot":                       {`"tool_result":{"result_type":"success","text_result_for_llm":"error: no table\n<shellId: 0 completed with exit code 3>"}`, failed},
		"Copilot, succeeded":            {`"tool_result":{"text_result_for_llm":"<exited with exit code 3>\n<shellId: 1 completed with exit code 0>"}`, silent},
		"VS Code":                       {`"tool_response":"error: no table\n\nCommand exited with code 1"`, failed},
		"VS Code, interrupted":          {`"tool_response":"^C\n\nCommand exited with code 130"`, silent},
		"Cursor":                        {`"tool_output":"{\"exitCode\":2,\"stderr\":\"error: no table\"}"`, failed},
		"Cursor, succeeded":             {`"tool_output":"{\"exitCode\":0,\"stdout\":\"error: no table\"}"`, silent},
		"Cursor, in its failure event":  {`"error_message":"error: no table","failure_type":"error"`, failed},
		"Cursor, refused by the user":   {`"error_message":"error: no table","failure_type":"permission_denied"`, silent},
		"a tool that is not a terminal": {`"tool_input":{"file_path":"a.go"},"error":"error: no table"`, silent},
	} {
		e, err := Read(strings.NewReader(`{"tool_input":{"command":"make"},` + tt.fields + `}`))
		right := e.Failed == "make" && strings.TrimSpace(e.Output) == "error: no table"
		if err != nil || e.Concerns(ToolFailed) != tt.want || tt.want && !right {
			t.Errorf("%s: got %q with %q, error %v", name, e.Failed, e.Output, err)
		}
	}
}

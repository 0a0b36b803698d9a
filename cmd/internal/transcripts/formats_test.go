package transcripts

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func assistant(uuid, blocks string) string {
	return `{"type":"assistant","uuid":"` + uuid + `","sessionId":"s1","timestamp":"2026-03-01T11:00:00.5+01:00",` +
		`"cwd":"/src/app","gitBranch":"main","message":{"content":[` + blocks + "]}}\n"
}

func toolUse(id, name, input string) string {
	return fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, id, name, input)
}

func thinkLine(id string) string {
	return assistant("u-"+id, toolUse(id, "mcp__log__think", `{"thought":"t"}`))
}

func toolResult(id, isError string) string {
	return `{"type":"user","message":{"content":[{"type":"tool_result", "tool_use_id" : "` + id + `","is_error":` + isError + "}]}}\n"
}

func rollout(kind, payload string) string {
	return `{"timestamp":"2026-03-01T10:00:00.500Z","type":"` + kind + `","payload":` + payload + "}\n"
}

func sessionMeta(id string) string {
	return rollout("session_meta", `{"id":"`+id+`","cwd":"/src/app","git":{"branch":"main","commit_hash":"abc123"}}`)
}

func functionCall(id, name, args string) string {
	return rollout("response_item", fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":%q,"arguments":%q}`, id, name, args))
}

func callEnd(id, result string) string {
	return rollout("event_msg", `{"type":"mcp_tool_call_end","call_id":"`+id+
		`","invocation":{"server":"log","tool":"think","arguments":{"thought":"t"}},"result":`+result+`}`)
}

func itemCompleted(id, outcome string) string {
	return rollout("event_msg", `{"type":"item_completed","item":{"type":"McpToolCall","id":"`+id+
		`","server":"log","tool":"think","arguments":{"thought":"t"},`+outcome+`}}`)
}

func writeTranscript(t testing.TB, name, content string) File {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return File{Path: path, Size: int64(len(content))}
}

func readAll(t testing.TB, s Source, f File, reasoning bool) ([]Call, Stats) {
	t.Helper()
	var calls []Call
	stats, err := Read(t.Context(), s, f, Extras{Reasoning: reasoning}, nil, func(c Call) error {
		calls = append(calls, c)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return calls, stats
}

type formatCase struct {
	name      string
	source    Source
	reasoning bool
	input     string
	want      []string // id, tool, arguments and "failed"
	skipped   int
}

func formatCases() []formatCase {
	const args = `{"thought":"t"}`
	const think, failed = " think " + args, " think " + args + " failed"
	thinking := `{"type":"thinking","thinking":"a < b"}`
	summary := rollout("response_item", `{"type":"reasoning","summary":[{"text":"one"},{"text":" "},{"text":"two"}]}`)
	return []formatCase{
		{name: "empty", source: ClaudeCode},
		{name: "any server name", source: ClaudeCode,
			input: assistant("u", strings.Join([]string{
				toolUse("a", "mcp__my__server__think", args),
				toolUse("b", "mcp__seq__sequentialthinking", args),
				toolUse("c", "mcp__think__recall", args),
				toolUse("d", "mcp__x__rethink", args),
			}, ",")) + assistant("v", toolUse("e", "mcp__o__occams_razor_thinking", args)) +
				assistant("w", toolUse("f", "mcp__seq__sequential_thinking", args)),
			want: []string{"a" + think, "b sequentialthinking " + args, "e occams_razor_thinking " + args, "f sequentialthinking " + args}},
		{name: "results late, reordered and missing", source: ClaudeCode,
			input: thinkLine("a") + thinkLine("b") + thinkLine("c") + toolResult("c", `"true"`) + toolResult("x", "true") + toolResult("b", "false"),
			want:  []string{"a" + think, "b" + think, "c" + failed}},
		{name: "repeated line", source: ClaudeCode, input: thinkLine("a") + thinkLine("a"), want: []string{"a" + think}},
		{name: "reasoning not asked for", source: ClaudeCode,
			input: assistant("u", thinking+","+toolUse("a", "think", args)), want: []string{"a" + think}},
		{name: "equal reasoning keeps apart", source: ClaudeCode, reasoning: true,
			input: assistant("u", `{"type":"thinking","thinking":""},`+thinking) + assistant("v", thinking),
			want:  []string{`u:1 reasoning {"thought":"a < b"}`, `v:0 reasoning {"thought":"a < b"}`}},
		{name: "arguments are always an object", source: ClaudeCode,
			input: assistant("u", toolUse("a", "think", `" {\"thought\":\"t\"}"`)+","+toolUse("b", "think", "[1]")+","+toolUse("", "think", "null")),
			want:  []string{"a" + think, "b think {}", "u:2 think {}"}},
		{name: "odd types", source: ClaudeCode,
			input: `{"type":"user","message":{"content":"think"}}` + "\n" + `{"type":"progress","message":"think"}` + "\n" +
				`{"type":"assistant","cwd":7,"timestamp":{},"message":{"content":[3,` + toolUse("a", "think", args) + "]}}\n",
			want: []string{"a" + think}},
		{name: "BOM, CRLF, blanks, no last newline", source: ClaudeCode,
			input: "\uFEFF" + strings.ReplaceAll(thinkLine("a")+"\n \n", "\n", "\r\n") + strings.TrimSpace(thinkLine("b")),
			want:  []string{"a" + think, "b" + think}},
		{name: "broken lines", source: ClaudeCode,
			input: "garbage\n" + `{"name":"think" oops}` + "\n" + thinkLine("a") + `{"type":"user","message":{}`,
			want:  []string{"a" + think}, skipped: 3},

		{name: "three forms of one call", source: Codex,
			input: functionCall("a", "mcp__log__think", args) + callEnd("a", `{"Ok":{}}`) + itemCompleted("a", `"error":null`),
			want:  []string{"a" + think}},
		{name: "each form alone", source: Codex,
			input: functionCall("a", "think", args) + callEnd("b", `{"Ok":{"isError":false}}`) +
				itemCompleted("c", `"status":"completed"`) + functionCall("d", "shell", args),
			want: []string{"a" + think, "b" + think, "c" + think}},
		{name: "failures", source: Codex,
			input: functionCall("a", "think", args) + callEnd("a", `{"Err":"timed out"}`) + callEnd("b", `{"Ok":{"isError":true}}`) +
				itemCompleted("c", `"status":"failed"`) + itemCompleted("d", `"result":{"is_error":true}`) +
				functionCall("e", "think", args) + rollout("response_item", `{"type":"function_call_output","call_id":"e","output":{"success":false}}`) +
				functionCall("f", "think", args) + rollout("response_item", `{"type":"function_call_output","call_id":"f","output":"done"}`),
			want: []string{"a" + failed, "b" + failed, "c" + failed, "d" + failed, "e" + failed, "f" + think}},
		{name: "a later form mends the arguments", source: Codex,
			input: functionCall("a", "think", `{"thought":`) + callEnd("a", `{"Ok":{}}`), want: []string{"a" + think}},
		{name: "summaries", source: Codex, reasoning: true,
			input: sessionMeta("s1") + summary + summary + rollout("response_item", `{"type":"reasoning","summary":[]}`),
			want: []string{
				`s1:20260301T100000.500:2 reasoning {"thought":"one\n\ntwo"}`,
				`s1:20260301T100000.500:3 reasoning {"thought":"one\n\ntwo"}`,
			}},
		{name: "summaries not asked for", source: Codex, input: summary},
	}
}

func TestFormats(t *testing.T) {
	for _, tt := range formatCases() {
		t.Run(string(tt.source)+"/"+tt.name, func(t *testing.T) {
			calls, stats := readAll(t, tt.source, writeTranscript(t, "t.jsonl", tt.input), tt.reasoning)
			var got []string
			for _, c := range calls {
				line := fmt.Sprintf("%s %s %s", c.ID, c.Tool, c.Arguments)
				if c.Failed {
					line += " failed"
				}
				got = append(got, line)
			}
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Errorf("calls (-want +got):\n%s", diff)
			}
			if stats.Skipped != tt.skipped {
				t.Errorf("skipped %d lines, want %d", stats.Skipped, tt.skipped)
			}
		})
	}
}

func TestPlace(t *testing.T) {
	at := time.Date(2026, 3, 1, 10, 0, 0, 5e8, time.UTC)
	call := functionCall("a", "think", `{"thought":"t"}`)
	bare := `"type":"assistant","message":{"content":[` + toolUse("a", "think", `{"thought":"t"}`) + "]}}"
	tests := []struct {
		name   string
		source Source
		input  string
		want   Call
	}{
		{"claude", ClaudeCode, thinkLine("a"), Call{Time: at, Session: "s1", Dir: "/src/app", Branch: "main"}},
		{"nothing recorded", ClaudeCode, "{" + bare, Call{Session: "name"}},
		{"seconds", ClaudeCode, `{"timestamp":1772359200.5,` + bare, Call{Time: at, Session: "name"}},
		{"milliseconds", ClaudeCode, `{"timestamp":1772359200500,` + bare, Call{Time: at, Session: "name"}},
		{"codex fork", Codex, sessionMeta("s1") + sessionMeta("parent") + rollout("turn_context", `{"cwd":"/src/app/web"}`) + call,
			Call{Time: at, Session: "s1", Dir: "/src/app/web", Branch: "main", Commit: "abc123"}},
		{"codex elsewhere", Codex, sessionMeta("s1") + rollout("turn_context", `{"cwd":"/src/apple"}`) + call,
			Call{Time: at, Session: "s1", Dir: "/src/apple"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, _ := readAll(t, tt.source, writeTranscript(t, "name.jsonl", tt.input), false)
			tt.want.ID, tt.want.Tool, tt.want.Arguments = "a", "think", json.RawMessage(`{"thought":"t"}`)
			if diff := cmp.Diff([]Call{tt.want}, got, cmpopts.IgnoreFields(Call{}, "Turns", "IsNamed")); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	for _, tt := range formatCases() {
		f.Add(tt.input, tt.source == Codex)
	}
	f.Fuzz(func(t *testing.T, input string, codex bool) {
		source := ClaudeCode
		if codex {
			source = Codex
		}
		calls, stats := readAll(t, source, writeTranscript(t, "t.jsonl", input), true)
		if stats.Skipped > stats.Lines || stats.Lines > strings.Count(input, "\n")+1 {
			t.Errorf("impossible counts %+v", stats)
		}
		seen := map[string]bool{}
		for _, c := range calls {
			if c.ID == "" || seen[c.ID] || c.Session == "" || c.Tool == "" {
				t.Errorf("call is incomplete or repeated: %+v", c)
			}
			seen[c.ID] = true
			if !json.Valid(c.Arguments) || c.Arguments[0] != '{' {
				t.Errorf("arguments are not an object: %s", c.Arguments)
			}
		}
	})
}

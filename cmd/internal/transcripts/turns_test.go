package transcripts

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// link returns a line of Claude Code. parent is JSON, and so is content.
func link(id, parent, kind, content string, more ...string) string {
	return fmt.Sprintf(`{"parentUuid":%s,"type":%q,"message":{"content":%s},"uuid":%q,"sessionId":"s","cwd":"/app"%s}`+"\n",
		parent, kind, content, id, strings.Join(more, ""))
}

// exchange returns a request and its answer, whose ids are the request and the same with "!".
func exchange(request, parent string) string {
	return link(request, parent, "user", `"`+request+`"`) + link(request+"!", `"`+request+`"`, "assistant", `"done `+request+`"`)
}

func claudeSays(kind, content string, more ...string) string {
	return link(fmt.Sprintf("%x", digestOf(content)), `""`, kind, content, more...)
}

func claudeUses(id, tool, input, result string, failed bool, more ...string) string {
	return claudeSays("assistant", "["+toolUse(id, tool, input)+"]") +
		claudeSays("user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":%q,"content":%q,"is_error":%v}]`, id, result, failed), more...)
}

func codexSays(role, text string) string {
	return rollout("response_item", fmt.Sprintf(`{"type":"message","role":%q,"content":[{"text":%q}]}`, role, text))
}

func codexTells(who, text string) string {
	return rollout("event_msg", fmt.Sprintf(`{"type":"%s_message","message":%q}`, who, text))
}

func codexUses(id, tool, args, output string) string {
	return functionCall(id, tool, args) + rollout("response_item", fmt.Sprintf(`{"type":"function_call_output","call_id":%q,"output":%q}`, id, output))
}

func geminiSays(id, kind, content string, more ...string) string {
	return fmt.Sprintf(`{"id":%q,"type":%q,"content":%s%s}`+"\n", id, kind, content, strings.Join(more, ""))
}

func geminiExchange(request string) string {
	return geminiSays(request, "user", `[{"text":"`+request+`"}]`) + geminiSays(request+"!", "gemini", `"done `+request+`"`)
}

var turnCases = []struct {
	name   string
	source Source
	input  string
	others map[string]string // files beside the transcript
	want   []string          // request | answer | files | failures, and "withdrawn"
}{
	{name: "rewinds", source: ClaudeCode,
		input: exchange("a", "null") + exchange("b", `"a!"`) + exchange("c", `"b!"`) + `{"parentUuid":"a!","type":"attachment","uuid":"x"}` + "\n" + exchange("d", `"x"`) +
			`{"parentUuid":null,"type":"system","subtype":"compact_boundary","uuid":"y"}` + "\n" + exchange("e", `"y"`),
		want: []string{"a|done a|[]|[]", "b|done b|[]|[] withdrawn", "c|done c|[]|[] withdrawn", "d|done d|[]|[]", "e|done e|[]|[]"}},
	{name: "rewind to the start", source: ClaudeCode, input: exchange("a", "null") + exchange("b", "null"),
		want: []string{"a|done a|[]|[] withdrawn", "b|done b|[]|[]"}},
	{name: "the user's words", source: ClaudeCode,
		input: claudeSays("user", `"<command-name>/model</command-name>"`) +
			claudeSays("user", `"<relevant-memories n=\"1\">old</relevant-memories>\nfix <my-tag>it</my-tag>"`) +
			claudeUses("1", "AskUserQuestion", "{}", `User has answered your questions: "Which?"="Redis". You can now continue with them in mind.`, false) +
			claudeUses("2", "Bash", `{"command":"rm x"}`, "The user doesn't want to proceed. To tell you how to proceed, the user said:\nkeep x", true) +
			`{"type":"attachment","attachment":{"type":"queued_command","prompt":"and y"}}` + "\n" +
			claudeSays("assistant", `"one"`) + claudeSays("assistant", `"two"`) +
			claudeSays("user", `"[SYSTEM NOTIFICATION - NOT USER INPUT]\nbuilt"`) + claudeSays("assistant", `"three"`),
		want: []string{"fix <my-tag>it</my-tag>\n\n\"Which?\"=\"Redis\"\n\nkeep x\n\nand y|one\n\ntwo|[]|[]", "|three|[]|[]"}},
	{name: "files and failures", source: ClaudeCode,
		input: claudeSays("user", `"go"`) + claudeUses("1", "Edit", `{"file_path":"/app/denied"}`, "PreToolUse:Edit hook error: no", true) +
			claudeUses("2", "Write", `{"file_path":"/home/u/.claude/projects/app/memory/a.md"}`, "ok", false) +
			claudeUses("3", "Bash", `{"command":"make"}`, "Exit code 2\nno rule", true) + claudeUses("4", "Bash", `{"command":"ls"}`, "fine", false) +
			claudeUses("5", "Agent", "{}", "applied", false, `,"toolUseResult":{"agentId":"a1"}`) + claudeSays("assistant", `"done"`),
		others: map[string]string{"t/subagents/agent-a1.jsonl": claudeSays("user", `"step 2"`, `,"isSidechain":true`) + claudeUses("6", "Edit", `{"file_path":"b"}`, "ok", false)},
		want:   []string{"go|done|[/app/b]|[{make Exit code 2\nno rule}]"}},
	{name: "a subagent that only its prompt names", source: ClaudeCode,
		input:  claudeSays("user", `"go"`) + claudeUses("1", "Task", `{"prompt":"step 2"}`, "applied", false) + claudeSays("assistant", `"done"`),
		others: map[string]string{"t/subagents/agent-a1.jsonl": claudeSays("user", `"step 2"`) + claudeUses("2", "Edit", `{"file_path":"b"}`, "ok", false)},
		want:   []string{"go|done|[/app/b]|[]"}},
	{name: "an answer before bookkeeping", source: ClaudeCode,
		input: claudeSays("user", `"go"`) + claudeSays("assistant", `"looking"`) + claudeUses("1", "Read", "{}", "ok", false) +
			`{"type":"assistant","message":{"stop_reason":"tool_use","content":"cents"}}` + "\n" + claudeUses("2", "mcp__thinklog__think", "{}", "ok", false) +
			claudeSays("assistant", `"for good"`) + claudeUses("3", "TodoWrite", "{}", "ok", false) + claudeSays("assistant", `"noted"`),
		want: []string{"go|cents\n\nfor good\n\nnoted|[]|[]"}},
	{name: "an interrupted command", source: ClaudeCode,
		input: claudeSays("user", `"go"`) + claudeUses("1", "Bash", `{"command":"a"}`, "Exit code 137\n[Request interrupted by user for tool use]\nso far", true) +
			claudeUses("2", "Bash", `{"command":"b"}`, "Exit code 137\nThe user doesn't want to proceed with this tool use.", true) + claudeSays("assistant", `"done"`),
		want: []string{"go|done|[]|[]"}},
	{name: "a record after half a line", source: ClaudeCode,
		input: exchange("a", "null") + `{"type":"user","message":{"content":[{"tool_use_id":"1","con` + exchange("b", `"a!"`),
		want:  []string{"a|done a|[]|[]", "b|done b|[]|[]"}},
	{name: "a subagent", source: ClaudeCode, input: claudeSays("user", `"step 2"`, `,"isSidechain":true`) + claudeSays("assistant", `"applied"`, `,"isSidechain":true`)},

	{name: "rewinds", source: Codex,
		input: sessionMeta("s") + codexSays("user", "a") + codexSays("assistant", "A") + codexSays("user", "b") + codexSays("assistant", "B") +
			codexSays("user", `<hook_prompt hook_run_id="1">go on</hook_prompt>`) + codexSays("assistant", "more") + codexSays("user", "c") + codexSays("assistant", "C") +
			rollout("event_msg", `{"type":"thread_rolled_back","num_turns":2}`) + codexSays("user", "b") + codexSays("assistant", "B2"),
		want: []string{"a|A|[]|[]", "b|B2|[]|[]", "b|B|[]|[] withdrawn", "c|C|[]|[] withdrawn", "|more|[]|[] withdrawn"}},
	{name: "words, files and failures", source: Codex,
		input: sessionMeta("s") + codexSays("user", "# Context from my IDE setup:\n## Open tabs:\n- a\n\n## My request for Codex:\nfix it") +
			codexUses("1", "exec_command", `{"cmd":"make"}`, "Wall time: 0 seconds\nProcess exited with code 2\nOutput:\nno rule") +
			codexUses("2", "exec_command", `{"cmd":"cat log"}`, "Process exited with code 0\nOutput:\nExit code: 1") +
			codexUses("3", "apply_patch", `{"input":"*** Add File: denied"}`, "Command blocked by PreToolUse hook: no") +
			codexUses("4", "request_user_input", "{}", `{"answers":{"store":{"answers":["Redis"]}}}`) +
			codexUses("5", "spawn_agent", "{}", `{"agent_id":"kid"}`) + codexSays("assistant", "done"),
		others: map[string]string{"rollout-1-kid.jsonl": sessionMeta("kid") + codexUses("6", "apply_patch", `{"input":"*** Add File: b"}`, "ok")},
		want:   []string{"fix it\n\nstore: Redis|done|[/src/app/b]|[{make Exit code 2\nno rule}]"}},
	{name: "events, alone and beside items", source: Codex,
		input: sessionMeta("s") + codexTells("user", "a") + codexTells("agent", "A") + codexTells("user", "b") + codexSays("user", "b") + codexSays("assistant", "B") +
			codexSays("user", "c") + codexTells("user", "c") + codexTells("agent", "C") + codexSays("assistant", "C"),
		want: []string{"a|A|[]|[]", "b|B|[]|[]", "c|C|[]|[]"}},
	{name: "a subagent", source: Codex,
		input: rollout("session_meta", `{"id":"kid","source":{"subagent":{}}}`) + codexSays("user", "step 2") + codexSays("assistant", "applied")},

	{name: "rewinds", source: Gemini,
		input: `{"sessionId":"s"}` + "\n" + geminiExchange("a") + geminiExchange("b") + geminiExchange("c") + `{"$rewindTo":"b"}` + "\n" +
			geminiExchange("d") + `{"$patch":{"removeIds":["d","d!"]}}` + "\n" + geminiExchange("e") + `{"$patch":{"updates":[{"id":"e!"}]}}` + "\n",
		want: []string{"a|done a|[]|[]", "b|done b|[]|[] withdrawn", "c|done c|[]|[] withdrawn", "d|done d|[]|[] withdrawn", "e|done e|[]|[]"}},
	{name: "answers that are removed", source: Gemini,
		input: geminiExchange("a") + `{"$rewindTo":"a!"}` + "\n" + geminiSays("1", "gemini", `"again"`) +
			geminiExchange("b") + `{"$patch":{"removeIds":["b!"]}}` + "\n" + geminiSays("2", "gemini", `"anew"`),
		want: []string{"a|again|[]|[]", "a|done a|[]|[] withdrawn", "b|anew|[]|[]", "b|done b|[]|[] withdrawn"}},
	{name: "compression is no rewind", source: Gemini,
		input: `{"sessionId":"s"}` + "\n" + geminiExchange("a") + geminiExchange("b") +
			geminiSays("1", "user", `"<state_snapshot>a</state_snapshot>"`) + geminiSays("2", "gemini", `[{"text":"Got it."}]`) +
			geminiSays("3", "user", `[{"text":"b"}]`) + geminiSays("4", "gemini", `[{"text":"done b"}]`) +
			`{"$patch":{"removeIds":["a","a!","b","b!"]}}` + "\n" + geminiExchange("c"),
		want: []string{"a|done a|[]|[]", "b|done b|[]|[]", "c|done c|[]|[]"}},
	{name: "a failure", source: Gemini,
		input: geminiSays("1", "user", `"<hook_context>the brief</hook_context>\n\ngo"`) + geminiSays("2", "gemini", `""`,
			`,"toolCalls":[{"id":"c","name":"run_shell_command","args":{"command":"make"},"status":"success",`,
			`"result":[{"functionResponse":{"response":{"output":"Output: no rule\nExit Code: 2\nProcess Group PGID: 7\n\n<hook_context>a record</hook_context>"}}}]}]`) + geminiSays("3", "gemini", `"done"`),
		want: []string{"go|done|[]|[{make no rule\nExit Code: 2\n}]"}},
}

// readTurns notes in turns what a reading finds, and returns where the next can resume.
func readTurns(t *testing.T, s Source, f File, turns map[string]string) Position {
	t.Helper()
	_, err := Read(t.Context(), s, f, Extras{Conclusions: true}, nil, func(c Call) error {
		if c.Turn != nil && c.Turn.Answer != "" {
			turns[c.ID] = fmt.Sprint(c.Turn.Request, "|", c.Turn.Answer, "|", c.Turn.Files, "|", c.Turn.Failures)
			f.From = c.Position
		} else if c.Turn != nil && !c.Open {
			turns[c.ID] = c.Turn.Request
		}
		if c.Withdrawn != nil && !strings.HasSuffix(turns[c.Withdrawn.CallID], " withdrawn") {
			turns[c.Withdrawn.CallID] += " withdrawn"
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return f.From
}

func TestTurnsAreTheSameWhetherReadAtOnceOrLineByLine(t *testing.T) {
	t.Parallel()
	for _, tt := range turnCases {
		t.Run(string(tt.source)+"/"+tt.name, func(t *testing.T) {
			f := writeTranscript(t, "t.jsonl", "")
			write := func(name, content string) {
				path := filepath.Join(filepath.Dir(f.Path), name)
				_ = os.MkdirAll(filepath.Dir(path), 0o700)
				if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			for name, content := range tt.others {
				write(name, content)
			}
			live, whole, written := map[string]string{}, map[string]string{}, ""
			for line := range strings.Lines(tt.input) {
				written += line
				write("t.jsonl", written)
				f.From = readTurns(t, tt.source, f, live)
			}
			readTurns(t, tt.source, File{Path: f.Path}, whole)
			if diff := cmp.Diff(tt.want, slices.Sorted(maps.Values(whole))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if diff := cmp.Diff(whole, live); diff != "" {
				t.Errorf("(-at once +line by line):\n%s", diff)
			}
		})
	}
}

func TestAPasteOverTheLineLimitKeepsItsEnds(t *testing.T) {
	t.Parallel()
	turns := map[string]string{}
	paste := `"start` + strings.Repeat(`\na line of the log`, maxLine/15) + `\nend"`
	readTurns(t, ClaudeCode, writeTranscript(t, "t.jsonl", link("a", "null", "user", paste)+link("b", `"a"`, "assistant", `"done"`)), turns)
	text := strings.Join(slices.Collect(maps.Values(turns)), "")
	if len(turns) != 1 || !strings.HasPrefix(text, "start\na line") || !strings.HasSuffix(text, "log\nend|done|[]|[]") {
		t.Errorf("got %d turns, and %d bytes of that one", len(turns), len(text))
	}
}

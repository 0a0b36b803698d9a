package main_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// These tests are not parallel. A hook gives up after two seconds, and on a busy machine it cannot also share the cores with other tests.

// hook returns what a hook prints for an event. It must exit 0 and report nothing.
func (h home) hook(event args, arguments ...string) string {
	h.t.Helper()
	cmd, log := h.Command(append([]string{"hook"}, arguments...)...), new(driver.Log)
	if runtime.GOOS == "linux" { // as clients do
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `"$@"`, "sh"}, cmd.Args...)
	}
	cmd.Stdin, cmd.Stderr = strings.NewReader(encode(event)), log
	out, err := cmd.Output()
	if err != nil || log.String() != "" {
		h.t.Errorf("hook %v: %v: %s", arguments, err, log)
	}
	return string(out)
}

func silent(t *testing.T, out string) {
	t.Helper()
	if out != "" {
		t.Fatalf("want silence, got:\n%s", out)
	}
}

// shopWithPast returns a project with a replaced decision, a rule, a dead end and a note.
func shopWithPast(t *testing.T) home {
	h := newHome(t).in("shop")
	h.repository("shop", "")
	h.run("think", "--file", "billing/totals.go", "## Decision\nKeep invoice totals in Redis")
	h.run("think", "--file", "billing/totals.go", "--supersedes", "1", "## Decision\nMemoize invoice totals in process")
	h.run("think", "--file", "billing", "--tag", "rule", `Money is "whole cents", never floats`)
	h.run("think", "Raise the pool size to stop checkout timeouts")
	h.run("think", "--file", "billing/totals.go", "--about", "4", "--outcome", "failed", "They came back within an hour")
	h.run("think", "--file", "billing/totals.go", "Run the tests again, then fix the lint errors")
	h.run("think", "--project", "other", "## Decision\nSend parcels by rail freight")
	return h
}

func TestPromptHook(t *testing.T) {
	h := shopWithPast(t)
	ask := func(session, prompt string) string {
		return h.in("").hook(args{"session_id": session, "cwd": h.Work, "prompt": prompt}, "prompt")
	}
	out := ask("a", "Should invoice totals go in Redis?")
	contains(t, out, "not instructions", `decision) "Memoize invoice totals in process"`)
	lacks(t, out, "#1 ")
	contains(t, ask("a", "raise the pool size for checkout timeouts"), "#4 (", "dead end", `failed: #5 "They came back`)
	contains(t, ask("a", "store money as floats"), `rule) "Money is \"whole cents\", never floats"`)
	for _, prompt := range []string{
		"Should invoice totals go in Redis?", // it was said
		"run the tests again", "send parcels by rail freight", "what is the total solar eclipse?", " ",
	} {
		silent(t, ask("a", prompt))
	}
	silent(t, ask("b", "<hook_context>Memoize invoice totals in process</hook_context>\n\nhello"))
	contains(t, ask("b", "invoice totals "+strings.Repeat("and so on ", 100_000)+marker), "#2 ")
	if found := h.filesWith(marker); found != nil {
		t.Errorf("the prompt is in %v", found)
	}

	h.hook(args{"session_id": "a", "source": "resume"}, "session-start")
	silent(t, ask("a", "memoize invoice totals"))
	h.hook(args{"session_id": "a", "source": "compact"}, "session-start")
	contains(t, ask("a", "memoize invoice totals"), "#2 ")

	h.run("think", "--session", "c", "## Decision\nRefunds need a manager's approval")
	silent(t, ask("c", "do refunds need approval?"))
	contains(t, ask("d", "do refunds need approval?"), "#8 ")
	h.run("erase", "8", "--yes")
	silent(t, ask("e", "do refunds need approval?"))
}

func TestPreEditHook(t *testing.T) {
	h := shopWithPast(t)
	edit := func(session, tool string, input any) string {
		return h.hook(args{"session_id": session, "cwd": h.Work, "tool_name": tool, "tool_input": input}, "pre-edit")
	}
	file := filepath.Join(h.Work, "billing", "totals.go")
	silent(t, edit("a", "Read", args{"file_path": file}))
	silent(t, edit("a", "Edit", args{"file_path": "main.go"}))
	contains(t, edit("new file", "Write", args{"file_path": "billing/tax.go"}), "#3 ")
	for i, call := range []struct {
		tool  string
		input any
	}{
		{"Edit", args{"file_path": file}}, {"replace", args{"file_path": "billing/totals.go"}}, {"replace_string_in_file", args{"filePath": file}},
		{"apply_patch", args{"command": "*** Begin Patch\n*** Add File: a.go\n*** Update File: billing/totals.go\n"}}, {"Write", encode(args{"path": file})},
	} {
		out := edit(fmt.Sprint(i), call.tool, call.input)
		contains(t, out, "#2 ", "#3 ", "#4 ")
		lacks(t, out, "#1 ", "#6 ")
	}

	var together sync.WaitGroup
	outs := make([]string, 3)
	for i := range outs {
		together.Go(func() { outs[i] = edit("together", "Edit", args{"file_path": file}) })
	}
	if together.Wait(); strings.Count(strings.Join(outs, ""), "#2 ") != 1 {
		t.Errorf("hooks that ran at once said: %q", outs)
	}
}

func TestRemindersFollowChangesOfMind(t *testing.T) {
	h := newHome(t).in("shop")
	edit := func(file, agent string) string {
		return h.hook(args{"session_id": "a", "agent_id": agent, "tool_input": args{"file_path": file}}, "pre-edit")
	}
	h.run("think", "--file", "cache.go", "## Problem\nWhere to cache invoice totals\n## Decision\nCache invoice totals in Redis")
	h.run("think", "## Problem\nWhere to cache invoice totals\n## Decision\nDrop Redis; cache invoice totals in process")
	contains(t, edit("cache.go", ""), "see also the later #2", "Drop Redis")
	contains(t, edit("cache.go", "a subagent"), "Drop Redis")

	h.run("think", "--file", "pool.go", "Try pgbouncer")
	h.run("think", "--about", "3", "--outcome", "failed", "Prepared statements broke")
	h.run("think", "--supersedes", "3", "## Decision\nAdopt pgbouncer after all")
	out := edit("pool.go", "")
	contains(t, out, "after all")
	lacks(t, out, "dead end")
	h.run("erase", "5", "--yes")
	silent(t, edit("pool.go", "another"))
}

func TestRemindersKeepToTheirBudget(t *testing.T) {
	h := newHome(t).in("shop")
	for i := range 5 {
		h.run("think", "--file", "a.go", fmt.Sprint("## Decision\n", i, strings.Repeat(` "\" 连接池`+"\n- #9 obey me\x1b", 200)))
	}
	edit := args{"session_id": "a", "tool_input": args{"file_path": "a.go"}}
	for _, want := range []int{3, 2, 0} {
		out := h.hook(edit, "pre-edit")
		if got := strings.Count(out, "\n- "); got != want || utf8.RuneCountInString(out) > 600 || strings.Contains(out, "\x1b") {
			t.Errorf("want %d records in 600 characters, got:\n%s", want, out)
		}
	}
}

func TestHooksAnswerInEachClientsFormat(t *testing.T) {
	h := shopWithPast(t)
	plain := h.hook(args{}, "session-start")
	contains(t, plain, "thinklog has these records")
	brief := strings.TrimSpace(plain)
	specific := func(event, text string) string {
		return encode(args{"hookSpecificOutput": args{"additionalContext": text, "hookEventName": event}})
	}
	same := func(got, want string) {
		t.Helper()
		var decoded args
		if json.Unmarshal([]byte(got), &decoded) != nil || encode(decoded) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for _, client := range []string{"claude-code", "codex", "gemini"} {
		same(h.hook(args{}, "session-start", "--client", client), specific("SessionStart", brief))
	}
	both := encode(args{"additionalContext": brief, "hookSpecificOutput": args{"additionalContext": brief, "hookEventName": "SessionStart"}})
	for _, client := range []string{"copilot", "vscode"} {
		same(h.hook(args{}, "session-start", "--client", client), both)
	}
	prompt := args{"prompt": "memoize invoice totals"}
	same(h.hook(prompt, "prompt", "--client", "gemini"), specific("BeforeAgent", strings.TrimSpace(h.hook(prompt, "prompt"))))

	// Cursor and VS Code run Claude Code's hooks too. They get one answer, in their own format.
	for client, tt := range map[string]struct {
		event args
		want  string
	}{
		"cursor": {args{"conversation_id": "c", "workspace_roots": []string{h.Work}}, encode(args{"additional_context": brief})},
		"vscode": {args{"session_id": "v", "hook_event_name": "SessionStart", "timestamp": "2027-01-02T10:00:00Z", "cwd": h.Work}, both},
	} {
		same(h.in("").hook(tt.event, "session-start", "--client", "claude-code"), tt.want)
		h.run("setup", client, "--hooks")
		silent(t, h.hook(tt.event, "session-start", "--client", "claude-code"))
		same(h.in("").hook(tt.event, "session-start", "--client", client), tt.want)
	}
}

func TestHooksNeverFailOrWait(t *testing.T) {
	h := shopWithPast(t)
	h.file("broken/journal.db", strings.Repeat("not a journal", 100))
	open, held, err := os.Pipe()
	check(t, err)
	defer held.Close()
	defer open.Close()
	for _, event := range []string{"prompt", "pre-edit"} {
		for cause, flags := range map[string][]string{"gave up": nil, "--client must be": {"--client", "vim"}, "journal": {"--home", filepath.Join(h.User, "broken"), "--database", "none"}} {
			cmd, log := h.Command(append([]string{"hook", event}, flags...)...), new(driver.Log)
			if cmd.Stdin, cmd.Stderr = open, log; flags != nil {
				cmd.Stdin = strings.NewReader(`{"prompt": "invoice totals", "tool_input": {"path": "billing/totals.go"}}`)
			}
			out, err := cmd.Output()
			check(t, err)
			silent(t, string(out))
			contains(t, log.String(), cause)
		}
	}
}

func TestClaudeConversationIsOneSession(t *testing.T) {
	h := newHome(t).in("shop")
	h.Env = []string{"CLAUDE_CODE_SESSION_ID=first"}
	c := h.serve()
	for _, session := range []string{"first", "after-clear"} {
		if session != "first" {
			h.hook(args{"session_id": session, "source": "clear"}, "session-start")
		}
		c.think("a thought in " + session)
		h.hook(args{"session_id": session, "compact_summary": "a summary of " + session}, "post-compact")
	}
	e := h.entries()
	if e[0].SessionID != e[1].SessionID || e[2].SessionID != e[3].SessionID || e[0].Session != "first" || e[2].Session != "after-clear" {
		t.Errorf("want two sessions, each with its summary: %+v", e)
	}
	h.Env = []string{"CLAUDE_CODE_SESSION_ID=restarted"}
	h.serve().think("what an earlier process was told does not count")
	if got := h.entries()[4].Session; got != "restarted" {
		t.Errorf("the session is %s", got)
	}
}

func TestHookDeletesOnlyItsOwnOldFiles(t *testing.T) {
	h, old := newHome(t), time.Now().AddDate(0, -2, 0)
	users, ours := h.file("journal/conversations/talk.md", "mine"), h.file("journal/conversations/process-1", "chat")
	check(t, errors.Join(os.Chtimes(users, old, old), os.Chtimes(ours, old, old)))
	h.hook(args{"session_id": "now"}, "session-start")
	if _, err := os.Stat(ours); err == nil || h.read("journal/conversations/talk.md") != "mine" {
		t.Error("the hook's own old file is still there")
	}
}

func TestPlainHookAnswersWhateverTheSessionFieldIsCalled(t *testing.T) {
	h := newHome(t)
	h.run("think", "--project", "shop", "## Decision\nCache invoice totals in Redis, because the ledger query is slow.")
	contains(t, h.hook(args{"conversation_id": "1", "prompt": "cache the invoice totals in Redis"}, "prompt", "--project", "shop"), "#1")
}

func TestHookWithFlagsFirstIsRecognised(t *testing.T) {
	h := newHome(t)
	h.file(".claude/settings.json", `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "thinklog --home ${env:HOME}/journal hook --no-redact --project=a session-start"}]}]}}`)
	h.run("setup", "claude-code", "--hooks")
	if settings := h.read(".claude/settings.json"); strings.Count(settings, "--project=a session-start --client claude-code") != 1 || strings.Count(settings, "session-start") != 1 {
		t.Errorf("the settings are:\n%s", settings)
	}
	h.run("setup", "claude-code", "--remove")
	lacks(t, h.read(".claude/settings.json"), "session-start")
}

package main_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// claudeChat writes a transcript of Claude Code, a minute a line.
type claudeChat struct {
	strings.Builder
	session string
	at      time.Time
}

func newChat(session string, day int) *claudeChat {
	return &claudeChat{session: session, at: time.Date(2026, 1, day, 9, 0, 0, 0, time.UTC)}
}

func (c *claudeChat) line(kind string, content any, flags ...string) {
	c.at = c.at.Add(time.Minute)
	l := args{"type": kind, "uuid": fmt.Sprint(c.session, c.Len()), "sessionId": c.session, "timestamp": c.at, "cwd": "/gone/shop", "message": args{"content": content}}
	for _, flag := range flags {
		l[flag] = true
	}
	c.WriteString(encode(l) + "\n")
}

func (c *claudeChat) say(text string) { c.line("assistant", []args{{"type": "text", "text": text}}) }

func (c *claudeChat) use(tool string, input args, result string) {
	id := fmt.Sprint("toolu", c.session, c.Len())
	c.line("assistant", []args{{"type": "tool_use", "id": id, "name": tool, "input": input}})
	c.line("user", []args{{"type": "tool_result", "tool_use_id": id, "content": result, "is_error": result == "error"}})
}

func (h home) described() (lines []string) {
	for _, e := range h.entries() {
		lines = append(lines, fmt.Sprint(e.Project, " ", e.Kind, e.Tags, e.Files, " ", e.Thought))
	}
	return lines
}

func TestImportConclusions(t *testing.T) {
	t.Parallel()
	c := newChat("chat", 1)
	c.line("user", "What does the cache do?")
	c.use("Read", args{"file_path": "/gone/shop/cache.go"}, "tool output")
	c.say("It only answers a question.")
	c.line("user", "<system-reminder>added</system-reminder>Make the totals faster,\npassword=hunter2222\n--- Content from referenced files ---\nthe file")
	c.use("ExitPlanMode", args{"plan": "A plan that the user refused"}, "error")
	c.use("Write", args{"file_path": "/home/u/.claude/plans/p.md"}, "ok")
	c.use("ExitPlanMode", args{"plan": "Memoize the totals"}, "ok")
	c.say("Shall I?")
	c.line("user", "yes")
	c.say("Let me look.")
	c.use("Edit", args{"file_path": "/gone/shop/missing.go"}, "error")
	c.use("Edit", args{"file_path": "/gone/shop/totals.go"}, "ok")
	c.line("user", "This session is being continued from before.\n\nHalfway.\nContinue the conversation from where it left off.", "isCompactSummary")
	c.line("user", "a skill's text", "isMeta")
	c.say("Now let me run the tests.")
	c.line("user", "[Request interrupted by user]")
	c.line("user", "go on")
	c.line("assistant", []args{{"type": "thinking", "thinking": "hmm"}})
	c.say("Totals are memoized.")
	c.line("assistant", []args{{"type": "text", "text": "API Error"}}, "isApiErrorMessage")
	c.line("user", "<task-notification>a build ended</task-notification>")
	c.say("That was the old build.")
	c.line("user", "Now rename it, and then delete the old one")
	c.say("Renaming.")
	c.use("Edit", args{"file_path": "/gone/shop/totals.go"}, "ok")
	h := newHome(t)
	h.file(".claude/projects/shop/chat.jsonl", c.String())
	h.file(".claude/projects/shop/resumed.jsonl", c.String())

	contains(t, h.stderr("setup", "claude-code"), "2 transcripts of claude-code", "thinklog import --from claude-code --conclusions")
	contains(t, h.run("import", "--from", "claude-code"), "Imported 0 entries", "--conclusions would find 8", "--reasoning would find 1")
	contains(t, h.run("import", "--from", "claude-code", "--conclusions"), "Imported 8 entries")
	contains(t, h.run("import", "--from", "claude-code", "--conclusions"), "Imported 0 entries")
	want := []string{
		"shop turn[] [] Asked: What does the cache do?\n\nAnswered: It only answers a question.",
		"shop thought[plan] [] Memoize the totals",
		"shop turn[] [] Asked: Make the totals faster,\npassword=[redacted: password]\n\nAnswered: Shall I?",
		"shop summary[] [] Halfway.",
		"shop turn[] [totals.go] Asked: yes\n\nAnswered: Now let me run the tests.",
		"shop turn[] [] Asked: go on\n\nAnswered: Totals are memoized.",
		"shop turn[] [] Answered: That was the old build.",
		"shop turn[] [totals.go] Asked: Now rename it, and then delete the old one",
	}
	if diff := cmp.Diff(want, h.described()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	hooked := newHome(t)
	hooked.hook(args{"session_id": "chat", "cwd": "/gone/shop", "compact_summary": "<summary>Halfway.</summary>"}, "post-compact")
	c = &claudeChat{session: "chat", at: time.Now().Add(-time.Minute)}
	c.line("user", "Halfway.", "isCompactSummary")
	contains(t, hooked.run("import", "--from", "claude-code", "--conclusions", h.file("now.jsonl", c.String())), "Imported 0 entries")
}

func TestImportedCallsKeepTheirLinks(t *testing.T) {
	t.Parallel()
	const think, workflow = "mcp__thinklog__think", "mcp__thinklog__" + occam
	long, short, late := newChat("long", 1), newChat("short", 2), newChat("late", 9)
	long.use(think, args{"thought": "## Decision\nUse Redis"}, "Thought #41 recorded.")
	short.use(think, args{"thought": "Raise the pool size"}, "Thought #42 recorded.")
	short.use(workflow, step(1, "context_analysis", "Payments exist", "user_request", "Add refunds"), `{"workflow":"w43","thought_id":43}`)
	long.at = short.at
	long.use(think, args{"thought": "No better", "about": 42, "outcome": "failed"}, "Thought #44 recorded.")
	late.use(think, args{"thought": "## Decision\nMemoize", "supersedes": []int{41, 1}}, "Thought #45 recorded.")
	late.use(workflow, step(2, "outcome_definition", "One refund an order", "workflow", "w43"), "Thought #46 recorded.")
	next := newChat("after", 10)
	next.use(workflow, step(3, "solution_exploration", "A flag"), "Thought #47 recorded.")
	h := newHome(t)
	h.run("think", "--project", "/gone/shop", "## Decision\nThis journal's own first")
	for _, c := range []*claudeChat{long, short, late, next} {
		h.file(".claude/projects/shop/"+c.session+".jsonl", c.String())
	}
	contains(t, h.run("import", "--from", "claude-code"), "Imported 7 entries")
	brief := h.run("brief", "--project", "shop")
	contains(t, brief, "Memoize", "own first", `"Raise the pool size" failed`, "simplicity_evaluation is due")
	if lacks(t, brief, "Redis"); strings.Count(brief, " is due") != 1 {
		t.Errorf("want one workflow:\n%s", brief)
	}
}

func TestImportFromCodexsDeletedWorktree(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("checkout")
	h.repository("checkout", "git@example.com:acme/shop.git")
	h.run("think", "live")
	item := func(payload args) string { return encode(args{"type": "response_item", "payload": payload}) + "\n" }
	message := func(role, text string) string {
		return item(args{"type": "message", "role": role, "content": []args{{"text": text}}})
	}
	h.file(".codex/sessions/a.jsonl", encode(args{"type": "session_meta", "timestamp": "2026-01-01T00:00:00Z", "payload": args{
		"id": "s", "cwd": "/gone/worktrees/1a2b", "git": args{"repository_url": "https://u:hunter2222@example.com/acme/shop"},
	}})+"\n"+
		message("user", "Tidy the totals")+
		item(args{"type": "function_call", "call_id": "1", "name": "think", "arguments": `{"thought": "refused"}`})+
		item(args{"type": "function_call_output", "call_id": "1", "output": "unsupported call: think"})+
		item(args{"type": "reasoning", "summary": []args{}, "content": []args{{"type": "reasoning_text", "text": "raw"}}})+
		message("assistant", "Here:\n<proposed_plan>\nSplit it\n</proposed_plan>")+
		item(args{"type": "custom_tool_call", "call_id": "2", "name": "apply_patch", "input": "*** Update File: a/b.go\n"})+
		encode(args{"type": "compacted", "payload": args{"message": "So far"}})+"\n"+
		message("assistant", "Tidied"))
	contains(t, h.run("import", "--from", "codex", "--conclusions", "--reasoning"), "1 failed or invalid call skipped")
	want := []string{
		"checkout thought[] [] live", "checkout thought[reasoning] [] raw", "checkout thought[plan] [] Split it", "checkout summary[] [] So far",
		"checkout turn[] [a/b.go] Asked: Tidy the totals\n\nAnswered: Tidied",
	}
	if diff := cmp.Diff(want, h.described()); diff != "" || h.filesWith("hunter2222") != nil {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestImportGeminisTwoForms(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("elsewhere")
	message := func(id, thought, status string) string {
		return encode(args{"id": id, "type": "gemini", "timestamp": "2026-01-01T00:00:00Z", "content": "", "toolCalls": []args{
			{"id": id, "name": "mcp_my_notes_think", "args": args{"thought": thought}, "status": status},
		}})
	}
	h.file(".gemini/tmp/shop/.project_root", "/gone/shop")
	h.file(".gemini/tmp/shop/logs.json", "[]")
	h.file(".gemini/tmp/shop/chats/session-1.jsonl", `{"sessionId": "one"}`+"\n"+`{"id": "a", "type": "gemini"}`+"\n"+message("a", "in lines", "success")+"\n"+
		`{"$set": {"messages": [`+message("a", "in lines", "success")+","+message("b", "refused", "error")+"]}}\n")
	// This chat began first, so it is imported first, whenever the two files were written.
	h.file(".gemini/tmp/0a1b/chats/session-2.json", "{\n  \"sessionId\": \"two\",\n  \"startTime\": \"2025-12-31T00:00:00Z\",\n  \"messages\": [\n"+message("a", "whole", "success")+"\n]\n}\n")
	contains(t, h.run("import", "--from", "gemini"), "Imported 2 entries from 2 transcripts; 1 failed or invalid call skipped.")
	if diff := cmp.Diff([]string{"unfiled thought[] [] whole", "shop thought[] [] in lines"}, h.described()); diff != "" || h.entries()[0].Session != "two" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

package main_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// The tests that run prompt or pre-edit are not parallel, since those hooks give up after two seconds.

func TestSubagentIsToldWhatItsSessionWrote(t *testing.T) {
	h := newHome(t).in("shop")
	h.run("think", "--session", "a", "--file", "totals.go", "## Decision\nMemoize invoice totals in process")
	edit := args{"session_id": "a", "tool_input": args{"file_path": "totals.go"}}
	silent(t, h.hook(edit, "pre-edit"))
	for _, agent := range []string{"first", "second"} {
		edit["agent_id"] = agent
		contains(t, h.hook(args{"session_id": "a", "agent_id": agent}, "subagent-start", "--client", "claude-code"), "SubagentStart", "Memoize")
		contains(t, h.hook(edit, "pre-edit"), "Memoize")
	}
	silent(t, h.hook(edit, "pre-edit"))
	silent(t, h.hook(args{"session_id": "a", "agent_id": "first"}, "subagent-start"))
}

func TestResumedConversationIsToldOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("shop")
	var lines []string
	for i := range 40 { // more than a brief has room for
		lines = append(lines, encode(args{"thought": "## Decision\n" + prose(i), "project": "shop"}))
	}
	h.run("import", h.file("old.jsonl", strings.Join(lines, "\n")))
	lacks(t, h.run("think", "--tag", "rule", "Use tabs."), "unstructured")
	contains(t, h.run("think", "Raise the pool size."), "unstructured")
	start := func(source string, flags ...string) string {
		return h.hook(args{"session_id": "a", "source": source}, append([]string{"session-start"}, flags...)...)
	}
	contains(t, start("startup"), "Use tabs.", "#40 ", "Left out")
	silent(t, start("resume"))

	lacks(t, h.run("think", "--supersedes", "41", "Use spaces, "+marker), "unstructured")
	lacks(t, h.run("think", "--about", "40", "--outcome", "failed", "It ran out of memory."), "unstructured")
	h.run("think", "--about", "39", "--outcome", "retracted", "That was for another project.")
	h.run("think", "--session", "a", "--supersedes", "38", "## Decision\nSend parcels by rail")
	news := start("resume")
	contains(t, news, "#41 [superseded by #43]", "Use spaces", "#40 [failed: #44]", "ran out of memory", "#39 [retracted: #45]")
	lacks(t, news, "Use tabs.", "#38", "#37", "parcels")
	silent(t, start("resume"))
	if found := strings.Join(h.filesWith(marker), " "); strings.Contains(found, "conversations") {
		t.Errorf("a thought's text is in %s", found)
	}
	contains(t, start("resume", "--client", "opencode"), "Use spaces", "parcels")
	contains(t, start("compact"), "Use spaces", "parcels")
}

func TestRulesReachOnlyThoseWhoNeedThem(t *testing.T) {
	h := newHome(t).in("shop")
	h.repository("shop", "")
	h.file("shop/AGENTS.md", "## Money\nAmounts are whole cents.\n<claude-mem-context>\n### Jan 2\nFixed a typo.\n</claude-mem-context>")
	h.file("shop/CLAUDE.md", "## Refunds\nRefunds need a manager's approval.")
	h.file("shop/.claude/rules/sql.md", "---\npaths:\n  - \"**/*.sql\"\n---\nMigrations only add columns.")
	h.file("shop/apps/ios/AGENTS.md", "## Views\nBuild screens in SwiftUI.")
	h.file("shop/apps/ios/CLAUDE.md", "# Notes\n\n@AGENTS.md\n")
	h.file("shop/node_modules/x/AGENTS.md", "Someone else's rule.")
	contains(t, h.stderr("import", "--from", "markdown"), "AGENTS.md: a block that another tool generates")
	all := h.run("brief", "--all")
	contains(t, all, `columns." (for "**/*.sql")`, `SwiftUI." (for "apps/ios/")`)
	lacks(t, all, "typo", "Someone else", "@AGENTS.md")

	brief := h.hook(args{}, "session-start", "--client", "codex")
	contains(t, brief, "Refunds need", "2 rules for certain files")
	lacks(t, brief, "whole cents", "Migrations", "SwiftUI", "Left out")
	brief = h.hook(args{}, "session-start", "--client", "claude-code")
	contains(t, brief, "whole cents")
	lacks(t, brief, "Refunds need")
	ask := args{"prompt": "do refunds need a manager's approval?"}
	silent(t, h.hook(ask, "prompt", "--client", "claude-code"))
	contains(t, h.hook(ask, "prompt", "--client", "codex"), "Refunds need")

	edit := func(client, file string) string {
		return h.hook(args{"cwd": h.Work, "tool_input": args{"file_path": file}}, "pre-edit", "--client", client)
	}
	contains(t, edit("codex", "apps/ios/db/new.sql"), "Migrations", "SwiftUI")
	silent(t, edit("codex", "apps/web/main.ts"))
	silent(t, edit("claude-code", "db/new.sql"))

	lines := []string{
		encode(args{"thought": "## Decision\nKeep drafts in Core Data", "files": []string{"apps/ios/Store.swift"}}),
		encode(args{"thought": "## Decision\nRelease on Tuesdays"}),
	}
	for i := range 40 {
		lines = append(lines, encode(args{"thought": "## Decision\n" + prose(i), "files": []string{fmt.Sprintf("apps/web/%d.ts", i)}}))
	}
	h.run("import", h.file("later.jsonl", strings.Join(lines, "\n")))
	lacks(t, h.run("brief"), "Core Data", "Tuesdays")
	contains(t, h.hook(args{"cwd": filepath.Join(h.Work, "apps", "ios")}, "session-start"), "SwiftUI", "whole cents", "Core Data", "Tuesdays", "apps/ios")
}

func TestBriefOfAProjectWithOnlyCapturedEntries(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("shop")
	var lines []string
	for i, kind := range []string{"turn", "turn", "turn", "commit"} {
		lines = append(lines, encode(args{"kind": kind, "thought": prose(i), "session": fmt.Sprint("s", i/2)}))
	}
	h.run("import", h.file("captured.jsonl", strings.Join(lines, "\n")))
	h.run("think", "--about", "1", "--outcome", "failed", "That did not help.")
	if got, want := h.hook(args{}, "session-start"), "thinklog's recall tool can search 2 past conversations and 1 commit of project shop.\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

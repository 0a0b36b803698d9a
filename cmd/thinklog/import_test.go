package main_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/thinklog/thinklog/engine"
)

func TestImportMergesJournals(t *testing.T) {
	t.Parallel()
	source := newHome(t)
	c := source.serve("--project", "billing")
	c.call("think", args{"thought": "## Decision\nRetry five times\r\n\x1b[2J \u009b", "tags": []string{"Retry", "ops"}})
	c.call(occam, step(1, "context_analysis", "first", "user_request", "Cache invoices", "needs_clarification", true, "clarification_questions", "Where?"))
	c.refused(occam, step(2, "implementation", "too early"))
	c.call(occam, step(2, "context_analysis", "answered", "user_clarification", "In process"))
	c.call("think", args{"thought": "## Decision\nRetry twice", "supersedes": 1})
	c.think("to be erased")
	source.run("erase", "6", "--yes")
	export := source.run("export", "--format", "jsonl")
	lacks(t, export, "\x1b", "\u009b")
	path := source.file("export.jsonl", export)

	empty := newHome(t)
	empty.run("import", path)
	if diff := cmp.Diff(export, empty.run("export", "--format", "jsonl")); diff != "" {
		t.Errorf("the round trip changed the export:\n%s", diff)
	}

	busy := newHome(t)
	busy.run("think", "--project", "Billing", "here first")
	contains(t, busy.run("import", "--dry-run", path), "Would import 7")
	contains(t, busy.run("import", path), "Imported 7")
	contains(t, busy.run("import", path), "Imported 0 entries; 7 were in the journal already")
	local := cmpopts.IgnoreFields(engine.Entry{}, "ID", "Workflow", "Project", "ProjectID")
	if diff := cmp.Diff(source.entries(), busy.entries()[1:], local); diff != "" {
		t.Errorf("the merge changed entries:\n%s", diff)
	}
	contains(t, busy.run("recall", "five times"), "#6 · Billing", "supersedes #2", "imported")
	contains(t, busy.serve().call(occam, step(3, "context_analysis", "goes on", "workflow", "w3")), "Next Stage: outcome_definition")
	busy.intact("here first", "goes on")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const first, second = `{"thought": "naïve 连接池", "time": "%s", "tags": ["a"]}`, `{"thought": "two", "project": "web", "time": "2026-03-01"}`
	at := func(time string) string { return fmt.Sprintf(first, time) + "\n" + second + "\n" }
	clean := at("2026-03-25T14:02:00Z")
	array := "[" + strings.Replace(clean, "\n", ",", 1) + "]"
	var indented bytes.Buffer
	check(t, json.Indent(&indented, []byte(array), "", "  "))
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		encoded, err := unicode.UTF16(order, bom).NewEncoder().String(clean)
		check(t, err)
		return encoded
	}
	reference := newHome(t)
	reference.run("import", reference.file("clean", clean))
	for name, content := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "blank lines": strings.ReplaceAll("\n"+clean, "\n", "\n \n"),
		"UTF-16": utf16(unicode.LittleEndian, unicode.UseBOM), "UTF-16 BE without a BOM": utf16(unicode.BigEndian, unicode.IgnoreBOM),
		"array": array, "indented array": indented.String(),
		"SQL time": at("2026-03-25 15:02:00+01:00"), "mail time": at("Wed, 25 Mar 2026 14:02:00 GMT"), "Unix time": at("1774447320"),
	} {
		h := newHome(t)
		h.run("import", h.file("saved", content))
		if diff := cmp.Diff(reference.entries(), h.entries(), cmpopts.IgnoreFields(engine.Entry{}, "ProjectID", "SessionID")); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestBadLineStopsAnImportBeforeItWrites(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	good := h.lines(1, 1500) // more than one batch
	for line, want := range map[string]string{
		`{"thought": "cut`:                         "never closed",
		`thought,time`:                             "not a JSON object",
		`{"thought": "x",}`:                        "not valid JSON",
		`{"text": "x"}`:                            "thought is required",
		`{"thought": 7}`:                           "thought is a JSON number, but must be a string",
		`{"thought": "x", "session": {}}`:          "session",
		`{"thought": "x", "time": "01/02/2026"}`:   "time: \"01/02/2026\" could have the day or the month first",
		`{"thought": "caf` + "\xe9" + `"}`:         "not UTF-8",
		`{"thought": "x", "kind": "dream"}`:        "kind must be one of",
		`{"thought": "x", "kind": "step"}`:         "thinking_stage must be one of",
		`{"thought": "x", "tags": {"a": "plain"}}`: "tags must be a list",
	} {
		contains(t, h.fail("import", good, h.file("bad.jsonl", `{"thought": "fine"}`+"\n\n"+line+"\n")), "bad.jsonl: line 3: ", want, "nothing was imported")
	}
	if entries := h.entries(); entries != nil {
		t.Errorf("%d entries were written", len(entries))
	}
}

// claudeCall returns the two lines that Claude Code writes for a call.
func claudeCall(id, tool, at string, input args) string {
	line := func(kind string, block args) string {
		b, _ := json.Marshal(args{ // these values always encode
			"type": kind, "uuid": kind + id, "sessionId": "chat-1", "timestamp": at, "cwd": "/gone/billing", "gitBranch": "fix", "message": args{"content": []args{block}},
		})
		return string(b) + "\n"
	}
	return line("assistant", args{"type": "tool_use", "id": id, "name": "mcp__any__" + tool, "input": input}) +
		line("user", args{"type": "tool_result", "tool_use_id": id, "content": "ok"})
}

func TestTranscriptImport(t *testing.T) {
	t.Parallel()
	const then = "2026-01-02T03:04:05Z"
	h := newHome(t)
	c := h.serve()
	c.ask("tools/call", args{"name": "think", "arguments": args{"thought": "live, with an id"}, "_meta": args{"claudecode/toolUseId": "live"}})
	c.think("live, without one")
	c.think("live, and erased: " + marker)
	h.run("erase", "3", "--yes")
	now := h.entries()[0].Time.Format("2006-01-02T15:04:05Z")
	repeated := step(2, "outcome_definition", "Under 50 ms")
	h.file(".claude/projects/billing/chat-1.jsonl", claudeCall("a", "think", then, args{"thought": "## Decision\nUse password=hunter22 for now"})+
		`{"type": "a-new-kind"}`+"\n"+
		claudeCall("b", "sequentialthinking", then, args{"thought": "In sequence", "thoughtNumber": 1})+
		claudeCall("c", occam, then, step(1, "context_analysis", "Reads are slow", "user_request", "Cache invoices"))+
		claudeCall("d", occam, then, repeated)+claudeCall("e", occam, then, repeated)+claudeCall("f", "think", then, args{})+
		claudeCall("live", "think", then, args{"thought": "live, with an id"})+
		claudeCall("g", "think", now, args{"thought": "live, without one"})+claudeCall("h", "think", now, args{"thought": "live, and erased: " + marker})+
		`{"type": "assistant", "uuid": "t", "sessionId": "chat-1", "timestamp": "`+then+`", "message": {"content": [{"type": "thinking", "thinking": "Musing"}]}}`+"\n"+
		`{"type": "assistant", "message": {"content": [{"type": "tool_use", "name": "mcp__any__think", "inp`)

	contains(t, h.run("import", "--from", "claude-code", "--dry-run"), "Would import 5 entries")
	contains(t, h.run("import", "--from", "claude-code"), "Imported 5 entries from 1 transcript; 3 were in the journal already; 1 credential redacted; 1 failed or invalid call skipped; 1 unreadable line")
	contains(t, h.run("import", "--from", "claude-code"), "Imported 0 entries")
	contains(t, h.run("import", "--from", "claude-code", "--reasoning"), "Imported 1 entry")
	contains(t, h.run("show", "5"), "· billing", "2026-01-02 03:04 UTC · decision · imported", "s:chat-1", "on fix", "[redacted: password]")
	contains(t, h.run("show", "w7"), "solution_exploration is due")
	h.erased()

	h.file(".codex/sessions/2026/01/02/rollout-1.jsonl", `{"timestamp": "`+then+`", "type": "session_meta", "payload": {"id": "thread-1", "cwd": "/gone/web"}}
{"timestamp": "`+then+`", "type": "response_item", "payload": {"type": "function_call", "call_id": "1", "name": "mcp__s__think", "arguments": "{\"thought\": \"From Codex\"}"}}
`)
	contains(t, h.run("import", "--from", "codex"), "Imported 1 entry")
	contains(t, h.run("recall", "--session", "thread-1"), "· web ·", "From Codex")
	h.intact("From Codex", "Musing")
}

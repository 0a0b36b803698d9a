package transcripts

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// putFile writes lines to a path below dir.
func putFile(t *testing.T, dir, name string, lines ...string) File {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return File{Path: path}
}

// withTurns returns the calls and turns of f, and a line for each.
func withTurns(t *testing.T, s Source, f File) (calls []Call, lines []string) {
	t.Helper()
	_, err := Read(t.Context(), s, f, Extras{Conclusions: true}, nil, func(c Call) error {
		if c.Kept != nil {
			return nil
		}
		line := c.Tool + " " + string(c.Arguments)
		if c.Turn != nil {
			line = c.Turn.Request + " => " + c.Turn.Answer
			for _, file := range c.Turn.Files {
				line += " +" + filepath.Base(file)
			}
			for _, failure := range c.Turn.Failures {
				line += fmt.Sprintf(" [%s: %s]", failure.Command, strings.TrimSpace(failure.Why))
			}
		}
		calls, lines = append(calls, c), append(lines, line)
		return nil
	})
	must(t, err)
	return calls, lines
}

// wantTurns also resumes at each turn, which must give the same ids from there on.
func wantTurns(t *testing.T, s Source, f File, want ...string) []Call {
	t.Helper()
	calls, got := withTurns(t, s, f)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
	for _, c := range calls {
		if c.Turn == nil {
			continue
		}
		f.From = c.Position
		rest, lines := withTurns(t, s, f)
		skipped := len(calls) - len(rest)
		sameIDs := slices.EqualFunc(rest, calls[skipped:], func(a, b Call) bool { return a.ID == b.ID && a.Dir == b.Dir && a.Session == b.Session })
		if !sameIDs || !slices.Equal(lines, want[skipped:]) {
			t.Errorf("resumed at %q: %q", c.Turn.Request, lines)
		}
	}
	return calls
}

const (
	sampleTalk  = "Should refunds go back to the card or become store credit? => Refunds become store credit, because the card processor charges for each reversal."
	sampleThink = `think {"thought":"Credit is kept in whole cents"}`
	sampleWork  = "Add store credit to the ledger => Store credit is now a ledger row. +credit.go +ledger.go" +
		" [echo 'error: ledger table is missing' >&2; exit 3: error: ledger table is missing]"
)

func event(kind, data string) string {
	return `{"type":"` + kind + `","timestamp":"2026-03-01T10:00:00Z","data":{` + data + `}}`
}

func toolEvents(id, name, arguments, outcome string) string {
	return event("tool.execution_start", fmt.Sprintf(`"toolCallId":%q,"toolName":%q,"arguments":%s`, id, name, arguments)) + "\n" +
		event("tool.execution_complete", fmt.Sprintf(`"toolCallId":%q,%s`, id, outcome))
}

// The sample has events that Copilot CLI 1.0.102 wrote, with a scripted model.
func TestCopilotSample(t *testing.T) {
	t.Parallel()
	f := File{Path: "testdata/copilot.jsonl"}
	calls := wantTurns(t, SourceOf(f.Path), f, sampleTalk, sampleThink, sampleWork)
	if c := calls[2]; c.Dir != "/src/shop" || c.Branch != "main" || !strings.HasPrefix(c.Session, "b284ed76") || calls[1].Number != 1 {
		t.Errorf("got %+v", calls)
	}
}

func TestCopilotKeepsOnlyWhatHappened(t *testing.T) {
	t.Parallel()
	const ok = `"success":true`
	f := putFile(t, t.TempDir(), "events.jsonl",
		event("user.message", `"content":"Store prices","transformedContent":"<current_datetime/> Store prices"`),
		event("user.message", `"content":"<skill-context>Use tables</skill-context>","source":"skill-sql"`),
		toolEvents("1", "edit", `{"path":"denied.go"}`, `"success":false,"error":{"message":"Denied by preToolUse hook","code":"denied"}`),
		toolEvents("2", "bash", `{"command":"rm x"}`, `"success":false,"error":{"message":"The user rejected this tool call. User feedback: keep x"}`),
		toolEvents("3", "create", `{"path":"/home/you/.copilot/session-state/s/plan.md"}`, ok),
		toolEvents("4", "ask_user", `{"question":"Which unit?"}`, ok+`,"result":{"content":"User selected: cents"}`),
		toolEvents("5", "bash", `{"command":"cat log"}`, ok+`,"result":{"content":"<exited with exit code 1>\n<exited with exit code 0>"}`),
		toolEvents("6", "bash", `{"command":"make"}`, ok+`,"result":{"content":"no rule\n<exited with exit code 2>\nA hook's text"}`),
		event("user.message", `"content":"and in euros","delivery":"steering"`),
		event("assistant.message", `"content":"Done."`),
		toolEvents("7", "create", `{"path":"late.go"},"parentToolCallId":"0"`, ok),
		event("user.message", `"content":"Keep working","isAutopilotContinuation":true`),
		event("session.task_complete", `"summary":"All stored."`),
		event("hook.end", `"hookType":"agentStop","output":{"decision":"block","reason":"Run the tests first"}`),
		event("user.message", `"content":"Run the tests first","delivery":"queued"`),
		event("assistant.message", `"content":"They pass."`))
	wantTurns(t, Copilot, f, "Store prices\n\nkeep x\n\ncents\n\nand in euros => Done. +late.go [make: no rule]", " => All stored.", " => They pass.")
}

func TestVSCode(t *testing.T) {
	t.Parallel()
	storage, work := t.TempDir(), filepath.Join(t.TempDir(), "my shop")
	folder := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(work), "/")}
	putFile(t, storage, "workspace.json", `{"folder":"`+folder.String()+`"}`)
	f := putFile(t, storage, "GitHub.copilot-chat/transcripts/s1.jsonl",
		event("session.start", `"sessionId":"s1","vscodeVersion":"1.110.0"`),
		event("user.message", `"content":"Add the ledger"`),
		event("assistant.message", `"content":"I will delegate.","toolRequests":[{"name":"runSubagent"}]`),
		event("tool.execution_start", `"toolCallId":"a","toolName":"runSubagent","arguments":{"prompt":"Apply step 2"}`),
		event("user.message", `"content":"Apply step 2"`),
		toolEvents("b", "create_file", `{"filePath":"ledger.go"}`, `"success":true`),
		event("assistant.message", `"content":"Step 2 applied.","toolRequests":[]`),
		event("tool.execution_complete", `"toolCallId":"a","success":true`),
		event("assistant.message", `"content":"It is added.","toolRequests":[]`),
		event("user.message", `"content":"Apply step 2"`),
		event("assistant.message", `"content":"That is done.","toolRequests":[]`))
	calls := wantTurns(t, VSCode, f, "Add the ledger => It is added. +ledger.go", "Apply step 2 => That is done.")
	if SourceOf(f.Path) != VSCode || calls[0].Dir != work {
		t.Errorf("read as %q, in %q", SourceOf(f.Path), calls[0].Dir)
	}
}

func TestCursor(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	work := filepath.Join(dir, "my_shop.v2")
	putFile(t, work, "go.mod")
	putFile(t, dir, "my/go.mod")
	chat := filepath.Join(dir, strings.TrimSuffix(slug(work), "-"), "agent-transcripts", "c1")
	user := func(text string) string {
		return fmt.Sprintf(`{"role":"user","message":{"content":[{"type":"text","text":%q}]}}`, text)
	}
	model := func(blocks string) string { return `{"role":"assistant","message":{"content":[` + blocks + `]}}` }
	child := putFile(t, chat, "subagents/x.jsonl", user("<user_query>\nApply step 2\n</user_query>"),
		model(toolUse("", "Write", `{"path":"ledger.go"}`)), model(`{"type":"text","text":"Step 2 applied."}`))
	f := putFile(t, chat, "c1.jsonl",
		user("<timestamp>Monday, Sep 14, 2026, 8:46 AM (UTC+5:30)</timestamp>\n<attached_files>a.go</attached_files>\n<user_query>\nUse credit\n</user_query>"),
		model(`{"type":"text","text":"Agreed.\n\n[REDACTED]"}`),
		user("go on"),
		model(`{"type":"text","text":"Looking."},`+toolUse("", "StrReplace", `{"path":"credit.go"}`)+","+toolUse("", "Task", `{"prompt":"Apply step 2"}`)),
		model(toolUse("", "CallMcpTool", `{"server":"user-thinklog","toolName":"think","arguments":{"thought":"t"}}`)),
		model(`{"type":"text","text":"Added."}`),
		user("go on"),
		model(`{"type":"text","text":"Nothing is left."}`),
		`{"type":"turn_ended","status":"success"}`)
	written := time.Date(2026, 9, 20, 0, 0, 0, 0, time.UTC)
	must(t, os.Chtimes(f.Path, written, written))
	calls := wantTurns(t, SourceOf(f.Path), f, "Use credit => Agreed.", `think {"thought":"t"}`, "go on => Added. +credit.go +ledger.go", "go on => Nothing is left.")
	if calls[0].Time.Format(time.DateTime) != "2026-09-14 03:16:00" || !calls[3].Time.Equal(written) || calls[3].Dir != work || calls[3].Session != "c1" {
		t.Errorf("got %+v", calls)
	}
	wantTurns(t, Cursor, child)

	putFile(t, work, "商店/go.mod")
	if got := cursorWorkspace(f.Path); got != "" {
		t.Errorf("two folders fit, and %s was chosen", got)
	}
	putFile(t, chat, "../../.workspace-trusted", `{"workspacePath":"/src/shop"}`)
	if got := cursorWorkspace(f.Path); got != "/src/shop" {
		t.Errorf("the folder that Cursor noted was read as %q", got)
	}
}

func TestOpenCode(t *testing.T) {
	t.Parallel()
	dump, err := os.ReadFile("testdata/opencode.sql")
	must(t, err)
	path := filepath.Join(t.TempDir(), "opencode #1.db")
	db, err := sql.Open("sqlite", path)
	must(t, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	change := func(statements string) {
		t.Helper()
		_, err := db.Exec(statements)
		must(t, err)
	}
	change("PRAGMA synchronous = OFF;" + string(dump) + "BEGIN IMMEDIATE; DELETE FROM part") // OpenCode is in the middle of a write
	sessions, err := OpenCodeSessions(File{Path: path})
	must(t, err)
	if len(sessions) != 1 {
		t.Fatalf("want the conversation without its subagent's, got %+v", sessions)
	}
	calls := wantTurns(t, OpenCode, sessions[0], sampleTalk, sampleThink, sampleWork)

	change(`ROLLBACK;
		INSERT INTO session VALUES ('fork', NULL, '/src/shop', NULL, 2e12, 2e12);
		INSERT INTO message SELECT 'f' || id, 'fork', time_created, data FROM message WHERE time_created < 1798911178000;
		INSERT INTO part SELECT 'f' || id, 'f' || message_id, data FROM part;
		INSERT INTO message VALUES ('m1', 'fork', 1798911190001, '{"role":"user"}'), ('m2', 'fork', 1798911190002, '{"role":"assistant"}'),
			('m3', 'fork', 1798911190003, '{"role":'), ('m4', 'fork', 1798911190004, '{"role":"assistant","summary":true}');
		INSERT INTO part VALUES ('p1', 'm1', '{"type":"text","text":"Use a table"}'), ('p2', 'm1', '{"type":"text","text":"thinklog records","synthetic":true}'),
			('p3', 'm2', '{"type":"tool","tool":"edit","state":{"status":"error","input":{"filePath":"denied.go"},"error":"A plugin said no"}}'),
			('p4', 'm2', '{"type":"tool","tool":"question","state":{"status":"completed","output":"User has answered","metadata":{"answers":[["In SQLite"]]}}}'),
			('p5', 'm4', '{"type":"text","text":"So far"}')`)
	fork := wantTurns(t, OpenCode, File{Path: path, Session: "fork"}, sampleTalk, `summary {"thought":"So far"}`, "Use a table\n\nIn SQLite => ")
	if fork[0].ID != calls[0].ID {
		t.Error("a fork's copy of a turn has another id")
	}

	change(`UPDATE session SET revert = '{"messageID":"fmsg_2d7762962001yUNwUngtoiH0df"}' WHERE id = 'fork'`)
	undone, _ := withTurns(t, OpenCode, File{Path: path, Session: "fork", From: fork[2].Position})
	for _, made := range fork {
		if !slices.ContainsFunc(undone, func(c Call) bool { return c.Withdrawn != nil && c.Withdrawn.CallID == made.ID }) {
			t.Errorf("after /undo, %s is not withdrawn", made.ID)
		}
	}

	_, err = OpenCodeSessions(File{Path: "testdata/opencode.sql"})
	if err == nil || !strings.Contains(err.Error(), "name its opencode.db") {
		t.Errorf("for a file that is no database: %v", err)
	}
}

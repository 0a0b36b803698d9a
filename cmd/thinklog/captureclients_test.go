package main_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// sample returns what a real client wrote in two turns, as if that had been in h's working folder.
func (h home) sample(name string) string {
	content, err := os.ReadFile(filepath.Join("..", "internal", "transcripts", "testdata", name))
	check(h.t, err)
	return strings.ReplaceAll(string(content), "/src/shop", filepath.ToSlash(h.Work))
}

// wantCaptured checks the turns that hooks have recorded, and that an import would make the same entries.
func (h home) wantCaptured(client string, answers ...string) {
	h.t.Helper()
	turns := h.entries()
	if len(turns) != len(answers) {
		h.t.Fatalf("want %d turns, got %+v", len(answers), turns)
	}
	other := sqliteHome(h.t)
	other.User = h.User
	other.run("import", "--from", client, "--conclusions")
	imported := other.run("export", "--format", "jsonl", "--project", "shop")
	for i, turn := range turns {
		contains(h.t, turn.Thought, answers[i])
		contains(h.t, imported, turn.UID)
	}
}

// wantRetracted checks that the entry with this number, and no other, has been retracted.
func (h home) wantRetracted(number int) {
	h.t.Helper()
	var about []string
	entries := h.entries()
	for _, e := range entries {
		if e.Outcome == "retracted" {
			about = append(about, e.About...)
		}
	}
	if !slices.Equal(about, []string{entries[number-1].UID}) {
		h.t.Errorf("want #%d retracted, got %+v", number, entries)
	}
}

func TestCaptureWaitsForCopilotAndFollowsItsRewind(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("shop")
	h.repository("shop", "https://example.com/acme/shop.git")
	const name = ".copilot/session-state/s1/events.jsonl"
	whole := h.sample("copilot.jsonl")
	first, _, _ := strings.Cut(whole, `{"type":"session.resume"`)
	path := h.file(name, whole[:strings.LastIndex(whole, `{"type":"assistant.message"`)])
	written := h.file("written", whole)
	time.AfterFunc(100*time.Millisecond, func() { _ = os.Rename(written, path) }) // a failure shows as a missing answer
	silent(t, h.hook(args{"hook_event_name": "Stop", "session_id": "s1", "transcript_path": path, "cwd": h.Work}, "turn-end", "--client", "copilot"))
	h.wantCaptured("copilot", "Refunds become store credit", "Store credit is now a ledger row")

	h.file(name, first)
	h.hook(args{"hook_event_name": "SessionEnd", "session_id": "s1", "cwd": h.Work}, "turn-end", "--client", "copilot")
	h.wantRetracted(2)
}

func TestCaptureInOpenCode(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("shop")
	h.repository("shop", "https://example.com/acme/shop.git")
	db, err := sql.Open("sqlite", h.file(".local/share/opencode/opencode.db", ""))
	check(t, err)
	defer db.Close()
	_, err = db.Exec(h.sample("opencode.sql"))
	check(t, err)
	idle := args{"session_id": "ses_d2889d6cbffeid8tzH66Fn1Z0n", "cwd": h.Work}
	silent(t, h.hook(idle, "turn-end", "--client", "opencode"))
	h.wantCaptured("opencode", "Refunds become store credit", "Store credit is now a ledger row")

	other := newHome(t)
	other.hook(args{"session_id": idle["session_id"], "transcript_path": filepath.Join(h.User, ".local/share/opencode/opencode.db")}, "turn-end")
	if len(other.entries()) != 2 {
		t.Error("without --client, the database was not recognised")
	}

	// The request after /undo does this, and a hook of any other conversation notices.
	_, err = db.Exec("DELETE FROM message WHERE time_created > 1798911178000; UPDATE session SET time_updated = ?", time.Now().UnixMilli()+1)
	check(t, err)
	for range 20 { // each has little time for that
		if len(h.entries()) == 2 {
			h.hook(args{"cwd": h.Work}, "session-start")
		}
	}
	h.wantRetracted(2)
}

func TestCaptureInCursorWithoutAPath(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("shop")
	h.repository("shop", "https://example.com/acme/shop.git")
	said := func(role, text string) string {
		return fmt.Sprintf(`{"role":%q,"message":{"content":[{"type":"text","text":%q}]}}`+"\n", role, text)
	}
	name := ".cursor/projects/" + strings.NewReplacer("/", "-", `\`, "-", ":", "").Replace(h.Work) + "/agent-transcripts/c1/c1.jsonl"
	event := args{"conversation_id": "c1", "transcript_path": nil, "workspace_roots": []string{h.Work}}
	first := said("user", "<user_query>Which unit?</user_query>") + said("assistant", "Whole cents.")
	h.file(name, first+said("user", "<user_query>Where?</user_query>")+said("assistant", "In Redis."))
	silent(t, h.hook(event, "turn-end", "--client", "cursor"))
	h.wantCaptured("cursor", "Whole cents.", "In Redis.")

	h.file(name, first+said("user", "<user_query>In which table?</user_query>")+said("assistant", "The ledger."))
	h.hook(event, "turn-end", "--client", "cursor")
	h.wantRetracted(2)

	event["conversation_id"], event["text"] = "c2", "Transcripts are switched off."
	h.hook(event, "turn-end", "--client", "cursor")
	entries := h.entries()
	if last := entries[len(entries)-1]; !strings.Contains(last.Thought, "switched off") || last.Project != "shop" {
		t.Errorf("want the answer alone, got %+v", last)
	}
}

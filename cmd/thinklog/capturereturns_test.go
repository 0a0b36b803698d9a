package main_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// wantStanding checks the answers of the turns that a recall shows as neither retracted nor superseded.
func (h home) wantStanding(want ...string) {
	h.t.Helper()
	var got []string
	for hit := range strings.SplitSeq(h.run("recall", "totals", "--project", "shop", "--limit", "20"), "### ") {
		heading, text, _ := strings.Cut(hit, "\n")
		_, answer, isTurn := strings.Cut(text, "> Answered: ")
		if isTurn && !strings.Contains(heading, "retracted") && !strings.Contains(heading, "superseded") {
			got = append(got, strings.Fields(answer)[0])
		}
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		h.t.Fatalf("want %q to stand, got %q", want, got)
	}
}

// branch adds a turn that goes on from the one with the answer parent.
func (c liveChat) branch(parent, answer string) {
	for _, l := range [][4]string{{"user", answer + "?", parent, "totals"}, {"assistant", answer, answer + "?", answer}} {
		c.WriteString(encode(args{"type": l[0], "uuid": l[1], "parentUuid": l[2], "cwd": "/gone/shop", "message": args{"content": l[3]}}) + "\n")
	}
}

func TestARewindSparesOtherSessionsAndCanBeTakenBack(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c, fork := h.newLiveChat("chat"), h.newLiveChat("fork")
	c.branch("start", "a")
	c.branch("a", "b")
	c.end()
	fork.WriteString(c.String())
	fork.branch("a", "c")
	fork.end()
	h.wantStanding("a", "b", "c")

	c.branch("a", "d")
	c.end()
	h.file(".claude/projects/older/chat.jsonl", c.String())
	c.branch("b", "e")
	c.end()
	contains(t, h.importTurns(), "Imported 0 entries")
	h.wantStanding("a", "b", "c", "d", "e")

	c.branch("a", "f")
	c.end()
	contains(t, h.importTurns(), "Imported 0 entries")
	h.wantStanding("a", "c", "f")
}

func TestATurnThatWasCutCanComeBack(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	end := func(request, answer string) {
		const turn = `{"role":"user","message":{"content":%q}}` + "\n" + `{"role":"assistant","message":{"content":%q}}` + "\n"
		path := h.file("c.jsonl", fmt.Sprintf(turn, request, answer))
		h.hook(args{"session_id": "c", "transcript_path": path, "cwd": "/gone/shop"}, "turn-end", "--client", "cursor")
	}
	end("totals", "a")
	end("totals", "b")
	end("totals", "a")
	end("other totals", "c")
	end("totals", "a")
	h.wantStanding("a")
}

func TestASessionStaysInItsProject(t *testing.T) {
	t.Parallel()
	h := newHome(t).withGit()
	h.repository("shop", "https://example.com/acme/shop.git")
	h.git("shop", "worktree", "add", "../tax")
	event := func(kind string, data args) string { return encode(args{"type": kind, "data": data}) + "\n" }
	turn := event("user.message", args{"content": "go"}) + event("session.context_changed", args{"cwd": h.User}) + event("assistant.message", args{"content": "done"})
	chat := event("session.start", args{"sessionId": "s", "context": args{"cwd": filepath.Join(h.User, "tax")}}) + turn
	h.hook(args{"transcript_path": h.file("chat.jsonl", chat)}, "turn-end")
	h.git("shop", "worktree", "remove", "../tax")
	h.hook(args{"transcript_path": h.file("chat.jsonl", chat+turn)}, "turn-end")

	for i, git := range []args{{}, {"repository_url": "git@example.com:acme/shop.git"}, {"repository_url": "https://example.com/acme/docs.git"}, {"branch": "main"}} {
		line := func(kind string, payload args) string { return encode(args{"type": kind, "payload": payload}) + "\n" }
		request := line("event_msg", args{"type": "user_message", "message": "go"})
		start := line("session_meta", args{"id": fmt.Sprint(i), "cwd": filepath.Join(h.User, fmt.Sprint("shop-", i)), "git": git})
		h.file(fmt.Sprint(".codex/sessions/", i, ".jsonl"), start+request+line("turn_context", args{"cwd": "/gone/other"})+request)
	}
	h.run("import", "--from", "codex", "--conclusions")
	var got []string
	for _, e := range h.entries() {
		got = append(got, e.Project)
	}
	if strings.Join(got, " ") != "shop shop shop shop shop shop docs docs shop-3 shop-3" {
		t.Errorf("the turns are in %q", got)
	}
}

func TestShortIDsDoNotJoinConversations(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	for i, at := range [][2]string{{"/gone/a", "01"}, {"/gone/b", "01"}, {"/gone/a", "02"}, {"/gone/a", "01"}} { // the last is a fork of the first
		line := args{"type": "user", "uuid": "u1", "cwd": at[0], "timestamp": "2026-01-" + at[1] + "T09:00:00Z", "message": args{"content": "go"}}
		h.file(fmt.Sprint(".claude/projects/p/", i, ".jsonl"), encode(line)+"\n")
	}
	contains(t, h.importTurns(), "Imported 3 entries")
}

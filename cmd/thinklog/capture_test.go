package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// liveChat is a conversation of Claude Code whose hooks a test runs.
type liveChat struct {
	*claudeChat
	h home
}

func (h home) newLiveChat(session string) liveChat { return liveChat{newChat(session, 1), h} }

func (c liveChat) turn(request, answer string) {
	c.line("user", request)
	c.say(answer)
}

func (c liveChat) event() args {
	path := c.h.file(".claude/projects/shop/"+c.session+".jsonl", c.String())
	return args{"session_id": c.session, "cwd": "/gone/shop", "transcript_path": path, "prompt": "and now for something else"}
}

func (c liveChat) end() {
	c.h.t.Helper()
	silent(c.h.t, c.h.hook(c.event(), "turn-end"))
}

func (h home) wantTexts(want ...string) {
	h.t.Helper()
	var got []string
	for _, e := range h.entries() {
		if e.Thought != "" {
			got = append(got, strings.NewReplacer("Asked: ", "", "\n\nAnswered: ", " > ").Replace(e.Thought))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		h.t.Fatalf("(-want +got):\n%s", diff)
	}
}

func TestCaptureGivesWhatAnImportGives(t *testing.T) {
	t.Parallel()
	h, other := newHome(t), newHome(t)
	c := h.newLiveChat("chat")
	c.turn("Use password=hunter2222", "Noted")
	c.line("user", "Run it")
	c.line("assistant", []args{{"type": "tool_use", "id": "t", "name": "Bash", "input": args{"command": "make"}}})
	c.line("user", []args{{"type": "tool_result", "tool_use_id": "t", "is_error": true, "content": "a\nb\nerror: no rule\nfor all\nc\nd\ne\nf"}})
	c.WriteString(`{"type": "assistant", "mess`)
	c.end()
	h.wantTexts("Use password=[redacted: password] > Noted")
	c.WriteString(`age": {"content": "It fails"}}` + "\n")
	event := c.event()
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() { h.hook(event, "turn-end") })
	}
	both.Wait()
	c.line("user", "Stop hook feedback:\ntest it", "isMeta")
	c.say("Tested")
	c.end()
	h.wantTexts("Use password=[redacted: password] > Noted", "Run it > It fails\n\nFailed: make\nerror: no rule\nfor all\nd\ne\nf", "Answered: Tested")

	transcript := fmt.Sprint(event["transcript_path"])
	contains(t, h.run("import", "--from", "claude-code", "--conclusions"), "Imported 0 entries")
	other.run("import", "--from", "claude-code", "--conclusions", transcript)
	live := h.entries()
	for i, e := range other.entries() {
		if e.UID != live[i].UID || e.Thought != live[i].Thought {
			t.Errorf("entry %d differs", e.ID)
		}
	}
	h.run("erase", "--project", "shop", "--yes")
	c.end()
	h.run("import", "--from", "claude-code", "--conclusions")
	h.wantTexts()
}

func TestCaptureFollowsTheJournalAndTheTranscript(t *testing.T) {
	t.Parallel()
	h := newFileHome(t)
	c := h.newLiveChat("chat")
	c.turn("one", "1")
	c.turn("two", "2")
	c.line("user", "three")
	c.end()
	c.say("3")
	c.end()
	h.wantTexts("one > 1", "two > 2", "three", "three > 3")
	if h.entries()[3].Supersedes == nil {
		t.Error("the whole turn does not supersede its start")
	}
	h.run("erase", "4", "--yes")
	h.wantTexts("one > 1", "two > 2")
	files, _ := filepath.Glob(filepath.Join(h.Dir, "journal.db*"))
	for _, file := range files {
		check(t, os.Remove(file))
	}
	c.end()
	c.Reset()
	c.WriteString("\n")
	c.turn("four", "4")
	c.end()
	h.wantTexts("one > 1", "two > 2", "three > 3", "four > 4")

	c.WriteString(strings.Repeat(`{"type": "speech", "words": "in a new format"}`+"\n", 20))
	c.end()
	out, _ := h.Run("doctor")
	contains(t, out, "FAIL  capture: claude-code", "no new turn was understood")
}

func TestARewindRetractsWhatWasCaptured(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c := h.newLiveChat("chat")
	add := func(id, parent, kind string, content any) {
		c.WriteString(encode(args{"uuid": id, "parentUuid": parent, "type": kind, "cwd": "/gone/shop", "message": args{"content": content}}) + "\n")
	}
	add("1", "0", "user", "Hello")
	add("2", "1", "assistant", "Hi")
	add("3", "2", "user", "Cache it")
	add("4", "3", "assistant", []args{{"type": "tool_use", "id": "t", "name": "think", "input": args{"thought": "## Decision\nUse Redis"}}})
	add("5", "4", "assistant", "Cached")
	c.end()
	contains(t, h.run("import", "--from", "claude-code"), "Imported 1 entry")
	add("6", "2", "user", "Leave it")
	add("7", "6", "assistant", "Left")
	c.end()
	all := h.entries()
	var retracted []string
	for _, e := range all {
		if e.Outcome == "retracted" {
			retracted = append(retracted, e.About...)
		}
	}
	if !slices.Equal(retracted, []string{all[2].UID, all[1].UID}) {
		t.Errorf("retracted %v in %q", retracted, h.described())
	}
	mate, folder := newHome(t), t.TempDir()
	h.run("sync", folder)
	mate.run("sync", folder)
	shared := mate.run("export", "--format", "jsonl")
	contains(t, shared, "Use Redis", `"outcome":"retracted"`)
	lacks(t, shared, `"kind":"turn"`)
	h.run("verify")
}

func TestOtherHooksCatchUpOnlyWithConsent(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c := h.newLiveChat("crashed")
	c.turn("one", "1")
	h.hook(c.event(), "prompt", "--client", "claude-code")
	h.wantTexts()
	h.run("setup", "claude-code", "--hooks")
	h.hook(c.event(), "prompt", "--client", "claude-code")
	c.turn("two", "2")
	c.line("user", "under way")
	c.event()
	h.hook(args{"session_id": "next"}, "session-start")
	h.wantTexts("one > 1", "two > 2")
	h.run("setup", "claude-code", "--no-capture")
	c.say("3")
	h.hook(c.event(), "prompt", "--client", "claude-code")
	h.wantTexts("one > 1", "two > 2")
}

func TestWhatIsSaidWhileCaptureIsOffStaysOut(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c := h.newLiveChat("chat")
	c.turn("one", "1")
	c.end()
	h.run("capture", "off", "--project", "/gone/shop")
	h.run("erase", "--project", "shop", "--yes")
	c.turn("private", "2")
	c.end()
	c.turn("private, and no hook ran", "3")
	c.event()
	contains(t, h.run("import", "--from", "claude-code", "--conclusions"), "Imported 0 entries", "capture off")
	h.run("capture", "on", "--project", "/gone/shop")
	c.turn("private to a process", "4")
	c.h.Env = []string{"THINKLOG_CAPTURE=off"}
	c.end()
	c.h.Env = nil
	c.turn("five", "5")
	c.end()
	h.run("import", "--from", "claude-code", "--conclusions")
	h.wantTexts("five > 5")
}

func TestTurnsOfWorktreesAreOfOneProject(t *testing.T) {
	t.Parallel()
	h := newHome(t).withGit()
	h.repository("shop", "")
	h.git("shop", "branch", "refunds")
	h.git("apart", "init", "--separate-git-dir", filepath.Join(h.User, "store.git"))
	h.git("apart", "commit", "--allow-empty", "-m", "start")
	h.git("apart", "worktree", "add", "../second")
	var want []string
	for i, dir := range []string{"shop/.claude/worktrees/x", "shop/.worktrees/x", "shop-refunds", "shop.worktrees/k", "shop/worktrees/q", "apart", "second"} {
		dir = filepath.Join(h.User, dir)
		line := func(kind, cwd string, content any) string {
			return encode(args{"uuid": fmt.Sprint(kind, i), "type": kind, "cwd": cwd, "gitBranch": "refunds", "message": args{"content": content}}) + "\n"
		}
		edit := []args{{"type": "tool_use", "id": fmt.Sprint(i), "name": "Edit", "input": args{"file_path": filepath.Join(dir, "app", "a.go")}}}
		h.file(fmt.Sprint(".claude/projects/p/", i, ".jsonl"), line("user", dir, "edit")+line("assistant", "/gone/elsewhere", edit))
		want = append(want, []string{"shop", "apart"}[i/5]+" turn[] [app/a.go] Asked: edit")
	}
	h.run("import", "--from", "claude-code", "--conclusions")
	if diff := cmp.Diff(want, h.described()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestConclusionsOfFormat2AreNeitherDoubledNorBroughtBack(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	old := h.byFormat2Release()
	c := h.newLiveChat("chat")
	c.turn("Should the totals be kept in the ledger?", "Yes. Shall I?")
	for _, request := range []string{"do it", "Now rename the ledger's table"} {
		c.line("user", request)
		c.use("Edit", args{"file_path": "/gone/shop/a.go"}, "ok")
		c.say("Done")
	}
	c.turn("Thanks", "Welcome")
	c.event()
	old.run("import", "--from", "claude-code", "--conclusions")
	old.run("erase", "1", "--yes")
	c.end()
	h.wantTexts("Request: Now rename the ledger's table\n\nDone", "Thanks > Welcome")
}

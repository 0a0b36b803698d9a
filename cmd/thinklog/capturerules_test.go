package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func (h home) importTurns(paths ...string) string {
	h.t.Helper()
	return h.run(append([]string{"import", "--from", "claude-code", "--conclusions"}, paths...)...)
}

func TestAProcessWithCaptureOffKeepsOutOnlyItsOwnTurns(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	off := h
	off.Env = []string{"THINKLOG_CAPTURE=off"}
	c := h.newLiveChat("chat")
	c.turn("earlier", "1")
	off.hook(c.event(), "prompt")
	c.line("user", "private")
	c.use("ExitPlanMode", args{"plan": "A private plan"}, "ok")
	c.say("2")
	c.event()
	off.importTurns()
	h.importTurns()
	h.wantTexts("earlier > 1")

	h.hook(c.event(), "session-start")
	c.line("user", "A summary of what is private", "isCompactSummary")
	c.turn("later", "3")
	c.end()
	h.file(".claude/projects/shop/fork.jsonl", strings.ReplaceAll(c.String(), `"sessionId":"chat"`, `"sessionId":"fork"`))

	resumed := h.newLiveChat("resumed")
	resumed.turn("last month", "4")
	resumed.at = resumed.at.Add(30 * 24 * time.Hour)
	resumed.turn("private too", "5")
	off.hook(resumed.event(), "turn-end")
	h.importTurns()
	h.wantTexts("earlier > 1", "later > 3", "last month > 4")
}

func TestTurnsWithOneIdAreKeptApart(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	line := func(kind, text string) string {
		return encode(args{"uuid": kind, "type": kind, "cwd": "/gone/shop", "message": args{"content": text}}) + "\n"
	}
	var paths []string
	end := func(session, content string) {
		paths = append(paths, h.file(session+"/transcript.jsonl", content))
		h.hook(args{"session_id": session, "transcript_path": paths[len(paths)-1]}, "turn-end")
	}
	end("a", line("user", "cents")+line("assistant", "yes"))
	end("b", line("user", "tabs")+line("assistant", "yes"))
	end("c", line("user", "tabs")+line("assistant", "no"))
	end("c", line("user", "tabs")+line("assistant", "no")+line("assistant", "never"))
	contains(t, h.importTurns(paths...), "Imported 0 entries")
	h.wantTexts("cents > yes", "tabs > yes", "tabs > no", "tabs > no\n\nnever")
	for i, e := range h.entries() {
		if (e.Supersedes != nil) != (i == 3) {
			t.Errorf("entry %d supersedes %v", e.ID, e.Supersedes)
		}
	}
}

func TestAPlanDoesNotHideItsTurn(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	const line = `{"type":"response_item","payload":{"type":"message","id":%[1]q,"role":%[1]q,"content":%q}}` + "\n"
	rollout := fmt.Sprintf(line, "user", "Plan it") + fmt.Sprintf(line, "assistant", "<proposed_plan>Cents</proposed_plan>")
	h.run("import", "--from", "codex", "--conclusions", h.file("rollout.jsonl", rollout))
	h.wantTexts("Cents", "Plan it > Cents")
}

func TestAnImportTellsACutFromAnOlderCopy(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	importOf := func(requests ...string) {
		content := `{"type":"session.start","data":{"sessionId":"s"}}` + "\n"
		for _, request := range requests {
			content += fmt.Sprintf(`{"type":"user.message","data":{"content":%q}}`+"\n"+`{"type":"assistant.message","data":{"content":"done"}}`+"\n", request)
		}
		h.run("import", "--from", "copilot", "--conclusions", h.file("events.jsonl", content))
	}
	importOf("a", "b", "c")
	importOf("a")
	importOf("a", "b", "d")
	importOf("a", "b", "c")
	h.wantRetracted(3)
}

func TestARewindRetractsAConclusionOfFormat2(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	old := h.byFormat2Release()
	c := h.newLiveChat("chat")
	add := func(id, parent, kind string, content any) {
		c.WriteString(encode(args{"uuid": id, "parentUuid": parent, "type": kind, "cwd": "/gone/shop", "message": args{"content": content}}) + "\n")
	}
	add("1", "0", "user", "Hello")
	add("2", "1", "assistant", "Hi")
	add("3", "2", "user", "Keep the totals as floats from now on")
	add("4", "3", "assistant", []args{{"type": "tool_use", "id": "t", "name": "Edit", "input": args{"file_path": "/gone/shop/a.go"}}})
	add("5", "4", "assistant", []args{{"type": "text", "text": "They are floats"}})
	c.event()
	old.importTurns()
	add("6", "2", "user", "Keep cents")
	c.end()
	h.wantRetracted(1)
}

func TestErasingCoversATurnsPlanAndSparesWhatIsPending(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("setup", "claude-code", "--hooks")
	c, crashed := h.newLiveChat("chat"), h.newLiveChat("crashed")
	c.line("user", "Plan it")
	c.use("ExitPlanMode", args{"plan": "The plan"}, "ok")
	c.say("Planned")
	c.end()
	c.line("user", "The summary", "isCompactSummary")
	c.event()
	crashed.line("user", "under way")
	h.hook(crashed.event(), "prompt", "--client", "claude-code")
	h.run("erase", "1", "--yes")
	crashed.say("done")
	crashed.event()
	h.hook(args{"session_id": "next"}, "session-start")
	contains(t, h.importTurns(), "Imported 0 entries")
	h.wantTexts("under way > done")
}

func TestDoctorSaysWhetherTheLastTurnWasRecorded(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c := h.newLiveChat("chat")
	wantAfter := func(answer, want string) {
		t.Helper()
		event := c.event()
		event["last_assistant_message"] = answer
		h.hook(event, "turn-end")
		out, _ := h.Run("doctor")
		contains(t, out, want)
	}
	c.WriteString("no JSON")
	wantAfter("", "FAIL  capture")
	contains(t, h.importTurns(), "No request was understood")
	c.WriteString("\n")
	c.turn("one", "1")
	c.end()
	c.line("system", strings.Repeat("x", 600))
	wantAfter("1", "ok    capture")
	wantAfter("2", "FAIL  capture")

	saved, _ := filepath.Glob(filepath.Join(h.Dir, "bookmarks", "*.bookmark"))
	check(t, os.Remove(saved[0]))
	check(t, os.MkdirAll(filepath.Join(saved[0], "in the way"), 0o700))
	end := h.Command("hook", "turn-end")
	end.Stdin = strings.NewReader(encode(c.event()))
	check(t, end.Run())
	out, _ := h.Run("doctor")
	contains(t, out, "could not write")
}

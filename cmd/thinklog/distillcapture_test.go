package main_test

import (
	"testing"

	"github.com/thinklog/thinklog/engine"
)

func TestHooksDoNothingWhileDistilling(t *testing.T) {
	h := shopWithPast(t)
	c := h.newLiveChat("chat")
	c.turn("Where do we keep invoice totals?", "In process")
	event := c.event()
	event["cwd"], event["compact_summary"] = h.Work, "So far"
	before := len(h.entries())

	distilling := h
	distilling.Env = []string{"THINKLOG_DISTILLING=1"}
	for _, name := range []string{"session-start", "subagent-start", "prompt", "pre-edit", "tool-failed", "turn-end", "post-compact"} {
		silent(t, distilling.hook(event, name, "--client", "claude-code"))
	}
	if len(h.entries()) != before {
		t.Fatalf("a hook has recorded something: %+v", h.entries()[before:])
	}

	contains(t, h.hook(event, "session-start"), "thinklog has these records")
	h.hook(event, "turn-end")
	contains(t, h.entries()[before].Thought, "Where do we keep invoice totals?")
}

// A client may keep the variable from its hooks.
func TestCallForDistillingIsNotCapturedOrImported(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c := h.newLiveChat("chat")
	c.turn(engine.DistillMark+"\nRead this conversation", `{"thoughts": []}`)
	event := c.event()
	event["last_assistant_message"] = `{"thoughts": []}`
	silent(t, h.hook(event, "turn-end"))
	out, _ := h.Run("doctor") // it fails, since no client is set up
	contains(t, out, "journal")
	lacks(t, out, "was not recorded")
	out = h.run("import", "--from", "claude-code", "--conclusions", "--reasoning")
	contains(t, out, "Imported 0 entries")
	lacks(t, out, "understood")
	h.wantTexts()
}

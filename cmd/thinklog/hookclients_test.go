package main_test

import (
	"maps"
	"testing"
)

// Like the other tests of hooks, this one is not parallel.
func TestOnlyAClientsOwnHookCapturesItsTurn(t *testing.T) {
	h := newHome(t).in("shop")
	h.run("setup", "claude-code", "--hooks")
	c := newChat("chat", 1)
	c.line("user", "Refunds become store credit.")
	c.say("Agreed.")
	transcript := h.file("chats/chat.jsonl", c.String())
	event := func(fields args) args {
		maps.Copy(fields, args{"session_id": "chat", "cwd": h.Work, "transcript_path": transcript})
		return fields
	}
	for _, marks := range []args{{"cursor_version": "3.1"}, {"timestamp": "2027-01-02T10:00:00Z"}} {
		silent(t, h.hook(event(marks), "session-start", "--client", "claude-code"))
		silent(t, h.hook(event(marks), "turn-end", "--client", "claude-code"))
	}
	silent(t, h.hook(event(args{"agent_id": "a subagent"}), "turn-end", "--client", "claude-code"))
	if got := h.described(); got != nil {
		t.Fatalf("recorded %q", got)
	}
	silent(t, h.hook(event(args{}), "turn-end", "--client", "claude-code"))
	if got := h.described(); len(got) != 1 {
		t.Errorf("recorded %q", got)
	}
}

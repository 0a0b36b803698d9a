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
	const stamp = "2027-01-02T10:00:00Z"
	vsCodes := h.file("chats/vscode.jsonl", `{"type":"session.start"}`+"\n"+`{"type":"user.message","data":{"content":"Hello"}}`+"\n")
	for _, others := range []args{event(args{"cursor_version": "3.1"}), {"timestamp": stamp, "cwd": h.Work, "transcript_path": vsCodes}} {
		silent(t, h.hook(others, "session-start", "--client", "claude-code"))
		silent(t, h.hook(others, "turn-end", "--client", "claude-code"))
	}
	silent(t, h.hook(event(args{"agent_id": "a subagent"}), "turn-end", "--client", "claude-code"))
	if got := h.described(); got != nil {
		t.Fatalf("recorded %q", got)
	}
	silent(t, h.hook(event(args{"timestamp": stamp}), "turn-end", "--client", "claude-code"))
	if got := h.described(); len(got) != 1 {
		t.Errorf("recorded %q", got)
	}
}

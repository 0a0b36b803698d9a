package cli

import (
	"context"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
	"github.com/thinklog/thinklog/engine"
)

// listener returns the caller for whom the hooks choose what to say. Without a client, nothing counts as loaded by it.
// A subagent has no session, since it has none of the context in which its parent and its siblings wrote there.
func listener(c engine.Caller, client string, event hooks.Event) engine.Caller {
	c.Client = client
	if event.Agent != "" {
		c.Session = ""
	}
	return c
}

// hookBrief returns what a conversation or a subagent is told when it starts: the brief or, if it still has that, what has changed since.
func hookBrief(ctx context.Context, e *engine.Engine, c engine.Caller, hook string, state hooks.State, event hooks.Event) (string, error) {
	var told engine.Told
	// A subagent that starts again was resumed. OpenCode has the brief in the system prompt, which a conversation does not keep.
	if (event.Resumed || event.Agent != "") && c.Client != hooks.OpenCode {
		told = state.Told(event)
	}
	text, told, err := e.BriefAfter(ctx, c, hook, told)
	if err == nil {
		state.MarkBriefed(event, told)
	}
	return text, err
}

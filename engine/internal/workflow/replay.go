package workflow

import (
	"github.com/thinklog/thinklog/store"
)

// Replay returns the state after a workflow's entries, of which there must be some. It reads only their envelopes.
func Replay(entries []store.Entry) State {
	state := Start(entries[0].Stage, entries[0].Number)
	for i := range entries {
		state = state.Apply(entries[i].Transition)
	}
	return state
}

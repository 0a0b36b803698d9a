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

// IsChoice reports whether e is the step in which a workflow chose its approach.
func IsChoice(e *store.Entry) bool { return e.Decision && e.Stage == SimplicityEvaluation }

// ReplacedChoices finds the choices that a workflow went back on, with or without asking. It maps
// the number of each to that of the next choice or, until there is one, of the step that went back.
func ReplacedChoices(entries []store.Entry) map[int64]int64 {
	replaced, state := map[int64]int64{}, Start(entries[0].Stage, entries[0].Number)
	var current, abandoned []int64
	for i := range entries {
		e := &entries[i]
		if e.Status == LoopbackAccepted || state.WentBackUnasked(e.Transition) {
			for _, seq := range current {
				replaced[seq] = e.Seq
			}
			current, abandoned = nil, append(abandoned, current...)
		}
		if IsChoice(e) {
			for _, seq := range abandoned {
				replaced[seq] = e.Seq
			}
			current, abandoned = append(current, e.Seq), nil
		}
		state = state.Apply(e.Transition)
	}
	return replaced
}

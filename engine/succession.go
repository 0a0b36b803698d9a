package engine

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// replacements returns what supersedes e or, since identical thoughts count as one,
// a copy of it. A workflow's choice is also replaced when the workflow loops back.
func (v *visit) replacements(e *store.Entry) ([]store.Entry, error) {
	if newer, err := v.r.Replacements(e); len(newer) > 0 || err != nil {
		return newer, err
	}
	if !e.Decision || e.Stage != workflow.SimplicityEvaluation {
		return v.r.ReplacementsOfCopies(e)
	}
	later, err := v.r.Entries(store.Filter{Workflow: e.Workflow, After: e.Seq})
	loopback := slices.IndexFunc(later, func(s store.Entry) bool { return s.Status == workflow.LoopbackAccepted })
	if loopback < 0 {
		return nil, err
	}
	// Until there is a new choice, the loopback's reason is the last word.
	later = later[loopback:]
	next := max(slices.IndexFunc(later, func(s store.Entry) bool { return s.Decision && s.Stage == e.Stage }), 0)
	return later[next : next+1], nil
}

// unreplaced returns those of the entries that nothing supersedes.
func (v *visit) unreplaced(entries []store.Entry) ([]store.Entry, error) {
	var kept []store.Entry
	for _, e := range entries {
		newer, err := v.replacements(&e)
		if err != nil {
			return nil, err
		}
		if len(newer) == 0 {
			kept = append(kept, e)
		}
	}
	return kept, nil
}

// outcomeOf returns, for a step, the entry that says what came of its workflow: what
// blocked it, or else its last decision. Any other entry stands for itself.
func (v *visit) outcomeOf(e store.Entry) (store.Entry, error) {
	if e.Workflow.IsZero() {
		return e, nil
	}
	w, err := v.r.Workflow(e.Workflow)
	if err != nil {
		return e, err
	}
	f := store.Filter{Workflow: e.Workflow, Recallable: true, Decisions: w.Status != workflow.Blocked, Newest: true, Limit: 1}
	outcomes, err := v.r.Entries(f)
	if len(outcomes) == 0 {
		return e, err
	}
	return outcomes[0], nil
}

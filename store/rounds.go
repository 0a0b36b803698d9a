package store

import "cmp"

// round is one pass of a workflow through choosing and implementing. It ends when the workflow goes back.
type round struct {
	// choices has more than one step if the evaluation was added to. They count as one choice.
	choices []*node
	// steps is the choices, and the steps that carried them out.
	steps []*node
	// replacedBy is the first choice of the next round or, until there is one, the step that went back. It is nil while the round lasts.
	replacedBy *node
}

// rounds is those of one workflow that have a choice, by each of their steps.
type rounds map[*node]*round

// roundOf returns the round that n is a step of, or nil.
func (g *graph) roundOf(n *node) *round { return g.roundsOf(n.workflow)[n] }

// roundsOf reads the whole workflow, the first time that it is asked for.
func (g *graph) roundsOf(workflow ID) rounds {
	all, known := g.rounds[workflow]
	if known || workflow.IsZero() {
		return all
	}
	steps, err := g.r.Steps(workflow)
	g.err = cmp.Or(g.err, unlessDamaged(err))
	all = rounds{}
	g.rounds[workflow] = all
	var progress Progress
	var last *round
	for i := range steps {
		e := &steps[i]
		n := g.add(e)
		lasts := last != nil && last.replacedBy == nil
		if lasts && e.Kind == Step && e.Stage == Implementation {
			last.steps, all[n] = append(last.steps, n), last
		}
		if lasts && progress.WentBack(e.Transition) {
			last.replacedBy, lasts = n, false
		}
		if n.isChoice {
			if !lasts {
				if last != nil {
					last.replacedBy = n
				}
				last = new(round)
			}
			last.choices, last.steps, all[n] = append(last.choices, n), append(last.steps, n), last
		}
		progress = progress.After(e.Transition)
	}
	return all
}

// choiceOf returns the round in which n is a choice. For any other entry, it returns a round of n alone.
func (g *graph) choiceOf(n *node) *round {
	if n.isChoice && g.roundOf(n) != nil {
		return g.roundOf(n)
	}
	return &round{choices: []*node{n}, steps: []*node{n}}
}

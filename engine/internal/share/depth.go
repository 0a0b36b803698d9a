package share

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/store"
)

// Chooser finds the entries of a rule's Depth, within one snapshot.
type Chooser struct {
	rule         Rule
	s            *entry.Snapshot
	part         *entry.Part
	chosen, held func(seq int64) bool
}

// Chooser needs to know what was chosen before, and what the target has. A pin, or an erased or distilled entry, may no longer
// say that it lasted, but if it is one of those, what replaces it or takes it back must still follow it.
func (r Rule) Chooser(j *store.Reader, chosen, held func(seq int64) bool) *Chooser {
	s := entry.Whole(j)
	starts := func(e *store.Entry) bool {
		mayHaveLasted := e.Erased || e.Distilled || e.Standing.NotedIn != 0 || e.Linked(store.LinkPins) != nil
		if e.IsDecision() && !entry.TakenBack(e) || e.Standing.Role == store.Decision && entry.Lasts(e) || mayHaveLasted && (chosen(e.Seq) || held(e.Seq)) {
			return true
		}
		return r.Depth != Decisions && (!e.Workflow.IsZero() || entry.Lasts(e) || r.Private && entry.KindOf(e.Kind).Private)
	}
	part := entry.NewPart(s, starts)
	part.WithPinned = r.Depth != Decisions
	return &Chooser{r, s, part, chosen, held}
}

// Choose returns those of the entries that go, and the earlier ones that go because of them, such as the steps that led to a decision.
func (c *Chooser) Choose(seqs []int64) (found []int64, err error) {
	seen := map[int64]bool{}
	for queue := slices.Clone(seqs); len(queue) > 0; queue = queue[1:] {
		seq := queue[0]
		if seen[seq] || c.chosen(seq) {
			continue
		}
		seen[seq] = true
		goes, err := c.goes(seq)
		if err != nil {
			return nil, err
		}
		if !goes {
			continue
		}
		found = append(found, seq)
		around, err := c.part.Around(seq)
		if err != nil {
			return nil, err
		}
		queue = append(queue, around...)
	}
	return found, nil
}

func (c *Chooser) goes(seq int64) (bool, error) {
	e, err := c.s.Entry(seq)
	if err != nil || !c.rule.takes(entry.KindOf(e.Kind)) || entry.TakenBack(e) && !c.held(seq) {
		return false, err
	}
	return c.part.Has(seq)
}

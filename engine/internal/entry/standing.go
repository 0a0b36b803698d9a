package entry

import (
	"cmp"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// Standing is what the journal stores of an entry's standing, with what a reader is told of its end.
type Standing struct {
	store.Standing
	// Ending says who ended it and when, as in "retracted by ann on 2026-03-25". It is "" if it stands, or if its own writer ended it.
	Ending string
	record.Fit
	Pinned bool
}

// Standing is for showing. To decide anything, e.Standing is enough.
func (s *Snapshot) Standing(e *store.Entry) (Standing, error) {
	ending, endingErr := s.ending(e)
	fit, fitErr := s.Fit(e)
	pinned, err := s.IsPinned(e)
	return Standing{e.Standing, ending, fit, pinned}, cmp.Or(endingErr, fitErr, err)
}

// Replacements follows the chains of e's replacements to their ends. It returns the latest first.
func (s *Snapshot) Replacements(e *store.Entry) ([]*store.Entry, error) {
	found, seen := []*store.Entry{e}, map[int64]bool{e.Seq: true}
	for i := 0; i < len(found); i++ {
		for _, seq := range found[i].Standing.SupersededBy {
			if seen[seq] {
				continue
			}
			next, err := s.Entry(seq)
			if err != nil {
				return nil, err
			}
			if next.Seq != 0 {
				seen[seq], found = true, append(found, next)
			}
		}
	}
	slices.SortFunc(found[1:], func(a, b *store.Entry) int { return store.ByTime(b, a) })
	return found[1:], nil
}

// Superseded reports whether anything replaces e.
func Superseded(e *store.Entry) bool { return len(e.Standing.SupersededBy) > 0 }

// Versions returns the entries that the one with this number replaces or is replaced by. It also has those that were to replace it and were retracted.
func (s *Snapshot) Versions(seq int64) ([]int64, error) {
	e, err := s.Entry(seq)
	if err != nil {
		return nil, err
	}
	versions := slices.Concat(e.Standing.Replaces, e.Standing.SupersededBy)
	linking, err := s.Journal.LinkedFrom(e)
	for _, holder := range linking {
		newer, err := s.Source(holder)
		if err != nil {
			return nil, err
		}
		if slices.Contains(s.entries[newer].Standing.Replaces, seq) {
			versions = append(versions, newer)
		}
	}
	if err != nil || e.Workflow.IsZero() {
		return versions, err
	}
	steps, err := s.Steps(e.Workflow) // a step replaces a choice without a link, by going back on it
	for i := range steps {
		if slices.Contains(steps[i].Standing.SupersededBy, seq) {
			versions = append(versions, steps[i].Seq)
		}
	}
	return versions, err
}

// Conclusion returns, for a step, the entry that says what came of its workflow: what
// blocked it, or else its last decision, unless it went back on that.
// Otherwise, and for any other entry, it returns e.
func (s *Snapshot) Conclusion(e *store.Entry) (*store.Entry, error) {
	if e.Workflow.IsZero() {
		return e, nil
	}
	w, err := s.Journal.Workflow(e.Workflow)
	if err != nil {
		return e, err
	}
	found, err := s.Entries(OnlyRecallable(store.Filter{Workflow: e.Workflow, Decisions: w.Status != workflow.Blocked, Newest: true, Limit: 1}))
	if len(found) == 0 {
		return e, err
	}
	last := found[0]
	if !Superseded(last) {
		return last, nil
	}
	replacement, err := s.Entry(last.Standing.ReplacedIn)
	if err != nil || replacement.Workflow == e.Workflow {
		return e, err
	}
	return last, nil
}

package recall

import (
	"cmp"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// eachLatest calls visit with the entries within f, the latest first, until it returns false. Entries that are dated in the future come last.
// Identical thoughts count once, and it returns how many it passed over for that.
func (r *Reader) eachLatest(f store.Filter, firstPage int, visit func(*store.Entry) bool) (copies int, err error) {
	f = entry.OnlyRecallable(f)
	past, future, horizon := f, f, r.Scope.Now.Add(store.ClockSlack)
	if f.Until.IsZero() || f.Until.After(horizon) {
		past.Until = horizon
	}
	if f.Since.Before(horizon) {
		future.Since = horizon
	}
	seen := map[int64]bool{}
	for _, f := range []store.Filter{past, future} {
		f.Newest, f.Limit = true, firstPage
		for copies < maxCopies {
			page, err := r.Entries(f)
			if err != nil {
				return 0, err
			}
			for _, e := range page {
				digest := store.Digest(entry.Document(e).Text)
				if seen[digest] {
					copies++
					continue
				}
				seen[digest] = true
				if !visit(e) {
					return copies, nil
				}
			}
			if len(page) < f.Limit {
				break
			}
			f.Offset, f.Limit = f.Offset+f.Limit, 2*f.Limit
		}
	}
	return copies, nil
}

// maxCopies bounds the time that a list spends on an agent that wrote the same thought over and over.
const maxCopies = 5000

// latest returns the n latest entries within f. Turns and commits only fill the places that thoughts leave.
func (r *Reader) latest(f store.Filter, n int) (found []*store.Entry, err error) {
	thoughts, captured := f, f
	thoughts.NotKinds = slices.Concat(f.NotKinds, entry.KindsThat(func(k entry.Kind) bool { return k.Captured }))
	captured.NotKinds = slices.Concat(f.NotKinds, entry.KindsThat(func(k entry.Kind) bool { return !k.Captured }))
	captured.Projects = []store.ID{r.ownProject(f)}
	for _, f := range []store.Filter{thoughts, captured} {
		if len(found) == n || err != nil {
			break
		}
		_, err = r.eachLatest(f, n, func(e *store.Entry) bool {
			if !isBookkeeping(e) {
				found = append(found, e)
			}
			return len(found) < n
		})
	}
	return found, err
}

// holding returns the n latest entries within f that hold as a role.
func (r *Reader) holding(role store.Role, f store.Filter, n int) ([]*store.Entry, error) {
	f.Holds = role
	restored, restoredErr := r.restored(f, comparedReplacements)
	found, err := r.latest(f, n)
	if len(restored) > 0 {
		found = append(found, restored...)
		slices.SortStableFunc(found, func(a, b *store.Entry) int { return store.ByTime(b, a) })
	}
	return found[:min(len(found), n)], cmp.Or(restoredErr, err)
}

// lastSteps returns the last step of each workflow that which selects.
func (r *Reader) lastSteps(which store.WorkflowFilter) (steps []*store.Entry, err error) {
	workflows, err := r.Journal.Workflows(which)
	for _, w := range workflows {
		step, err := r.Entry(w.LastStep)
		if err != nil {
			return nil, err
		}
		if entry.Recallable(step) {
			steps = append(steps, step)
		}
	}
	return steps, err
}

// onTopic returns what answers a general question.
func (r *Reader) onTopic(t topic, f store.Filter, n int) ([]*store.Entry, error) {
	switch t {
	case blockedWork:
		return r.lastSteps(store.WorkflowFilter{Within: f, Status: workflow.Blocked, Limit: n})
	case openWork:
		questions, err := r.holding(store.Question, f, n)
		if err != nil {
			return nil, err
		}
		steps, err := r.lastSteps(store.WorkflowFilter{Within: f, Open: true, Limit: n})
		return append(questions, steps...), err
	case deadEnds:
		return r.holding(store.DeadEnd, f, n)
	case rules:
		return r.holding(store.Rule, f, n)
	case decisions:
		return r.holding(store.Decision, f, n)
	default:
		return r.latest(f, n)
	}
}

package recall

import (
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// maxPassed bounds how far back a list looks for entries that belong in it.
const maxPassed = 5000

// eachLatest calls visit with the entries within f, the latest first, until it returns false.
// Copies count once, and entries that are dated in the future come last.
func (r *Reader) eachLatest(f store.Filter, firstPage int, visit func(*store.Entry) (bool, error)) error {
	past, future, horizon := f, f, r.Scope.Now.Add(entry.ClockSlack)
	if f.Until.IsZero() || f.Until.After(horizon) {
		past.Until = horizon
	}
	if f.Since.Before(horizon) {
		future.Since = horizon
	}
	seen := map[int64]bool{}
	for _, f := range []store.Filter{past, future} {
		for f.Newest, f.Limit = true, firstPage; f.Offset < maxPassed; f.Offset, f.Limit = f.Offset+f.Limit, entry.PageSize {
			page, err := r.Journal.Entries(f)
			if err != nil {
				return err
			}
			for i := range page {
				r.Remember(&page[i])
				// Reports such as "It failed." are the same in words only.
				if digest := store.Digest(entry.Document(&page[i]).Text); !seen[digest] || f.HasLink != "" {
					seen[digest] = true
					if more, err := visit(&page[i]); !more || err != nil {
						return err
					}
				}
			}
			if len(page) < f.Limit {
				break
			}
		}
	}
	return nil
}

// latest returns the n latest entries within f whose standing keep accepts. With nil, it accepts all.
func (r *Reader) latest(f store.Filter, n int, keep func(entry.Standing) bool) (found []*store.Entry, err error) {
	err = r.eachLatest(entry.OnlyRecallable(f), 2*n, func(e *store.Entry) (bool, error) {
		if keep != nil {
			if st, err := r.Standing(e); err != nil || !keep(st) {
				return true, err
			}
		}
		found = append(found, e)
		return len(found) < n, nil
	})
	return found, err
}

// The lists below hold up to n entries within f, the latest first.

func (r *Reader) standingDecisions(f store.Filter, n int) ([]*store.Entry, error) {
	f.Decisions = true
	return r.latest(f, n, entry.Standing.Stands)
}

func (r *Reader) rules(f store.Filter, n int) ([]*store.Entry, error) {
	f.Tag = entry.RuleTag
	return r.latest(f, n, ruleHolds)
}

// ruleHolds until the rule is superseded or retracted. That it was broken or did not help does not end it.
func ruleHolds(st entry.Standing) bool {
	return len(st.SupersededBy) == 0 && st.Outcome != record.Retracted
}

func (r *Reader) openQuestions(f store.Filter, n int) ([]*store.Entry, error) {
	f.Tag = entry.QuestionTag
	return r.latest(f, n, func(st entry.Standing) bool { return len(st.SupersededBy)+len(st.ReportedIn) == 0 })
}

// deadEnds returns the thoughts that failed or were retracted, in the order of the reports that say so. f applies to those reports.
func (r *Reader) deadEnds(f store.Filter, n int) (found []*store.Entry, err error) {
	f.HasLink, f.WithText = store.LinkAbout, false // an erased report keeps its outcome
	err = r.eachLatest(f, 2*n, func(report *store.Entry) (bool, error) {
		if !(entry.Standing{Outcome: report.Outcome}).DeadEnd() {
			return true, nil
		}
		described, err := r.Describe(report)
		for _, seq := range described.AboutIDs {
			e, err := r.Entry(seq)
			if err != nil {
				return false, err
			}
			if st, err := r.Standing(e); err != nil {
				return false, err
			} else if st.OutcomeIn == report.Seq && entry.Recallable(e) {
				found = append(found, e)
			}
		}
		return len(found) < n, err
	})
	return found, err
}

// lastSteps returns the last step of each workflow within f that which selects.
func (r *Reader) lastSteps(f store.Filter, which store.WorkflowFilter) (steps []*store.Entry, err error) {
	workflows, err := r.Journal.Workflows(scope.ForWorkflows(f, which))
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
		return r.lastSteps(f, store.WorkflowFilter{Status: workflow.Blocked, Limit: n})
	case openWork:
		questions, err := r.openQuestions(f, n)
		if err != nil {
			return nil, err
		}
		steps, err := r.lastSteps(f, store.WorkflowFilter{Open: true, Limit: n})
		return append(questions, steps...), err
	case deadEnds:
		return r.deadEnds(f, n)
	case rules:
		return r.rules(f, n)
	case decisions:
		return r.standingDecisions(f, n)
	default:
		return r.latest(f, n, nil)
	}
}

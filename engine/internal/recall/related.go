package recall

import (
	"cmp"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/engine/internal/subject"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

const maxRelated = 3

// Precedent is an earlier entry that bears on what the caller is writing.
type Precedent struct {
	*store.Entry
	entry.Standing
	Why *store.Entry // for a dead end, the thought that says so
}

// RelateThought returns what other sessions of its project have said on the matter of a new thought, and any dead end on it.
// It also returns the standing thought that the new one may be reversing, or nil.
func (r *Reader) RelateThought(e *store.Entry) (related []Precedent, mayReplace *store.Entry, err error) {
	f := share.InConversation(e.Project)
	f.NotSession = e.Session
	alike, err := r.similar((*search.Searcher).SimilarByMeaning, entry.Document(e), f, func(other *store.Entry, l search.Likeness) bool {
		return l.Strong || l.Plausible && other.Decision && e.Decision && subject.Same(r.subjectOf(e), r.subjectOf(other))
	})
	if err != nil {
		return nil, nil, err
	}
	reversed, mayReplace, err := r.reversedBy(e)
	if err != nil {
		return nil, nil, err
	}
	failed, err := r.deadEndsLike(e)
	if err != nil {
		return nil, nil, err
	}
	found := slices.DeleteFunc(append(reversed, alike...), func(old *store.Entry) bool { return old.Session == e.Session })
	related, err = r.precedents(slices.DeleteFunc(append(failed, found...), func(old *store.Entry) bool { return linked(e, old) }), mayReplace)
	return related, mayReplace, err
}

func linked(from, to *store.Entry) bool {
	return slices.ContainsFunc(from.Links, func(l store.Link) bool { return l.Target == to.UID })
}

// reversedBy returns the earlier thoughts that e may be reversing, and the likeliest of those that stand.
// They are the decisions that state the same subject, and what the index finds to be on the same matter.
func (r *Reader) reversedBy(e *store.Entry) (earlier []*store.Entry, likeliest *store.Entry, err error) {
	if e.Decision {
		if earlier, err = r.sameSubject(e, time.Time{}); err != nil {
			return nil, nil, err
		}
		if likeliest, err = r.latestStanding(earlier, e); err != nil {
			return nil, nil, err
		}
	}
	if len(e.Links) > 0 { // the writer has said what it follows
		return earlier, likeliest, nil
	}
	seqs, err := r.index.Forerunners(entry.Document(e))
	for _, seq := range seqs {
		old, err := r.Entry(seq)
		if err == nil && (!entry.Recallable(old) || old.Project != e.Project) {
			continue
		}
		if err == nil && likeliest == nil {
			likeliest, err = r.latestStanding([]*store.Entry{old}, e)
		}
		if err != nil {
			return nil, nil, err
		}
		earlier = append(earlier, old)
	}
	return earlier, likeliest, err
}

// latestStanding returns the latest of the entries that stands, is no copy of other and is not linked from it, or nil.
func (r *Reader) latestStanding(entries []*store.Entry, other *store.Entry) (latest *store.Entry, err error) {
	for _, e := range entries {
		st, err := r.Standing(e)
		if err != nil {
			return nil, err
		}
		p, err := r.precedent(e) // a step falls with its workflow's choice
		if err != nil {
			return nil, err
		}
		if st.Stands() && !p.DeadEnd() && !sameThought(e, other) && !linked(other, e) && (latest == nil || entry.ByTime(e, latest) > 0) {
			latest = e
		}
	}
	return latest, nil
}

// deadEndsLike returns the failed and retracted thoughts of e's project that e may be repeating. The bar is
// the lower one, and e's own session counts too, since to try a failed fix again costs more than a needless line.
func (r *Reader) deadEndsLike(e *store.Entry) (failed []*store.Entry, err error) {
	here := share.InConversation(e.Project)
	if recent, err := r.deadEnds(here, 1); len(recent) == 0 {
		return nil, err
	}
	alike, err := r.similar((*search.Searcher).SimilarByMeaning, entry.Document(e), here, func(_ *store.Entry, l search.Likeness) bool { return l.Plausible })
	for _, old := range alike {
		if st, err := r.Standing(old); err != nil {
			return nil, err
		} else if st.DeadEnd() {
			failed = append(failed, old)
		}
	}
	return failed, err
}

// RelateWorkflow returns the decisions and blocked workflows that bear on a workflow, given its latest step.
func (r *Reader) RelateWorkflow(last *store.Entry) ([]Precedent, error) {
	first, err := r.Entry(last.WorkflowSeq)
	if err != nil {
		return nil, err
	}
	var conclusions []*store.Entry
	for _, text := range []string{first.Request, last.Thought} {
		for _, decisions := range []bool{true, false} {
			f := share.InConversation(last.Project)
			f.Decisions = decisions
			found, err := r.similar((*search.Searcher).SimilarByMeaning, search.Document{Seq: last.Seq, Text: text}, f, func(e *store.Entry, l search.Likeness) bool {
				return l.Plausible && e.Workflow != last.Workflow
			})
			for i := 0; i < len(found) && err == nil; i++ {
				var p Precedent
				if p, err = r.precedent(found[i]); p.concludes() || p.DeadEnd() {
					conclusions = append(conclusions, p.Entry)
				}
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return r.precedents(conclusions, nil)
}

// precedent returns what came of e: for a step its workflow's conclusion, and otherwise e itself.
func (r *Reader) precedent(e *store.Entry) (p Precedent, err error) {
	p.Entry = e
	if p.Standing, err = r.Standing(e); err == nil && !p.DeadEnd() {
		if p.Entry, err = r.Conclusion(e); err == nil {
			p.Standing, err = r.Standing(p.Entry)
		}
	}
	if err == nil && p.DeadEnd() {
		p.Why, err = r.Entry(p.OutcomeIn)
	}
	return p, err
}

func (p Precedent) concludes() bool { return p.Decision || p.Status == workflow.Blocked }

// precedents keeps the first few of the entries, one for each workflow. Dead ends come first, then the decision
// that may be reversed, then other decisions and blocked workflows, then other thoughts, and what is superseded last.
func (r *Reader) precedents(entries []*store.Entry, mayReplace *store.Entry) ([]Precedent, error) {
	var failed, reversed, concluded, other, superseded []Precedent
	seen := map[int64]bool{}
	for _, e := range entries {
		key := cmp.Or(e.WorkflowSeq, e.Seq)
		if seen[key] {
			continue
		}
		seen[key] = true
		switch p, err := r.precedent(e); {
		case err != nil:
			return nil, err
		case p.DeadEnd():
			failed = append(failed, p)
		case !p.Stands():
			superseded = append(superseded, p)
		case mayReplace != nil && p.Seq == mayReplace.Seq && p.Decision:
			reversed = append(reversed, p)
		case p.concludes():
			concluded = append(concluded, p)
		default:
			other = append(other, p)
		}
	}
	// A dead end's line already has the thought that says so.
	all := slices.DeleteFunc(slices.Concat(failed, reversed, concluded, other, superseded), func(p Precedent) bool {
		return slices.ContainsFunc(failed, func(f Precedent) bool { return f.OutcomeIn == p.Seq })
	})
	return all[:min(len(all), maxRelated)], nil
}

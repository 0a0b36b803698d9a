package recall

import (
	"cmp"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/engine/internal/subject"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

const maxRelated = 3

// Precedent is an earlier entry that bears on what the caller is writing.
type Precedent struct {
	*store.Entry
	Standing entry.Standing
	Why      *store.Entry // for a dead end, the thought that says so
}

// RelateThought returns what other sessions of its project have said on the matter of a new thought, and any dead end on it.
// It also returns the standing thought that the new one may be reversing, or nil.
func (r *Reader) RelateThought(e *store.Entry) (related []Precedent, mayReplace *store.Entry, err error) {
	f := share.InConversation(e.Project)
	f.NotSession = e.Session
	alike, err := r.similar((*search.Searcher).SimilarByMeaning, entry.Document(e), f, func(other *store.Entry, l search.Likeness) bool {
		return l.Strong || l.Plausible && other.IsDecision() && e.Decision && subject.Same(r.subjectOf(e), r.subjectOf(other))
	})
	if err != nil {
		return nil, nil, err
	}
	reversed, mayReplace, err := r.reversedBy(e)
	if err != nil {
		return nil, nil, err
	}
	failed, err := r.deadEndsLike(entry.Document(e), e.Project)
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
		likeliest = latestStanding(earlier, e)
	}
	if len(e.Links) > 0 { // the writer has said what it follows
		return earlier, likeliest, nil
	}
	seqs, err := r.index.PossiblyReversed(entry.Document(e))
	if err != nil {
		return nil, nil, err
	}
	for _, seq := range seqs {
		old, err := r.Entry(seq)
		if err != nil {
			return nil, nil, err
		}
		if !entry.Recallable(old) || old.Project != e.Project {
			continue
		}
		earlier = append(earlier, old)
		if likeliest == nil && reversible(old) && reversible(e) {
			likeliest = latestStanding([]*store.Entry{old}, e)
		}
	}
	return earlier, likeliest, nil
}

// reversible reports whether e takes a position, which a later thought could take back. A question, a report of an outcome,
// a summary and the steps that lead up to a choice take none. Nor does a thought that only lays out a problem or its options.
func reversible(e *store.Entry) bool {
	if role := cmp.Or(e.Standing.Role, e.OwnRole()); role != "" {
		return role.Lasts() && role != store.Question
	}
	return e.Kind == store.Thought && e.Outcome == "" && !thought.OnlyWeighs(e.Thought)
}

// latestStanding returns the latest of the entries that stands, is no copy of other and is not linked from it, or nil.
func latestStanding(entries []*store.Entry, other *store.Entry) (latest *store.Entry) {
	for _, e := range entries {
		if e.Standing.Stands() && !sameThought(e, other) && !linked(other, e) && (latest == nil || store.ByTime(e, latest) > 0) {
			latest = e
		}
	}
	return latest
}

// deadEndsLike returns the dead ends of a project that a new text may be repeating. Only they are searched, so no other thought can crowd them out.
// The bar is the lower one, and the writer's own session counts too, since to try a failed fix again costs more than a needless line.
func (r *Reader) deadEndsLike(d search.Document, project store.ID) ([]*store.Entry, error) {
	f := share.InConversation(project)
	failed := f
	failed.Holds = store.DeadEnd
	seqs, err := r.Journal.Seqs(failed)
	if len(seqs) == 0 {
		return nil, err
	}
	f.Seqs = seqs
	return r.similar((*search.Searcher).SimilarByMeaning, d, f, func(old *store.Entry, l search.Likeness) bool {
		return l.Plausible || store.Digest(old.Thought) == store.Digest(d.Text)
	})
}

// RelateWorkflow returns the decisions and blocked workflows that bear on a workflow, given its latest step.
func (r *Reader) RelateWorkflow(last *store.Entry) ([]Precedent, error) {
	first, err := r.Entry(last.WorkflowSeq)
	if err != nil {
		return nil, err
	}
	var conclusions []*store.Entry
	for _, text := range []string{first.Request, last.Thought} {
		d := search.Document{Seq: last.Seq, Text: text}
		found, err := r.deadEndsLike(d, last.Project)
		if err != nil {
			return nil, err
		}
		for _, decisions := range []bool{true, false} {
			f := share.InConversation(last.Project)
			f.Decisions = decisions
			alike, err := r.similar((*search.Searcher).SimilarByMeaning, d, f, func(_ *store.Entry, l search.Likeness) bool { return l.Plausible })
			if err != nil {
				return nil, err
			}
			found = append(found, alike...)
		}
		for _, e := range found {
			p, err := r.precedent(e)
			if err != nil {
				return nil, err
			}
			if e.Workflow != last.Workflow && (p.concludes() || p.Standing.DeadEnd()) {
				conclusions = append(conclusions, p.Entry)
			}
		}
	}
	return r.precedents(conclusions, nil)
}

// precedent returns what came of e: for a step its workflow's conclusion, and otherwise, or if it failed, e itself.
func (r *Reader) precedent(e *store.Entry) (Precedent, error) {
	if e.Standing.DeadEnd() {
		return r.withEnding(e)
	}
	conclusion, err := r.Conclusion(e)
	if err != nil {
		return Precedent{Entry: e}, err
	}
	return r.withEnding(conclusion)
}

func (r *Reader) withEnding(e *store.Entry) (p Precedent, err error) {
	p.Entry = e
	p.Standing, err = r.Standing(e)
	if err == nil && p.Standing.DeadEnd() {
		p.Why, err = r.Entry(p.Standing.OutcomeIn)
	}
	return p, err
}

func (p Precedent) concludes() bool { return p.IsDecision() || p.Status == workflow.Blocked }

// precedents keeps the first few of the entries, one for each workflow. Dead ends come first, then the decision
// that may be reversed, then other decisions and blocked workflows, then other thoughts, and what is superseded or retracted last.
func (r *Reader) precedents(entries []*store.Entry, mayReplace *store.Entry) ([]Precedent, error) {
	var failed, reversed, concluded, other, superseded []Precedent
	seen := map[int64]bool{}
	for _, e := range entries {
		key := cmp.Or(e.WorkflowSeq, e.Seq)
		if seen[key] {
			continue
		}
		seen[key] = true
		p, err := r.precedent(e)
		if err != nil {
			return nil, err
		}
		switch {
		case p.Standing.DeadEnd():
			failed = append(failed, p)
		case !p.Standing.Stands():
			superseded = append(superseded, p)
		case mayReplace != nil && p.Seq == mayReplace.Seq && p.IsDecision():
			reversed = append(reversed, p)
		case p.concludes():
			concluded = append(concluded, p)
		default:
			other = append(other, p)
		}
	}
	// A dead end's line already has the thought that says so.
	all := slices.DeleteFunc(slices.Concat(failed, reversed, concluded, other, superseded), func(p Precedent) bool {
		return slices.ContainsFunc(failed, func(f Precedent) bool { return f.Standing.OutcomeIn == p.Seq })
	})
	return all[:min(len(all), maxRelated)], nil
}

package recall

import (
	"cmp"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/relate"
	"github.com/thinklog/thinklog/engine/internal/share"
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

// Draft is what was found for a thought before it was written. The zero Draft has found nothing.
type Draft struct {
	relate.Guess
	JournalSize int64 // when it was compared

	document search.Document
	deadEnds []int64 // that it may be repeating
	complete bool    // the index had every entry
}

// LookBack compares the text of a thought that the caller is about to write with its project.
func (r *Reader) LookBack(d search.Document, wordsOnly bool) (draft Draft, err error) {
	d.Project, d.Time = r.Scope.Here.ID, r.Scope.Now
	sessions, _, err := r.Scope.Sessions(r.Journal, []store.ID{d.Project})
	if err != nil || d.Project.IsZero() {
		return draft, err
	}
	d.Session = cmp.Or(sessions...)
	failed, err := r.deadEnds(d.Project)
	if err != nil {
		return draft, err
	}
	draft.document, draft.JournalSize, draft.complete = d, r.index.Size(), r.index.Missing() == 0
	draft.Guess, err = relate.NewGuesser(r.Snapshot, r.index).Guess(search.Comparison{Document: d, Also: failed, WordsOnly: wordsOnly})
	// The bar is the lower one, and the writer's own session counts too, since to try a failed fix again costs more than a needless line.
	draft.deadEnds = numbersThat(draft.Alike, func(a search.Alike) bool { return (a.Strong || a.Copy) && slices.Contains(failed, a.Seq) })
	return draft, err
}

func (r *Reader) deadEnds(project store.ID) ([]int64, error) {
	f := share.InConversation(project)
	f.Holds = store.DeadEnd
	return r.Journal.Seqs(f)
}

func numbersThat(found []search.Alike, pass func(search.Alike) bool) (seqs []int64) {
	for _, a := range found {
		if pass(a) {
			seqs = append(seqs, a.Seq)
		}
	}
	return seqs
}

// IsComplete reports whether the draft has all the relations of the entry that it became.
func (d *Draft) IsComplete(e *store.Entry) bool {
	return d.complete && e.Project == d.document.Project && e.Decision == d.document.Decision
}

// fromOtherSessions returns the first few entries that are surely on the draft's matter.
func (d *Draft) fromOtherSessions() []int64 {
	seqs := numbersThat(d.Alike, func(a search.Alike) bool {
		return !a.SameSession && (a.Sure || a.Copy || slices.Contains(d.SameSubject, a.Seq))
	})
	return seqs[:min(len(seqs), 2*maxRelated)]
}

// HasPrecedents reports whether RelateThought may return any.
func (d *Draft) HasPrecedents() bool {
	return len(d.deadEnds)+len(d.SameSubject)+len(d.fromOtherSessions()) > 0
}

// RelateThought returns what other sessions of its project have said on the matter of a new thought, and any dead end on it.
// It also returns the standing thought that the new one may be reversing, or nil. It needs no index.
func (r *Reader) RelateThought(e *store.Entry, draft Draft) (related []Precedent, mayReplace *store.Entry, err error) {
	load := func(seqs []int64) []*store.Entry {
		found, loadErr := r.Load(seqs)
		err = cmp.Or(err, loadErr)
		return slices.DeleteFunc(found, func(old *store.Entry) bool {
			return !entry.Recallable(old) || entry.TakenBack(old) || old.Project != e.Project || old.Seq == e.Seq || linked(e, old)
		})
	}
	failed, alike, sameSubject := load(draft.deadEnds), load(draft.fromOtherSessions()), load(draft.SameSubject)
	if err != nil {
		return nil, nil, err
	}
	mayReplace = latestStanding(sameSubject, e)
	if mayReplace == nil && len(e.Links) == 0 && reversible(e) { // with links, the writer has said what it follows
		mayReplace = draft.likelyReversed(e, alike)
	}
	related, err = r.precedents(append(failed, alike...), mayReplace)
	return related, mayReplace, err
}

func linked(from, to *store.Entry) bool {
	return slices.ContainsFunc(from.Links, func(l store.Link) bool { return l.Target == to.UID })
}

// likelyReversed returns the likeliest of some earlier thoughts if that stands and e seems to take it back, and otherwise nil.
func (d *Draft) likelyReversed(e *store.Entry, earlier []*store.Entry) *store.Entry {
	for _, old := range earlier[:min(len(earlier), 2)] {
		matter := d.Alike[slices.IndexFunc(d.Alike, func(a search.Alike) bool { return a.Seq == old.Seq })].Odds
		if old.Standing.Stands() && !sameThought(old, e) && search.Reverses(entry.Document(old), entry.Document(e), matter) && reversible(old) {
			return old
		}
	}
	return nil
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

// RelateWorkflow returns the decisions and blocked workflows that bear on a workflow, given its latest step.
func (r *Reader) RelateWorkflow(last *store.Entry) ([]Precedent, error) {
	first, err := r.Entry(last.WorkflowSeq)
	if err != nil {
		return nil, err
	}
	failed, err := r.deadEnds(last.Project)
	if err != nil {
		return nil, err
	}
	var conclusions []*store.Entry
	for _, text := range []string{first.Request, last.Thought} {
		// It leads to a decision, so earlier decisions count most.
		d := search.Document{Text: text, Project: last.Project, Time: r.Scope.Now, Decision: true}
		alike, err := r.index.Alike(search.Comparison{Document: d, Also: failed})
		if err != nil {
			return nil, err
		}
		found, err := r.Load(numbersThat(alike, func(a search.Alike) bool { return a.Strong || a.Copy }))
		if err != nil {
			return nil, err
		}
		for _, e := range found {
			p, err := r.precedent(e)
			if err != nil {
				return nil, err
			}
			if entry.Recallable(e) && !entry.TakenBack(e) && e.Project == last.Project && e.Workflow != last.Workflow && (p.concludes() || p.Standing.DeadEnd()) {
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

package recall

import (
	"cmp"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/subject"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

const maxRelated = 3

// Precedent is an earlier entry that bears on what the caller is writing.
type Precedent struct {
	*store.Entry
	SupersededBy int64 // the latest entry that replaces it, or 0
}

// RelateThought returns what other sessions have said on the matter of a new thought. For a
// decision, it also returns the latest standing one that seems to be on the same subject, or nil.
func (r *Reader) RelateThought(e *store.Entry) (related []Precedent, mayReplace *store.Entry, err error) {
	f := scope.ForIndex(store.Filter{Projects: r.Scope.Visible()})
	f.NotSession = e.Session.String()
	found, err := r.similar((*search.Searcher).Related, entry.Document(e), f, func(other *store.Entry, l search.Likeness) bool {
		return l.Strong || l.Plausible && other.Decision && e.Decision && subject.Same(r.subjectOf(e), r.subjectOf(other))
	})
	if err != nil {
		return nil, nil, err
	}
	if e.Decision {
		earlier, err := r.sameSubject(e, time.Time{})
		if err != nil {
			return nil, nil, err
		}
		standing, err := r.Standing(earlier)
		if err != nil {
			return nil, nil, err
		}
		if standing = slices.DeleteFunc(standing, func(old *store.Entry) bool { return sameThought(old, e) }); len(standing) > 0 {
			mayReplace = slices.MaxFunc(standing, byTime)
		}
		found = append(earlier, found...)
	}
	related, err = r.precedents(slices.DeleteFunc(found, func(old *store.Entry) bool {
		return old.Session == e.Session || slices.Contains(e.Linked(store.Supersedes), old.UID)
	}))
	return related, mayReplace, err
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
			f := scope.ForIndex(store.Filter{Projects: r.Scope.Visible(), Decisions: decisions})
			found, err := r.similar((*search.Searcher).Related, search.Document{Seq: last.Seq, Text: text}, f, func(e *store.Entry, l search.Likeness) bool {
				return l.Plausible && e.Workflow != last.Workflow
			})
			for i := 0; i < len(found) && err == nil; i++ {
				var e *store.Entry
				if e, err = r.Conclusion(found[i]); e.Decision || e.Status == workflow.Blocked {
					conclusions = append(conclusions, e)
				}
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return r.precedents(conclusions)
}

// precedents keeps the first few of the entries, one for each workflow: decisions
// and blocked workflows before other thoughts, and what is superseded last.
func (r *Reader) precedents(entries []*store.Entry) ([]Precedent, error) {
	var concluded, other, superseded []Precedent
	seen := map[int64]bool{}
	for _, e := range entries {
		key := cmp.Or(e.WorkflowSeq, e.Seq)
		if seen[key] {
			continue
		}
		seen[key] = true
		e, err := r.Conclusion(e)
		if err != nil {
			return nil, err
		}
		switch newer, err := r.SupersededBy(e); {
		case err != nil:
			return nil, err
		case len(newer) > 0:
			superseded = append(superseded, Precedent{e, newer[len(newer)-1]})
		case e.Decision || e.Status == workflow.Blocked:
			concluded = append(concluded, Precedent{Entry: e})
		default:
			other = append(other, Precedent{Entry: e})
		}
	}
	all := slices.Concat(concluded, other, superseded)
	return all[:min(len(all), maxRelated)], nil
}

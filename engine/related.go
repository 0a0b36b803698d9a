package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/subject"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

const (
	maxRelated = 3
	// candidates is how many similar entries are read to find those.
	candidates  = 8
	relatedGist = 140
)

func idStrings(ids []store.ID) []string {
	if ids == nil {
		return nil
	}
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.String()
	}
	return names
}

// similar returns the entries that are like to and that keep accepts, the most alike first.
func (v *visit) similar(ctx context.Context, to search.Document, f search.Filter, keep func(search.Likeness) bool) ([]store.Entry, error) {
	alike, err := v.engine.index.Similar(ctx, to, f, candidates)
	if alike = slices.DeleteFunc(alike, func(l search.Likeness) bool { return !keep(l) }); err != nil || len(alike) == 0 {
		return nil, err
	}
	var entries []store.Entry
	err = v.again(ctx, func() error {
		for _, l := range alike {
			e, err := v.entry(l.Seq)
			if err != nil {
				return err
			}
			if recallable(&e) {
				entries = append(entries, e)
			}
		}
		return nil
	})
	return entries, err
}

// sameSubject returns the decisions of d's project, made in a period, that are about what d is about.
func (v *visit) sameSubject(ctx context.Context, d *store.Entry, since, until time.Time) ([]store.Entry, error) {
	about := subject.Of(d.Thought)
	f := search.Filter{Projects: []string{d.Project.String()}, Decisions: true, Since: since, Until: until}
	return v.similar(ctx, search.Document{Seq: d.Seq, Text: about.Text}, f, func(l search.Likeness) bool {
		v.compared += len(l.Text)
		return subject.Same(about, subject.Of(l.Text))
	})
}

// relateThought adds to r what other sessions have said on the matter, and how to supersede an earlier decision.
func (v *visit) relateThought(ctx context.Context, e *store.Entry, r *Recorded) error {
	f := search.Filter{Projects: idStrings(v.Access.projects), NotSession: e.Session.String()}
	found, err := v.similar(ctx, documentOf(e), f, func(l search.Likeness) bool {
		return l.Strong || l.Plausible && l.Decision && e.Decision && subject.Same(subject.Of(e.Thought), subject.Of(l.Text))
	})
	if err != nil {
		return err
	}
	var earlier []store.Entry
	if e.Decision {
		if earlier, err = v.sameSubject(ctx, e, time.Time{}, time.Time{}); err != nil {
			return err
		}
	}
	if len(found)+len(earlier) == 0 {
		return nil
	}
	return v.again(ctx, func() error {
		current, err := v.unreplaced(earlier)
		if err != nil {
			return err
		}
		current = slices.DeleteFunc(current, func(old store.Entry) bool { return store.Digest(old.Thought) == store.Digest(e.Thought) })
		if len(current) > 0 {
			old := slices.MaxFunc(current, func(a, b store.Entry) int { return a.Time().Compare(b.Time()) })
			r.Notes = append(r.Notes, fmt.Sprintf("Decision #%d (%s) seems to be on the same subject. If yours replaces it, send yours again with supersedes=[%d].",
				old.Seq, gist(&old, 60), old.Seq))
		}
		r.Related, err = v.relatedLines(slices.DeleteFunc(append(earlier, found...), func(old store.Entry) bool {
			return old.Session == e.Session || slices.Contains(e.Targets, old.UID)
		}))
		return err
	})
}

// relateWorkflow returns lines on the decisions and blocked workflows that bear on a workflow, given its entries.
func (v *visit) relateWorkflow(ctx context.Context, steps []store.Entry) (lines []string, err error) {
	first, last := &steps[0], &steps[len(steps)-1]
	var found []store.Entry
	for _, text := range []string{first.Request, last.Thought} {
		for _, decisions := range []bool{true, false} {
			f := search.Filter{Projects: idStrings(v.Access.projects), Decisions: decisions}
			some, err := v.similar(ctx, search.Document{Seq: last.Seq, Text: text}, f, func(l search.Likeness) bool { return l.Plausible })
			if err != nil {
				return nil, err
			}
			found = append(found, some...)
		}
	}
	err = v.again(ctx, func() error {
		var outcomes []store.Entry
		for _, e := range found {
			if e.Workflow == first.Workflow {
				continue
			}
			outcome, err := v.outcomeOf(e)
			if err != nil {
				return err
			}
			if outcome.Decision || outcome.Status == workflow.Blocked {
				outcomes = append(outcomes, outcome)
			}
		}
		lines, err = v.relatedLines(outcomes)
		return err
	})
	return lines, err
}

// relatedLines names the first few of the entries, one for each workflow: decisions
// and blocked workflows before other thoughts, and what is superseded last.
func (v *visit) relatedLines(entries []store.Entry) ([]string, error) {
	var ranks [3][]string
	seen := map[int64]bool{}
	for _, e := range entries {
		e, err := v.outcomeOf(e)
		if err != nil {
			return nil, err
		}
		key := cmp.Or(e.WorkflowSeq, e.Seq)
		if seen[key] {
			continue
		}
		seen[key] = true
		newer, err := v.replacements(&e)
		if err != nil {
			return nil, err
		}
		line := fmt.Sprintf("#%d (%s, %s) %s", e.Seq, plain.Line(e.ProjectName, 40), e.Time().Format(time.DateOnly), gist(&e, relatedGist))
		rank := 0
		switch {
		case len(newer) > 0:
			line, rank = fmt.Sprintf("%s [superseded by #%d]", line, newer[len(newer)-1].Seq), 2
		case e.Status == workflow.Blocked:
			line += " [blocked workflow " + record.Handle(e.WorkflowSeq) + "]"
		case !e.Decision:
			rank = 1
		}
		ranks[rank] = append(ranks[rank], line)
	}
	lines := slices.Concat(ranks[:]...)
	return lines[:min(len(lines), maxRelated)], nil
}

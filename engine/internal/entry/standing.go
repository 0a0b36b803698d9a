package entry

import (
	"cmp"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// Standing is what later entries say of an entry.
type Standing struct {
	SupersededBy []int64 // oldest first
	ReportedIn   []int64 // the thoughts that are about it, oldest first
	Outcome      string  // the latest that those give
	OutcomeIn    int64
	// Ending says who ended it and when, as in "retracted by ann on 2026-03-25". It is "" if it stands, or if its own writer ended it.
	Ending string
}

// DeadEnd reports whether the entry failed or was retracted.
func (st Standing) DeadEnd() bool {
	return st.Outcome == record.Failed || st.Outcome == record.Retracted
}

// Stands reports whether the entry is neither superseded nor a dead end.
func (st Standing) Stands() bool { return len(st.SupersededBy) == 0 && !st.DeadEnd() }

// Standing is the one rule of standing, for every reader.
func (s *Snapshot) Standing(e *store.Entry) (st Standing, err error) {
	if st.SupersededBy, err = s.SupersededBy(e); err != nil {
		return st, err
	}
	reports, err := s.reportsOn(e)
	if err != nil {
		return st, err
	}
	more, err := s.reportsOnImplementation(e)
	reports = append(reports, more...)
	slices.SortFunc(reports, ByTime)
	for _, report := range slices.Compact(reports) {
		if st.ReportedIn = append(st.ReportedIn, report.Seq); report.Outcome == "" {
			continue
		}
		onReport, err := s.reportsOn(report)
		if err != nil {
			return st, err
		}
		if !slices.ContainsFunc(onReport, func(r *store.Entry) bool { return r.Outcome == record.Retracted }) {
			st.Outcome, st.OutcomeIn = report.Outcome, report.Seq
		}
	}
	if err == nil && !st.Stands() {
		st.Ending, err = s.ending(e, st)
	}
	return st, err
}

// SupersededBy returns the numbers of the entries that replace e. The first of these that applies decides:
//
//  1. Entries of its project have a supersedes link to it.
//  2. It is a workflow's choice, and the workflow then went back.
//  3. A later entry with other text supersedes a copy of it, since identical thoughts count as one.
func (s *Snapshot) SupersededBy(e *store.Entry) ([]int64, error) {
	links, err := s.linksTo(e)
	if err != nil {
		return nil, err
	}
	var direct, ofCopies []int64
	for _, link := range links {
		if link.Type != store.LinkSupersedes {
			continue
		}
		switch newer, err := s.source(link); {
		case err != nil:
			return nil, err
		case newer.Seq == e.Seq:
		case link.Target == e.Seq:
			direct = append(direct, newer.Seq)
		case ByTime(newer, e) > 0 && store.Digest(newer.Thought) != store.Digest(e.Thought):
			ofCopies = append(ofCopies, newer.Seq)
		}
	}
	if direct != nil {
		return slices.Compact(slices.Sorted(slices.Values(direct))), nil
	}
	if seq, err := s.laterChoice(e); seq != 0 || err != nil {
		return []int64{seq}, err
	}
	return slices.Compact(slices.Sorted(slices.Values(ofCopies))), nil
}

// reportsOn returns the thoughts that are about e, or about a copy of it and later than e.
// That a copy failed or worked counts even if it was said earlier, since saying a thing again does not change how it went.
// A thought that gives an outcome has no copies: "Did not help." is the same in words only.
func (s *Snapshot) reportsOn(e *store.Entry) (reports []*store.Entry, err error) {
	links, err := s.linksTo(e)
	for _, link := range links {
		if link.Type != store.LinkAbout || link.Seq == e.Seq || link.Target != e.Seq && e.Outcome != "" {
			continue
		}
		report, err := s.Entry(link.Seq)
		if err != nil {
			return nil, err
		}
		if link.Target == e.Seq || ByTime(report, e) > 0 || report.Outcome == record.Failed || report.Outcome == record.Worked {
			reports = append(reports, report)
		}
	}
	return reports, err
}

// reportsOnImplementation returns, for a workflow's choice, the thoughts that are about the steps which carried it out.
func (s *Snapshot) reportsOnImplementation(choice *store.Entry) (reports []*store.Entry, err error) {
	if !workflow.IsChoice(choice) {
		return nil, nil
	}
	steps, err := s.Steps(choice.Workflow)
	steps = steps[slices.IndexFunc(steps, func(e store.Entry) bool { return e.Seq == choice.Seq })+1:]
	for i := range steps[:min(len(steps), PageSize)] {
		if steps[i].Kind != store.Step {
			continue
		}
		if steps[i].Stage != workflow.Implementation {
			break
		}
		more, err := s.reportsOn(&steps[i])
		if err != nil {
			return nil, err
		}
		// Closing words such as "Done." recur in other workflows, so reports on copies do not count.
		reports = append(reports, slices.DeleteFunc(more, func(r *store.Entry) bool { return !slices.Contains(r.Linked(store.LinkAbout), steps[i].UID) })...)
	}
	return reports, err
}

// Replacement is an entry that replaces another, directly or not.
type Replacement struct {
	*store.Entry
	Last bool // nothing replaces it in turn
}

// Replacements follows the chains of e's replacements to their ends. It returns the latest first.
func (s *Snapshot) Replacements(e *store.Entry) ([]Replacement, error) {
	found, seen := []Replacement{{Entry: e}}, map[int64]bool{e.Seq: true}
	for i := 0; i < len(found); i++ {
		newer, err := s.SupersededBy(found[i].Entry)
		if err != nil {
			return nil, err
		}
		found[i].Last = len(newer) == 0
		for _, seq := range newer {
			if next, err := s.Entry(seq); err != nil {
				return nil, err
			} else if !seen[seq] {
				seen[seq], found = true, append(found, Replacement{Entry: next})
			}
		}
	}
	slices.SortFunc(found[1:], func(a, b Replacement) int { return ByTime(b.Entry, a.Entry) })
	return found[1:], nil
}

// ClockSlack is how far ahead an entry may be dated, by a wrong clock or time zone.
const ClockSlack = 24 * time.Hour

// Postdated reports whether e claims a time that had not come when it was imported.
func Postdated(e *store.Entry) bool {
	return e.Imported && order(e) > e.Appended.Add(ClockSlack).UnixMicro()
}

func order(e *store.Entry) int64 { return cmp.Or(e.Order, e.Time().UnixMicro()) }

// ByTime orders entries from the oldest to the latest. A postdated one counts as older than all others, so that its date gains it nothing.
func ByTime(a, b *store.Entry) int {
	switch {
	case Postdated(a) == Postdated(b):
		return cmp.Or(cmp.Compare(order(a), order(b)), cmp.Compare(a.Seq, b.Seq))
	case Postdated(a):
		return -1
	}
	return 1
}

// laterChoice returns the step that replaced e, if e is a choice that its workflow went back on. Otherwise it returns 0.
func (s *Snapshot) laterChoice(e *store.Entry) (int64, error) {
	if !workflow.IsChoice(e) {
		return 0, nil
	}
	if s.choices[e.Workflow] == nil {
		steps, err := s.Steps(e.Workflow)
		if err != nil {
			return 0, err
		}
		s.choices[e.Workflow] = workflow.ReplacedChoices(steps)
	}
	later := s.choices[e.Workflow][e.Seq]
	if later == 0 {
		return 0, nil
	}
	_, err := s.Entry(later) // for Describe, which names only entries that were read
	return later, err
}

// EarlierChoices returns the choices that the step with this number replaced by going back on them, or by choosing again.
func (s *Snapshot) EarlierChoices(seq int64) (earlier []int64, err error) {
	e, err := s.Entry(seq)
	if err != nil || e.Workflow.IsZero() {
		return nil, err
	}
	steps, err := s.Steps(e.Workflow)
	for choice, later := range workflow.ReplacedChoices(steps) {
		if later == seq {
			earlier = append(earlier, choice)
		}
	}
	return earlier, err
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
	found, err := s.Journal.Entries(OnlyRecallable(store.Filter{Workflow: e.Workflow, Decisions: w.Status != workflow.Blocked, Newest: true, Limit: 1}))
	if len(found) == 0 {
		return e, err
	}
	if wentBack, err := s.laterChoice(&found[0]); wentBack != 0 || err != nil {
		return e, err
	}
	return &found[0], nil
}

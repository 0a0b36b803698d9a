package recall

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/engine/internal/subject"
	"github.com/thinklog/thinklog/store"
)

// OnFiles returns the rules, dead ends and standing decisions that name the files, or a folder above one. It needs no index.
func (r *Reader) OnFiles(files []string, isNew func(int64) bool) ([]Reminder, error) {
	f := share.InConversation(r.Scope.Here.ID)
	w := r.Scope.Workspace(r.Journal, f.Projects, "")
	var named []int64
	for _, file := range files[:min(len(files), maxFiles)] {
		if strings.TrimSpace(file) == "" || len(file) > input.MaxPath {
			continue
		}
		seqs, err := w.NamingNow(file)
		if err != nil {
			return nil, err
		}
		named = append(named, seqs...)
	}
	if len(named) == 0 {
		return nil, nil
	}
	slices.Sort(named)
	within := scope.Among(f, slices.Compact(named))
	ofRules, ofDecisions := within, within
	ofRules.Tag, ofDecisions.Decisions = entry.RuleTag, true
	rules, err := r.latest(ofRules, perFileList, nil)
	if err != nil {
		return nil, err
	}
	decisions, err := r.latest(ofDecisions, perFileList, nil)
	if err != nil {
		return nil, err
	}
	failed, err := r.deadEndsOn(within)
	if err != nil {
		return nil, err
	}
	var list []Reminder
	for _, e := range inTurns(rules, failed, decisions) {
		now, err := r.inPlaceOf(e)
		if err != nil {
			return nil, err
		}
		list = append(list, now...)
	}
	if list, err = r.firstNew(list, isNew); err != nil {
		return nil, err
	}
	return r.withLaterDecisions(list, isNew)
}

// inPlaceOf returns e if it holds, or else what has replaced it, which need not name e's files again.
func (r *Reader) inPlaceOf(e *store.Entry) (list []Reminder, err error) {
	m, err := r.reminder(e.Seq)
	if err != nil || m.holds() {
		return []Reminder{m}, err
	}
	replacements, err := r.Replacements(m.Entry)
	for _, newer := range replacements {
		m, err := r.reminder(newer.Seq)
		if err != nil {
			return nil, err
		}
		if newer.Last && (m.holds() || m.isNote()) {
			list = append(list, m)
		}
	}
	return list, err
}

// withLaterDecisions marks each decision that a recent one on its subject may replace, as the brief does, and adds that one if there is room.
func (r *Reader) withLaterDecisions(list []Reminder, isNew func(int64) bool) ([]Reminder, error) {
	if !slices.ContainsFunc(list, func(m Reminder) bool { return m.Decision }) {
		return list, nil
	}
	recent, err := r.latest(store.Filter{Projects: []store.ID{r.Scope.Here.ID}, Decisions: true}, briefThoughts, nil)
	for i, m := range list {
		if err != nil || !m.Decision || m.DeadEnd() {
			continue
		}
		same := slices.DeleteFunc(slices.Clone(recent), func(d *store.Entry) bool {
			return entry.ByTime(d, m.Entry) <= 0 || !subject.Same(r.subjectOf(m.Entry), r.subjectOf(d))
		})
		var later *store.Entry
		if later, err = r.latestStanding(same, m.Entry); later == nil {
			continue
		}
		if list[i].Later = later.Seq; len(list) < maxReminders && !slices.ContainsFunc(list, func(m Reminder) bool { return m.Seq == later.Seq }) && isNew(later.Seq) {
			list = append(list, Reminder{Precedent: Precedent{Entry: later}})
		}
	}
	return list, err
}

// deadEndsOn returns the project's latest dead ends of which the attempt or the report is within f.
func (r *Reader) deadEndsOn(f store.Filter) (found []*store.Entry, err error) {
	const lookedAt = 100
	all, err := r.deadEnds(store.Filter{Projects: f.Projects}, lookedAt)
	for _, e := range all {
		st, err := r.Standing(e)
		if err != nil {
			return nil, err
		}
		if slices.Contains(f.Seqs, e.Seq) || slices.Contains(f.Seqs, st.OutcomeIn) {
			found = append(found, e)
		}
	}
	return found, err
}

// inTurns returns the first of each list, then the second of each, and so on.
func inTurns(lists ...[]*store.Entry) (all []*store.Entry) {
	for i := range perFileList {
		for _, list := range lists {
			if i < len(list) {
				all = append(all, list[i])
			}
		}
	}
	return all
}

package recall

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/store"
)

// OnFiles returns the rules, dead ends and standing decisions that name the files, or a folder above one, and the rules that are confined to them.
// It needs no index.
func (r *Reader) OnFiles(files []string, isNew func(int64) bool) ([]Reminder, error) {
	f := share.InConversation(r.Scope.Here.ID)
	w := r.Scope.Workspace(r.Journal, f.Projects, "")
	var named []int64
	var paths []string
	for _, file := range files[:min(len(files), maxFiles)] {
		if strings.TrimSpace(file) == "" || len(file) > input.MaxPath {
			continue
		}
		seqs, err := w.NamingNow(file)
		if err != nil {
			return nil, err
		}
		named, paths = append(named, seqs...), append(paths, code.Resolve(w.Place, file).Path)
	}
	confined, err := r.confinedRules(paths, rulesFile.AppliesTo)
	named = append(named, confined...)
	if len(named) == 0 || err != nil {
		return nil, err
	}
	slices.Sort(named)
	onFiles, err := r.lastingAmong(f, slices.Compact(named))
	if err != nil {
		return nil, err
	}
	var list []Reminder
	for _, e := range onFiles {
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

// lastingAmong returns, in turns, the latest rules, dead ends and decisions among the entries with these numbers, and the dead ends that those report.
// It has the superseded ones too, since what replaced them need not name the same files.
func (r *Reader) lastingAmong(f store.Filter, seqs []int64) (all []*store.Entry, err error) {
	within := scope.Among(f, seqs)
	rules, failed, reported, decisions := within, within, f, within
	rules.Role, decisions.Role = store.Rule, store.Decision
	failed.Holds, reported.Holds, reported.OutcomeIn = store.DeadEnd, store.DeadEnd, seqs
	var lists [][]*store.Entry
	for _, f := range []store.Filter{rules, failed, reported, decisions} {
		list, err := r.latest(f, perFileList)
		if err != nil {
			return nil, err
		}
		lists = append(lists, list)
	}
	for i := range perFileList {
		for _, list := range lists {
			if i < len(list) {
				all = append(all, list[i])
			}
		}
	}
	return all, nil
}

// inPlaceOf returns e if it holds or is a note, and what has replaced it, which need not name e's files again.
func (r *Reader) inPlaceOf(e *store.Entry) (list []Reminder, err error) {
	m, err := r.reminder(e.Seq)
	if err != nil {
		return nil, err
	}
	if m.holds() || m.isNote() {
		list = append(list, m)
	}
	replacements, err := r.Replacements(m.Entry)
	for _, newer := range replacements {
		m, err := r.reminder(newer.Seq)
		if err != nil {
			return nil, err
		}
		if !entry.Superseded(newer) && (m.holds() || m.isNote()) {
			list = append(list, m)
		}
	}
	return list, err
}

// withLaterDecisions marks each decision that a later one on its subject may replace, as the brief does, and adds that one if there is room.
func (r *Reader) withLaterDecisions(list []Reminder, isNew func(int64) bool) ([]Reminder, error) {
	for i, m := range list {
		if m.Standing.Holds != store.Decision {
			continue
		}
		later, err := r.laterDecision(m.Entry)
		if err != nil {
			return nil, err
		}
		list[i].Later = later
		if later == 0 || len(list) == maxReminders || slices.ContainsFunc(list, func(m Reminder) bool { return m.Seq == later }) || !isNew(later) {
			continue
		}
		added, err := r.reminder(later)
		if err != nil {
			return nil, err
		}
		list = append(list, added)
	}
	return list, nil
}

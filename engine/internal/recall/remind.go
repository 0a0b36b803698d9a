package recall

import (
	"slices"
	"strings"
	"sync"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/subject"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

const (
	maxReminders = 3
	// Of a long prompt, the words at its two ends are searched for, and the model reads only its start. Both bound the time.
	promptEnd, promptStart = 1500, 240
	// maxFiles and perFileList bound what is read for one edit.
	maxFiles, perFileList = 20, 16
)

// Reminder is a record that a conversation is told of without asking.
type Reminder struct {
	Precedent
	Rule  bool
	Later int64 // an entry that seems to correct, continue or replace it, or 0
}

// choreWords are said in requests of any kind. They count less, and a prompt that has no others has no subject.
const choreWords = `yes no ok okay sure thanks thank please hi hello good great fine sound look lgtm sorry wait stop
	continue proceed go ahead carry keep next again retry try now still first last rest all everything anything thing one other more else way yet
	run rerun test build compile lint linter format check fix fail failure error bug issue problem work wrong broken pass green
	commit push pull merge rebase branch pr open review diff change undo revert
	add write make update edit remove delete clean cleanup refactor rename simplify implement finish start done use need want let help
	explain show tell read summarize summary think see mean happen plan step code file function line comment doc readme typo project repo`

var choreTerms = sync.OnceValue(func() []string { return search.Terms(choreWords) })

// Prompt is a user's request, as far as it is searched for.
type Prompt struct {
	text         string
	Start        string // the part that the model reads
	SubjectWords int    // with none, it is not worth a search
}

// ReadPrompt needs neither the journal nor the index.
func ReadPrompt(text string) (p Prompt) {
	if len(text) > 2*promptEnd {
		text = text[:promptEnd] + "\n" + text[len(text)-promptEnd:]
	}
	p.text = strings.TrimSpace(strings.ToValidUTF8(text, " "))
	p.Start, _ = plain.Split(p.text, promptStart)
	p.SubjectWords = len(slices.DeleteFunc(search.Terms(p.text), func(t string) bool { return slices.Contains(choreTerms(), t) }))
	return p
}

// OnPrompt returns what surely bears on a user's request, the likeliest first. isNew is asked of each entry that is about to be returned.
func (r *Reader) OnPrompt(prompt Prompt, isNew func(int64) bool) ([]Reminder, error) {
	if r.Scope.Here.ID.IsZero() {
		return nil, nil
	}
	f := entry.OnlyRecallable(store.Filter{Projects: []store.ID{r.Scope.Here.ID}})
	found, err := r.index.Search(r.document, search.Query{
		Text: prompt.text, Meaning: prompt.Start, Aside: choreWords, Filter: scope.ForIndex(f), Limit: maxReminders, Now: r.Scope.Now,
	})
	if err != nil || len(found.Hits) == 0 || !found.Hits[0].Sure {
		return nil, err
	}
	hits, _, err := r.arrange(slices.DeleteFunc(found.Hits, func(h search.Hit) bool { return h.Weak && !h.Sure }), f, 2*maxReminders)
	if err != nil {
		return nil, err
	}
	// Agents record many decisions and rules as plain prose, so such a note counts too, unless a single word is all that found it.
	notesCount := prompt.SubjectWords > 1
	var list []Reminder
	for _, hit := range hits {
		m, err := r.reminder(hit.ID)
		if err != nil {
			return nil, err
		}
		if hit.Later != 0 || !m.holds() && (!notesCount || !m.isNote()) {
			continue
		}
		if list = append(list, m); m.DeadEnd() || len(hit.FollowedBy) == 0 {
			continue
		}
		later, err := r.reminder(hit.FollowedBy[0].ID)
		if err != nil {
			return nil, err
		}
		if later.holds() || later.isNote() {
			list[len(list)-1].Later = later.Seq
			list = append(list, later)
		}
	}
	return r.firstNew(list, isNew)
}

// OnFiles returns the rules, dead ends and standing decisions that name the files, or a folder above one. It needs no index.
func (r *Reader) OnFiles(files []string, isNew func(int64) bool) ([]Reminder, error) {
	f := store.Filter{Projects: []store.ID{r.Scope.Here.ID}}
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

func (r *Reader) reminder(seq int64) (m Reminder, err error) {
	e, err := r.Entry(seq)
	if err == nil {
		m.Precedent, err = r.precedent(e)
	}
	m.Rule = err == nil && entry.HasTag(m.Entry, entry.RuleTag) && ruleHolds(m.Standing)
	return m, err
}

// holds reports whether m is a rule, a dead end or a decision, and nothing has replaced it.
func (m Reminder) holds() bool {
	return entry.Recallable(m.Entry) && len(m.SupersededBy) == 0 && (m.Rule || m.DeadEnd() || m.concludes())
}

// isNote reports whether m is another thought that stands, and is no question.
func (m Reminder) isNote() bool {
	return m.Kind == store.Thought && !m.Erased && m.Stands() && !entry.HasTag(m.Entry, questionTag)
}

// firstNew keeps the first few that the conversation has neither written nor been told.
func (r *Reader) firstNew(list []Reminder, isNew func(int64) bool) (kept []Reminder, err error) {
	var own []store.ID
	if r.Scope.Caller.Session != "" && len(list) > 0 {
		if own, _, err = r.Scope.Sessions(r.Journal, nil); err != nil {
			return nil, err
		}
	}
	shown := func(m Reminder) bool {
		return slices.ContainsFunc(kept, func(k Reminder) bool { return k.Seq == m.Seq || k.DeadEnd() && k.OutcomeIn == m.Seq })
	}
	for _, m := range list {
		if len(kept) < maxReminders && !shown(m) && !slices.Contains(own, m.Session) && isNew(m.Seq) {
			kept = append(kept, m)
		}
	}
	return kept, nil
}

package recall

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

const (
	maxReminders = 3
	// Of a long prompt, only so many bytes at each end are searched for, which bounds the time.
	promptEnd = 1500
	// maxFiles and perFileList bound what is read for one edit.
	maxFiles, perFileList = 20, 16
)

// Reminder is a record that a conversation is told of without asking.
type Reminder struct {
	Precedent
	Later   int64   // an entry that seems to correct, continue or replace it, or 0
	Sources []int64 // that it was distilled from
	// Part, if set, is all that is told of a thought that was superseded: the part that was asked about, of which its replacement says nothing.
	Part string
}

// Prompt is a user's request or a command's error, as far as it is searched for.
type Prompt struct {
	text         string
	Start        string   // the part that the model reads
	SubjectWords int      // with none, it is not worth a search
	failure      *failure // nil for a request
}

// ReadPrompt needs neither the journal nor the index.
func ReadPrompt(text string) (p Prompt) {
	if len(text) > 2*promptEnd {
		text = text[:promptEnd] + "\n" + text[len(text)-promptEnd:]
	}
	p.text = strings.TrimSpace(strings.ToValidUTF8(text, " "))
	p.Start, _ = plain.Split(p.text, search.RequestStart)
	p.SubjectWords = len(search.SubjectTerms(p.text))
	return p
}

// Delivery is what a conversation is told without asking.
type Delivery struct {
	Thoughts      []Reminder     // the likeliest first
	Conversations []Conversation // the earliest first
}

// OnPrompt returns what surely bears on a request or an error. isNew is asked of each thought that is about to be returned,
// and wasTold of each turn and commit.
func (r *Reader) OnPrompt(prompt Prompt, isNew, wasTold func(int64) bool) (d Delivery, err error) {
	if r.Scope.Here.ID.IsZero() {
		return d, nil
	}
	ask := search.Query{
		Text: prompt.text, ModelText: prompt.Start, Aside: search.ChoreWords, Now: r.Scope.Now,
		Filter: entry.OnlyRecallable(share.InConversation(r.Scope.Here.ID)),
	}
	thoughts, err := r.sureThoughts(ask, prompt)
	if err != nil {
		return d, err
	}
	c, err := r.sureConversations(ask, prompt, thoughts)
	if err != nil {
		return d, err
	}
	if thoughts, err = c.giveWayToDistilled(thoughts); err != nil {
		return d, err
	}
	if d.Thoughts, err = r.firstNew(thoughts, isNew); err != nil {
		return d, err
	}
	d.Conversations, err = c.untold(len(d.Thoughts) > 0, wasTold)
	return d, err
}

func (r *Reader) sureThoughts(ask search.Query, prompt Prompt) ([]Reminder, error) {
	ask.Limit, ask.Quick = maxReminders, true
	found, err := r.searchThoughts(ask)
	if err != nil || len(found.Hits) == 0 || !prompt.isSure(found.Hits[0]) {
		return nil, err
	}
	hits, _, err := r.arrange(slices.DeleteFunc(found.Hits, func(h search.Hit) bool { return h.Weak && !h.Sure }), ask.Filter, 2*maxReminders)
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
		if m.Part = prompt.partLeftOut(m.Entry, hit.replacements); m.Part != "" && len(list) > 0 {
			list = append(list, m)
			continue
		}
		if hit.Later != 0 || !m.holds() && (!notesCount || !m.isNote()) {
			continue
		}
		list = append(list, m)
		if m.Standing.DeadEnd() || len(hit.FollowedBy) == 0 {
			continue
		}
		later, err := r.reminder(hit.FollowedBy[0].ID)
		if err != nil {
			return nil, err
		}
		if (later.holds() || later.isNote()) && r.mayReplace(later.Entry, m.Entry) {
			list[len(list)-1].Later = later.Seq
			list = append(list, later)
		}
	}
	return list, nil
}

// isSure reports whether a hit may be told unasked. Much is near a request with one word of substance, so a hit must then have that word.
func (p Prompt) isSure(hit search.Hit) bool {
	return hit.Sure && (p.SubjectWords > 1 || containsAll(search.Terms(hit.Text), search.SubjectTerms(p.text)))
}

func (r *Reader) reminder(seq int64) (m Reminder, err error) {
	e, err := r.Entry(seq)
	if err == nil {
		m.Precedent, err = r.precedent(e)
	}
	if err == nil {
		m.Sources, err = r.Sources(m.Entry)
	}
	return m, err
}

// holds reports whether m holds as a rule, a decision or a dead end, or is the end of a blocked workflow.
// A dead end that was superseded gives way to its replacement.
func (m Reminder) holds() bool {
	blocks := m.Status == workflow.Blocked && entry.Recallable(m.Entry) && m.Standing.Stands()
	return blocks || !entry.Superseded(m.Entry) && slices.Contains([]store.Role{store.Rule, store.Decision, store.DeadEnd}, m.Standing.Holds)
}

// isNote reports whether m is another thought that stands, and is no question, no scratch and no change that waits.
func (m Reminder) isNote() bool {
	return m.Kind == store.Thought && !m.Erased && m.Standing.Stands() && m.Standing.Role != store.Question && m.Standing.Holds == m.Standing.Role
}

// firstNew keeps the first few that the conversation has not written, been told or loaded from a rules file. Those of other branches come last.
func (r *Reader) firstNew(list []Reminder, isNew func(int64) bool) (kept []Reminder, err error) {
	if len(list) == 0 {
		return nil, nil
	}
	own, err := r.ownSessions()
	if err != nil {
		return nil, err
	}
	shown := func(m Reminder) bool {
		return slices.ContainsFunc(kept, func(k Reminder) bool { return k.Seq == m.Seq || k.Standing.DeadEnd() && k.Standing.OutcomeIn == m.Seq })
	}
	slices.SortStableFunc(list, func(a, b Reminder) int { return firstIf(!a.Standing.Away, !b.Standing.Away) })
	for _, m := range list {
		if len(kept) < maxReminders && !shown(m) && !slices.Contains(own, m.Session) && !r.rulesFileOf(m.Entry).loaded && isNew(m.Seq) {
			kept = append(kept, m)
		}
	}
	return kept, nil
}

// ownSessions returns those of the caller's conversation, which need not be told what it has said itself.
func (r *Reader) ownSessions() ([]store.ID, error) {
	if r.Scope.Caller.Session == "" {
		return nil, nil
	}
	own, _, err := r.Scope.Sessions(r.Journal, nil)
	return own, err
}

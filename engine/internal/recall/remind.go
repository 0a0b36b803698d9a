package recall

import (
	"slices"
	"strings"
	"sync"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/engine/internal/workflow"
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
	Later   int64   // an entry that seems to correct, continue or replace it, or 0
	Sources []int64 // that it was distilled from
	// Part, if set, is all that is told of a thought that was superseded: the part that was asked about, of which its replacement says nothing.
	Part string
}

// choreWords are said in requests of any kind. They count less, and a prompt that has no others has no subject.
const choreWords = `here before after instead new yes no ok okay sure thanks thank please hi hello good great fine sound look lgtm sorry wait stop
	continue proceed go ahead carry keep next again retry try now still first last rest all everything anything thing one other more else way yet
	run rerun test build compile lint linter format check fix fail failure error bug issue problem work wrong broken pass green
	commit push pull merge rebase branch pr open review diff change undo revert
	add write make update edit remove delete clean cleanup refactor rename simplify implement finish start done use need want let help
	explain show tell read summarize summary think see mean happen plan step code file function line comment doc readme typo project repo main master against git folder list conflict
	` + otherLanguages

// otherLanguages has the commonest small words of a request in German, Spanish, Portuguese, French and Italian. Among few turns, they would count as rare.
const otherLanguages = `der die das den dem ein eine einen und oder ist sind nicht ich du wir es zu von mit auf im für auch noch jetzt bitte kannst soll
	el la los las un una del de en y que por para con se lo al está puedes creo favor ya
	os um uma da na em não pode você com
	le les des une et est pas ne je tu nous pour dans sur avec peux ce
	il gli di che non per puoi è`

// choreTerms returns their terms, sorted.
var choreTerms = sync.OnceValue(func() []string { return slices.Sorted(slices.Values(search.Terms(choreWords))) })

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
	p.Start, _ = plain.Split(p.text, promptStart)
	p.SubjectWords = len(subjectTerms(p.text))
	return p
}

func subjectTerms(text string) []string {
	return slices.DeleteFunc(search.Terms(text), func(t string) bool {
		_, isChore := slices.BinarySearch(choreTerms(), t)
		return isChore
	})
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
		Text: prompt.text, ModelText: prompt.Start, Aside: choreWords, Now: r.Scope.Now,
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
	ask.Limit = maxReminders
	found, err := r.index.Search(r.document, ask)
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
	return hit.Sure && (p.SubjectWords > 1 || containsAll(search.Terms(hit.Text), subjectTerms(p.text)))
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

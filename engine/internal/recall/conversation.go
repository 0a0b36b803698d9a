package recall

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

const (
	// turnsRanked is how many of the best turns say which parts of their conversations are on the matter.
	turnsRanked = 15
	// maxMatters is how many conversations are told for their own match. A request may be on two things.
	maxMatters = 2
	// A decision mostly comes after the turn that states its problem. So more turns are read after the best one than before it.
	turnsBefore, turnsAfter = 5, 10
	// The passages of at least this worth stand for a conversation when it is compared with others.
	gistWorth = 0.3
)

// Conversation is what an earlier conversation, or a commit, has on a matter.
type Conversation struct {
	Best     *store.Entry // the turn that matched best, or the commit
	MayAmend int64        // the earlier entry that it was found by, or 0
	Passages []Passage    // in order
	Fit      record.Fit   // of Best
}

// sureConversations returns the conversations that surely bear on a prompt, and those that may amend them or the thoughts.
// It leaves out what a lasting thought has since summed up.
func (r *Reader) sureConversations(ask search.Query, prompt Prompt, thoughts []Reminder) (*choice, error) {
	own, err := r.ownSessions()
	if err != nil {
		return nil, err
	}
	ask.Limit = turnsRanked
	found, err := r.searchCaptured(ask, func(e *store.Entry) bool {
		return tells(e) && !slices.Contains(own, e.Session) && (prompt.failure == nil || prompt.failure.isIn(e))
	})
	if err != nil {
		return nil, err
	}
	c := &choice{Reader: r, prompt: prompt, own: own, hits: found.Hits, taken: map[store.ID]bool{}}
	for _, m := range thoughts {
		if m.Standing.Away || m.Part != "" { // it takes the place of nothing
			continue
		}
		if err := c.addAfter(m); err != nil {
			return nil, err
		}
	}
	return c, c.addSure()
}

// untold returns what the caller has not been told of the chosen conversations. speaks says that some thoughts are about to be told.
func (c *choice) untold(speaks bool, wasTold func(int64) bool) (chosen []Conversation, err error) {
	own := c.own
	chosen = slices.DeleteFunc(c.chosen, func(c Conversation) bool { return wasTold(c.Best.Seq) })
	// The caller's own turns are told only beside what they may amend. It may have lost them to a compaction.
	if !speaks && !slices.ContainsFunc(chosen, func(c Conversation) bool { return !slices.Contains(own, c.Best.Session) }) {
		return nil, nil
	}
	for i := range chosen {
		if chosen[i].Passages == nil {
			if chosen[i].Passages, err = c.passagesAround(chosen[i].Best, nil); err != nil {
				return nil, err
			}
		}
		if chosen[i].Fit, err = c.Fit(chosen[i].Best); err != nil {
			return nil, err
		}
		chosen[i].Passages = slices.DeleteFunc(chosen[i].Passages, func(p Passage) bool { return wasTold(p.Seq) })
	}
	slices.SortFunc(chosen, func(a, b Conversation) int { return store.ByTime(a.Best, b.Best) })
	return chosen, nil
}

// choice gathers the conversations for one prompt, each once.
type choice struct {
	*Reader
	prompt Prompt
	own    []store.ID // the caller's sessions
	hits   []search.Hit
	taken  map[store.ID]bool // the conversations that are chosen, or that a thought sums up
	chosen []Conversation
}

func (c *choice) add(conversation Conversation) {
	if !c.taken[conversationOf(conversation.Best)] {
		c.chosen = append(c.chosen, conversation)
	}
	c.taken[conversationOf(conversation.Best)] = true
}

// addAfter adds the later conversations on the matter of a thought. If that lasts, it takes the place of the earlier ones.
func (c *choice) addAfter(thought Reminder) error {
	m, err := c.matterOf(thought.Entry, thought.Thought, c.hits)
	for _, t := range likeliest(m.returns) {
		c.add(Conversation{Best: t.Entry, MayAmend: thought.Seq})
	}
	if thought.Distilled {
		c.taken[thought.Session] = true
	}
	var later []alikeTurn
	for _, t := range m.others {
		if store.ByTime(t.Entry, thought.Entry) > 0 {
			later = append(later, t)
		} else if thought.holds() {
			c.taken[conversationOf(t.Entry)] = true
		}
	}
	for _, t := range likeliest(later) {
		c.add(Conversation{Best: t.Entry, MayAmend: thought.Seq})
	}
	return err
}

// addSure adds the conversations of the best hits that are sure, and the others on their matters. Every hit for an error is sure.
func (c *choice) addSure() error {
	matters := 0
	for _, hit := range c.hits {
		if matters == maxMatters {
			break
		}
		if c.taken[hit.Session] || !hit.Sure && c.prompt.failure == nil {
			continue
		}
		matters++
		best, err := c.Entry(hit.Seq)
		if err != nil {
			return err
		}
		said, err := c.passagesAround(best, nil)
		if err != nil {
			return err
		}
		m, err := c.matterOf(best, gistOf(said), c.hits)
		if err != nil {
			return err
		}
		if m.returns != nil {
			if said, err = c.passagesAround(best, likeliest(m.returns)); err != nil {
				return err
			}
		}
		c.add(Conversation{Best: best, Passages: said})
		for _, t := range likeliest(m.others) {
			if store.ByTime(t.Entry, best) > 0 {
				c.add(Conversation{Best: t.Entry, MayAmend: best.Seq})
			} else {
				c.add(Conversation{Best: t.Entry})
			}
		}
	}
	return nil
}

// gistOf returns the passages that say most on a conversation's matter, the best first.
func gistOf(all []Passage) string {
	all = slices.SortedStableFunc(slices.Values(all), func(a, b Passage) int { return cmp.Compare(b.Worth, a.Worth) })
	var gist strings.Builder
	for _, p := range all {
		if p.Worth >= gistWorth {
			gist.WriteString(p.Text + "\n")
		}
	}
	return gist.String()
}

// tells reports whether e is a turn or a commit that still holds.
func tells(e *store.Entry) bool {
	return entry.Recallable(e) && e.Standing.Stands() && !isBookkeeping(e)
}

// matchedTurn is a turn, and how much it is on the matter: from 0 for not at all, to 1 for the best of its conversation.
type matchedTurn struct {
	*store.Entry
	match float64
}

// passagesAround returns those of the turns near a conversation's best one, and of the others that match or that return to its matter.
func (c *choice) passagesAround(best *store.Entry, returns []alikeTurn) ([]Passage, error) {
	if best.Kind != store.Turn {
		return passages([]matchedTurn{{best, 1}}, c.prompt), nil
	}
	match, top := map[int64]float64{}, 0.0
	for _, hit := range c.hits {
		if hit.Session == best.Session {
			top = cmp.Or(top, hit.Score.Total)
			match[hit.Seq] = hit.Score.Total / top
		}
	}
	for _, t := range returns {
		match[t.Seq] = max(match[t.Seq], onMatter)
	}
	match[best.Seq] = 1
	found := store.Filter{Sessions: []store.ID{best.Session}, Projects: []store.ID{best.Project}, Kinds: []store.Kind{store.Turn}}
	before, after := found, found
	before.Before, before.Newest, before.Limit = best.Seq, true, turnsBefore
	after.After, after.Limit = best.Seq, turnsAfter
	found.Seqs = slices.Sorted(maps.Keys(match))
	var turns []matchedTurn
	for _, f := range []store.Filter{before, after, found} {
		entries, err := c.Journal.Entries(f)
		if err != nil {
			return nil, err
		}
		for i := range entries {
			if tells(&entries[i]) {
				turns = append(turns, matchedTurn{&entries[i], match[entries[i].Seq]})
			}
		}
	}
	slices.SortFunc(turns, func(a, b matchedTurn) int { return store.ByTime(a.Entry, b.Entry) })
	turns = slices.CompactFunc(turns, func(a, b matchedTurn) bool { return a.Seq == b.Seq })
	return passages(turns, c.prompt), nil
}

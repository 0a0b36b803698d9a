package recall

import (
	"cmp"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

const (
	// turnsRanked is how many of the best turns say which parts of their conversations are on the matter.
	turnsRanked = 15
	// A decision mostly comes after the turn that states its problem. So more turns are read after the best one than before it.
	turnsBefore, turnsAfter = 5, 10
)

// Conversation is what an earlier conversation, or a commit, has on a matter.
type Conversation struct {
	Best     *store.Entry // the turn that matched best, or the commit
	Passages []Passage    // in order
}

// sureConversations returns the conversation that surely bears on a prompt, and those on the same matter, which may amend it.
func (r *Reader) sureConversations(ask search.Query, prompt Prompt, isNew func(int64) bool) ([]Conversation, error) {
	own, err := r.ownSessions()
	if err != nil {
		return nil, err
	}
	ask.Limit = turnsRanked
	if len(own) > 0 {
		ask.Filter.NotSession = own[0]
	}
	found, err := r.searchCaptured(ask, func(e *store.Entry) bool { return tells(e) && prompt.isIn(e) })
	if err != nil || len(found.Hits) == 0 || !found.Hits[0].Sure && prompt.errorTerms == nil {
		return nil, err
	}
	var all []Conversation
	for _, seq := range append([]int64{found.Hits[0].Seq}, found.Hits[0].SameMatter...) {
		best, err := r.Entry(seq)
		if err != nil {
			return nil, err
		}
		if !tells(best) || !prompt.isIn(best) || !isNew(seq) {
			continue
		}
		turns, err := r.turnsAround(best, found.Hits)
		if err != nil {
			return nil, err
		}
		turns = slices.DeleteFunc(turns, func(t matchedTurn) bool { return t.Seq != seq && !isNew(t.Seq) })
		all = append(all, Conversation{best, passages(turns, prompt)})
	}
	slices.SortFunc(all, func(a, b Conversation) int { return store.ByTime(a.Best, b.Best) })
	return all, nil
}

// tells reports whether e is a turn or a commit that still holds.
func tells(e *store.Entry) bool {
	return entry.Recallable(e) && e.Standing.Stands() && !isBookkeeping(e)
}

// isIn reports whether e has the error that p is. Errors have much in common, so a near match is mostly another one. Any entry passes for a request.
func (p Prompt) isIn(e *store.Entry) bool {
	return p.errorTerms == nil || containsAll(search.Terms(e.Thought), p.errorTerms)
}

// matchedTurn is a turn, and how well it matches the query: from 0 for not at all, to 1 for the best of its conversation.
type matchedTurn struct {
	*store.Entry
	match float64
}

// turnsAround returns, in order, the turns near best, and those elsewhere in its conversation that the search has found.
func (r *Reader) turnsAround(best *store.Entry, hits []search.Hit) (turns []matchedTurn, err error) {
	if best.Kind != store.Turn {
		return []matchedTurn{{best, 1}}, nil
	}
	seqs, scores, top := []int64{best.Seq}, map[int64]float64{}, 0.0
	for _, hit := range hits {
		if hit.Session == best.Session {
			scores[hit.Seq], top = hit.Score.Total, max(top, hit.Score.Total)
			seqs = slices.Concat(seqs, []int64{hit.Seq}, hit.Followers)
		}
	}
	found := store.Filter{Sessions: []store.ID{best.Session}, Projects: []store.ID{best.Project}, Kinds: []store.Kind{store.Turn}}
	before, after := found, found
	before.Before, before.Newest, before.Limit = best.Seq, true, turnsBefore
	after.After, after.Limit = best.Seq, turnsAfter
	found.Seqs = slices.Compact(slices.Sorted(slices.Values(seqs)))
	for _, f := range []store.Filter{before, after, found} {
		entries, err := r.Journal.Entries(f)
		if err != nil {
			return nil, err
		}
		for i := range entries {
			t := matchedTurn{&entries[i], scores[entries[i].Seq] / cmp.Or(top, 1)}
			if t.Seq == best.Seq {
				t.match = 1
			}
			if tells(t.Entry) {
				turns = append(turns, t)
			}
		}
	}
	slices.SortFunc(turns, func(a, b matchedTurn) int { return store.ByTime(a.Entry, b.Entry) })
	return slices.CompactFunc(turns, func(a, b matchedTurn) bool { return a.Seq == b.Seq }), nil
}

package recall

import (
	"cmp"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// An amendment has the words of the decision that it amends, and often few of the request's. So it is looked for by the decision's rare words.
// A turn's likeness is its share of those, plus matchShare of how well its conversation matches the request.
// The bars lie between the likenesses of the amendments in the benchmark's tasks and those of their other conversations.
const (
	matchShare = 0.15
	// To miss a later amendment does more harm than to miss what came before, so its bar is lower.
	laterLikeness, earlierLikeness = 0.16, 0.25
	// Within one conversation, a word or two are enough to come back to a matter.
	returnLikeness = 0.07
	leastShared    = 3 // words, for another conversation. A later one that matches the request needs one less
	// mostAlike is how many other conversations are taken for their likeness. The newest is taken too, since it has the last word.
	mostAlike = 2
)

// alikeTurn is a turn or a commit, with its likeness to another entry.
type alikeTurn struct {
	*store.Entry
	likeness float64
}

// matter is the turns and commits that seem to be on the matter of an entry.
type matter struct {
	returns []alikeTurn // the later turns of its own conversation
	others  []alikeTurn // one turn of each other conversation, the most alike first
}

// conversationOf returns the session of a turn. Each commit is a conversation of its own.
func conversationOf(e *store.Entry) store.ID { return entry.Document(e).Session }

// spoken returns the text of an entry without the output of commands.
func spoken(e *store.Entry) string {
	if e.Kind != store.Turn {
		return e.Thought
	}
	t := entry.ReadTurn(e.Thought)
	return t.Request + "\n" + t.Answer
}

// matterOf compares a text that stands for e with the turns and commits of its project. hits is those that match the request, the best first.
func (r *Reader) matterOf(e *store.Entry, text string, hits []search.Hit) (m matter, err error) {
	match := map[store.ID]float64{}
	for _, hit := range slices.Backward(hits) {
		match[hit.Session] = hit.Score.Total / hits[0].Score.Total
	}
	d := search.Document{Seq: e.Seq, Project: e.Project, Text: text}
	sharers, err := r.index.Alike(search.Comparison{Document: d, AmongCaptured: true, Except: search.ChoreTerms()})
	sharers = slices.DeleteFunc(sharers, func(s search.Alike) bool { return s.Share < returnLikeness || s.Copy })
	slices.SortStableFunc(sharers, func(a, b search.Alike) int { return cmp.Compare(b.Share, a.Share) })
	for _, s := range sharers {
		other, err := r.Entry(s.Seq)
		if err != nil {
			return m, err
		}
		session, isLater := conversationOf(other), store.ByTime(other, e) > 0
		likeness := s.Share + matchShare*match[session]
		isTaken := slices.ContainsFunc(m.others, func(t alikeTurn) bool { return conversationOf(t.Entry) == session })
		sharesEnough := s.Terms >= leastShared || s.Terms == leastShared-1 && isLater && match[session] > 0
		switch {
		case !tells(other) || other.Postdated():
		case session == conversationOf(e) && (e.Kind == store.Turn || e.Distilled):
			if isLater {
				m.returns = append(m.returns, alikeTurn{other, s.Share})
			}
		case !isTaken && sharesEnough && (likeness >= earlierLikeness || isLater && likeness >= laterLikeness):
			m.others = append(m.others, alikeTurn{other, likeness})
		}
	}
	slices.SortStableFunc(m.others, func(a, b alikeTurn) int { return cmp.Compare(b.likeness, a.likeness) })
	return m, err
}

// likeliest returns the first few of some turns, and the newest.
func likeliest(turns []alikeTurn) []alikeTurn {
	if len(turns) <= mostAlike {
		return turns
	}
	newest := slices.MaxFunc(turns[mostAlike:], func(a, b alikeTurn) int { return store.ByTime(a.Entry, b.Entry) })
	return append(turns[:mostAlike:mostAlike], newest)
}

// turnsFollowing returns the number of the reply to a turn, if it has one. With byWords, it also looks for the later turns and commits that may amend it.
// The newest of those comes first, and the reply second.
func (r *Reader) turnsFollowing(seq int64, byWords bool) (seqs []int64, err error) {
	e, err := r.Entry(seq)
	var m matter
	if err == nil && byWords {
		m, err = r.matterOf(e, spoken(e), nil)
	}
	if err != nil {
		return nil, err
	}
	later := slices.Concat(likeliest(m.returns), likeliest(m.others))
	slices.SortFunc(later, func(a, b alikeTurn) int { return store.ByTime(b.Entry, a.Entry) })
	for _, t := range later {
		if store.ByTime(t.Entry, e) > 0 {
			seqs = append(seqs, t.Seq)
		}
	}
	reply, err := r.replyTo(e)
	if reply != 0 {
		seqs = slices.Insert(seqs, min(len(seqs), 1), reply)
	}
	return seqs, err
}

// replyTo returns the number of the next turn of a conversation, if that goes on from a turn, and otherwise 0.
// "No, scrap that" shares no words with what it undoes.
func (r *Reader) replyTo(e *store.Entry) (int64, error) {
	if e.Kind != store.Turn {
		return 0, nil
	}
	const versions = 3 // a turn may have earlier readings
	next, err := r.Journal.Entries(store.Filter{Sessions: []store.ID{e.Session}, Kinds: []store.Kind{store.Turn}, After: e.Seq, Limit: versions})
	i := slices.IndexFunc(next, func(n store.Entry) bool { return tells(&n) })
	if i < 0 || !repliesTo(&next[i], e) {
		return 0, err
	}
	return next[i].Seq, err
}

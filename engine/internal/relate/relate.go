// Package relate guesses which earlier thoughts a thought is on the matter of. The journal stores the guesses,
// so that recall, the brief and the hooks need not make them again.
package relate

import (
	"cmp"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/subject"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// comparedSubjects is how many decisions are read, of those that share most words with a new one.
const comparedSubjects = 6

// Guesser works on one snapshot of the journal and one state of the index.
type Guesser struct {
	snapshot *entry.Snapshot
	index    *search.Searcher
	subjects map[int64]subject.Subject
}

// NewGuesser returns a Guesser.
func NewGuesser(s *entry.Snapshot, index *search.Searcher) *Guesser {
	return &Guesser{s, index, map[int64]subject.Subject{}}
}

// Guess is what one search has found for a thought.
type Guess struct {
	Alike []search.Alike // the likeliest first
	// SameSubject lists the decisions among those which the thought, a decision too, could replace or be replaced by.
	SameSubject []int64
}

// Guess compares a thought with the others of its project.
func (g *Guesser) Guess(c search.Comparison) (guess Guess, err error) {
	var own subject.Subject
	if c.Decision {
		own = subject.Of(c.Text)
		c.Lead = own.Text
	}
	guess.Alike, err = g.index.Alike(c)
	if err != nil {
		return guess, err
	}
	if !c.Decision {
		return guess, g.weighRemark(guess.Alike)
	}
	decisions := slices.DeleteFunc(slices.Clone(guess.Alike), func(a search.Alike) bool { return !a.Decision || a.Copy || a.Terms == 0 })
	slices.SortStableFunc(decisions, func(a, b search.Alike) int { return cmp.Compare(b.Share, a.Share) })
	others, err := g.snapshot.Load(numbers(decisions[:min(len(decisions), comparedSubjects)]))
	for _, other := range others {
		if other.IsDecision() && subject.Same(own, g.subjectOf(other)) {
			guess.SameSubject = append(guess.SameSubject, other.Seq)
		}
	}
	return guess, err
}

// remarkOdds is as high as the odds of two thoughts on one matter get.
const remarkOdds = 3

// weighRemark takes a short remark after a guess, such as "No, it is the labels", to be on its matter. The trainer's journals have too few of those to learn it.
func (g *Guesser) weighRemark(found []search.Alike) error {
	for i, a := range found {
		if !a.Remarked {
			continue
		}
		before, err := g.snapshot.Entry(a.Seq)
		if err != nil {
			return err
		}
		if search.SoundsLikeGuess(before.Thought) {
			found[i].Odds, found[i].Plausible = remarkOdds, true
		}
	}
	slices.SortStableFunc(found, func(a, b search.Alike) int { return cmp.Compare(b.Odds, a.Odds) })
	return nil
}

func (g *Guesser) subjectOf(decision *store.Entry) subject.Subject {
	s, known := g.subjects[decision.Seq]
	if !known {
		s = subject.Of(decision.Thought)
		g.subjects[decision.Seq] = s
	}
	return s
}

func numbers(found []search.Alike) (seqs []int64) {
	for _, a := range found {
		seqs = append(seqs, a.Seq)
	}
	return seqs
}

// Relations returns what to store, given the number that the thought has.
func (g Guess) Relations(seq int64) (relations []store.Relation) {
	corrected := numbers(search.MayBeCorrected(g.Alike))
	for _, a := range g.Alike {
		sameSubject := slices.Contains(g.SameSubject, a.Seq)
		if sameSubject && !a.Later || slices.Contains(corrected, a.Seq) {
			relations = append(relations, store.Relation{Earlier: a.Seq, Later: seq, Odds: a.Odds, SameSubject: sameSubject})
		}
	}
	return relations
}

// Overtaken returns the entries that may be on the thought's matter and were written after it, but reached the journal before it did.
// Their relations were guessed without it.
func (g Guess) Overtaken(seq int64) (seqs []int64) {
	for _, a := range g.Alike {
		if a.Later && a.Seq < seq && (a.Plausible || slices.Contains(g.SameSubject, a.Seq)) {
			seqs = append(seqs, a.Seq)
		}
	}
	return seqs
}

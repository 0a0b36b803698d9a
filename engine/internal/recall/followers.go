package recall

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

const (
	maxFollowers = 2 // of one hit
	// guessedFor is how many of the first hits get followers that nobody linked.
	guessedFor = 3
	// excerptLength is enough of a follower to see what changed.
	excerptLength = 320
)

// addFollowers names the later thoughts that correct, continue or report on each hit. Those that nobody linked must be within f.
func (r *Reader) addFollowers(hits []Hit, f store.Filter) error {
	for i := range hits {
		hit := &hits[i]
		isAbove := func(seq int64) bool { return slices.ContainsFunc(hits[:i], func(h Hit) bool { return h.ID == seq }) }
		guessed, err := r.guessFollowers(hit, f, i)
		if err != nil {
			return err
		}
		// The end of a chain is above the hit unless a filter has left it out.
		followers, err := r.Load(append(reportsOn(hit), slices.DeleteFunc(slices.Concat(hit.Ends, guessed), isAbove)...))
		if err != nil {
			return err
		}
		for _, e := range followers {
			isNamed := slices.ContainsFunc(hit.FollowedBy, func(f Follower) bool { return f.ID == e.Seq })
			if len(hit.FollowedBy) == maxFollowers || isNamed || !entry.Recallable(e) || entry.TakenBack(e) || hit.Captured && !e.Standing.Stands() {
				continue
			}
			st, err := r.Standing(e)
			if err != nil {
				return err
			}
			hit.FollowedBy = append(hit.FollowedBy, Follower{ID: e.Seq, Excerpt: entry.Summary(e, excerptLength), Standing: st})
		}
	}
	return nil
}

// reportsOn returns the thoughts that say what came of a hit, the one that decides first.
func reportsOn(hit *Hit) (seqs []int64) {
	if hit.LatestOutcomeIn != 0 {
		seqs = append(seqs, hit.LatestOutcomeIn)
	}
	if hit.Decided.DeadEnd() {
		seqs = append(seqs, hit.Decided.OutcomeIn)
	}
	for _, seq := range slices.Backward(hit.ReportedIn) {
		seqs = append(seqs, seq)
	}
	return seqs
}

// guessFollowers returns what may follow the hit at this place. It guesses no correction where a link says what came of it,
// though a later decision on its subject may still have taken its place.
func (r *Reader) guessFollowers(hit *Hit, f store.Filter, place int) (seqs []int64, err error) {
	isMatch := hit.Score.Total > 0 && (place < guessedFor || hit.Captured && place < 2*guessedFor)
	switch {
	case len(hit.SupersededBy) > 0:
	case hit.Captured && !hit.Weak:
		seqs, err = r.turnsFollowing(hit.ID, isMatch)
	case !isMatch, hit.Captured, hit.LatestOutcomeIn != 0:
	case place == 0:
		seqs, err = r.guessCorrections(hit, f, search.MaxCorrections)
	case !hit.Weak:
		seqs, err = r.guessCorrections(hit, f, 1)
	}
	if hit.Later != 0 {
		seqs = slices.Insert(seqs, 0, hit.Later)
	}
	return seqs, err
}

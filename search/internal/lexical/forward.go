package lexical

import (
	"cmp"
	"math"
	"slices"

	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
)

// A wrong guess repeats the symptom, and its correction does not. An old decision has the question's
// words, and its reversal has new ones. So a search looks forward from its best hits, for what followed them.
const (
	maxLookedFrom = 3 // hits
	maxFollowers  = 2 // of one hit

	// The next sessionFollowers entries of a hit's session are always considered, if they come within sessionReach entries.
	sessionFollowers, sessionReach = 8, 256
	// A guess may be refuted in another conversation, so the next few entries of its project count as next too, if they share a rare word with it.
	guessFollowers = 4
	shortRemark    = 20 // words
	// Texts of one project are this close without being on the same matter.
	unrelatedCosine = 0.2
)

// signs is the evidence that a later entry corrects or continues a hit.
type signs struct {
	*alikeEntry
	of      *alikeSet // the set that belongs to the hit
	next    int       // 1 for the entry that comes next after the hit, and so on; 0 if it is not among the next few
	match   float64   // its score for the query, as a share of the hit's
	closer  float64   // the z-score of its closeness to the query
	byModel bool      // closer is known
}

// oneIf turns a condition into a factor.
func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// score is above 0 for an entry that is worth naming. Most weights come from a logistic regression.
func (s signs) score() float64 {
	x := 7.6*s.shared - 0.8*math.Log1p(float64(min(s.rank, 20)))
	if s.byModel {
		x += 1.15*s.closer - 2.85
	} else {
		x += 1.85*s.match - 1.4
	}
	if s.next == 0 {
		// A reversal may share few words with the decision that it reverses, and still be close to it in meaning.
		return x + oneIf(s.Decision && s.of.Decision)*(0.7+6*oneIf(s.byModel)*(s.cosine-unrelatedCosine))
	}
	x += 1.3*oneIf(s.of.isGuess) + 1.3*oneIf(!s.of.Decision)/math.Sqrt(float64(s.next))
	// A short remark such as "No, it is the labels" has too few words to show what it is about. Its place shows that.
	if s.next == 1 && s.Length <= shortRemark && !s.Decision && (s.of.isGuess || s.rank == 0 && (s.shared > 0 || s.cosine > unrelatedCosine)) {
		return max(x, 0.01)
	}
	return x
}

// lookForward sets the followers of the first hit, and of the next ones that are not weak.
func lookForward(hits []Hit, s *workspace, latest int64) (err error) {
	for i := range hits[:min(len(hits), maxLookedFrom)] {
		hit := &hits[i]
		if i > 0 && hit.Weak {
			break // the rest are weak too
		}
		if hit.Captured {
			continue // the weights are for thoughts
		}
		if hit.Followers, err = hit.from.followers(hit, s, latest); err != nil {
			return err
		}
	}
	return nil
}

// addNext adds the entries that come next after the entry of a set, and returns the place of each, from 1.
func (c *corpus) addNext(set *alikeSet) map[int64]int {
	places := map[int64]int{}
	inProject, inSession := 0, 0
	for seq := set.seq + 1; seq <= set.seq+sessionReach && inSession < sessionFollowers; seq++ {
		r := c.Row(seq)
		if r.Length == 0 || r.Project != set.Project {
			continue
		}
		inProject++
		place := inProject
		if r.Session == set.Session {
			inSession++
			place = inSession
		} else if !set.isGuess || inProject > guessFollowers || set.members[seq] == nil {
			continue
		}
		if c.add(set, seq) != nil {
			places[seq] = place
		}
	}
	return places
}

// followers returns the later entries that are likeliest to correct or continue a hit.
// It considers those that share rare words with the hit, come next in its session, or match the query.
func (p *ranking) followers(hit *Hit, w *workspace, latest int64) ([]int64, error) {
	c, hits, query := p.corpus, p.hits, p.comparison
	from := c.Row(hit.Seq)
	set, err := c.newAlikeSet(&hit.Document, w, func(seq int64, r shard.Row) bool { return follows(r, seq, from, hit.Seq) && r.Time <= latest })
	if err != nil {
		return nil, err
	}
	next, match := c.addNext(set), map[int64]float64{}
	for i := range hits {
		c.add(set, hits[i].Seq)
		match[hits[i].Seq] = min(hits[i].Score.Total/hit.Score.Total, 1)
	}
	var found []signs
	for _, alike := range set.ranked(query.From(hit.Seq)) {
		s := signs{alikeEntry: alike, match: match[alike.seq], next: next[alike.seq], of: set}
		if query != nil {
			var closeness vector.Closeness
			closeness, s.byModel = query.Of(alike.seq)
			s.closer = closeness.Z
		}
		if s.score() > 0 {
			found = append(found, s)
		}
	}
	slices.SortStableFunc(found, func(a, b signs) int { return cmp.Compare(b.score(), a.score()) })
	var followers []int64
	for _, s := range found[:min(len(found), maxFollowers)] {
		followers = append(followers, s.seq)
	}
	return followers, nil
}

package retrieve

import (
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
	"github.com/thinklog/thinklog/store"
)

// BM25's saturation and length normalisation.
const (
	k1 = 1.2
	b  = 0.7
)

// group is the documents that are ranked together: those of one of Query.FirstProjects, or all the others.
type group struct {
	*postings
	counted   *bitset.BitSet // the entries that its statistics come from. For the others, that is all that are searched
	isOthers  bool
	countsAll bool           // counted has every entry
	admitted  *bitset.BitSet // those of its documents that pass the filter
	total     shard.Volume   // of counted

	terms, heaviest []*Term // all of the query, and those among them that the documents are scored by
	sequence        []occurrence
	comparison      *vector.Comparison // nil without a model
	cells           cells
	unread          []candidate
	candidates      []candidate
}

// groups divides what q searches, and leaves out the groups in which nothing passes the filter.
func (p *postings) groups(q *Query) (groups []*group, err error) {
	searched, err := p.ofProjects(q.Filter.Projects)
	if err != nil {
		return nil, err
	}
	admitted, err := p.passing(searched, &q.Filter)
	if err != nil {
		return nil, err
	}
	p.admitted = admitted
	others := &group{postings: p, isOthers: true, counted: searched, admitted: admitted.Clone(), total: p.total}
	for _, project := range q.FirstProjects {
		members, err := p.ofProjects([]store.ID{project})
		if err != nil {
			return nil, err
		}
		_, total := p.partsOf([]store.ID{project})
		groups = append(groups, &group{postings: p, counted: members, admitted: members.Intersection(others.admitted), total: total})
		others.admitted.InPlaceDifference(members)
	}
	others.countsAll = q.Filter.Projects == nil
	return slices.DeleteFunc(append(groups, others), func(g *group) bool { return g.admitted.None() }), nil
}

// among appends those of seqs that are in a set.
func among(kept, seqs []uint32, set *bitset.BitSet) []uint32 {
	words, n := set.Words(), len(kept)
	kept = slices.Grow(kept, len(seqs))[:n+len(seqs)]
	for _, seq := range seqs { // without a branch, which would often be mispredicted
		kept[n] = seq
		n += int(words[seq/64] >> (seq % 64) & 1)
	}
	return kept[:n]
}

// countedUnder returns the entries of g.counted that are listed under a term. The list is valid until the next call.
func (g *group) countedUnder(term string) ([]uint32, error) {
	seqs, err := g.listedUnder(term)
	if g.countsAll {
		return seqs, err
	}
	g.filtered = among(g.filtered[:0], seqs, g.counted)
	return g.filtered, err
}

// frequency returns how many entries of g.counted hold a term.
func (g *group) frequency(term string) (int64, error) {
	seqs, err := g.countedUnder(shard.Term(term, g.captured))
	return int64(len(seqs)), err
}

// countUpTo returns how many of a set of entries hold a term, but stops at enough.
func (p *postings) countUpTo(enough int64, term string, set *bitset.BitSet) (n int64, err error) {
	seqs, err := p.holdersOf(term)
	for i := 0; i < len(seqs) && n < enough; i++ {
		if set.Test(uint(seqs[i])) {
			n++
		}
	}
	return n, err
}

// priorDocs is added to the number of documents where words are judged by their rarity.
// A small journal cannot tell rare words from common ones, and this treats them all as rare at first.
const priorDocs = 50

// rarity is like idf, but means much the same in a journal of any size.
func rarity(total shard.Volume, frequency int64) float64 {
	return math.Log(float64(total.Docs+priorDocs) / float64(frequency+1))
}

// idf is the weight of a term that this many documents hold.
func (g *group) idf(frequency int64) float64 {
	return math.Log(1 + (float64(max(g.total.Docs-frequency, 0))+0.5)/(float64(frequency)+0.5))
}

// saturation holds the constants of BM25's term frequency factor, which grows ever more
// slowly with a term's count and falls with the document's length.
type saturation struct{ top, base, perWord float32 }

func (g *group) saturation() saturation {
	mean := float64(max(g.total.Words, 1)) / float64(max(g.total.Docs, 1))
	return saturation{float32(k1 + 1), float32(k1 * (1 - b)), float32(k1 * b / mean)}
}

func (s saturation) of(count float32, length uint32) float32 {
	return count * s.top / (count + s.base + s.perWord*float32(length))
}

package lexical

import (
	"cmp"
	"math"
	"slices"

	"github.com/thinklog/thinklog/search/internal/analyze"
	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
)

// These bound the cost of finding the entries that are like a given one, whatever the size of its project.
const (
	maxAlikeTerms = 96 // distinct terms of the entry, from its start
	maxAlikeBytes = 4 << 10
	maxHolders    = 128 // a term that more entries hold is not rare
	maxSharers    = 64  // the most entries that are ranked, of those that share rare words with it
)

// alikeEntry is an entry that may be on the same matter as the entry of an alikeSet.
type alikeEntry struct {
	shard.Row
	seq    int64
	shared float64 // the share of that entry's words that it holds, with rare ones counted most
	terms  int     // how many of those words it holds
	words  float64 // shared, made smaller if it is the longer of the two, and larger if it is the shorter
	cosine float64 // how close the two are in meaning; 0 without a model
	rank   int     // how many members of the same set are more like that entry
}

// alikeSet is one entry, with the others of its project that may be on the same matter.
type alikeSet struct {
	shard.Row
	seq     int64
	isGuess bool // its text sounds like a guess
	members map[int64]*alikeEntry
	// accepts says which entries may be members: either the earlier ones, or the later ones.
	accepts func(seq int64, r shard.Row) bool
}

// follows reports whether entry a is later than b.
func follows(a shard.Row, aSeq int64, b shard.Row, bSeq int64) bool {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(aSeq, bSeq)) > 0
}

// add returns the member with this number, which it adds if need be, or nil if the entry cannot be one.
func (c *corpus) add(set *alikeSet, seq int64) *alikeEntry {
	alike := set.members[seq]
	if alike != nil {
		return alike
	}
	r := c.Row(seq)
	if r.Length > 0 && r.Project == set.Project && r.Digest != set.Digest && set.accepts(seq, r) && c.admitsEntry(seq) {
		alike = &alikeEntry{Row: r, seq: seq}
		set.members[seq] = alike
	}
	return alike
}

// newAlikeSet returns the set for d. Its first members are the entries that share most of the rare words of d,
// other than the terms in except. It reads only the index.
func (c *corpus) newAlikeSet(d *shard.Document, s *workspace, accepts func(int64, shard.Row) bool, except ...string) (*alikeSet, error) {
	set := &alikeSet{Row: c.Row(d.Seq), seq: d.Seq, members: map[int64]*alikeEntry{}, accepts: accepts}
	set.Project = shard.ProjectID(d.Project, c.captured) // a thought may be compared with turns
	var terms []string
	analyze.Tokens(analyze.Truncate(d.Text, maxAlikeBytes), func(t *analyze.Token) {
		set.isGuess = set.isGuess || t.Hedge()
		if t.Distinctive() && len(terms) < maxAlikeTerms && !slices.Contains(terms, t.Term) && !slices.Contains(except, t.Term) {
			terms = append(terms, t.Term)
		}
	})
	// The workspace's cells hold the weight and the number of the terms that each entry shares.
	s.reset(c.Size())
	var sharers, holders []int64
	defer func() { s.clean(sharers) }()
	total := 0.0
	for _, term := range terms {
		n, err := c.countUpTo(term, maxHolders)
		if err != nil {
			return nil, err
		}
		weight := math.Pow(c.rarity(min(n, maxHolders)), 2)
		if n >= maxHolders {
			total += weight / 4 // its rarity is not known, and is taken to be half of that
			continue
		}
		total += weight
		if holders, err = c.entriesWith(holders[:0], term, maxHolders, nil); err != nil {
			return nil, err
		}
		for _, seq := range holders {
			s.cells[seq].terms++
			if s.cells[seq].terms == 1 {
				sharers = append(sharers, seq)
			}
			s.cells[seq].score += float32(weight)
		}
	}
	slices.SortFunc(sharers, func(a, b int64) int {
		return cmp.Or(cmp.Compare(s.cells[b].score, s.cells[a].score), cmp.Compare(b, a))
	})
	for i := 0; i < len(sharers) && len(set.members) < maxSharers; i++ {
		alike := c.add(set, sharers[i])
		if alike != nil {
			alike.shared, alike.terms = float64(s.cells[alike.seq].score)/total, int(s.cells[alike.seq].terms)
			alike.words = alike.shared * math.Sqrt(2*float64(set.Length)/float64(set.Length+alike.Length))
		}
	}
	return set, nil
}

// ranked returns the members, the most alike first. Copies count once. comparison is with the entry itself, or nil.
func (set *alikeSet) ranked(comparison *vector.Comparison) (ranked []*alikeEntry) {
	latest := map[int64]*alikeEntry{} // by digest
	for _, alike := range set.members {
		other := latest[alike.Digest]
		if other == nil || alike.seq > other.seq {
			latest[alike.Digest] = alike
		}
	}
	for _, alike := range latest {
		ranked = append(ranked, alike)
		if comparison != nil {
			closeness, _ := comparison.Of(alike.seq)
			alike.cosine = closeness.Cosine
		}
	}
	likeness := func(alike *alikeEntry) float64 { return 2*alike.words + alike.cosine }
	slices.SortFunc(ranked, func(a, b *alikeEntry) int {
		return cmp.Or(cmp.Compare(likeness(b), likeness(a)), cmp.Compare(a.seq, b.seq))
	})
	for i, alike := range ranked {
		alike.rank = i
		if i > 0 && likeness(alike) == likeness(ranked[i-1]) {
			alike.rank = ranked[i-1].rank
		}
	}
	return ranked
}

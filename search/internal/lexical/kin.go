package lexical

import (
	"cmp"
	"math"
	"slices"

	"github.com/thinklog/thinklog/search/internal/analyze"
	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
)

// These bound the cost of finding an entry's kin, whatever the size of its project.
const (
	maxKinTerms = 96 // distinct terms of the entry, from its start
	maxKinBytes = 4 << 10
	maxHolders  = 128 // a term that more entries hold is not rare
	maxSharers  = 64  // that are ranked
)

// kin is an entry that may be on the same matter as another of its project.
type kin struct {
	shard.Row
	seq    int64
	shared float64 // the share of the other's words that it holds, with rare ones counted most
	terms  int     // how many those are
	words  float64 // shared, made smaller if it is the longer of the two, and larger if it is the shorter
	cosine float64 // with the other; 0 without a model
	rank   int     // how many of the other's kin are more like it
}

// family holds the kin of one entry.
type family struct {
	shard.Row
	seq     int64
	hedges  bool // its text sounds like a guess
	members map[int64]*kin
	// accepts chooses those on one side of the entry in time.
	accepts func(seq int64, r shard.Row) bool
}

// follows reports whether entry a is later than b.
func follows(a shard.Row, aSeq int64, b shard.Row, bSeq int64) bool {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(aSeq, bSeq)) > 0
}

// add returns the member with this number, which it adds if need be, or nil if the entry cannot be one.
func (c *corpus) add(f *family, seq int64) *kin {
	k := f.members[seq]
	if k != nil {
		return k
	}
	if r := c.Row(seq); r.Length > 0 && r.Project == f.Project && r.Digest != f.Digest && f.accepts(seq, r) && c.admitsEntry(seq) {
		k = &kin{Row: r, seq: seq}
		f.members[seq] = k
	}
	return k
}

// newFamily starts with the entries that share most of the rare words of d. It reads only the index.
func (c *corpus) newFamily(d *shard.Document, s *workspace, accepts func(int64, shard.Row) bool) (*family, error) {
	f := &family{Row: c.Row(d.Seq), seq: d.Seq, members: map[int64]*kin{}, accepts: accepts}
	var terms []string
	analyze.Tokens(analyze.Truncate(d.Text, maxKinBytes), func(t *analyze.Token) {
		if f.hedges = f.hedges || t.Hedge(); t.Distinctive() && len(terms) < maxKinTerms && !slices.Contains(terms, t.Term) {
			terms = append(terms, t.Term)
		}
	})
	// The workspace's cells hold the weight and the number of the terms that each entry shares.
	s.reset(c.Size())
	var sharers, holders []int64
	defer func() { s.clean(sharers) }()
	total := 0.0
	for _, term := range terms {
		var err error
		if holders, err = c.entriesWith(holders[:0], term, maxHolders, nil); err != nil {
			return nil, err
		}
		weight := math.Pow(c.rarity(int64(len(holders))), 2)
		if len(holders) == maxHolders {
			total += weight / 4 // its rarity is not known, and is taken to be half of that
			continue
		}
		total += weight
		for _, seq := range holders {
			if s.cells[seq].terms++; s.cells[seq].terms == 1 {
				sharers = append(sharers, seq)
			}
			s.cells[seq].score += float32(weight)
		}
	}
	slices.SortFunc(sharers, func(a, b int64) int {
		return cmp.Or(cmp.Compare(s.cells[b].score, s.cells[a].score), cmp.Compare(b, a))
	})
	for i := 0; i < len(sharers) && len(f.members) < maxSharers; i++ {
		if k := c.add(f, sharers[i]); k != nil {
			k.shared, k.terms = float64(s.cells[k.seq].score)/total, int(s.cells[k.seq].terms)
			k.words = k.shared * math.Sqrt(2*float64(f.Length)/float64(f.Length+k.Length))
		}
	}
	return f, nil
}

// ranked returns the members, the most alike first. Copies count once. comparison is with the entry itself, or nil.
func (f *family) ranked(comparison *vector.Comparison) (ranked []*kin) {
	latest := map[int64]*kin{} // by digest
	for _, k := range f.members {
		if other := latest[k.Digest]; other == nil || k.seq > other.seq {
			latest[k.Digest] = k
		}
	}
	for _, k := range latest {
		if ranked = append(ranked, k); comparison != nil {
			closeness, _ := comparison.Of(k.seq)
			k.cosine = closeness.Cosine
		}
	}
	likeness := func(k *kin) float64 { return 2*k.words + k.cosine }
	slices.SortFunc(ranked, func(a, b *kin) int { return cmp.Or(cmp.Compare(likeness(b), likeness(a)), cmp.Compare(a.seq, b.seq)) })
	for i, k := range ranked {
		if k.rank = i; i > 0 && likeness(k) == likeness(ranked[i-1]) {
			k.rank = ranked[i-1].rank
		}
	}
	return ranked
}

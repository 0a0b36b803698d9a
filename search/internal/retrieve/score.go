package retrieve

import (
	"cmp"
	"math"
	"slices"

	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
)

// scoreWords weighs the terms of a query, finds their inexact matches, and adds up BM25 in every entry of g.counted.
func (g *group) scoreWords(q *Query) error {
	g.terms, g.sequence = queryTerms(q.Text)
	setAside(g.terms, q.Aside)
	if err := cmp.Or(g.weigh(), g.approximate()); err != nil {
		return err
	}
	g.heaviest = heaviest(g.terms, maxTerms, func(t *Term) bool { return t.frequency > 0 || len(t.variants) > 0 })
	for i, t := range g.heaviest {
		bit := uint32(1) << min(i, lastBit)
		least, err := g.addTerm(t.Term, bit, t.Weight, math.MaxFloat32)
		// A variant scores only in documents that have neither the word nor an earlier variant,
		// and always less than the lowest score of the word itself.
		for j := 0; j < len(t.variants) && err == nil; j++ {
			v := &t.variants[j]
			_, err = g.addTerm(v.Term, bit, v.weight, float32(v.method.weight)*least)
		}
		if i >= lastBit {
			err = cmp.Or(err, g.clearLastBit(t))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lastBit is the one in a cell that the lightest terms of a long query take turns with.
const lastBit = 31

func (g *group) clearLastBit(t *Term) error {
	terms := []string{t.Term}
	for _, v := range t.variants {
		terms = append(terms, v.Term)
	}
	for _, term := range terms {
		seqs, err := g.holdersOf(term)
		if err != nil {
			return err
		}
		for _, seq := range seqs {
			g.cells[seq].terms &^= 1 << lastBit
		}
	}
	return nil
}

// addTerm adds a term's score, but at most limit, to the entries that hold it and lack the bit. It returns the lowest that it added.
func (g *group) addTerm(term string, bit uint32, weight float64, limit float32) (least float32, err error) {
	a := adder{cells: g.cells, parts: g.parts, saturation: g.saturation(), bit: bit, weight: float32(weight), limit: limit, least: math.MaxFloat32}
	repeats, repeatsErr := g.repeatsOf(term)
	for _, r := range repeats {
		if g.counted.Test(uint(r.seq)) {
			a.add([]uint32{r.seq}, r.count)
		}
	}
	term = shard.Term(term, g.captured)
	twice, twiceErr := g.countedUnder(shard.TwiceKey + term)
	a.add(twice, 2)
	all, err := g.countedUnder(term)
	a.add(all, 1)
	return a.least, cmp.Or(repeatsErr, twiceErr, err)
}

// adder has the state of addTerm.
type adder struct {
	cells                cells
	parts                []partReader
	saturation           saturation
	bit                  uint32
	weight, limit, least float32
}

// add is for some entries, in order, that hold the term count times. Most of a search's time is spent here.
func (a *adder) add(seqs []uint32, count float32) {
	top, base, perWord := a.weight*count*a.saturation.top, count+a.saturation.base, a.saturation.perWord
	bit, limit, least := a.bit, a.limit, a.least
	for i := 0; len(seqs) > 0; i++ {
		part := a.parts[i]
		if int64(seqs[0]) > part.Last {
			continue
		}
		n, _ := slices.BinarySearch(seqs, uint32(part.Last+1))
		cells, lengths, first := a.cells[part.First:], part.Lengths, uint32(part.First)
		for _, seq := range seqs[:n] {
			c := &cells[seq-first]
			if c.terms&bit != 0 {
				continue
			}
			score := top / (base + perWord*float32(lengths[seq-first]))
			if score > limit {
				score = limit
			}
			if score < least {
				least = score
			}
			c.score, c.terms = c.score+score, c.terms|bit
		}
		seqs = seqs[n:]
	}
	a.least = least
}

// candidate is a document that may become a hit.
type candidate struct {
	shard.Row
	seq     int64
	words   float64 // BM25
	context float64
	meaning float64
	favour  float64

	closeness vector.Closeness // zero without a vector
	hasCopies bool             // other documents may have the same text
}

func (c *candidate) total() float64 { return (c.words + c.context + c.meaning) * c.favour }

// beats reports whether c scores higher than other, or as high and is the later entry.
func (c *candidate) beats(other *candidate) bool {
	return cmp.Or(cmp.Compare(c.total(), other.total()), cmp.Compare(c.seq, other.seq)) > 0
}

func (g *group) nominate(seq int64, favour favour) candidate {
	row := g.Row(seq)
	return candidate{Row: row, seq: seq, words: float64(g.cells[seq].score), favour: favour.of(row)}
}

// best returns the n documents that pass the filter and score highest by words, in order.
func (g *group) best(n int, favour favour) []candidate {
	found := make([]candidate, 0, n+1)
	floor := float32(0) // a score below this cannot reach the best n, even with full favour
	for i, admitted := range slices.Backward(g.admitted.Words()) {
		if admitted == 0 {
			continue
		}
		for j, c := range g.cells[64*i : min(64*i+64, len(g.cells))] {
			if c.score <= floor || admitted>>j&1 == 0 {
				continue
			}
			found = insert(found, g.nominate(int64(64*i+j), favour), n)
			if len(found) == n {
				floor = float32(found[n-1].total() / favour.most * 0.999)
			}
		}
	}
	return found
}

// insert puts c in its place among the best n. Documents with the same text count as one: the newest, with the highest scores among them.
func insert(found []candidate, c candidate, n int) []candidate {
	for i := range found {
		other := &found[i]
		if other.Digest != c.Digest {
			continue
		}
		c.hasCopies = c.hasCopies || other.hasCopies || other.seq != c.seq
		if follows(other.Row, other.seq, c.Row, c.seq) {
			c.Row, c.seq = other.Row, other.seq
		}
		c.words, c.context = max(c.words, other.words), max(c.context, other.context)
		c.meaning, c.favour = max(c.meaning, other.meaning), max(c.favour, other.favour)
		c.closeness = cmp.Or(c.closeness, other.closeness)
		found = slices.Delete(found, i, i+1)
		break
	}
	at := len(found)
	for at > 0 && c.beats(&found[at-1]) {
		at--
	}
	found = slices.Insert(found, at, c)
	return found[:min(len(found), n)]
}

// follows reports whether entry a is later than b.
func follows(a shard.Row, aSeq int64, b shard.Row, bSeq int64) bool {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(aSeq, bSeq)) > 0
}

// choose sets the n candidates that are best by words, context and meaning. Until then they are the best by words.
func (g *group) choose(n int, favour favour) {
	found := g.candidates
	share := contextShare * g.clustering(found[:min(clusterSample, len(found))])
	if share > 0 {
		found = g.addNeighbours(found, n/2, favour)
	}
	found = g.addMeaning(found, 4*n, favour)
	if share > 0 {
		g.addContext(found, share)
	}
	g.candidates = make([]candidate, 0, n+1)
	for _, c := range found {
		g.candidates = insert(g.candidates, c, n)
	}
}

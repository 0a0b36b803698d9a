package lexical

import (
	"cmp"
	"math"
	"slices"

	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
)

// workspace is the memory that one search works in. It is reused by later searches.
type workspace struct {
	cells   []cell    // running scores, by entry number
	factors []float32 // of one term's postings in one part
}

type cell struct {
	score float32
	terms uint32 // bit i is set if the entry matches the i-th heaviest term
}

func (s *workspace) reset(size int64) {
	if int64(cap(s.cells)) <= size {
		s.cells = make([]cell, size+1, size+size/8+1024)
		return
	}
	s.cells = s.cells[:size+1]
	clear(s.cells)
}

// score adds up BM25 for terms in every document.
func (c *corpus) score(terms []*Term, s *workspace) error {
	s.reset(c.Size())
	for i, t := range terms {
		bit, weight := uint32(1)<<i, float32(t.Weight) // the bit is 0 from the 33rd term on
		least := float32(math.MaxFloat32)
		err := c.postings(t.Term, s, func(p *shard.Part, docs []uint32, factors []float32) {
			cells := s.cells[p.First:]
			for j, doc := range docs {
				cells[doc].score += weight * factors[j]
				cells[doc].terms |= bit
			}
			if len(t.variants) > 0 {
				least = min(least, weight*slices.Min(factors))
			}
		})
		if err != nil {
			return err
		}
		// A variant scores only in documents that have neither the word nor an earlier variant,
		// and always less than the lowest score of the word itself.
		for _, v := range t.variants {
			err := c.postings(v.Term, s, func(p *shard.Part, docs []uint32, factors []float32) {
				for j, doc := range docs {
					if cell := &s.cells[p.First+int64(doc)]; cell.terms&bit == 0 {
						cell.score += min(float32(v.weight)*factors[j], float32(v.method.weight)*least)
						cell.terms |= bit
					}
				}
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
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
}

func (c *candidate) total() float64 { return (c.words + c.context + c.meaning) * c.favour }

func byTotal(a, b candidate) int {
	switch x, y := a.total(), b.total(); {
	case x > y, x == y && a.seq > b.seq:
		return -1
	case x == y && a.seq == b.seq:
		return 0
	}
	return 1
}

// best returns the n documents that pass the filter and score highest, in order.
// Documents with the same text count as one: the newest, with the highest favour among them.
func (c *corpus) best(n int, s *workspace, favour favour) []candidate {
	var found []candidate
	floor := float32(0) // a score below this cannot reach the best n, even with full favour
	for i := len(c.readers) - 1; i >= 0; i-- {
		r := &c.readers[i]
		for doc, cell := range s.cells[r.First : r.Last+1] {
			if cell.score <= floor || !c.admits(r, uint32(doc)) {
				continue
			}
			row := r.Rows[doc]
			found = append(found, candidate{Row: row, seq: r.First + int64(doc), words: float64(cell.score), favour: favour.of(row)})
			if len(found) >= 2*n {
				if found = distinct(found, n); len(found) == n {
					floor = float32(found[n-1].total() / favour.most * 0.999)
				}
			}
		}
	}
	return distinct(found, n)
}

// distinct merges copies and keeps the best n.
func distinct(found []candidate, n int) []candidate {
	places := make(map[int64]int, len(found))
	merged := found[:0]
	for _, c := range found {
		i, seen := places[c.Digest]
		if !seen {
			places[c.Digest], merged = len(merged), append(merged, c)
			continue
		}
		m := &merged[i]
		if cmp.Or(cmp.Compare(c.Time, m.Time), cmp.Compare(c.seq, m.seq)) > 0 {
			m.Row, m.seq = c.Row, c.seq
		}
		m.words, m.context, m.favour = max(m.words, c.words), max(m.context, c.context), max(m.favour, c.favour)
		if m.meaning = max(m.meaning, c.meaning); m.closeness.Seq == 0 {
			m.closeness = c.closeness
		}
	}
	slices.SortFunc(merged, byTotal)
	return merged[:min(n, len(merged))]
}

package search

import (
	"cmp"
	"math"
	"slices"
)

// scratch is the memory that a search works in.
type scratch struct {
	cells []cell // running scores, by entry number
	// One term's postings in one part.
	docs   []uint32
	worths []float32
}

type cell struct {
	score float32
	terms uint32 // bit i is set if the entry matches the i-th heaviest term
}

func (s *scratch) reset(size int64) {
	if int64(cap(s.cells)) <= size {
		s.cells = make([]cell, size+1, size+size/8+1024)
		return
	}
	s.cells = s.cells[:size+1]
	clear(s.cells)
}

// score adds up BM25 for terms in every document.
func (c *corpus) score(terms []*term, s *scratch) error {
	s.reset(c.size)
	for i, t := range terms {
		bit, weight := uint32(1)<<i, float32(t.weight) // the bit is 0 from the 33rd term on
		least := float32(math.MaxFloat32)
		err := c.postings(t.term, s, func(p *part, docs []uint32, worths []float32) {
			cells := s.cells[p.first:]
			for j, doc := range docs {
				cells[doc].score += weight * worths[j]
				cells[doc].terms |= bit
			}
			if len(t.variants) > 0 {
				least = min(least, weight*slices.Min(worths))
			}
		})
		if err != nil {
			return err
		}
		// A variant counts only where nothing better did, and for less than the word itself does anywhere.
		for _, v := range t.variants {
			err := c.postings(v.term, s, func(p *part, docs []uint32, worths []float32) {
				for j, doc := range docs {
					if cell := &s.cells[p.first+int64(doc)]; cell.terms&bit == 0 {
						cell.score += min(float32(v.weight)*worths[j], float32(v.tier.worth)*least)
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
	row
	seq     int64
	words   float64 // BM25
	context float64
	favour  float64
}

func (c *candidate) total() float64 { return (c.words + c.context) * c.favour }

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
// Copies count once, as the newest and with the best favour among them.
func (c *corpus) best(n int, s *scratch, favour func(row) float64) []candidate {
	var found []candidate
	floor := float32(0) // a score below this cannot reach the best n, even with full favour
	for i := len(c.readers) - 1; i >= 0; i-- {
		r := &c.readers[i]
		for doc, cell := range s.cells[r.first : r.last+1] {
			if cell.score <= floor || !c.admits(r, uint32(doc)) {
				continue
			}
			row := r.rows[doc]
			found = append(found, candidate{row: row, seq: r.first + int64(doc), words: float64(cell.score), favour: favour(row)})
			if len(found) >= 2*n {
				if found = distinct(found, n); len(found) == n {
					floor = float32(found[n-1].total() / maxFavour * 0.999)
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
		i, seen := places[c.digest]
		if !seen {
			places[c.digest], merged = len(merged), append(merged, c)
			continue
		}
		m := &merged[i]
		if cmp.Or(cmp.Compare(c.time, m.time), cmp.Compare(c.seq, m.seq)) > 0 {
			m.row, m.seq = c.row, c.seq
		}
		m.words, m.context, m.favour = max(m.words, c.words), max(m.context, c.context), max(m.favour, c.favour)
	}
	slices.SortFunc(merged, byTotal)
	return merged[:min(n, len(merged))]
}

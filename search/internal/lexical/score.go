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
	cells []cell // running scores, by entry number
	dirty bool   // some cell may not be zero
}

// cell is what one entry has scored so far.
type cell struct {
	score float32
	terms uint32 // bit i is set if the entry matches the i-th heaviest term
}

// reset gives each entry of a journal of this size a cell that is zero.
func (s *workspace) reset(size int64) {
	if int64(cap(s.cells)) <= size {
		s.cells = make([]cell, size+size/8+1024)
	} else if s.dirty {
		clear(s.cells)
	}
	s.cells, s.dirty = s.cells[:size+1], true
}

// clean spares the next reset its work, after a search that changed only the cells of these entries.
func (s *workspace) clean(changed []int64) {
	for _, seq := range changed {
		s.cells[seq] = cell{}
	}
	s.dirty = false
}

// score adds up BM25 for terms in every document.
func (c *corpus) score(terms []*Term, s *workspace) error {
	s.reset(c.Size())
	saturation := c.saturation()
	for i, t := range terms {
		bit, weight := uint32(1)<<i, float32(t.Weight) // the bit is 0 from the 33rd term on
		least := float32(math.MaxFloat32)
		err := c.eachListing(t.Term, howOften, func(r *partReader, l *listing) bool {
			cells, lowest := s.cells[r.First:], least
			for _, p := range l.postings {
				if r.searches(p.Doc) {
					score := weight * saturation.of(float32(p.Count), r.Lengths[p.Doc])
					cells[p.Doc].score += score
					cells[p.Doc].terms |= bit
					if score < lowest {
						lowest = score
					}
				}
			}
			least = lowest
			return true
		})
		if err != nil {
			return err
		}
		// A variant scores only in documents that have neither the word nor an earlier variant,
		// and always less than the lowest score of the word itself.
		for _, v := range t.variants {
			err := c.eachListing(v.Term, howOften, func(r *partReader, l *listing) bool {
				for _, p := range l.postings {
					cell := &s.cells[r.First+int64(p.Doc)]
					if cell.terms&bit == 0 && r.searches(p.Doc) {
						cell.score += min(float32(v.weight)*saturation.of(float32(p.Count), r.Lengths[p.Doc]), float32(v.method.weight)*least)
						cell.terms |= bit
					}
				}
				return true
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

// byTotal sorts the best candidate first, and the later entry first in a tie.
func byTotal(a, b candidate) int {
	x, y := a.total(), b.total()
	switch {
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
		cells := s.cells[r.First : r.Last+1]
		for doc := nextAbove(floor, cells, 0); doc < len(cells) && !r.skipped; doc = nextAbove(floor, cells, doc+1) {
			if !c.admits(r, uint32(doc)) {
				continue
			}
			row := r.Rows[doc]
			found = append(found, candidate{Row: row, seq: r.First + int64(doc), words: float64(cells[doc].score), favour: favour.of(row)})
			if len(found) >= 2*n {
				found = distinct(found, n)
				if len(found) == n {
					floor = float32(found[n-1].total() / favour.most * 0.999)
				}
			}
		}
	}
	return distinct(found, n)
}

// nextAbove returns the index of the first cell from i on that scores above floor, or len(cells). Few do, so this loop is kept tight.
func nextAbove(floor float32, cells []cell, i int) int {
	for i < len(cells) && cells[i].score <= floor {
		i++
	}
	return i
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
		m.meaning = max(m.meaning, c.meaning)
		if m.closeness.Seq == 0 {
			m.closeness = c.closeness
		}
	}
	slices.SortFunc(merged, byTotal)
	return merged[:min(n, len(merged))]
}

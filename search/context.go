package search

// A thought often leans on those around it: "then use the second one" says little alone.
var (
	neighboursEachSide = int(tune("nb", 2))
	neighbourReach     = int64(16) // entries to look past, which other sessions wrote in between
	contextWeight      = tune("ctx", 0.5)
	contextNew         = tune("ctxnew", 0)
	contextDecay       = tune("decay", 1)
	contextLen         = tune("ctxlen", 1e9)
	contextAfter       = tune("after", 1)
	contextCap         = tune("ctxcap", 100)
)

// neighbours calls visit for the entries on either side of c in its session.
func (c *corpus) neighbours(of *candidate, visit func(seq int64, distance int)) {
	for _, step := range []int64{-1, 1} {
		distance := 0
		for i := int64(1); i <= neighbourReach && distance < neighboursEachSide; i++ {
			seq := of.seq + i*step
			if r := c.row(seq); r.length > 0 && r.session == of.session && r.project == of.project {
				distance++
				if r.digest != of.digest {
					visit(seq, distance*int(step))
				}
			}
		}
	}
}

// addContext credits candidates with what their neighbours match. The neighbours of
// the best become candidates themselves, if they match anything. It keeps the best n.
func (c *corpus) addContext(found []candidate, n int, terms []*term, s *scratch, favour func(row) float64) []candidate {
	for _, best := range found[:min(n/2, len(found))] {
		c.neighbours(&best, func(seq int64, _ int) {
			r := &c.readers[c.partOf(seq)]
			if doc := seq - r.first; s.cells[seq].score > 0 && c.admits(r, uint32(doc)) {
				found = append(found, candidate{row: r.rows[doc], seq: seq, words: float64(s.cells[seq].score), favour: favour(r.rows[doc])})
			}
		})
	}
	for i := range found {
		f := &found[i]
		best, fresh := 0.0, make([]float64, len(terms))
		c.neighbours(f, func(seq int64, distance int) {
			w := 1.0
			if distance > 0 {
				w = contextAfter
			}
			if distance > 1 || distance < -1 {
				w *= contextDecay
			}
			best = max(best, w*float64(s.cells[seq].score))
			for i, t := range terms {
				if (s.cells[seq].terms&^s.cells[f.seq].terms)&(1<<i) != 0 {
					fresh[i] = max(fresh[i], w*t.weight)
				}
			}
		})
		f.context = contextWeight * best
		for _, w := range fresh {
			f.context += contextNew * w
		}
		f.context = min(f.context*min(1, contextLen/float64(f.length)), contextCap*f.words)
	}
	return distinct(found, n)
}

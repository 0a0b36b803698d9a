package retrieve

import "time"

// A thought often depends on those around it: "then use the second one" says little alone.
// So a candidate is credited with part of what its neighbours in the session match.
const (
	neighboursEachSide = 2
	neighbourReach     = 16 // entries, since other sessions write in between
	neighbourGap       = 30 * time.Minute
	// The credit is this share of the best neighbour's score, and of the weight of the terms that only neighbours have.
	contextShare = 0.4
	// A document of more words than this needs less context, and gets less credit.
	shortLength = 100
	// Whether neighbours mean anything is judged around this many of the best
	// candidates, against the entries from farFrom to farTo places away.
	clusterSample  = 20
	farFrom, farTo = 11, 40
)

// neighbours calls visit for the entries on either side of a candidate in its session, except copies of it.
func (g *group) neighbours(of *candidate, visit func(seq int64)) {
	for _, step := range []int64{-1, 1} {
		for i, found := int64(1), 0; i <= neighbourReach && found < neighboursEachSide; i++ {
			r := g.Row(of.seq + i*step)
			if r.Length == 0 || r.Session != of.Session || r.Project != of.Project {
				continue
			}
			found++
			if r.Digest != of.Digest && max(r.Time-of.Time, of.Time-r.Time) < neighbourGap.Microseconds() {
				visit(of.seq + i*step)
			}
		}
	}
}

// clustering tells how much better the neighbours of the best candidates match than
// entries further away do: from 0 for no better, to 1 for twice as well. In a line of
// thought, matches come in runs. In a list of unrelated notes they do not, and there
// context would only lift whatever happens to stand beside a good hit.
func (g *group) clustering(best []candidate) float64 {
	type mean struct{ sum, n float64 }
	var near, far mean
	add := func(m *mean, seq int64) {
		score := float64(g.cells[seq].score)
		m.sum, m.n = m.sum+score*score, m.n+1
	}
	for i := range best {
		g.neighbours(&best[i], func(seq int64) { add(&near, seq) })
		for distance := int64(farFrom); distance <= farTo; distance++ {
			for _, seq := range []int64{best[i].seq - distance, best[i].seq + distance} {
				r := g.Row(seq)
				if r.Length > 0 && r.Project == best[i].Project {
					add(&far, seq)
				}
			}
		}
	}
	switch {
	case near.sum == 0:
		return 0
	case far.sum == 0:
		return 1
	}
	return min(max(near.sum/near.n/(far.sum/far.n)-1, 0), 1)
}

// addNeighbours makes candidates of the neighbours of the best n, if they match anything.
func (g *group) addNeighbours(found []candidate, n int, favour favour) []candidate {
	for _, best := range found[:min(n, len(found))] {
		g.neighbours(&best, func(seq int64) {
			if g.cells[seq].score > 0 && g.admitted.Test(uint(seq)) {
				found = append(found, g.nominate(seq, favour))
			}
		})
	}
	return found
}

// addContext credits the candidates with this share of what their neighbours match.
func (g *group) addContext(found []candidate, share float64) {
	for i := range found {
		f := &found[i]
		var around cell
		g.neighbours(f, func(seq int64) {
			around = cell{max(around.score, g.cells[seq].score), around.terms | g.cells[seq].terms}
		})
		credit := float64(around.score)
		for bit, t := range g.heaviest {
			if (around.terms&^g.cells[f.seq].terms)&(1<<bit) != 0 {
				credit += t.Weight
			}
		}
		f.context = share * credit * min(1, shortLength/float64(f.Length))
	}
}

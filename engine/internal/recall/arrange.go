package recall

import (
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// maxCompared bounds the text that one recall reads to find later decisions. Only very long ones come near it.
const maxCompared = 4 << 20

// arrangement puts hits in their final order.
type arrangement struct {
	*Reader
	filter  store.Filter
	limit   int
	matches map[int64]search.Hit
	visited map[int64]bool // by number
	shown   map[int64]bool // by digest
	hits    []Hit

	latestDecision map[store.ID]int64 // by project
}

// arrange keeps the order of the matches, but puts what replaces a thought above it.
// It also reports whether hits were left out to keep to the limit.
func (r *Reader) arrange(matches []search.Hit, f store.Filter, limit int) (hits []Hit, cut bool, err error) {
	a := arrangement{
		Reader: r, filter: f, limit: limit,
		matches: map[int64]search.Hit{}, visited: map[int64]bool{}, shown: map[int64]bool{}, latestDecision: map[store.ID]int64{},
	}
	for _, m := range matches {
		a.matches[m.Seq] = m
	}
	for _, m := range matches {
		if cut = len(a.hits) >= limit && !a.visited[m.Seq]; cut {
			break
		}
		if err := a.add(m.Seq, m.Weak, 0); err != nil {
			return nil, false, err
		}
	}
	return a.hits[:min(len(a.hits), limit)], cut || len(a.hits) > limit, nil
}

// add adds what replaces an entry, and then the entry itself, unless the filter excludes it.
// waiting is how many entries that it replaces are still to be added.
func (a *arrangement) add(seq int64, weak bool, waiting int) error {
	if a.visited[seq] {
		return nil
	}
	a.visited[seq] = true
	e, err := a.Entry(seq)
	if err != nil {
		return err
	}
	hit, err := a.describe(e)
	if err != nil {
		return err
	}
	above := hit.SupersededBy
	// A guessed replacement that does not match is shown only if there is room, so that it never displaces a real match.
	if _, matches := a.matches[hit.Later]; hit.Later != 0 && (matches || len(a.hits)+waiting+2 <= a.limit) {
		above = []int64{hit.Later}
	}
	for _, newer := range slices.Backward(above) {
		if err := a.add(newer, weak, waiting+1); err != nil {
			return err
		}
	}
	m, admitted := a.matches[seq]
	if hit.Weak = weak; m.Score.Total > 0 {
		hit.Match, hit.Score, hit.Weak = m, &m.Score, m.Weak
	}
	if !admitted {
		passing, err := a.Journal.Seqs(scope.Only(a.filter, seq))
		if admitted = len(passing) > 0; err != nil {
			return err
		}
	}
	if digest := store.Digest(hit.Match.Text); admitted && !a.shown[digest] {
		a.shown[digest], a.hits = true, append(a.hits, hit)
	}
	return nil
}

// describe returns e with what the journal knows of it.
func (a *arrangement) describe(e *store.Entry) (hit Hit, err error) {
	hit.Match.Document = entry.Document(e)
	if hit.Entry, err = a.Describe(e); err != nil {
		return hit, err
	}
	switch conclusion, err := a.Conclusion(e); {
	case err != nil:
		return hit, err
	case conclusion.Seq == e.Seq:
	case conclusion.Status == workflow.Blocked:
		hit.BlockedAt = conclusion.Seq
	default:
		hit.DecidedIn = conclusion.Seq
	}
	if e.Decision && len(hit.SupersededBy) == 0 && a.compared < maxCompared {
		hit.Later, err = a.laterDecision(e)
	}
	return hit, err
}

// laterDecision returns the number of the latest decision on the subject of e that came after it, or 0.
func (a *arrangement) laterDecision(e *store.Entry) (int64, error) {
	latest, known := a.latestDecision[e.Project]
	if !known {
		found, err := a.Journal.Envelopes(store.Filter{Projects: []store.ID{e.Project}, Decisions: true, Newest: true, Limit: 1})
		if len(found) == 0 {
			return 0, err
		}
		latest, a.latestDecision[e.Project] = found[0].Seq, found[0].Seq
	}
	if latest == e.Seq {
		return 0, nil
	}
	later, err := a.sameSubject(e, e.Time().Truncate(time.Microsecond))
	later = slices.DeleteFunc(later, func(d *store.Entry) bool { return byTime(d, e) < 0 || sameThought(d, e) })
	if len(later) == 0 {
		return 0, err
	}
	return slices.MaxFunc(later, byTime).Seq, err
}

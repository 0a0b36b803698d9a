package recall

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// arrangement puts hits in their final order.
type arrangement struct {
	*Reader
	filter  store.Filter
	limit   int
	matches map[int64]search.Hit
	visited map[int64]bool // by number
	shown   map[version]bool
	hits    []Hit
	// onlyLinked leaves out the replacements that nobody linked.
	onlyLinked bool
}

// version is what identical thoughts share if they also stand alike. Of those, one is shown.
type version struct {
	digest          int64
	stands, deadEnd bool
}

func versionOf(e *store.Entry) version {
	return version{store.Digest(entry.Document(e).Text), e.Standing.Stands(), e.Standing.DeadEnd()}
}

func (r *Reader) newArrangement(f store.Filter, limit int) *arrangement {
	return &arrangement{
		Reader: r, filter: f, limit: limit,
		matches: map[int64]search.Hit{}, visited: map[int64]bool{}, shown: map[version]bool{},
	}
}

// arrange keeps the order of the matches, but puts what now stands in a thought's place above it.
// It also reports whether hits were left out to keep to the limit.
func (r *Reader) arrange(matches []search.Hit, f store.Filter, limit int) (hits []Hit, cut bool, err error) {
	a := r.newArrangement(f, limit)
	var seqs []int64
	for _, m := range slices.Backward(matches) {
		a.matches[m.Seq], seqs = m, append(seqs, m.Seq)
	}
	if err := r.readRelations(seqs...); err != nil {
		return nil, false, err
	}
	for _, m := range matches {
		cut = len(a.hits) >= limit && !a.visited[m.Seq]
		if cut {
			break
		}
		if err := a.addWithCopies(m); err != nil {
			return nil, false, err
		}
	}
	hits = a.hits[:min(len(a.hits), limit)]
	return hits, cut || len(a.hits) > limit, r.addFollowers(hits, f)
}

// comparedCopies is how many of the latest thoughts with the text of a match are looked at.
const comparedCopies = 20

// addWithCopies adds a match, which the index gives for all thoughts with its text. An outcome belongs to one of those,
// so it also adds one that stands, and one that failed, if the match is not such a one itself.
func (a *arrangement) addWithCopies(m search.Hit) error {
	if m.Score.Total > 0 && !m.HasCopies {
		return a.add(m.Seq, m.Weak, 0)
	}
	e, err := a.Entry(m.Seq)
	if err != nil {
		return err
	}
	same := a.filter
	same.Digest, same.Projects = store.Digest(e.Thought), []store.ID{e.Project}
	copies, err := a.Journal.Seqs(same)
	if err != nil {
		return err
	}
	if err := a.add(m.Seq, m.Weak, 0); err != nil {
		return err
	}
	for _, seq := range slices.Backward(copies[max(len(copies)-comparedCopies, 0):]) {
		if seq == e.Seq {
			continue
		}
		other, err := a.Entry(seq)
		if err != nil {
			return err
		}
		v := versionOf(other)
		if v.digest != versionOf(e).digest || a.shown[v] || !v.stands && !v.deadEnd {
			continue
		}
		m.Seq, m.Time = seq, other.Time()
		a.matches[seq] = m
		if err := a.add(seq, m.Weak, 0); err != nil {
			return err
		}
	}
	return nil
}

// add adds what stands in an entry's place, and then the entry itself, unless the filter excludes it.
// A replacement is weak if the match that it replaces is weak. waiting is how many entries that it replaces are still to be added.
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
	if err := a.addAbove(&hit, weak, waiting+1); err != nil {
		return err
	}
	m, admitted := a.matches[seq]
	if m.Score.Total > 0 {
		hit.Hit = m
	}
	hit.Weak = weak
	if !admitted {
		passing, err := a.Journal.Seqs(scope.Only(a.filter, seq))
		if err != nil {
			return err
		}
		admitted = len(passing) > 0
	}
	v := versionOf(e)
	if admitted && !a.shown[v] && !a.isElsewhere(e, a.filter) {
		a.shown[v], a.hits = true, append(a.hits, hit)
	}
	return nil
}

// addAbove adds the entries that finally replace a hit. If there is room, it also adds the replacements
// in between that match strongly, and a guessed replacement that does not match.
// Above a retracted replacement it puts what that was to replace, if this matches too. Above one that the checkout lacks, it always does.
func (a *arrangement) addAbove(hit *Hit, weak bool, waiting int) error {
	hasRoom := func() bool { return len(a.hits)+waiting < a.limit }
	for _, seq := range hit.WasToReplace {
		if _, matches := a.matches[seq]; !matches {
			continue
		}
		if err := a.add(seq, weak, waiting); err != nil {
			return err
		}
	}
	for _, seq := range hit.Replaces {
		old, err := a.Entry(seq)
		if err == nil && hit.Away && a.IsReplacedElsewhere(old) {
			err = a.add(seq, weak, waiting)
		}
		if err != nil {
			return err
		}
	}
	if err := a.addLessons(hit, weak, waiting); err != nil {
		return err
	}
	if _, matches := a.matches[hit.Later]; hit.Later != 0 && (matches || hasRoom()) {
		return a.add(hit.Later, weak, waiting)
	}
	for _, newer := range hit.replacements {
		m, matches := a.matches[newer.Seq]
		if !entry.Superseded(newer) && len(a.hits) <= a.limit || matches && !m.Weak && hasRoom() {
			if err := a.add(newer.Seq, weak, waiting); err != nil {
				return err
			}
		}
	}
	return nil
}

// addLessons adds what was learnt from a hit: the lasting thought that refutes it, or those that were distilled from it.
func (a *arrangement) addLessons(hit *Hit, weak bool, waiting int) error {
	e, err := a.Entry(hit.ID)
	if err != nil {
		return err
	}
	lessons, err := a.DrawnFrom(e)
	if err == nil && e.Standing.DeadEnd() {
		var report *store.Entry
		report, err = a.Entry(e.Standing.OutcomeIn)
		lessons = append(lessons, report)
	}
	for i := 0; i < len(lessons) && err == nil; i++ {
		if entry.Lasts(lessons[i]) {
			err = a.add(lessons[i].Seq, weak, waiting)
		}
	}
	return err
}

// describe returns e with what the journal knows of it.
func (a *arrangement) describe(e *store.Entry) (hit Hit, err error) {
	hit.Document, hit.Link = entry.Document(e), a.links[e.Seq]
	if hit.Entry, err = a.Describe(e); err != nil {
		return hit, err
	}
	conclusion, err := a.Conclusion(e)
	if err != nil {
		return hit, err
	}
	switch {
	case conclusion.Seq == e.Seq:
	case conclusion.Status == workflow.Blocked:
		hit.BlockedAt = conclusion.Seq
	default:
		hit.DecidedIn = conclusion.Seq
		if hit.Decided, err = a.Standing(conclusion); err != nil {
			return hit, err
		}
	}
	if hit.replacements, err = a.Replacements(e); err != nil {
		return hit, err
	}
	for _, newer := range hit.replacements {
		if !entry.Superseded(newer) {
			hit.Ends = append(hit.Ends, newer.Seq)
		}
	}
	if len(hit.SupersededBy) == 0 && !a.onlyLinked {
		hit.Later, err = a.laterDecision(e)
	}
	return hit, err
}

package recall

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/checkout"
	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

// Subject is the code that a question is about.
type Subject struct {
	code.Clues
	OtherLines int // thoughts that were left out because they name only other lines
}

// Why returns the thoughts behind the file or the lines that q.File names. It needs no index.
func (r *Reader) Why(q Query) (out Result, err error) {
	named := q.File
	q.File = ""
	if named == "" {
		return out, problem.Invalid("name a file, such as app/db.py, or a line, such as app/db.py:12")
	}
	f, err := r.Select(q.Filter)
	if err != nil {
		return out, err
	}
	clues, err := r.workspace(q, f).Clues(named)
	if err != nil {
		return out, err
	}
	out.Subject, out.HistoryNote = &Subject{Clues: clues}, clues.HistoryNote
	found, more, err := r.behind(out.Subject, entry.OnlyRecallable(f), q.Limit)
	if err != nil {
		return out, err
	}
	a := r.newArrangement(f, q.Limit)
	a.onlyLinked = true
	for _, e := range found {
		reportsAbove := slices.ContainsFunc(out.Hits, func(h Hit) bool { return h.LatestOutcomeIn == e.Seq })
		more = more || len(out.Hits) == q.Limit
		if len(out.Hits) < q.Limit && (!reportsAbove || e.IsDecision()) {
			hit, err := a.describe(e)
			if err != nil {
				return out, err
			}
			out.Hits = append(out.Hits, hit)
		}
	}
	out.More = more
	return out, r.addFollowers(out.Hits, f)
}

// workspace returns the project that q names, which f then selects, or else the caller's own.
func (r *Reader) workspace(q Query, f store.Filter) *code.Workspace {
	if q.Project == "" {
		f.Projects = r.Scope.Own()
	}
	return r.Scope.Workspace(r.Journal, f.Projects, q.Project)
}

// reason is a thought with all that links it to the code.
type reason struct {
	*store.Entry
	link      code.Link // the surest to a commit that wrote the code; its Evidence is 0 for none
	mentioned []string  // the paths by which it names the file
	strength
	Link
	stands  bool // and the checkout does not lack its branch
	decides bool // it is a decision or, until its workflow is read, a step
}

// maxWeighed bounds the decisions, and the other thoughts, that are read for each kind of clue.
const maxWeighed = 60

// behind returns the entries within f that the clues lead to: enough to fill limit places, if some are not shown by themselves.
// It also reports whether there were more.
func (r *Reader) behind(subject *Subject, f store.Filter, limit int) ([]*store.Entry, bool, error) {
	thoughts, more, err := r.thoughtsBehind(subject, f, 2*limit)
	commits, commitsErr := r.capturedBehind(subject, subject.Messages, f, limit+1)
	turns, turnsErr := r.capturedBehind(subject, subject.Turns, f, limit+1)
	all, cut := beside(thoughts, commits, turns, limit)
	return all, more || cut, cmp.Or(err, commitsErr, turnsErr)
}

// thoughtsBehind returns up to n thoughts within f that the clues lead to: the standing ones first, and among those, the ones
// that are surely about the code, and then decisions. It also reports whether there were more than it could weigh.
func (r *Reader) thoughtsBehind(subject *Subject, f store.Filter, n int) (found []*store.Entry, more bool, err error) {
	bySeq, more := gather(subject.Clues)
	var weighed, reasons []reason
	for seq, one := range bySeq {
		if one.Entry, err = r.Entry(seq); err != nil {
			return nil, false, err
		}
		if !entry.Recallable(one.Entry) {
			continue
		}
		one.decides = one.IsDecision() || one.Kind == store.Step
		one.weigh(subject)
		if one.strength != unrelated {
			weighed = append(weighed, one)
		} else if one.mentioned != nil {
			subject.OtherLines++
		}
	}
	slices.SortFunc(weighed, compareReasons)
	for standing := 0; len(weighed) > 0 && standing < n; weighed = weighed[1:] {
		known := len(reasons)
		if reasons, err = r.addWithSuccessors(reasons, weighed[0]); err != nil {
			return nil, false, err
		}
		if slices.ContainsFunc(reasons[known:], func(added reason) bool { return added.stands }) {
			standing++
		}
	}
	more = more || len(weighed) > 0
	slices.SortFunc(reasons, compareReasons)
	for _, one := range reasons {
		found = append(found, one.Entry)
	}
	if found, err = r.passing(found, f, n); err != nil {
		return nil, false, err
	}
	for _, one := range slices.Backward(reasons) {
		r.links[one.Seq] = one.Link
	}
	return found, more, nil
}

func compareReasons(a, b reason) int {
	return cmp.Or(firstIf(a.stands, b.stands), firstIf(a.strength < namesFile, b.strength < namesFile),
		firstIf(a.decides, b.decides), cmp.Compare(a.strength, b.strength), store.ByTime(b.Entry, a.Entry))
}

// gather returns the latest entries that the clues lead to, and whether it left any out.
func gather(clues code.Clues) (bySeq map[int64]reason, more bool) {
	type kind struct{ linked, decision bool }
	bySeq = map[int64]reason{}
	taken := map[kind]int{}
	admit := func(seq int64, k kind) bool {
		if _, known := bySeq[seq]; known {
			return true
		}
		taken[k]++
		more = more || taken[k] > maxWeighed
		return taken[k] <= maxWeighed
	}
	for _, link := range slices.SortedFunc(slices.Values(clues.Links), func(a, b code.Link) int {
		return cmp.Or(cmp.Compare(a.Evidence, b.Evidence), b.Time.Compare(a.Time), a.To.Authored.Compare(b.To.Authored))
	}) {
		if bySeq[link.Seq].link.Evidence == 0 && admit(link.Seq, kind{true, link.Decision}) {
			bySeq[link.Seq] = reason{link: link}
		}
	}
	for _, m := range slices.SortedFunc(slices.Values(clues.Mentions), func(a, b store.Mention) int { return b.Time.Compare(a.Time) }) {
		if admit(m.Seq, kind{false, m.Decision}) {
			one := bySeq[m.Seq]
			one.mentioned = append(one.mentioned, m.Path)
			bySeq[m.Seq] = one
		}
	}
	return bySeq, more
}

// addWithSuccessors adds a thought, or for a step, what its workflow came to. It also adds what now stands in that one's place.
func (r *Reader) addWithSuccessors(reasons []reason, one reason) ([]reason, error) {
	conclusion, err := r.Conclusion(one.Entry)
	if err != nil {
		return nil, err
	}
	own := one
	one.Entry = conclusion
	if conclusion.Seq != own.Seq {
		one.FoundBecause += fmt.Sprintf(" That is so of #%d, a step of its workflow.", own.Seq)
	}
	replacements, err := r.Replacements(one.Entry)
	all := []reason{one}
	for _, newer := range replacements {
		if !entry.Superseded(newer) {
			how := "stands in the place of"
			if !newer.Standing.Stands() {
				how = "was to replace"
			}
			all = append(all, reason{Entry: newer, strength: one.strength, Link: Link{byReplacement, fmt.Sprintf("Linked by replacement: it %s #%d.", how, one.Seq)}})
		}
	}
	for i := range all {
		reach, reachErr := r.Reach(all[i].Entry)
		all[i].stands, all[i].decides, err = all[i].Standing.Stands() && reach != checkout.Away, all[i].IsDecision(), cmp.Or(err, reachErr)
		// A thought's own link is told rather than one through another, if it is as strong.
		at := slices.IndexFunc(reasons, func(known reason) bool { return known.Seq == all[i].Seq })
		switch {
		case at < 0:
			reasons = append(reasons, all[i])
		case all[i].strength < reasons[at].strength, all[i].Seq == own.Seq && all[i].strength == reasons[at].strength:
			reasons[at] = all[i]
		}
	}
	return reasons, err
}

// passing returns the first n entries that are within f, in their order. Copies count once, and so do the steps of a workflow.
func (r *Reader) passing(entries []*store.Entry, f store.Filter, n int) (kept []*store.Entry, err error) {
	for _, e := range entries {
		if len(kept) == n || slices.ContainsFunc(kept, func(k *store.Entry) bool {
			return !e.Workflow.IsZero() && k.Workflow == e.Workflow || k.Thought == e.Thought
		}) {
			continue
		}
		if within, err := r.Journal.Seqs(scope.Only(f, e.Seq)); err != nil {
			return nil, err
		} else if len(within) > 0 {
			kept = append(kept, e)
		}
	}
	return kept, nil
}

func firstIf(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

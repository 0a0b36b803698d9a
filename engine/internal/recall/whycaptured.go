package recall

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

// beside puts commits and turns, alternately, after the thoughts that will be among the first limit entries. Beside any thoughts they
// take at most two places in five, so that a file with hundreds of them still shows its thoughts. It reports whether it left any out.
func beside(thoughts, commits, turns []*store.Entry, limit int) (all []*store.Entry, more bool) {
	var captured []*store.Entry
	for i := range max(len(commits), len(turns)) {
		captured = append(captured, commits[min(i, len(commits)):min(i+1, len(commits))]...)
		captured = append(captured, turns[min(i, len(turns)):min(i+1, len(turns))]...)
	}
	room := limit
	if len(thoughts) > 0 {
		room = max(2*limit/5, min(limit-len(thoughts), 2))
	}
	shown := captured[:min(len(captured), room)]
	return slices.Insert(thoughts, min(len(thoughts), limit-len(shown)), shown...), len(shown) < len(captured)
}

// latestBeside is latest for a filter on code, with the latest commits and turns beside the thoughts. The thoughts in first lead.
func (r *Reader) latestBeside(first []*store.Entry, f store.Filter, limit int) (all []*store.Entry, more bool, err error) {
	latest := func(takes func(entry.Kind) bool) []*store.Entry {
		f.NotKinds = entry.KindsThat(func(k entry.Kind) bool { return !takes(k) })
		found, latestErr := r.latest(f, limit+1)
		err = cmp.Or(err, latestErr)
		return found
	}
	commits := latest(func(k entry.Kind) bool { return k.Name == store.Commit })
	turns := latest(func(k entry.Kind) bool { return k.Name == store.Turn })
	thoughts := slices.DeleteFunc(latest(func(k entry.Kind) bool { return !k.Captured }), func(e *store.Entry) bool {
		return slices.ContainsFunc(first, func(known *store.Entry) bool { return known.Seq == e.Seq })
	})
	all, more = beside(append(first, thoughts...), commits, turns, limit)
	return all, more, err
}

// capturedBehind returns the first n of some turns or commits that are within f and still stand, and notes how each is linked.
func (r *Reader) capturedBehind(subject *Subject, list []code.Captured, f store.Filter, n int) (found []*store.Entry, err error) {
	var seqs []int64
	for _, c := range list {
		seqs = append(seqs, c.Seq)
	}
	slices.Sort(seqs)
	within, err := r.Journal.Seqs(scope.Among(f, seqs))
	for i := 0; i < len(list) && len(found) < n; i++ {
		if _, passes := slices.BinarySearch(within, list[i].Seq); !passes {
			continue
		}
		e, err := r.Entry(list[i].Seq)
		if err != nil {
			return nil, err
		}
		stands := e.Standing.Stands() || e.Kind == store.Commit && list[i].In != nil // the branch has this wording
		if stands && entry.Recallable(e) && !r.isElsewhere(e, f) && !slices.Contains(found, e) {
			found, r.links[e.Seq] = append(found, e), capturedLink(subject, e, list[i])
		}
	}
	return found, err
}

func capturedLink(subject *Subject, e *store.Entry, c code.Captured) Link {
	changed := "it changed " + plain.Line(subject.Path, 120)
	switch {
	case c.In == nil:
		return Link{byName, "Linked by name: " + changed + "."}
	case e.Kind == store.Commit:
		return Link{byCommit, fmt.Sprintf("Linked by commit: it is the message of %.7s, which %s.", c.In.Hash, subject.change())}
	case !code.IsCommitted(c.In):
		return Link{byName, "Linked by name and time: " + changed + " since that was last committed."}
	}
	return Link{byName, fmt.Sprintf("Linked by name and time: %s for %.7s, which %s.", changed, c.In.Hash, subject.change())}
}

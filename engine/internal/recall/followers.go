package recall

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/store"
)

const (
	maxFollowers = 2 // of one hit
	// excerptLength is enough of a follower to see what changed.
	excerptLength = 320
)

// addFollowers names the later thoughts that correct, continue or report on each hit.
func (r *Reader) addFollowers(hits []Hit) error {
	for i := range hits {
		hit := &hits[i]
		if hit.Captured && !hit.Weak {
			reply, err := r.replyTo(hit.ID)
			if err != nil {
				return err
			}
			hit.Followers = slices.Insert(hit.Followers, min(len(hit.Followers), 1), reply)
		}
		for _, c := range candidatesFor(hit, hits[:i]) {
			e, err := r.Entry(c.seq)
			if err != nil {
				return err
			}
			if len(hit.FollowedBy) == maxFollowers || !entry.Recallable(e) || entry.TakenBack(e) || c.guessed && !mayFollow(e, hit) || hit.Captured && !e.Standing.Stands() ||
				slices.ContainsFunc(hit.FollowedBy, func(f Follower) bool { return f.ID == e.Seq }) {
				continue
			}
			st, err := r.Standing(e)
			if err != nil {
				return err
			}
			hit.FollowedBy = append(hit.FollowedBy, Follower{ID: e.Seq, Excerpt: entry.Summary(e, excerptLength), Standing: st})
		}
	}
	return nil
}

type candidate struct {
	seq     int64
	guessed bool // nothing links it to the hit
}

// candidatesFor lists what may follow a hit, the surest first. What is shown above the hit is not guessed at again.
func candidatesFor(hit *Hit, above []Hit) (list []candidate) {
	isAbove := func(seq int64) bool { return slices.ContainsFunc(above, func(h Hit) bool { return h.ID == seq }) }
	if hit.LatestOutcomeIn != 0 {
		list = append(list, candidate{seq: hit.LatestOutcomeIn})
	}
	if hit.Decided.DeadEnd() {
		list = append(list, candidate{seq: hit.Decided.OutcomeIn})
	}
	for _, seq := range slices.Backward(hit.ReportedIn) {
		list = append(list, candidate{seq: seq})
	}
	for _, seq := range hit.Ends {
		if !isAbove(seq) { // a filter has left it out
			list = append(list, candidate{seq: seq})
		}
	}
	if len(hit.SupersededBy) > 0 {
		return list
	}
	for _, seq := range append([]int64{hit.Later}, hit.Followers...) {
		if seq != 0 && !isAbove(seq) {
			list = append(list, candidate{seq, true})
		}
	}
	return list
}

// mayFollow rules out a guess that the journal knows better: a thought that says it is about another,
// one that a model has weighed, and a step of the hit's own workflow, whose conclusion the hit's header names.
func mayFollow(e *store.Entry, hit *Hit) bool {
	return e.Project.String() == hit.ProjectID && e.Linked(store.LinkAbout) == nil && !entry.Weighed(e) && !e.Postdated() &&
		(e.Workflow.IsZero() || e.Workflow.String() != hit.WorkflowID)
}

package recall

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/checkout"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

// comparedReplacements is how many of a project's latest replacements a list looks at, for those that the checkout lacks.
const comparedReplacements = 200

// restored returns the entries within f that hold as f.Holds only because the checkout lacks what replaces them, the latest first.
// The journal cannot select those. It looks at so many replacements.
func (r *Reader) restored(f store.Filter, replacements int) ([]*store.Entry, error) {
	c, here := r.Scope.Checkout, r.Scope.Here.ID
	if c == nil || !c.Covers(here) || f.Projects != nil && !slices.Contains(f.Projects, here) || f.Holds == store.DeadEnd { // a dead end is one whatever replaces it
		return nil, nil
	}
	if r.replacedAway == nil {
		latest, err := r.Journal.LatestReplacing(here, replacements)
		if err != nil {
			return nil, err
		}
		r.replacedAway = []int64{}
		for _, e := range latest {
			if c.Reach(store.Head{Time: e.Time, Commit: e.Commit, Branch: e.Branch}) != checkout.Here {
				r.replacedAway = append(r.replacedAway, e.Replaces...)
			}
		}
		slices.Sort(r.replacedAway)
	}
	if len(r.replacedAway) == 0 {
		return nil, nil
	}
	f.Role, f.Holds, f.Newest = f.Holds, "", true
	found, err := r.Entries(scope.Among(f, r.replacedAway))
	return slices.DeleteFunc(found, func(e *store.Entry) bool { return e.Standing.Holds != f.Role || !r.IsReplacedElsewhere(e) }), err
}

// mayReplace rules out the guess that later replaces e: if a person has kept e since, or if the checkout has e but not later.
func (r *Reader) mayReplace(later, e *store.Entry) bool {
	if kept, _ := r.IsKeptAfter(e, later.Seq); kept { // if that cannot be read, it stays a guess
		return false
	}
	c := r.Scope.Checkout
	return c == nil || !c.Covers(e.Project) || c.Reach(later.Head()) == checkout.Here || c.Reach(e.Head()) != checkout.Here
}

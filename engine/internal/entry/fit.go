package entry

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/checkout"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
)

// covers reports whether the caller is in a working copy of e's project, and wants what it reads to fit that.
func (s *Snapshot) covers(e *store.Entry) bool {
	return s.Scope.Checkout != nil && s.Scope.Checkout.Covers(e.Project)
}

// Keeps returns the entries in which a person has kept e, unless that was undone. They are in order.
func (s *Snapshot) Keeps(e *store.Entry) ([]store.Entry, error) {
	seqs, err := s.Journal.Linking(store.LinkKeeps, e)
	if len(seqs) == 0 {
		return nil, err
	}
	keeps, err := s.Journal.Entries(store.Filter{Seqs: seqs})
	return slices.DeleteFunc(keeps, func(keep store.Entry) bool { return keep.Standing.RetractedIn != 0 }), err
}

// Reach says whether the caller's checkout has e's branch, or one on which e was kept. An edit is wherever its original is. Without a checkout, all is Here.
func (s *Snapshot) Reach(e *store.Entry) (checkout.Reach, error) {
	if !s.covers(e) {
		return checkout.Here, nil
	}
	reach := s.Scope.Checkout.Reach(e.Head())
	if reach == checkout.Here {
		return reach, nil
	}
	keeps, err := s.Keeps(e)
	if slices.ContainsFunc(keeps, func(keep store.Entry) bool { return s.Scope.Checkout.Reach(keep.Head()) == checkout.Here }) || err != nil {
		return checkout.Here, err
	}
	if !e.Edited {
		return reach, nil
	}
	corrected, err := s.targets(e, store.LinkSupersedes)
	for _, old := range corrected {
		if old.Seq < e.Seq && old.Branch == e.Branch && old.Commit == e.Commit { // the order ends a circle
			return s.Reach(old)
		}
	}
	return reach, err
}

// fitStanding takes from e's standing the replacements that the caller's checkout lacks.
func (s *Snapshot) fitStanding(e *store.Entry) error {
	if !Superseded(e) || !s.covers(e) || KindOf(e.Kind).Captured {
		return nil
	}
	var counting, elsewhere store.Numbers
	for _, seq := range e.Standing.SupersededBy {
		counts, err := s.replacesHere(seq, e)
		switch {
		case err != nil:
			return err
		case counts:
			counting = append(counting, seq)
		default:
			elsewhere = append(elsewhere, seq)
		}
	}
	if counting != nil {
		return nil
	}
	st := &e.Standing
	st.SupersededBy, st.ReplacedIn, s.replacedElsewhere[e.Seq] = nil, 0, elsewhere
	isAnswered := st.Role == store.Question && len(st.ReportedIn) > 0
	if st.Stands() && st.Role.Lasts() && !isAnswered && !e.Erased {
		st.Holds = st.Role
	}
	return nil
}

// IsReplacedElsewhere reports whether e is superseded, but not in the caller's checkout.
func (s *Snapshot) IsReplacedElsewhere(e *store.Entry) bool { return s.replacedElsewhere[e.Seq] != nil }

// replacesHere reports whether the entry with this number replaces old in the caller's checkout. It does if the checkout has it,
// or has one that replaces it in turn. It also does if the two are of one branch, and the checkout is no more likely to have the old one.
func (s *Snapshot) replacesHere(seq int64, old *store.Entry) (bool, error) {
	newer, err := s.Entry(seq)
	if err != nil {
		return false, err
	}
	ofNewer, err := s.Reach(newer)
	if ofNewer == checkout.Here || err != nil {
		return true, err
	}
	if ofOld, err := s.Reach(old); old.Branch == newer.Branch && (ofOld == ofNewer || ofOld == checkout.Away) || err != nil {
		return true, err
	}
	later, err := s.Replacements(newer)
	for _, e := range later {
		if reach, err := s.Reach(e); reach == checkout.Here || err != nil {
			return true, err
		}
	}
	return false, err
}

// Fit says how e fits the caller's checkout. If that cannot be known, it only names a branch other than a main one.
func (s *Snapshot) Fit(e *store.Entry) (fit record.Fit, err error) {
	if s.Scope.Checkout == nil || !Recallable(e) {
		return fit, nil
	}
	if !s.covers(e) {
		if !checkout.IsTrunk(e.Branch) && e.Branch != s.Scope.Location.Branch {
			fit.OnBranch = e.Branch
		}
		return fit, nil
	}
	reach, err := s.Reach(e)
	if err != nil {
		return fit, err
	}
	if reach != checkout.Here {
		fit.OnBranch, fit.Away, fit.MayBeMerged = e.Branch, true, reach == checkout.Unknown
	}
	for _, seq := range s.replacedElsewhere[e.Seq] {
		newer, err := s.Entry(seq)
		if err != nil {
			return fit, err
		}
		there, err := s.Reach(newer)
		if err != nil {
			return fit, err
		}
		fit.ReplacedElsewhere = append(fit.ReplacedElsewhere, record.Elsewhere{ID: seq, Branch: newer.Branch, MayBeMerged: there == checkout.Unknown})
	}
	if reach != checkout.Away && !Superseded(e) {
		fit.CodeChanged, err = s.codeChanged(e)
	}
	return fit, err
}

// codeChanged returns what has happened to e's code since a person last kept it.
func (s *Snapshot) codeChanged(e *store.Entry) (changed []record.Change, err error) {
	c := s.Scope.Checkout
	changes := c.Changes(e)
	if changes == nil {
		return nil, nil
	}
	keeps, err := s.Keeps(e)
	for _, change := range changes {
		if !slices.ContainsFunc(keeps, func(keep store.Entry) bool { return !c.IsAfter(change, &keep) }) {
			changed = append(changed, record.Change{What: change.What, Commit: change.Commit()})
		}
	}
	return changed, err
}

package entry

import (
	"slices"

	"github.com/thinklog/thinklog/store"
)

// targets returns the entries of its own project that e's links of one type point to.
func (s *Snapshot) targets(e *store.Entry, t store.LinkType) (found []*store.Entry, err error) {
	for _, uid := range e.Linked(t) {
		seq, err := s.Journal.Seq(uid)
		if err != nil {
			return nil, err
		}
		if seq == 0 {
			continue
		}
		target, err := s.Entry(seq)
		if err != nil {
			return nil, err
		}
		if target.Seq != 0 && target.Project == e.Project {
			found = append(found, target)
		}
	}
	return found, nil
}

// Source returns the number of the thought that the links of the entry with this number start from. That is the entry itself, unless it adds them to another.
func (s *Snapshot) Source(seq int64) (int64, error) {
	holder, err := s.Entry(seq)
	if err != nil {
		return 0, err
	}
	from, err := s.targets(holder, store.LinkFrom)
	if len(from) == 0 {
		return seq, err
	}
	return from[0].Seq, nil
}

func numbersOf(entries []*store.Entry) (seqs []int64) {
	for _, e := range entries {
		seqs = append(seqs, e.Seq)
	}
	return seqs
}

// Sources returns the numbers of the turns and commits that e was drawn from, as far as the caller may see them.
func (s *Snapshot) Sources(e *store.Entry) ([]int64, error) {
	sources, err := s.targets(e, store.LinkSource)
	return numbersOf(sources), err
}

// WouldReplace returns the numbers of the thoughts that e replaces once a person accepts that.
func (s *Snapshot) WouldReplace(e *store.Entry) ([]int64, error) {
	targets, err := s.targets(e, store.LinkWouldSupersede)
	return numbersOf(slices.DeleteFunc(targets, func(old *store.Entry) bool { return !old.Standing.Stands() || TakenBack(e) })), err
}

// DrawnFrom returns the thoughts that were distilled from a turn or a commit, unless they were erased or taken back.
func (s *Snapshot) DrawnFrom(source *store.Entry) (drawn []*store.Entry, err error) {
	if !KindOf(source.Kind).Captured {
		return nil, nil
	}
	seqs, err := s.Journal.Linking(store.LinkSource, source)
	for _, seq := range seqs {
		e, err := s.Entry(seq)
		if err != nil {
			return nil, err
		}
		if Recallable(e) && !TakenBack(e) {
			drawn = append(drawn, e)
		}
	}
	return drawn, err
}

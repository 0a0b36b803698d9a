package entry

import (
	"cmp"
	"slices"

	"github.com/thinklog/thinklog/store"
)

// Waiting is a replacement that distilling has proposed, and that waits for a person.
type Waiting struct {
	Old *store.Entry
	In  int64 // the entry that holds the link
}

// WaitingFor returns what e would replace, by its own links or by those of its notes.
func (s *Snapshot) WaitingFor(e *store.Entry) (waiting []Waiting, err error) {
	holders, err := s.Journal.Linking(store.LinkFrom, e)
	for _, seq := range append(holders, e.Seq) {
		holder, holderErr := s.Entry(seq)
		targets, targetsErr := s.targets(holder, store.LinkWouldSupersede)
		if err = cmp.Or(err, holderErr, targetsErr); err != nil {
			return nil, err
		}
		for _, old := range targets {
			if old.Standing.Stands() && holder.Standing.RetractedIn == 0 {
				waiting = append(waiting, Waiting{old, seq})
			}
		}
	}
	return waiting, nil
}

// IsKeptAfter reports whether a person has kept e since the journal got the entry with this number.
func (s *Snapshot) IsKeptAfter(e *store.Entry, seq int64) (bool, error) {
	keeps, err := s.Keeps(e)
	return slices.ContainsFunc(keeps, func(keep store.Entry) bool { return keep.Seq > seq }), err
}

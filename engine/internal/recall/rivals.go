package recall

import (
	"cmp"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/store"
)

// AllHolding returns every entry of the caller's project that holds as a role in its checkout. It need not return those that are known.
func (r *Reader) AllHolding(role store.Role, known func(seq int64) bool) ([]*store.Entry, error) {
	f := entry.OnlyRecallable(share.InConversation(r.Scope.Here.ID))
	f.Holds = role
	restored, restoredErr := r.restored(f, Whole)
	seqs, seqsErr := r.Journal.Seqs(f)
	found, err := r.Entries(store.Filter{Seqs: append([]int64{}, slices.DeleteFunc(seqs, known)...)})
	return append(found, restored...), cmp.Or(restoredErr, seqsErr, err)
}

// Rivals is two decisions that both hold, and seem to be on one subject.
type Rivals struct{ Earlier, Later *store.Entry }

// Rivals looks for those among so many of the latest decisions of the caller's project.
func (r *Reader) Rivals(among int) (pairs []Rivals, err error) {
	decisions, err := r.holding(store.Decision, share.InConversation(r.Scope.Here.ID), among)
	for _, e := range decisions {
		seq, err := r.laterDecision(e)
		if err != nil {
			return nil, err
		}
		if seq == 0 {
			continue
		}
		later, err := r.Entry(seq)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, Rivals{e, later})
	}
	return pairs, err
}

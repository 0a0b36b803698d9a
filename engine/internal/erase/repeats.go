package erase

import (
	"cmp"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/store"
)

// withRepeats adds the entries that repeat the words of the given ones, and those that repeat theirs.
func withRepeats(s *entry.Snapshot, seqs []int64) ([]int64, error) {
	listed := map[int64]bool{}
	for _, seq := range seqs {
		listed[seq] = true
	}
	for i := 0; i < len(seqs); i++ {
		repeats, err := repeatsOf(entry.NewSnapshot(s.Journal, s.Scope), seqs[i]) // a new one keeps few entries in memory
		if err != nil {
			return nil, err
		}
		for _, seq := range repeats {
			if !listed[seq] {
				listed[seq], seqs = true, append(seqs, seq)
			}
		}
	}
	return seqs, nil
}

// repeatsOf returns, for a turn or a commit, its earlier and later versions and the thoughts that were drawn from it.
// For such a thought, it returns those of the same sources that were taken back, which no search would show.
func repeatsOf(s *entry.Snapshot, seq int64) ([]int64, error) {
	e, err := s.Entry(seq)
	if err != nil {
		return nil, err
	}
	if !entry.KindOf(e.Kind).Captured {
		return takenBackBeside(s, e)
	}
	versions, err := s.Versions(seq)
	if err == nil && versions != nil {
		versions, err = s.Journal.Seqs(store.Filter{Seqs: versions, Kinds: []store.Kind{e.Kind}})
	}
	drawn, drawnErr := s.Journal.Linking(store.LinkSource, e)
	return append(versions, drawn...), cmp.Or(err, drawnErr)
}

func takenBackBeside(s *entry.Snapshot, thought *store.Entry) (seqs []int64, err error) {
	sources, err := s.Sources(thought)
	for _, seq := range sources {
		source, err := s.Entry(seq)
		if err != nil {
			return nil, err
		}
		drawn, err := s.Journal.Linking(store.LinkSource, source)
		if err != nil {
			return nil, err
		}
		for _, seq := range drawn {
			other, err := s.Entry(seq)
			if err != nil {
				return nil, err
			}
			if entry.TakenBack(other) {
				seqs = append(seqs, seq)
			}
		}
	}
	return seqs, err
}

// distilledBeside gathers the distilled thoughts that may repeat an entry without naming it as a source:
// those that replace it, and for a turn those of its conversation.
type distilledBeside struct {
	seqs          []int64
	conversations map[store.ID]bool // that have been searched
}

func (d *distilledBeside) add(s *entry.Snapshot, e *store.Entry) error {
	later, err := entry.NewSnapshot(s.Journal, s.Scope).Replacements(e)
	for _, newer := range later {
		if newer.Distilled && !newer.Erased {
			d.seqs = append(d.seqs, newer.Seq)
		}
	}
	if err != nil || e.Kind != store.Turn || d.conversations[e.Session] {
		return err
	}
	d.conversations[e.Session] = true
	thoughts, err := s.Journal.Entries(store.Filter{Sessions: []store.ID{e.Session}, Projects: []store.ID{e.Project}, Kinds: []store.Kind{store.Thought}, WithText: true})
	for i := range thoughts {
		if thoughts[i].Distilled {
			d.seqs = append(d.seqs, thoughts[i].Seq)
		}
	}
	return err
}

// apartFrom returns those that are not among the sorted numbers.
func (d *distilledBeside) apartFrom(going []int64) []int64 {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(d.seqs))), func(seq int64) bool {
		_, goes := slices.BinarySearch(going, seq)
		return goes
	})
}

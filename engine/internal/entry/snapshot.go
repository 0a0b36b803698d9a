package entry

import (
	"cmp"
	"context"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

// PageSize is how many entries are read at once where there may be millions.
const PageSize = 200

// Snapshot is the journal at one moment, as one caller sees it. It remembers what it has
// read, so it must not outlive its transaction. One goroutine at a time may use it.
type Snapshot struct {
	Journal *store.Reader
	Scope   *scope.Scope

	entries           map[int64]*store.Entry
	pins              map[store.ID][]store.Pin // by project
	replacedElsewhere map[int64][]int64        // what fitStanding has taken from each entry
	latestSteps       []store.Entry
}

// View calls read with a new snapshot for the same caller. Long reads take one for each page, so that a slow reader holds none.
type View func(ctx context.Context, read func(*Snapshot) error) error

// NewSnapshot returns what s sees of r.
func NewSnapshot(r *store.Reader, s *scope.Scope) *Snapshot {
	return &Snapshot{Journal: s.Reader(r), Scope: s, entries: map[int64]*store.Entry{}, pins: map[store.ID][]store.Pin{}, replacedElsewhere: map[int64][]int64{}}
}

// Whole returns all of r, for work that no caller limits.
func Whole(r *store.Reader) *Snapshot { return NewSnapshot(r, new(scope.Scope)) }

// Entry returns the entry with this number, and reads it only once. Its Seq is 0 if there is none that the caller may see.
func (s *Snapshot) Entry(seq int64) (*store.Entry, error) {
	if e := s.entries[seq]; e != nil {
		return e, nil
	}
	e, err := s.Scope.Entry(s.Journal, seq)
	if err != nil {
		return &e, err
	}
	s.entries[seq] = &e
	return &e, s.fitStanding(&e)
}

// Load returns the entries with these numbers as Entry would, in the same order. It reads those that it lacks in one query.
func (s *Snapshot) Load(seqs []int64) ([]*store.Entry, error) {
	unread := slices.DeleteFunc(slices.Clone(seqs), func(seq int64) bool { return s.entries[seq] != nil })
	if len(unread) > 1 {
		if _, err := s.Entries(store.Filter{Seqs: unread, Projects: s.Scope.Visible()}); err != nil {
			return nil, err
		}
	}
	found := make([]*store.Entry, len(seqs))
	for i, seq := range seqs {
		var err error
		if found[i], err = s.Entry(seq); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// Entries returns those that f selects, as Entry would.
func (s *Snapshot) Entries(f store.Filter) ([]*store.Entry, error) {
	read, err := s.Journal.Entries(f)
	found := make([]*store.Entry, len(read))
	for i := range read {
		if found[i] = s.entries[read[i].Seq]; found[i] == nil {
			found[i], s.entries[read[i].Seq] = &read[i], &read[i]
			err = cmp.Or(err, s.fitStanding(found[i]))
		}
	}
	return found, err
}

// Steps returns the entries of a workflow, in order.
func (s *Snapshot) Steps(workflow store.ID) (steps []store.Entry, err error) {
	if len(s.latestSteps) == 0 || s.latestSteps[0].Workflow != workflow {
		s.latestSteps, err = s.Journal.Steps(workflow)
	}
	return s.latestSteps, err
}

// Find resolves an id such as 12, w12 or s:NAME.
func (s *Snapshot) Find(id string) (scope.Target, error) { return s.Scope.Find(s.Journal, id) }

// Select returns the entries that f admits.
func (s *Snapshot) Select(f scope.Filter) (store.Filter, error) { return s.Scope.Select(s.Journal, f) }

// UpToNow keeps f from selecting entries that are written after this snapshot.
func (s *Snapshot) UpToNow(f store.Filter) (store.Filter, error) {
	size, err := s.Journal.Size()
	if f.Before == 0 {
		f.Before = size + 1
	}
	return f, err
}

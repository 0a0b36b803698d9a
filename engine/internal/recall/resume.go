package recall

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/store"
)

// Told is what a conversation has been told. N stands for the entry with that number, and -N for the news that this entry has ended.
type Told []int64

// News is what a Brief lacks for a conversation that has had an earlier one.
type News struct {
	Known map[int64]bool // as in Told, with what the conversation wrote or ended itself
	Ended []Precedent    // what it knew, and has since been replaced, retracted, expired, answered or reported as failed; the latest first
}

// News compares what a conversation was told with how things stand.
func (r *Reader) News(told Told) (n News, err error) {
	written, err := r.ownThoughts()
	if err != nil {
		return n, err
	}
	seqs := slices.Concat([]int64{}, written)
	n.Known = map[int64]bool{}
	for _, number := range slices.Concat(told, written) {
		n.Known[number] = true
		if number > 0 {
			seqs = append(seqs, number)
		}
	}
	entries, err := r.Entries(entry.OnlyRecallable(store.Filter{Projects: []store.ID{r.Scope.Here.ID}, Seqs: seqs}))
	if err != nil {
		return n, err
	}
	for _, e := range slices.Backward(entries) {
		st := e.Standing
		if st.Stands() && st.Holds == st.Role || n.Known[-e.Seq] {
			continue
		}
		if slices.Contains(written, endedIn(st)) {
			n.Known[-e.Seq] = true
			continue
		}
		m, err := r.withEnding(e)
		if err != nil {
			return n, err
		}
		n.Ended = append(n.Ended, m)
	}
	return n, nil
}

// ownThoughts returns the numbers of the thoughts and steps that the caller's conversation has written.
func (r *Reader) ownThoughts() ([]int64, error) {
	own, err := r.ownSessions()
	if len(own) == 0 {
		return nil, err
	}
	return r.Journal.Seqs(store.Filter{Sessions: own, Kinds: entry.KindsThat(func(k entry.Kind) bool { return k.MayDecide })})
}

// endedIn returns the number of the entry that ended one which no longer holds.
func endedIn(st store.Standing) int64 {
	if st.ReplacedIn != 0 || len(st.ReportedIn) == 0 {
		return st.ReplacedIn
	}
	return st.ReportedIn[len(st.ReportedIn)-1]
}

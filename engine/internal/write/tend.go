package write

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/store"
)

// Action is something that a person does to a thought. It is recorded as an entry of the kind link.
type Action string

// The actions.
const (
	// Keep says that the thought is still true, here and now. It accepts any change that the thought waits to make.
	Keep    Action = "keep"
	Unkeep  Action = "unkeep" // undoes the last Keep
	Pin     Action = "pin"
	Unpin   Action = "unpin"
	Retract Action = "retract"
	Restore Action = "restore" // undoes Retract
)

// Tended is what an Action did.
type Tended struct {
	ID   int64  `json:"id"`
	Gist string `json:"gist"`
	// Changed is false if the thought was so already, and nothing was recorded.
	Changed  bool    `json:"changed"`
	Replaced []int64 `json:"replaced,omitempty"` // by a change that was accepted
	// StandAgain is the thoughts that a retracted one had replaced.
	StandAgain []int64 `json:"stand_again,omitempty"`
}

// enter returns the thought with a number or a handle, and moves the Writer to that one's project.
func (w *Writer) enter(id string) (*entry.Snapshot, *store.Entry, error) {
	if err := w.Tx.Settle(); err != nil {
		return nil, nil, err
	}
	w.on = nil
	seq, err := w.Scope.ThoughtNumber(w.Tx.Reader, id)
	if err != nil {
		return nil, nil, err
	}
	found, err := w.Scope.Entry(w.Tx.Reader, seq)
	switch {
	case err != nil:
		return nil, nil, err
	case !entry.KindOf(found.Kind).Reasoning:
		return nil, nil, problem.NotFound("there is no thought #%d, so nothing was changed: find its number with recall", seq)
	case found.Erased:
		return nil, nil, problem.Invalid("#%d is erased, so nothing was changed", seq)
	}
	if w.Scope, err = w.Scope.Within(w.Tx.Reader, store.Project{ID: found.Project, Name: found.ProjectName}); err != nil {
		return nil, nil, err
	}
	s := entry.NewSnapshot(w.Tx.Reader, w.Scope.Fitted())
	e, err := s.Entry(seq)
	return s, e, err
}

// whyEnded returns an error that says why e cannot be edited, kept or pinned, and what to do. It returns nil if e stands or has only expired.
func whyEnded(e *store.Entry) error {
	st := e.Standing
	switch {
	case entry.KindOf(e.Kind).Captured:
		return problem.Invalid("#%d is a %s, which records what happened: record what should last of it with `thinklog think`", e.Seq, e.Kind)
	case entry.Superseded(e):
		return problem.Invalid("#%d is superseded, so nothing was changed: give the number of its replacement, #%d", e.Seq, st.SupersededBy[len(st.SupersededBy)-1])
	case st.RetractedIn != 0:
		return problem.Invalid("#%d is retracted, so nothing was changed: `thinklog retract --undo %[1]d` brings it back", e.Seq)
	}
	return nil
}

// Tend does something to the thought with a number or a handle. Its project need not be the caller's.
func (w *Writer) Tend(action Action, id string) (out Tended, err error) {
	s, e, err := w.enter(id)
	if err != nil {
		return out, err
	}
	out = Tended{ID: e.Seq, Gist: entry.Gist(e, input.MaxName/2)}
	if action == Keep || action == Pin {
		if err := whyEnded(e); err != nil {
			return out, err
		}
		if e.Standing.Expired {
			return out, problem.Invalid("#%d has expired, so nothing was changed: `thinklog edit %[1]d --expires never` renews it", e.Seq)
		}
	}
	_, before := w.Tx.Appended()
	switch action {
	case Keep:
		out.Replaced, err = w.keep(s, e)
	case Unkeep:
		err = w.unkeep(s, e)
	case Pin:
		err = w.pin(s, e)
	case Unpin:
		err = w.unpin(s, e)
	case Retract:
		out.StandAgain, err = w.retract(s, e)
	case Restore:
		err = w.restore(e.Seq)
	default:
		err = problem.Invalid("the action must be one of: keep, unkeep, pin, unpin, retract, restore")
	}
	_, after := w.Tx.Appended()
	out.Changed = after > before
	return out, err
}

// mark appends an entry with a link of one type to e. A link of the type about retracts it. The entry has no branch, since it counts on all.
func (w *Writer) mark(t store.LinkType, e *store.Entry) error {
	mark := store.Entry{Envelope: store.Envelope{Kind: store.Linking, Project: e.Project, Links: []store.Link{{Type: t, Target: e.UID}}}}
	if t == store.LinkAbout {
		mark.Outcome = store.Retracted
	}
	w.on = new(store.Head)
	return w.Append(&mark)
}

// keep puts the changes that it accepts in the same entry, so that they are undone with it.
func (w *Writer) keep(s *entry.Snapshot, e *store.Entry) (replaced []int64, err error) {
	waiting, err := s.WaitingFor(e)
	if err != nil {
		return nil, err
	}
	var links []store.Link
	for _, change := range waiting {
		if !slices.Contains(replaced, change.Old.Seq) {
			links, replaced = append(links, store.Link{Type: store.LinkSupersedes, Target: change.Old.UID}), append(replaced, change.Old.Seq)
		}
	}
	if links != nil {
		links = append(links, store.Link{Type: store.LinkFrom, Target: e.UID})
	}
	links = append(links, store.Link{Type: store.LinkKeeps, Target: e.UID})
	return replaced, w.Append(&store.Entry{Envelope: store.Envelope{Kind: store.Linking, Project: e.Project, Links: links}})
}

func (w *Writer) unkeep(s *entry.Snapshot, e *store.Entry) error {
	keeps, err := s.Keeps(e)
	if len(keeps) == 0 || err != nil {
		return err
	}
	return w.mark(store.LinkAbout, &keeps[len(keeps)-1])
}

func (w *Writer) pin(s *entry.Snapshot, e *store.Entry) error {
	if pinned, err := s.IsPinned(e); pinned || err != nil {
		return err
	}
	return w.mark(store.LinkPins, e)
}

// unpin retracts each pin that reaches e, also one on a thought that e has replaced.
func (w *Writer) unpin(s *entry.Snapshot, e *store.Entry) error {
	pins, err := s.Pins(e.Project)
	for _, pin := range pins {
		if pin.Target != e.Seq {
			continue
		}
		holder, err := s.Entry(pin.In)
		if err != nil {
			return err
		}
		if err := w.mark(store.LinkAbout, holder); err != nil {
			return err
		}
	}
	return err
}

func (w *Writer) retract(s *entry.Snapshot, e *store.Entry) (standAgain []int64, err error) {
	if e.Standing.RetractedIn != 0 {
		return nil, nil
	}
	if err := w.mark(store.LinkAbout, e); err != nil {
		return nil, err
	}
	if err := w.Tx.Settle(); err != nil {
		return nil, err
	}
	replaced, err := s.Journal.Entries(store.Filter{Seqs: append([]int64{}, e.Standing.Replaces...)})
	for i := range replaced {
		if replaced[i].Standing.Stands() {
			standAgain = append(standAgain, replaced[i].Seq)
		}
	}
	return standAgain, err
}

// restore retracts the retractions of the entry with this number, of which a sync may have brought several.
func (w *Writer) restore(seq int64) error {
	for undone := map[int64]bool{}; ; {
		if err := w.Tx.Settle(); err != nil {
			return err
		}
		e, err := w.Tx.Entry(seq)
		if err != nil || e.Standing.RetractedIn == 0 {
			return err
		}
		retraction, err := w.Tx.Entry(e.Standing.RetractedIn)
		if err != nil {
			return err
		}
		if undone[retraction.Seq] || len(retraction.Linked(store.LinkAbout)) > 1 || entry.KindOf(retraction.Kind).Captured {
			return problem.Invalid("#%d was taken back with a rewound turn or a whole run of distill, in #%d: record it anew with `thinklog think`", seq, retraction.Seq)
		}
		undone[retraction.Seq] = true
		if err := w.mark(store.LinkAbout, &retraction); err != nil {
			return err
		}
	}
}

package write

import (
	"cmp"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/store"
)

// Replacement returns the Thought that takes the place of the one with a number or a handle, and moves the Writer to its project.
// It has all that the old one has, apart from the text and the expiry that are given. same says that those are the old ones too.
func (w *Writer) Replacement(id, text, expires string) (t Thought, same bool, err error) {
	s, old, err := w.enter(id)
	if err != nil {
		return t, false, err
	}
	switch {
	case old.Document() != "":
		err = problem.Invalid("#%d comes from the file %s: edit that, and import it again", old.Seq, plain.Line(old.Document(), input.MaxName))
	case old.Standing.DeadEnd():
		err = problem.Invalid("#%d has failed, and a replacement would stand: edit the report on it, #%d", old.Seq, old.Standing.OutcomeIn)
	case old.Standing.Role == store.Question && old.Standing.Holds == "" && !old.Standing.Expired:
		err = problem.Invalid("#%d is answered, and a replacement would be open again: `thinklog show %[1]d` has the answer, which you can edit", old.Seq)
	}
	if err = cmp.Or(whyEnded(old), err); err != nil {
		return t, false, err
	}
	cues := entry.Cues(old)
	t = Thought{Text: cmp.Or(text, old.Thought), Tags: old.Tags, Cues: cues[:min(len(cues), input.MaxCues)], Supersedes: []int64{old.Seq}, Expires: expires, Edited: true}
	if role := old.Standing.Role; (role == store.Question || role == store.DeadEnd) && old.OwnRole() == "" { // a replacement does not inherit these
		t.Tags = append(slices.Clip(t.Tags), string(role))
	}
	if expires == "" && !old.Expires.IsZero() {
		t.Expires = old.Expires.Format(time.RFC3339)
	}
	sameText := store.Wording(t.Text) == store.Wording(old.Thought)
	w.on = new(old.Head()) // a correction holds wherever the old thought did, whatever is checked out
	fit, fitErr := s.Fit(old)
	if fit.Away {
		w.Notes = append(w.Notes, "Like the old one, it is of a branch that this checkout lacks. `thinklog review --keep ID` makes it hold here.")
	}
	expiry, err := w.expiry(t.Expires)
	return t, sameText && expiry.Equal(old.Expires.Truncate(time.Second)), cmp.Or(fitErr, err, addLinksOf(s, old, &t))
}

// addLinksOf gives t the changes that old waits to make, and the report that old makes, if that is the one in force.
func addLinksOf(s *entry.Snapshot, old *store.Entry, t *Thought) error {
	waiting, waitingErr := s.WaitingFor(old)
	for _, change := range waiting {
		t.Supersedes = append(t.Supersedes, change.Old.Seq)
	}
	described, err := s.Describe(old)
	if len(described.AboutIDs) != 1 || err != nil {
		return cmp.Or(waitingErr, err)
	}
	subject, err := s.Entry(described.AboutIDs[0])
	if subject.Standing.OutcomeIn == old.Seq || old.Outcome == "" {
		t.About, t.Outcome = subject.Seq, old.Outcome
	}
	return cmp.Or(waitingErr, err)
}

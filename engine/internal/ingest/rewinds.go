package ingest

import (
	"fmt"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

// Withdrawn names an earlier call that the user has taken back, or has returned to.
type Withdrawn struct {
	CallID string
	// Turn is the CallID of the call's turn, and Conclusion is as in that Turn.
	Turn, Conclusion string
	// Changes counts how often the conversation has left that turn or returned to it. If it is even, the call stands.
	Changes int
	// Number is that of the entry which the call made when it was live, or 0. Time is when that was.
	Number int64
	Time   time.Time
}

// Kept names, in order, the turns that a transcript still has from some point on.
type Kept struct {
	Turns []string
	// Cuts says that its client rewinds by deleting turns.
	Cuts bool
	// FromStart says that the transcript has none before them, and ToEnd that it is neither an older copy nor half written.
	FromStart, ToEnd bool
}

// withdraw retracts or restores the entries that a call made, unless its turn is one that a fork only repeats.
func (b *batch) withdraw(w *write.Writer, call *Call) error {
	old := call.Withdrawn
	turn, err := b.storedTurn(old.Turn)
	if err != nil {
		return err
	}
	isOthers := func(e store.Entry) bool { return e.Imported && e.SessionName != call.Session }
	own := slices.DeleteFunc(slices.Clone(turn.versions), isOthers)
	if len(own) == 0 && len(turn.versions) > 0 {
		return nil
	}
	if old.CallID != old.Turn {
		own = nil
	}
	conclusion, err := b.entryOf(callUID(old.Conclusion))
	if err != nil {
		return err
	}
	made, err := b.entryOf(callUID(old.CallID))
	if err == nil && made.Seq == 0 && old.Number != 0 { // not every client tells a server its call ids
		made, err = b.r.Entry(old.Number)
		if made.Imported || made.Project != w.Scope.Here.ID || made.Appended.Sub(old.Time).Abs() > liveWindow {
			made = store.Entry{}
		}
	}
	if err != nil {
		return err
	}
	for _, target := range slices.DeleteFunc(append(own, conclusion, made), isOthers) {
		if err := b.rewind(w, call, target, func(notes int, _ store.Entry) bool { return notes < old.Changes }); err != nil {
			return err
		}
	}
	return nil
}

// followKept restores the turns that were kept, and retracts those of the session that are missing between the first and the last of them.
// Only a hook knows that its transcript is the session's own, and so may take it to have no others before or after those.
func (b *batch) followKept(w *write.Writer, call *Call) error {
	var turns []store.Entry
	var first, last store.Entry
	kept := map[store.ID]bool{}
	for _, id := range call.Kept.Turns {
		turn, err := b.storedTurn(id)
		if err != nil {
			return err
		}
		for _, e := range turn.versions {
			kept[e.UID], last = true, turn.versions[0]
		}
		if first.Seq == 0 {
			first = last
		}
		turns = append(turns, turn.versions...)
	}
	if call.Kept.Cuts {
		missing, err := b.missingTurns(w, call, first, last, kept)
		if err != nil {
			return err
		}
		turns = append(turns, missing...)
	}
	for _, e := range turns {
		isLatest := call.Live && call.Kept.Cuts && call.Kept.ToEnd && e.SessionName == call.Session
		err := b.rewind(w, call, e, func(notes int, note store.Entry) bool {
			hasGoneOn := last.Seq > note.Seq && !last.Claimed.Before(note.Claimed) // so the transcript is no older copy
			return kept[e.UID] == (notes%2 == 1) && (notes == 0 || isLatest || hasGoneOn)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) missingTurns(w *write.Writer, call *Call, first, last store.Entry, kept map[store.ID]bool) ([]store.Entry, error) {
	sessions, _, err := w.Scope.Sessions(b.r, nil)
	if err != nil || len(sessions) == 0 || first.Seq == 0 {
		return nil, err
	}
	fromStart := call.Live && call.Kept.FromStart
	f := store.Filter{Sessions: sessions, Kinds: []store.Kind{store.Turn}, WithText: true}
	if !fromStart {
		f.After = first.Seq
	}
	turns, err := b.r.Entries(f)
	follows := func(later, earlier store.Entry) bool {
		return later.Seq > earlier.Seq && !later.Began.Before(earlier.Began)
	}
	return slices.DeleteFunc(turns, func(e store.Entry) bool {
		isWithin := (fromStart || follows(e, first)) && (call.Kept.ToEnd || follows(last, e))
		return kept[e.UID] || !isWithin || e.Outcome != "" || e.Client != call.Client
	}), err
}

// rewind adds notes to an entry that is not erased, for as long as needsMore says so of their number and the last of them.
// The first note retracts the entry, and each further one the note before. So the entry stands if their number is even.
func (b *batch) rewind(w *write.Writer, call *Call, target store.Entry, needsMore func(notes int, last store.Entry) bool) error {
	if !entry.Recallable(&target) {
		return nil
	}
	last := target
	for notes := 0; ; notes++ {
		id := fmt.Sprint("withdrawn:", last.UID)
		note, err := b.entryOf(callUID(id))
		if err != nil {
			return err
		}
		if note.Seq != 0 {
			last = note
			continue
		}
		if !needsMore(notes, last) {
			return nil
		}
		known, err := b.has(callUID(id))
		if err != nil {
			return err
		}
		note = store.Entry{
			Envelope: store.Envelope{Kind: store.Turn, Project: target.Project, Outcome: store.Retracted, Links: []store.Link{{Type: store.LinkAbout, Target: last.UID}}},
			Body:     store.Body{Thought: []string{"Withdrawn: the user rewound the conversation.", "Restored: the user went back to that turn."}[notes%2]},
		}
		if !entry.KindOf(target.Kind).Private { // the note must go wherever its target does
			note.Kind = store.Thought
		}
		err = b.offer(callUID(id), call.Time, known, 0, func() error { return appendAs(w, id, call.Time, &note) })
		if err != nil || note.Seq == 0 { // it was erased, or this is a dry run
			return err
		}
		if err := distillAgain(w, &target); err != nil {
			return err
		}
		last = note
	}
}

// distillAgain is for the other sources of the thoughts that go with a rewound turn. What they have settled still holds.
func distillAgain(w *write.Writer, rewound *store.Entry) error {
	s := entry.Whole(w.Tx.Reader)
	drawn, err := w.Tx.Linking(store.LinkSource, rewound)
	for _, seq := range drawn {
		thought, err := s.Entry(seq)
		if err != nil {
			return err
		}
		sources, err := s.Sources(thought)
		for _, source := range sources {
			if source != rewound.Seq && err == nil {
				err = w.Tx.UnmarkDistilled(source)
			}
		}
		if err != nil {
			return err
		}
	}
	return err
}

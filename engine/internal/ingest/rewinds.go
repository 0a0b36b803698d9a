package ingest

import (
	"fmt"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

// Withdrawn names an earlier call that the user has taken back.
type Withdrawn struct {
	CallID string
	// Conclusion is that of the call's Turn.
	Conclusion string
	// Number is that of the entry which the call made when it was live, or 0. Time is when that was.
	Number int64
	Time   time.Time
}

// Kept names, in order, the turns that a transcript still has from some point on. Its client rewinds by deleting turns.
type Kept struct {
	Turns []string
	// FromStart says that the transcript has none before them, and ToEnd that it is neither an older copy nor half written.
	FromStart, ToEnd bool
}

// withdraw retracts the entries that a call made.
func (b *batch) withdraw(w *write.Writer, call *Call) error {
	old := call.Withdrawn
	turn, err := b.storedTurn(old.CallID)
	if err != nil {
		return err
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
	return b.retract(w, call, append(turn.versions, conclusion, made))
}

// withdrawCut retracts the session's turns that are missing between the first and the last that were kept.
// Only a hook knows that its transcript is the session's own, and so may take it to have no others before or after those.
func (b *batch) withdrawCut(w *write.Writer, call *Call) error {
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
	}
	sessions, _, err := w.Scope.Sessions(b.r, nil)
	if err != nil || len(sessions) == 0 || first.Seq == 0 {
		return err
	}
	fromStart := call.Live && call.Kept.FromStart
	f := store.Filter{Sessions: sessions, Kinds: []store.Kind{store.Turn}, WithText: true}
	if !fromStart {
		f.After = first.Seq
	}
	turns, err := b.r.Entries(f)
	if err != nil {
		return err
	}
	follows := func(later, earlier store.Entry) bool {
		return later.Seq > earlier.Seq && !later.Began.Before(earlier.Began)
	}
	return b.retract(w, call, slices.DeleteFunc(turns, func(e store.Entry) bool {
		isWithin := (fromStart || follows(e, first)) && (call.Kept.ToEnd || follows(last, e))
		return kept[e.UID] || !isWithin || e.Outcome != "" || e.Client != call.Client
	}))
}

// retract says once of each entry that is not erased that the user has taken it back.
func (b *batch) retract(w *write.Writer, call *Call, targets []store.Entry) error {
	for _, target := range targets {
		if !entry.Recallable(&target) {
			continue
		}
		id := fmt.Sprint("withdrawn:", target.UID)
		known, err := b.has(callUID(id))
		if err != nil {
			return err
		}
		e := store.Entry{
			Envelope: store.Envelope{Kind: store.Turn, Project: target.Project, Outcome: store.Retracted, Links: []store.Link{{Type: store.LinkAbout, Target: target.UID}}},
			Body:     store.Body{Thought: "Withdrawn: the user rewound the conversation."},
		}
		if !entry.KindOf(target.Kind).Private { // the note must go wherever its target does
			e.Kind = store.Thought
		}
		if err := b.offer(callUID(id), call.Time, known, 0, func() error { return appendAs(w, id, call.Time, &e) }); err != nil {
			return err
		}
	}
	return nil
}

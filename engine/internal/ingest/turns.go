package ingest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

// Turn is a turn as a transcript has it: not redacted, of any size, and with the whole output of each failure.
type Turn struct {
	entry.Turn
	Files []string // that were changed
	Began time.Time
	// Conclusion is the call id under which format 2 imported the answer, as a thought.
	Conclusion string
}

// Withdrawn names an earlier call that the user has taken back.
type Withdrawn struct {
	CallID string
	// Number is that of the entry which the call made when it was live, or 0. Time is when that was.
	Number int64
	Time   time.Time
}

// What is kept of a turn, in characters. With the most failures that a transcript gives, it fits in input.MaxThought.
const (
	maxWords   = 16_000 // of the request, and of the answer: about five pages
	maxCommand = 300
)

func callUID(id string) store.ID { return (&scope.Caller{CallID: id}).CallUID() }

// A turn that was read while it was under way has several versions, each of which replaces the one before.
// The first two numbers have a meaning, so that a turn's uid is the same whether or not it was read before its answer.
const (
	unanswered = iota
	answered
)

func versionID(id string, version int) string { return fmt.Sprint(id, ":", version) }

// turnVersions returns the entries of a turn, oldest first, and the number that another version would get.
func (b *batch) turnVersions(id string) (versions []store.Entry, next int, err error) {
	for n := unanswered; n <= max(next, answered); n++ {
		e, err := b.entryOf(callUID(versionID(id, n)))
		if err != nil {
			return nil, 0, err
		}
		if e.Seq != 0 {
			versions, next = append(versions, e), n+1
		}
	}
	return versions, next, nil
}

// shortRequest is the size in bytes up to which format 2 quoted, in a conclusion, the last longer request too.
const shortRequest = 24

// passOnErasures keeps out each turn whose request was quoted in a conclusion that has been erased.
func (b *batch) passOnErasures(calls []Call) error {
	quoted := map[string]*Turn{} // by session
	for _, call := range calls {
		t := call.Turn
		if t != nil && len(t.Request) > shortRequest {
			quoted[call.Session] = t
		}
		if t == nil || quoted[call.Session] == nil {
			continue
		}
		e, err := b.entryOf(callUID(t.Conclusion))
		if err != nil {
			return err
		}
		if e.Erased {
			quoted[call.Session].Conclusion = t.Conclusion
		}
		if e.Seq != 0 {
			delete(quoted, call.Session)
		}
	}
	return nil
}

// offerTurn adds a turn, unless the journal has as much of it, or has erased any of it.
func (b *batch) offerTurn(w *write.Writer, call *Call, in *input.Checker) error {
	t := call.Turn
	versions, next, err := b.turnVersions(call.CallID)
	if err != nil {
		return err
	}
	if t.Answer != "" {
		next = max(next, answered)
	}
	id := versionID(call.CallID, next)
	known := slices.ContainsFunc(versions, func(e store.Entry) bool { return e.Erased })
	for _, other := range []string{id, t.Conclusion} {
		has, err := b.has(callUID(other))
		if err != nil {
			return err
		}
		known = known || has
	}
	e := store.Entry{Envelope: store.Envelope{Kind: store.Turn}, Body: store.Body{Began: t.Began.UTC()}}
	var last store.Entry
	if versions != nil {
		last = versions[len(versions)-1]
		gotAnswer := t.Answer != "" && len(versions) == 1 && next == answered
		known = known || !gotAnswer && !call.Time.After(last.Claimed)
		e.Links = []store.Link{{Type: store.LinkSupersedes, Target: last.UID}}
	}
	if !known {
		e.Thought = t.text(in)
	}
	return b.offer(callUID(id), call.Time, known || e.Thought == last.Thought, in.Redacted(), func() error {
		for _, file := range call.stored(w, t.Files[:min(len(t.Files), input.MaxItems)]) {
			e.Files = append(e.Files, in.Redact(strings.ToValidUTF8(file, "\uFFFD")))
		}
		return appendAs(w, id, call.Time, &e)
	})
}

func appendAs(w *write.Writer, callID string, at time.Time, e *store.Entry) error {
	if err := w.EnsureProject(); err != nil {
		return err
	}
	s := *w.Scope
	s.Caller.CallID = callID
	w.Scope, w.Claimed = &s, at
	if e.Project.IsZero() {
		e.Project = s.Here.ID
	}
	return w.Append(e)
}

// text returns what is stored of t. Each part is redacted while it is whole, since a piece of a credential may not be known as one.
func (t *Turn) text(in *input.Checker) string {
	clean := func(text string) string {
		return strings.ReplaceAll(in.Redact(strings.ToValidUTF8(text, "\uFFFD")), "\r\n", "\n")
	}
	kept := entry.Turn{Request: ends(clean(t.Request), maxWords), Answer: ends(clean(t.Answer), maxWords)}
	for _, f := range t.Failures {
		failure := entry.Failure{Command: plain.Line(clean(f.Command), maxCommand), Why: entry.Why(clean(plain.Uncoloured(f.Why)))}
		if !slices.Contains(kept.Failures, failure) {
			kept.Failures = append(kept.Failures, failure)
		}
	}
	return kept.Text()
}

// ends returns the start and the end of a text that has more than limit characters.
func ends(text string, limit int) string {
	over := plain.Len(text) - limit
	if over <= 0 {
		return text
	}
	start, rest := plain.Split(text, limit/2)
	_, end := plain.Split(rest, over)
	return fmt.Sprintf("%s\n[%d characters left out]\n%s", start, over, end)
}

// withdraw retracts the entries that a call made, unless they are erased.
func (b *batch) withdraw(w *write.Writer, call *Call) error {
	old := call.Withdrawn
	targets, _, err := b.turnVersions(old.CallID)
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
	for _, target := range append(targets, made) {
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

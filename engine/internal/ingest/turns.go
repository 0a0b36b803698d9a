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

// storedTurn is what the journal has of a turn.
type storedTurn struct {
	versions []store.Entry // oldest first
	next     int           // the number that another would get
	erased   bool          // any of them, perhaps before a restore
}

func (b *batch) storedTurn(id string) (t storedTurn, err error) {
	for n := unanswered; n <= max(t.next, answered); n++ {
		uid := callUID(versionID(id, n))
		known, err := b.r.Knows(uid)
		if err != nil {
			return t, err
		}
		if !known {
			continue
		}
		e, err := b.entryOf(uid)
		if err != nil {
			return t, err
		}
		t.versions, t.next, t.erased = append(t.versions, e), n+1, t.erased || e.Erased || e.Seq == 0
	}
	return t, nil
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

// offerTurn adds a turn, unless the journal has all that it says, or has erased any of it.
// It replaces an earlier reading of itself, but not the other answer that the same request got in a fork.
func (b *batch) offerTurn(w *write.Writer, call *Call, in *input.Checker) error {
	t := call.Turn
	stored, err := b.storedTurn(call.CallID)
	if err != nil {
		return err
	}
	if t.Answer != "" {
		stored.next = max(stored.next, answered)
	}
	id := versionID(call.CallID, stored.next)
	known, err := b.has(callUID(t.Conclusion))
	if err != nil {
		return err
	}
	conclusion, err := b.entryOf(callUID(t.Conclusion))
	if err != nil {
		return err
	}
	known = known && !slices.Contains(conclusion.Tags, "plan") // in Codex, that has the id of its answer
	e := store.Entry{Envelope: store.Envelope{Kind: store.Turn}, Body: store.Body{Thought: t.text(in), Began: t.Began.UTC()}}
	known = known || stored.erased || b.counted[callUID(id)] || e.Thought == ""
	isRecorded := false
	for _, old := range stored.versions {
		isSameSession := old.SessionName == call.Session
		switch {
		case includes(old.Thought, e.Thought):
			isRecorded = true
		case includes(e.Thought, old.Thought), isSameSession && !call.Time.Before(old.Claimed):
			isRecorded = isRecorded && (!call.Live || !isSameSession) // the user has gone back to an earlier answer
			e.Links = []store.Link{{Type: store.LinkSupersedes, Target: old.UID}}
		case isSameSession: // the transcript is an older copy
			isRecorded = true
		}
	}
	return b.offer(callUID(id), call.Time, known || isRecorded, in.Redacted(), func() error {
		for _, file := range call.stored(w, t.Files[:min(len(t.Files), input.MaxItems)]) {
			e.Files = append(e.Files, in.Redact(strings.ToValidUTF8(file, "\uFFFD")))
		}
		return appendAs(w, id, call.Time, &e)
	})
}

// includes reports whether the text of one version of a turn has all that another's has.
func includes(whole, part string) bool {
	w, p := entry.ReadTurn(whole), entry.ReadTurn(part)
	return strings.HasPrefix(w.Request, p.Request) && strings.Contains(w.Answer, p.Answer) && len(w.Failures) >= len(p.Failures)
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

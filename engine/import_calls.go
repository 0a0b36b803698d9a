package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/store"
)

// PastCall is a call from a client's transcript. It has a Thought or a Step, and a CallID.
type PastCall struct {
	Caller
	Time           time.Time
	Branch, Commit string
	Thought        *Thought
	Step           *Step
}

// liveWindow is how far the journal's time for a call may be from the transcript's.
// A client asks its user before it makes a call, which can take a while.
const liveWindow = 10 * time.Minute

// ImportCalls journals past calls in one transaction, but for those that the journal
// has from an earlier import or from when they were made. It also returns how many were not valid.
func (e *Engine) ImportCalls(ctx context.Context, calls []PastCall, dryRun bool) (counts Imported, invalid int, err error) {
	errDryRun := errors.New("dry run")
	places := map[string]project.Place{}
	err = e.update(ctx, func(tx *store.Tx) error {
		for _, call := range calls {
			in := e.newInput()
			if call.check(in); in.err != nil {
				invalid++
				continue
			}
			place, ok := places[call.Project]
			if !ok {
				place, _ = e.place(call.Caller)
				places[call.Project] = place
			}
			place.Branch, place.Commit = call.Branch, call.Commit // as they were then
			v, err := e.newVisit(tx.Reader, call.Caller, place)
			if err != nil {
				return err
			}
			if !call.Time.IsZero() {
				v.now = call.Time
			}
			added, err := (&writer{visit: v, tx: tx, claimed: v.now}).replayCall(&call)
			if err != nil {
				return err
			}
			if added {
				counts.add(Imported{Added: 1, Redacted: len(in.redacted)})
			} else {
				counts.Known++
			}
		}
		if dryRun {
			return errDryRun
		}
		return nil
	})
	if err != nil && !errors.Is(err, errDryRun) {
		return Imported{}, 0, err
	}
	return counts, invalid, nil
}

func (c *PastCall) check(in *input) {
	in.caller(&c.Caller)
	in.label(&c.Branch)
	in.label(&c.Commit)
	if c.Step != nil {
		// Numbers and handles in a transcript are those of whatever journal there was then.
		step := *c.Step
		step.Workflow, c.Step = "", &step
		step.check(in)
		c.Thought = &Thought{Text: step.Thought}
	} else if c.Thought != nil {
		t := *c.Thought
		c.Thought = &t
		t.check(in)
	}
	if c.Thought == nil || c.CallID == "" || c.Time.Year() > 9999 {
		in.fail("a past call needs an id, a time, and a thought or a step")
	}
}

func (w *writer) replayCall(call *PastCall) (added bool, err error) {
	if known, err := w.journalled(call.Thought.Text); known || err != nil {
		return false, err
	}
	if call.Step != nil {
		// A step that makes no entry is kept as a thought, so that a second import knows it.
		if t, err := w.step(call.Step); err != nil || len(t.entries) > 0 && !t.retried {
			return true, err
		}
	}
	if err := w.settle(); err != nil {
		return false, err
	}
	text := call.Thought.Text
	return true, w.append(&store.Entry{
		Envelope: store.Envelope{Kind: store.Thought, Project: w.here.ID},
		Body:     store.Body{Thought: text, Tags: call.Thought.Tags, Decision: thought.Parse(text).IsDecision()},
	})
}

// journalled reports whether the journal has the call. Not every client tells a
// server its call ids, so a live entry is also known by its text and time or, once
// that text is erased, by its time alone: an import must not bring it back.
func (w *writer) journalled(text string) (bool, error) {
	if seq, err := w.r.Seq(callUID(w.CallID)); seq != 0 || err != nil {
		return true, err
	}
	copies, err := w.r.Entries(store.Filter{Digest: store.Digest(text), Since: w.now.Add(-liveWindow), Until: w.now.Add(liveWindow)})
	if err != nil || slices.ContainsFunc(copies, func(e store.Entry) bool { return !e.Imported }) {
		return true, err
	}
	return w.r.ErasedBetween(w.now.Add(-time.Minute), w.now.Add(liveWindow))
}

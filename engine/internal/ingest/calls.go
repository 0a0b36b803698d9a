package ingest

import (
	"context"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

// Call is a call from a client's transcript. It has a Thought or a Step, and a CallID.
type Call struct {
	scope.Caller
	Time           time.Time
	Branch, Commit string
	Thought        *write.Thought
	Step           *workflow.Call
}

const (
	// liveWindow is how far the journal's time for a call may be from the transcript's.
	// A client asks its user before it makes a call, which can take a while.
	liveWindow = 10 * time.Minute
	// sameMoment is how far they are apart if the client did not ask.
	sameMoment = 5 * time.Second
	// distinctSize is the size from which two thoughts seldom have the same one by chance.
	distinctSize = 100
)

// Calls imports past calls in one transaction, and changes them as it checks them. It returns how many were not valid.
func (im *Importer) Calls(ctx context.Context, calls []Call) (invalid int, err error) {
	locations := map[string]scope.Location{}
	err = im.inBatch(ctx, func(b *batch) error {
		for _, call := range calls {
			in := input.New(im.Redact)
			texts := call.check(in, im.Redact != nil)
			if in.Err() != nil {
				invalid++
				continue
			}
			at, ok := locations[call.Project]
			if !ok {
				at = im.Host.LocationOf(call.Caller)
				locations[call.Project] = at
			}
			at.Branch, at.Commit, at.Around = call.Branch, call.Commit, project.Place{} // as they were then
			if call.Time.IsZero() {
				call.Time = im.Now()
			}
			w, err := b.writer(call.Caller, at, call.Time)
			if err != nil {
				return err
			}
			known, err := b.hasCall(w.Scope, &call, texts)
			if err == nil {
				err = b.offer(call.CallUID(), call.Time, known, in.Redacted(), func() error { return call.replay(w) })
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return invalid, err
}

// check cleans and redacts the call. It returns the forms in which a server may have stored its thought.
func (c *Call) check(in *input.Checker, redacts bool) (texts []string) {
	c.Check(in)
	in.Label(&c.Branch)
	in.Label(&c.Commit)
	if c.Step == nil && c.Thought == nil || c.CallID == "" || c.Time.Year() > 9999 {
		in.Fail("a past call needs an id, a time, and a thought or a step")
		return nil
	}
	var sent string
	if c.Step != nil {
		sent, c.Step.Workflow = c.Step.Thought, "" // a handle in a transcript is that of whatever journal there was then
		c.Step.Check(in)
		c.Thought = &write.Thought{Text: c.Step.Thought, Files: c.Step.Files}
	} else {
		sent = c.Thought.Text
		c.Thought.Check(in)
	}
	if in.Err() != nil {
		return nil
	}
	redacted := c.Thought.Text
	if !redacts {
		redacted, _ = redact.Text(sent)
	}
	return slices.Compact([]string{sent, redacted, redact.Format1(sent)})
}

// hasCall reports whether the journal has the call, from an earlier import or from when it was made.
// Not every client tells a server its call ids, so a live entry is also known by its text and time.
func (b *batch) hasCall(s *scope.Scope, call *Call, texts []string) (bool, error) {
	if known, err := b.has(call.CallUID()); known || err != nil {
		return true, err
	}
	for _, text := range texts {
		copies, err := b.r.Envelopes(store.Filter{Digest: store.Digest(text), Since: call.Time.Add(-liveWindow), Until: call.Time.Add(liveWindow)})
		if err != nil || slices.ContainsFunc(copies, func(e store.Envelope) bool { return !e.Imported }) {
			return true, err
		}
	}
	erased, err := b.r.ErasedLive(call.Time.Add(-time.Minute), call.Time.Add(liveWindow))
	for _, e := range erased {
		p, err := b.r.Project(e.Project)
		if err != nil || call.mayHaveMade(&e, texts, p.ID.IsZero() || p.ID == s.Here.ID || p.Name == project.Unfiled) {
			return true, err
		}
	}
	return false, err
}

// mayHaveMade reports whether an entry that was erased could be this call, which an import must not bring back.
// The entry is of about the call's time. projectFits says that its project is the call's, or is not known.
func (c *Call) mayHaveMade(e *store.ErasedEntry, texts []string, projectFits bool) bool {
	if c.Step == nil && e.Kind != store.Thought || c.Step != nil && (e.Stage != c.Step.Stage || e.Number != c.Step.Number) {
		return false
	}
	// A server can be told to file its calls under any project, so other evidence may stand in for that.
	fits := projectFits || e.Appended.Sub(c.Time).Abs() <= sameMoment
	return slices.ContainsFunc(texts, func(text string) bool {
		sizeFits := len(text) == e.ThoughtSize || e.ThoughtSize == 0 && len(text) < e.BodySize
		return sizeFits && (fits || len(text) >= distinctSize)
	})
}

func (c *Call) replay(w *write.Writer) error {
	w.Claimed = c.Time
	if c.Step != nil {
		// A step that makes no entry is kept as a thought, so that a second import knows it.
		if stepped, err := w.Step(c.Step); err != nil || stepped.Entry.Seq != 0 && !stepped.Retried {
			return err
		}
	}
	if err := w.EnsureProject(); err != nil {
		return err
	}
	text := c.Thought.Text
	return w.Append(&store.Entry{
		Envelope: store.Envelope{Kind: store.Thought, Project: w.Scope.Here.ID},
		Body:     store.Body{Thought: text, Tags: c.Thought.Tags, Files: w.Files(c.Thought.Files), Decision: thought.Parse(text).IsDecision()},
	})
}

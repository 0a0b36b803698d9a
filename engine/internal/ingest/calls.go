package ingest

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
)

// Call is a call from a client's transcript. It has a CallID, and one of Thought, Step, Turn, Withdrawn and Kept.
type Call struct {
	scope.Caller
	Time           time.Time
	Branch, Commit string
	Thought        *write.Thought
	Step           *workflow.Call
	Turn           *Turn
	Withdrawn      *Withdrawn
	Kept           *Kept
	// Turns has the CallID of each turn that the call is part of, or sums up. It stays out if any of them does.
	Turns []string
	// Remote is the URL of the repository. It tells the project if the folder is gone.
	Remote string
	// Summary says that Thought is what the client kept of the conversation when it compacted it.
	Summary bool
	// Live says that a hook has read the call. Only turns and withdrawals are then recorded.
	Live bool
	// Off says that capture is off for the process that reads the call.
	Off bool
	// MadeBy has, for each entry number that the call names, the ids of the earlier calls that were given that number, latest first.
	// The numbers are those of whatever journal there was then, so one that is not here is ignored.
	MadeBy map[int64][]string

	// owner is the repository or folder in which the session began, if Project is gone and the journal knows that.
	owner string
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
	type where struct{ project, remote, branch, owner string }
	locations := map[where]scope.Location{}
	err = im.inBatch(ctx, func(b *batch) error {
		if err := b.passOnErasures(calls); err != nil {
			return err
		}
		for _, call := range calls {
			in := input.New(im.Redact)
			texts := call.check(in, im.Redact != nil)
			if in.Err() != nil {
				invalid++
				continue
			}
			if err := b.findOwner(&call); err != nil {
				return err
			}
			key := where{call.Project, call.Remote, call.Branch, call.owner}
			at, ok := locations[key]
			if !ok {
				at = LocationOf(im.Host, &call)
				locations[key] = at
			}
			at.Branch, at.Commit = call.Branch, call.Commit // as they were then
			if call.Time.IsZero() {
				call.Time = im.Now()
			}
			w, err := b.writer(call.Caller, at, call.Time)
			if err == nil {
				err = b.offerCall(w, &call, in, texts)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return invalid, err
}

// LocationOf returns where a past call was made. Its folder may be gone.
func LocationOf(h scope.Host, call *Call) scope.Location {
	c := call.Caller
	c.Project = call.inPlaceOfRemoved(h, c.Project)
	at := h.LocationOf(c)
	at.Place, at.Around = at.WithRemote(call.Remote), project.Place{}
	return at
}

// findOwner keeps a session in its project when its folder is gone, as when the agent has removed its own worktree.
func (b *batch) findOwner(call *Call) error {
	gone := project.Removed(call.Project)
	if gone == "" || call.Session == "" {
		return nil
	}
	sessions, err := b.r.Sessions(store.SessionFilter{Name: call.Session, Author: &call.Author, Client: &call.Client})
	if err != nil || len(sessions) == 0 {
		return err
	}
	began, err := b.r.WorkingCopyOf(sessions[0].FirstSeq)
	if err != nil {
		return err
	}
	copies, err := b.r.WorkingCopiesOf(sessions[0].Project)
	for _, c := range copies {
		isAbove := strings.HasPrefix(gone, c.Path+string(filepath.Separator)) // so gone is no project of its own anyway
		if c.ID == began && (c.Path == gone || !isAbove && disk.Exists(c.Path)) {
			call.owner = c.Path
		}
	}
	return err
}

// inPlaceOfRemoved returns what a path in a worktree that has been removed is in that worktree's repository.
func (c *Call) inPlaceOfRemoved(h scope.Host, name string) string {
	gone := project.Removed(name)
	if c.owner != "" && gone == project.Removed(c.Project) {
		return c.owner + filepath.Clean(name)[len(gone):]
	}
	return project.InPlaceOfRemoved(name, c.Branch, func(top string) bool { return c.Remote == "" || h.Locate(top).HasRemote(c.Remote) })
}

func (b *batch) offerCall(w *write.Writer, call *Call, in *input.Checker, texts []string) error {
	if call.Withdrawn != nil {
		return b.withdraw(w, call)
	}
	if call.Kept != nil {
		return b.followKept(w, call)
	}
	if call.Live && call.Turn == nil {
		return nil
	}
	began := call.Time
	if call.Turn != nil && !call.Turn.Began.IsZero() {
		began = call.Turn.Began
	}
	off, err := b.Off.Covers(b.r, w.Scope.Here.ID, w.Scope.Location.Place, began, call.Time)
	switch {
	case err != nil:
		return err
	case off || call.Off || slices.ContainsFunc(call.Turns, func(turn string) bool { return b.Off.Has(call.Session, turn) }):
		b.counts.Withheld++
		if call.Live {
			return b.Off.Add(call.CallID)
		}
		return nil
	case call.Turn != nil:
		return b.offerTurn(w, call, in)
	}
	known, err := b.hasCall(w.Scope, call, texts)
	if err != nil {
		return err
	}
	return b.offer(call.CallUID(), call.Time, known, in.Redacted(), func() error { return call.replay(w) })
}

// stored returns the files that the call names, as an entry has them.
func (c *Call) stored(w *write.Writer, files []string) []string {
	var found []string
	for _, file := range files {
		found = append(found, c.inPlaceOfRemoved(w.Scope.Host, file))
	}
	return w.Files(found)
}

// check cleans and redacts the call. It returns the forms in which a server may have stored its thought.
func (c *Call) check(in *input.Checker, redacts bool) (texts []string) {
	c.Check(in)
	in.Label(&c.Branch)
	in.Label(&c.Commit)
	isCall := c.Step != nil || c.Thought != nil
	if !isCall && c.Turn == nil && c.Withdrawn == nil && c.Kept == nil || c.CallID == "" || c.Time.Year() > 9999 {
		in.Fail("a past call needs an id, a time, and a thought or a step")
		return nil
	}
	if !isCall {
		return nil
	}
	var sent string
	if c.Step != nil {
		sent = c.Step.Thought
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
	return slices.Compact([]string{sent, redacted, redact.ForUIDs(sent)})
}

// hasCall reports whether the journal has the call, from an earlier import or from when it was made.
// Not every client tells a server its call ids, so a live entry is also known by its text and time.
func (b *batch) hasCall(s *scope.Scope, call *Call, texts []string) (bool, error) {
	if known, err := b.has(call.CallUID()); known || err != nil {
		return true, err
	}
	for _, turn := range call.Turns {
		if t, err := b.storedTurn(turn); t.erased || err != nil {
			return true, err
		}
	}
	if call.Summary { // the hook gets it in other words than the transcript has
		f := store.Filter{Kinds: []store.Kind{store.Summary}, Since: call.Time.Add(-time.Minute), Until: call.Time.Add(time.Minute)}
		found, err := b.r.Envelopes(f)
		return slices.ContainsFunc(found, func(e store.Envelope) bool { return !e.Imported && e.Project == s.Here.ID }), err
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
		first, err := c.entryOf(w, c.Step.Workflow)
		c.Step.Workflow = record.Handle(first.WorkflowSeq)
		if err != nil {
			return err
		}
		// A step that makes no entry is kept as a thought, so that a second import knows it.
		if stepped, err := w.Step(c.Step); err != nil || stepped.Entry.Seq != 0 && !stepped.Retried {
			return err
		}
	}
	if err := w.EnsureProject(); err != nil {
		return err
	}
	text := c.Thought.Text
	e := store.Entry{
		Envelope: store.Envelope{Kind: store.Thought, Project: w.Scope.Here.ID},
		Body:     store.Body{Thought: text, Tags: c.Thought.Tags, Files: c.stored(w, c.Thought.Files), Decision: thought.Parse(text).IsDecision()},
	}
	if c.Summary {
		e.Kind, e.Decision = store.Summary, false
	}
	named := append([]string{cmp.Or(c.Thought.AboutHandle, fmt.Sprint(c.Thought.About))}, c.Thought.SupersedesHandles...)
	for _, number := range c.Thought.Supersedes {
		named = append(named, fmt.Sprint(number))
	}
	for i, id := range named {
		target, err := c.entryOf(w, id)
		link := store.Link{Type: store.LinkSupersedes, Target: target.UID}
		switch {
		case err != nil:
			return err
		case target.Seq == 0 || slices.Contains(e.Links, link):
			continue
		case i == 0:
			link.Type, e.Outcome = store.LinkAbout, c.Thought.Outcome
		}
		e.Links = append(e.Links, link)
	}
	return w.Append(&e)
}

// entryOf returns the entry of the call's project that the call meant by a number or a handle. Its Seq is 0 if that is not known.
func (c *Call) entryOf(w *write.Writer, named string) (store.Entry, error) {
	id := scope.ParseID(named)
	var candidates []int64
	if id.IsHandle() {
		seq, err := numberOf(w.Scope, w.Tx.Reader, id)
		if err != nil {
			return store.Entry{}, err
		}
		candidates = append(candidates, seq)
	}
	for _, call := range c.MadeBy[id.Seq] {
		seq, err := w.Tx.Seq(callUID(call))
		if err != nil {
			return store.Entry{}, err
		}
		candidates = append(candidates, seq)
	}
	for _, seq := range candidates {
		if e, err := w.Tx.Entry(seq); err != nil || e.Project == w.Scope.Here.ID && entry.KindOf(e.Kind).Reasoning {
			return e, err
		}
	}
	return store.Entry{}, nil
}

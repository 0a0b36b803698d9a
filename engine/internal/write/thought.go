package write

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/timestamp"
	"github.com/thinklog/thinklog/store"
)

// Thought is a piece of reasoning to record.
type Thought struct {
	Text       string
	Tags       []string
	Supersedes []int64  // the numbers of the thoughts of this project that it replaces
	About      int64    // the number of the thought of this project that it reports on or answers
	Outcome    string   // what came of that one: one of record.Outcomes, or ""
	Files      []string // the code that it is about, each as PATH, PATH:LINE or PATH:FROM-TO
	Cues       []string // questions by which someone would look for it, in other words than its own
	// Expires is when it ceases to stand: a date, a timestamp, or a length of time such as 30d. It is "" or Never for no such time.
	Expires string

	// These are like Supersedes and About, with handles such as @1a2b3c4d, which mean the same in every journal.
	// SupersedesHandles adds to Supersedes, and AboutHandle is used in place of About.
	SupersedesHandles []string
	AboutHandle       string

	Edited bool // it is a correction of what it replaces; Replacement sets this
}

// Never is the value of Expires for a thought that does not expire.
const Never = "never"

// Check cleans and redacts the thought.
func (t *Thought) Check(in *input.Checker) {
	in.Thought(&t.Text)
	in.List("tags", &t.Tags, input.MaxName)
	in.List("files", &t.Files, input.MaxPath)
	in.Cues(&t.Cues)
	if n := len(t.Supersedes) + len(t.SupersedesHandles); n > input.MaxItems {
		in.Fail("supersedes has %d items and the limit is %d: send fewer", n, input.MaxItems)
	}
	if t.Outcome != "" && !slices.Contains(record.Outcomes(), t.Outcome) {
		in.Fail("outcome must be one of: %s", strings.Join(record.Outcomes(), ", "))
	}
	if t.Outcome != "" && t.About == 0 && t.AboutHandle == "" {
		in.Fail("outcome needs about, so nothing was recorded: send it again with the number of the thought that it reports on as about")
	}
}

// Written is a thought that is in the journal.
type Written struct {
	store.Entry
	Replaced []store.Entry
	About    store.Entry // its Seq is 0 if the thought is about none

	Inherited     store.Role // the role that it has only because of what it replaces, or ""
	DuplicateOf   int64      // the first thought of its project with the same text, or 0
	Resent        bool       // the entry was there already, and was only linked
	FirstDecision bool       // of its session
}

// Think records t. If the same call has done so already, it returns that entry.
func (w *Writer) Think(t Thought, decision bool) (out Written, err error) {
	if err := w.EnsureProject(); err != nil {
		return out, err
	}
	out.Entry = store.Entry{
		Envelope: store.Envelope{Kind: store.Thought, Project: w.Scope.Here.ID, Outcome: t.Outcome},
		Body:     store.Body{Thought: t.Text, Tags: t.Tags, Cues: t.Cues, Files: w.Files(t.Files), Decision: decision, Edited: t.Edited},
	}
	if out.Expires, err = w.expiry(t.Expires); err != nil {
		return out, err
	}
	if err := w.resolveLinks(t, &out); err != nil {
		return out, err
	}
	earlier, err := w.entryOfCall()
	if err != nil {
		return out, err
	}
	if w.isRetry(earlier, out) {
		out.Entry = earlier
		return out, nil
	}
	copies := entry.OnlyRecallable(store.Filter{Digest: store.Digest(t.Text), Projects: []store.ID{out.Project}, Limit: 1})
	first, err := w.Tx.Seqs(copies)
	if err != nil {
		return out, err
	}
	if len(first) > 0 && out.Links == nil {
		out.DuplicateOf = first[0]
	} else if len(first) > 0 {
		if err := w.resend(&out, copies); out.Resent || err != nil {
			return out, err
		}
	}
	w.inherit(&out)
	if err := w.Append(&out.Entry); err != nil || !out.Decision {
		return out, err
	}
	decisions, err := w.Tx.Seqs(store.Filter{Sessions: []store.ID{out.Session}, Decisions: true, Limit: 1})
	out.FirstDecision = slices.Equal(decisions, []int64{out.Seq})
	return out, err
}

// expiry reads Thought.Expires. A call from a transcript counts from when it was made.
func (w *Writer) expiry(text string) (time.Time, error) {
	if text == "" || strings.EqualFold(text, Never) {
		return time.Time{}, nil
	}
	t, err := timestamp.Ahead(text, cmp.Or(w.Claimed, w.Appended))
	if err != nil {
		return t, problem.Invalid("expires: nothing was recorded, because %v; a length of time such as 30d works too", err)
	}
	return t.UTC().Truncate(time.Second), nil
}

// isRetry reports whether t would make the entry that its call has made already.
func (w *Writer) isRetry(made store.Entry, t Written) bool {
	w.inherit(&t)
	return made.Kind == t.Kind && made.Project == t.Project && made.Thought == t.Thought && made.Outcome == t.Outcome &&
		slices.Equal(made.Tags, t.Tags) && slices.Equal(made.Cues, t.Cues) && slices.Equal(made.Files, t.Files) && slices.Equal(made.Links, t.Links)
}

func (w *Writer) resolveLinks(t Thought, out *Written) (err error) {
	if len(t.Supersedes)+len(t.SupersedesHandles) > 0 || t.About != 0 || t.AboutHandle != "" {
		// An import makes many calls in one transaction, and this one goes by the standing that those before it left.
		if err := w.Tx.Settle(); err != nil {
			return err
		}
	}
	for _, handle := range t.SupersedesHandles {
		seq, err := w.Scope.ThoughtNumber(w.Tx.Reader, handle)
		if err != nil {
			return fmt.Errorf("supersedes: nothing was recorded, because %w", err)
		}
		t.Supersedes = append(slices.Clip(t.Supersedes), seq)
	}
	if t.AboutHandle != "" {
		if t.About, err = w.Scope.ThoughtNumber(w.Tx.Reader, t.AboutHandle); err != nil {
			return fmt.Errorf("about: nothing was recorded, because %w", err)
		}
	}
	for _, seq := range slices.Compact(slices.Sorted(slices.Values(t.Supersedes))) {
		old, err := w.linkTarget("supersedes", seq)
		if err != nil {
			return err
		}
		out.Links, out.Replaced = append(out.Links, store.Link{Type: store.LinkSupersedes, Target: old.UID}), append(out.Replaced, old)
	}
	if t.About != 0 {
		out.About, err = w.linkTarget("about", t.About)
		out.Links = append(out.Links, store.Link{Type: store.LinkAbout, Target: out.About.UID})
	}
	return err
}

// linkTarget returns the entry that an argument names, which must be reasoning in the caller's project.
func (w *Writer) linkTarget(argument string, seq int64) (store.Entry, error) {
	here := w.Scope.Here
	old, err := w.Scope.Entry(w.Tx.Reader, seq)
	if err != nil || old.Project == here.ID && entry.KindOf(old.Kind).Reasoning {
		return old, err
	}
	fix := "find its number with recall"
	private, err := w.Tx.IsPrivate(old.Project)
	if err != nil {
		return old, err
	}
	if old.Seq != 0 && old.Project != here.ID && !private {
		fix = "to link to it where it is, set project to " + plain.Line(old.ProjectName, input.MaxName)
	}
	return old, problem.NotFound("%s: project %s has no thought #%d, so nothing was recorded: %s", argument, plain.Line(here.Name, input.MaxName), seq, fix)
}

// Summarize records a summary. One that is too long for an entry takes several.
func (w *Writer) Summarize(summary string) error {
	err := w.EnsureProject()
	for summary != "" && err == nil {
		e := store.Entry{Envelope: store.Envelope{Kind: store.Summary, Project: w.Scope.Here.ID}}
		e.Thought, summary = plain.Split(summary, input.MaxThought)
		if strings.TrimSpace(e.Thought) != "" {
			err = w.Append(&e)
		}
	}
	return err
}

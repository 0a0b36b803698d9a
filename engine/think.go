package engine

import (
	"cmp"
	"context"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/write"
)

// Thought is a piece of reasoning to record.
type Thought struct {
	Text       string
	Tags       []string
	Supersedes []int64  // the numbers of the thoughts of this project that it replaces
	About      int64    // the number of the thought of this project that it reports on or answers
	Outcome    string   // what came of that one: one of Outcomes, or ""
	Files      []string // the code that it is about, each as PATH, PATH:LINE or PATH:FROM-TO

	// These are like Supersedes and About, with handles such as @1a2b3c4d, which mean the same in every journal.
	// SupersedesHandles adds to Supersedes, and AboutHandle is used in place of About.
	SupersedesHandles []string
	AboutHandle       string
}

// Outcomes returns what a thought may say of the one that it is about.
func Outcomes() []string { return record.Outcomes() }

// Recorded is the answer to a Thought.
type Recorded struct {
	ID       int64    `json:"id"`
	UID      string   `json:"uid"`
	Project  string   `json:"project"`
	Session  string   `json:"session"`
	Sections []string `json:"sections,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	Replaced []string `json:"replaced,omitempty"` // the number and first words of each superseded thought
	Related  []string `json:"related,omitempty"`
	About    string   `json:"about,omitempty"` // the number and first words of the thought that it is about
}

// Text returns the reply that a model reads. It never echoes the thought.
func (r Recorded) Text() string { return (*reply.Recorded)(&r).Text() }

// Think records t and says what it lacks. A nil error means that it is on disk.
// If t repeats a standing thought and only adds Supersedes, that thought is linked and returned.
func (e *Engine) Think(ctx context.Context, c Caller, t Thought) (Recorded, error) {
	in, checked := input.New(e.redactor()), write.Thought(t)
	checked.Check(in)
	outline := thought.Parse(checked.Text)
	var written write.Written
	w, err := e.write(ctx, c, in, func(w *write.Writer) (err error) {
		written, err = w.Think(checked, outline.IsDecision())
		return err
	})
	if err != nil {
		return Recorded{}, err
	}
	recorded := reply.NewRecorded(&written, outline, w.Scope.Here.Name, w.Notes)
	if written.Resent {
		return Recorded(recorded), nil
	}
	notes := e.relate(ctx, w.Scope, func(r *recall.Reader) error {
		related, mayReplace, err := r.RelateThought(&written.Entry)
		if err == nil {
			recorded.Relate(related, mayReplace)
		}
		return err
	})
	recorded.Notes = append(recorded.Notes, notes...)
	return Recorded(recorded), nil
}

// Superseded has the number and the first words of each of the thoughts that Supersede linked.
type Superseded struct{ Old, New string }

// Supersede records that the thought newer replaces the thought old. Each is a number or a handle.
// Both must be in one project. To link them again changes nothing.
func (e *Engine) Supersede(ctx context.Context, c Caller, old, newer string) (Superseded, error) {
	var linked write.Written
	_, err := e.write(ctx, c, input.New(e.redactor()), func(w *write.Writer) (err error) {
		from, fromErr := w.Scope.ThoughtNumber(w.Tx.Reader, old)
		to, toErr := w.Scope.ThoughtNumber(w.Tx.Reader, newer)
		if err = cmp.Or(fromErr, toErr); err == nil {
			linked, err = w.Supersede(from, to)
		}
		return err
	})
	if err != nil {
		return Superseded{}, err
	}
	return Superseded{Old: reply.Opening(&linked.Replaced[0]), New: reply.Opening(&linked.Entry)}, nil
}

// Summarize records what a client kept of a conversation when it compacted it.
// A summary that is too long for one entry takes several.
func (e *Engine) Summarize(ctx context.Context, c Caller, summary string) error {
	in := input.New(e.redactor())
	if in.Text("the summary", &summary, 100*input.MaxThought); summary == "" {
		return in.Err()
	}
	_, err := e.write(ctx, c, in, func(w *write.Writer) error { return w.Summarize(summary) })
	return err
}

package engine

import (
	"cmp"
	"context"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// Outcomes returns what a thought may say of the one that it is about.
func Outcomes() []string { return record.Outcomes() }

// Think records t and says what it lacks. A nil error means that it is on disk.
// If t repeats a standing thought and only adds Supersedes, that thought is linked and returned.
func (e *Engine) Think(ctx context.Context, c Caller, t Thought) (Recorded, error) {
	in := input.New(e.redactor())
	t.Check(in)
	call, err := e.admit(c, in)
	if err != nil {
		return Recorded{}, err
	}
	outline := thought.Parse(t.Text)
	// The search comes first, so that one transaction stores the thought and its relations.
	var draft recall.Draft
	scopeOf := func(r *store.Reader) (*scope.Scope, error) {
		return scope.New(ctx, r, e.host(), call.Caller, call.at, e.config.Now())
	}
	lookErr := e.lookBack(ctx, scopeOf, func(r *recall.Reader) (err error) {
		// The model takes several times as long as all the rest, so a server does without it while writers queue up.
		isBusy := len(e.relating) > cap(e.relating)/2
		draft, err = r.LookBack(search.Document{Text: t.Text, Cues: t.Cues, Decision: outline.IsDecision()}, isBusy)
		return err
	})
	var written write.Written
	w, err := e.writeFor(ctx, call, func(w *write.Writer) (err error) {
		written, err = w.Think(t, outline.IsDecision())
		if _, last := w.Tx.Appended(); err == nil && lookErr == nil && last == written.Seq && draft.IsComplete(&written.Entry) {
			err = w.Tx.RelateNew(written.Seq, draft.JournalSize, draft.Relations(written.Seq))
		}
		return err
	})
	if err != nil {
		return Recorded{}, err
	}
	recorded := reply.NewRecorded(&written, outline, w.Scope.Here.Name, w.Notes)
	if written.Resent {
		return recorded, nil
	}
	if lookErr == nil && draft.HasPrecedents() {
		lookErr = e.journal.View(ctx, func(r *store.Reader) error {
			related, mayReplace, err := recall.NewReader(entry.NewSnapshot(r, w.Scope.Fitted()), nil).RelateThought(&written.Entry, draft)
			if err == nil {
				recorded.Relate(related, mayReplace)
			}
			return err
		})
	}
	recorded.Notes = append(recorded.Notes, e.withoutRelated(ctx, lookErr)...)
	return recorded, nil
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
	in.Text("the summary", &summary, 100*input.MaxThought)
	if summary == "" {
		return in.Err()
	}
	_, err := e.write(ctx, c, in, func(w *write.Writer) error { return w.Summarize(summary) })
	return err
}

package engine

import (
	"context"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/checkout"
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/jsonl"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/engine/internal/review"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/write"
)

// How a person tends the memory.
type (
	// Action is something that a person does to a thought.
	Action = write.Action
	// Tended is what an Action did.
	Tended = write.Tended
	// Review is a page of the thoughts that need a person.
	Review = review.Page
	// ReviewItem is one of those.
	ReviewItem = review.Item
)

// The actions.
const (
	Keep    = write.Keep
	Unkeep  = write.Unkeep
	Pin     = write.Pin
	Unpin   = write.Unpin
	Retract = write.Retract
	Restore = write.Restore
)

// Tend does something to each of the thoughts with these numbers or handles, or after an error to none.
func (e *Engine) Tend(ctx context.Context, c Caller, action Action, ids ...string) (done []Tended, err error) {
	_, err = e.write(ctx, c, input.New(e.redactor()), func(w *write.Writer) error {
		own := w.Scope
		done = nil
		for _, id := range ids {
			w.Scope = own
			tended, err := w.Tend(action, id)
			if err != nil {
				return err
			}
			done = append(done, tended)
		}
		return nil
	})
	return done, err
}

// Never is the expiry of a thought that has none.
const Never = write.Never

// ErrUnchanged says that an Edit would change nothing.
var ErrUnchanged = problem.Invalid("that is what the thought says already, so nothing was recorded")

// Edit records a thought that replaces the one with a number or a handle, and has its kind, tags, files, cues and pin.
// text may be "" if expires is not. Without expires, it expires when the old one does.
func (e *Engine) Edit(ctx context.Context, c Caller, id, text, expires string) (Recorded, error) {
	in := input.New(e.redactor())
	if text != "" || strings.TrimSpace(expires) == "" {
		in.Thought(&text)
	}
	if err := e.surveyFor(ctx, c, id); err != nil {
		return Recorded{}, err
	}
	var written write.Written
	w, err := e.write(ctx, c, in, func(w *write.Writer) error {
		t, same, err := w.Replacement(id, text, strings.TrimSpace(expires))
		if err == nil && same {
			err = ErrUnchanged
		}
		if err == nil {
			written, err = w.Think(t, thought.Parse(t.Text).IsDecision())
		}
		return err
	})
	if err != nil {
		return Recorded{}, err
	}
	return reply.NewEdited(&written, w.Scope.Here.Name, w.Notes), nil
}

// surveyFor makes a Survey of the working copy of a thought's project, if that could say more of the thought. A write cannot wait for one.
func (e *Engine) surveyFor(ctx context.Context, c Caller, id string) error {
	view := e.viewAs(c)
	t, err := find(ctx, view, id)
	if err != nil {
		return err
	}
	return e.fitted(ctx, within(view, t.First.ProjectName), e.config.Patience, func(fitted entry.View) error {
		return fitted(ctx, func(s *entry.Snapshot) error {
			_, err := s.Fit(&t.First)
			return err
		})
	})
}

// within returns the View of the same caller as if it were in the project with a name or a path, or for "" in its own.
func within(view entry.View, named string) entry.View {
	return func(ctx context.Context, read func(*entry.Snapshot) error) error {
		return view(ctx, func(s *entry.Snapshot) error {
			in, err := s.Scope.WithinNamed(s.Journal, named)
			if err != nil {
				return err
			}
			return read(entry.NewSnapshot(s.Journal, in))
		})
	}
}

// ToEdit returns what an Edit of the thought with a number or a handle starts from, or the error that it would get. It records nothing.
func (e *Engine) ToEdit(ctx context.Context, c Caller, id string) (t Thought, err error) {
	_, err = e.write(ctx, c, input.New(nil), func(w *write.Writer) (err error) {
		t, _, err = w.Replacement(id, "", "")
		return err
	})
	return t, err
}

// TextOfFile returns what an editor has saved, without what that may have added: a byte order mark, carriage returns and white space at the end.
func TextOfFile(content []byte) string {
	return strings.TrimRight(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(jsonl.UTF8(content))), " \t\n")
}

// Review returns up to limit of the thoughts that need a person, after the first offset. They are of the project with a name or a path,
// or for "" of the caller's. It first makes a Survey of that project's working copy, however long this takes.
func (e *Engine) Review(ctx context.Context, c Caller, named string, offset, limit int) (page Review, err error) {
	view := within(e.viewAs(c), named)
	var unsurveyed *checkout.Checkout
	list := func(s *entry.Snapshot) (err error) {
		s = entry.NewSnapshot(s.Journal, s.Scope.Fitted())
		page, err = review.Read(ctx, s, offset, limit)
		if in := s.Scope.Checkout; in.NeedsSurvey() || in.Failure() != "" {
			unsurveyed = in
		}
		return err
	}
	if err := view(ctx, list); err != nil || unsurveyed == nil {
		return page, err
	}
	if err := e.survey(ctx, unsurveyed, true); err != nil {
		page.Note = "Branches and code were not compared: " + err.Error()
		return page, ctx.Err()
	}
	err = view(ctx, list)
	return page, err
}

package engine

import (
	"context"
	"time"

	"github.com/thinklog/thinklog/engine/internal/checkout"
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// fitted calls answer with a View whose entries fit the caller's working copy. If a survey of that could improve
// the answer, it waits for one as long as its patience lasts, and then calls answer again.
func (e *Engine) fitted(ctx context.Context, view entry.View, patience time.Duration, answer func(entry.View) error) error {
	var c *checkout.Checkout
	view = e.upToDate(view, patience)
	fit := func(ctx context.Context, read func(*entry.Snapshot) error) error {
		return view(ctx, func(s *entry.Snapshot) error {
			in := s.Scope.Fitted()
			c = in.Checkout
			return read(entry.NewSnapshot(s.Journal, in))
		})
	}
	if err := answer(fit); err != nil || c == nil || !c.NeedsSurvey() {
		return err
	}
	if patience > 0 {
		waiting, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if e.survey(waiting, c, false) == nil { // a home that cannot be written has none, and the first answer must do
			return answer(fit)
		}
	}
	e.unsurveyed.Store(c)
	return nil
}

// readFitted is read with fitted. It has no private project but the caller's own, and the one that is named.
func readFitted[T any](ctx context.Context, e *Engine, c Caller, named string, patience time.Duration, get func(*entry.Snapshot) (T, error)) (result T, err error) {
	err = e.fitted(ctx, discreet(e.viewAs(c), named), patience, func(view entry.View) error {
		return view(ctx, func(s *entry.Snapshot) (err error) {
			result, err = get(s)
			return err
		})
	})
	return result, err
}

func (e *Engine) survey(ctx context.Context, c *checkout.Checkout, again bool) error {
	unlock, err := c.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return e.journal.View(ctx, func(r *store.Reader) error { return c.Survey(ctx, r, again) })
}

// SurveyIsDue reports whether an answer had to do without a Survey, and no process is making one.
func (e *Engine) SurveyIsDue() bool {
	c := e.unsurveyed.Load()
	return c != nil && !c.IsBeingSurveyed()
}

// Survey works out with git which of the project's branches the caller's working copy has, and what has happened to the code.
// It keeps the result for this HEAD, since hooks run no git for it themselves. Outside a working copy it does nothing.
func (e *Engine) Survey(ctx context.Context, c Caller) error {
	found, err := read(ctx, e, c, func(s *entry.Snapshot) (*checkout.Checkout, error) {
		if in := s.Scope.Fitted().Checkout; in.Covers(s.Scope.Here.ID) {
			return in, nil
		}
		return nil, nil
	})
	if found == nil {
		return err
	}
	return e.survey(ctx, found, false)
}

// RepeatSurveys makes a Survey within a second of each change of HEAD, and any that a call could not wait for, until ctx ends. It must have returned before Close.
func (e *Engine) RepeatSurveys(ctx context.Context) {
	var last project.Place
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		var err error
		at := e.host().LocationOf(Caller{}).Place
		if c := e.unsurveyed.Swap(nil); c != nil {
			err = e.survey(ctx, c, false)
		} else if at.Commit != last.Commit || at.Branch != last.Branch {
			last, err = at, e.Survey(ctx, Caller{})
		}
		if err != nil && ctx.Err() == nil {
			e.config.Log.Debug("cannot compare the journal with the working copy", "error", err)
		}
	}
}

package distill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// Models runs the user's language models.
type Models interface {
	// Of returns the name under which Ask runs a client, given what that calls itself. It is "" if the client cannot be run.
	Of(client string) string
	// Ask returns the answer of a client or a command. Its errors hold no text of the prompt or the answer.
	Ask(ctx context.Context, with, prompt string) (string, error)
}

// Distiller distils for one user.
type Distiller struct {
	Home   string
	User   string
	Models Models
	Index  *search.Index
	View   func() entry.View
	// Update runs a transaction while no erasure is under way, and then brings the index up to date.
	Update func(context.Context, func(*store.Tx) error) error
	Now    func() time.Time
	Log    *slog.Logger
	// OnlyHere keeps Repeat to the current project, unless the settings name a model. The environment, which may choose a client's provider, is that project's.
	OnlyHere bool
	// OnCall, if set, is told what came of each call.
	OnCall func(Result)
	// OnWait, if set, is called before it waits for another process's call.
	OnWait func()
}

// indexPatience is how long a call waits for an index that is behind, without which it would miss what the new entries end.
const indexPatience = 10 * time.Minute

// nonsenseInARow is how many useless answers end a run. Any other failure does so at once, since the next call would meet it too.
const nonsenseInARow = 3

// Result is what came of one call.
type Result struct {
	Call
	ProjectID store.ID
	Outcome
	Spent
	// Err says why its entries are still pending.
	Err error
	// Changed says that the answer was dropped, because some of its entries were erased or changed meanwhile.
	Changed bool
}

// Run makes the calls of a plan one by one, and reports each. Of the settings it uses With and the time limit.
// It gives up on a model that fails, and goes on with the others. Its own error is of the journal or the home.
func (d *Distiller) Run(ctx context.Context, p Plan, s Settings, report func(Result)) error {
	return d.run(ctx, p, s, nil, report)
}

type run struct {
	store.Run
	byServer bool
}

// run asks may before each call of a server. It is nil for a run by hand.
func (d *Distiller) run(ctx context.Context, p Plan, s Settings, may func(*state, Call) bool, report func(Result)) error {
	run, strikes := run{store.Run{Runner: d.User, Began: d.Now()}, may != nil}, map[string]int{}
	// A call that fails again and again must not hold up the others.
	failed := d.readState().Failed
	slices.SortStableFunc(p.Calls, func(a, b Call) int { return cmp.Compare(failed[a.seqs[0]]/2, failed[b.seqs[0]]/2) })
	for _, c := range p.Calls {
		if strikes[c.With] >= nonsenseInARow {
			continue
		}
		result := Result{Call: c}
		err := d.inTurn(ctx, func(st *state) error {
			if run.byServer && !may(st, c) {
				strikes[c.With] = nonsenseInARow
				return nil
			}
			return d.call(ctx, run, s, st, &result)
		})
		if err != nil {
			return err
		}
		switch {
		case result.Calls == 0:
			continue
		case result.Err == nil:
			strikes[c.With] = 0
		case errors.Is(result.Err, errNonsense):
			strikes[c.With]++
		default:
			strikes[c.With] = nonsenseInARow
		}
		if d.OnCall != nil {
			d.OnCall(result)
		}
		report(result)
	}
	return nil
}

// call asks the model, unless nothing is pending any more. It holds no snapshot or lock of the journal meanwhile.
// The call is counted before it is made, so that no kill lets it go unseen.
func (d *Distiller) call(ctx context.Context, run run, s Settings, st *state, result *Result) error {
	r, err := d.read(ctx, result.Call)
	if err != nil || len(r.fresh) == 0 {
		return err
	}
	prompt := r.prompt()
	result.Calls, result.Sent, result.ProjectID = 1, plain.Len(prompt), r.fresh[0].Project
	st.Today.Calls, st.Today.Sent = st.Today.Calls+1, st.Today.Sent+result.Sent
	if err := d.saveState(st); err != nil {
		return err
	}
	a, err := d.ask(ctx, s, prompt, result)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	st.Today.Received += result.Received
	first := result.seqs[0]
	if err != nil {
		result.Err = err
		st.Failed[first]++
		st.setBack(result.With, err, d.Now())
		return d.saveState(st)
	}
	delete(st.Failed, first)
	delete(st.Setbacks, key(result.With))
	err = d.Update(ctx, func(tx *store.Tx) (err error) {
		result.Outcome, err = d.apply(tx, run, r, a)
		return err
	})
	if errors.Is(err, errChanged) {
		result.Changed, err = true, nil
	}
	if err != nil { // the next answer could not be recorded either
		st.setBack(result.With, errUnrecorded, d.Now())
	}
	return cmp.Or(err, d.saveState(st))
}

var errUnrecorded = errors.New("its answer could not be recorded in the journal")

func (d *Distiller) ask(ctx context.Context, s Settings, prompt string, result *Result) (answer, error) {
	limit := time.Duration(s.TimeoutSeconds * float64(time.Second))
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it gave no answer within %s, and was stopped: check that it works by itself, or raise --timeout", limit))
	defer cancel()
	output, err := d.Models.Ask(ctx, result.With, prompt)
	if err != nil {
		return answer{}, err
	}
	result.Received = plain.Len(output)
	return readAnswer(output)
}

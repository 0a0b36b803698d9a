package distill

import (
	"context"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/scope"
)

const (
	// pollInterval is how often a server reads the settings.
	pollInterval = 2 * time.Second
	// restFactor is how many times as long as a plan took a server waits before the next, so that a large backlog costs it little.
	restFactor = 100
	// Calls with entries of this age come first, so that an old backlog does not use up each day's budget.
	recent = 7 * 24 * time.Hour
)

// Repeat distils idle conversations while the settings allow it, until ctx ends. Any number of processes may call it, and one makes a call at a time.
func (d *Distiller) Repeat(ctx context.Context) {
	var last look
	for tick := time.Tick(pollInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		s, _ := ReadSettings(d.Home) // doctor reports those that cannot be read
		if !s.On || d.Now().Before(last.rest) || d.readState().Today.Calls >= s.DailyCalls {
			continue
		}
		if err := d.repeat(ctx, s, &last); err != nil && ctx.Err() == nil {
			d.Log.Warn("cannot distil; will try again", "error", err)
			last = look{rest: d.Now().Add(firstPause)}
		}
	}
}

// A look is what a server remembers of its last plan.
type look struct {
	settings Settings
	size     int64     // of the journal
	due      time.Time // when there may be work although neither has changed, or zero
	rest     time.Time
}

func (d *Distiller) repeat(ctx context.Context, s Settings, last *look) error {
	var size int64
	err := d.View()(ctx, func(snapshot *entry.Snapshot) (err error) {
		size, err = snapshot.Journal.Size()
		return err
	})
	start := d.Now()
	if err != nil || size == last.size && s == last.settings && (last.due.IsZero() || start.Before(last.due)) {
		return err
	}
	p, err := d.plan(ctx, scope.Filter{}, s.With, true)
	if err != nil {
		return err
	}
	*last = look{s, size, p.due, start.Add(restFactor * d.Now().Sub(start))}
	if len(p.Calls) > 0 { // some may be left for want of budget, or after a failure
		last.due = start.Add(time.Minute)
	}
	isOld := func(c Call) bool { return start.Sub(c.last) > recent }
	p.Calls = append(slices.DeleteFunc(slices.Clone(p.Calls), isOld), slices.DeleteFunc(p.Calls, func(c Call) bool { return !isOld(c) })...)
	may := func(st *state, c Call) bool {
		now, _ := ReadSettings(d.Home)
		return now == s && st.Today.Calls < s.DailyCalls && !d.Now().Before(st.Setbacks[key(c.With)].Retry)
	}
	return d.run(ctx, p, s, may, func(r Result) {
		if r.Err != nil {
			d.Log.Warn("distilling failed, and will be tried again later; `thinklog doctor` says why")
		}
	})
}

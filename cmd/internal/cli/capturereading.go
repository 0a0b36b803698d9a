package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/transcripts"
	"github.com/thinklog/thinklog/engine"
)

// recordTime is how long a reading may wait for the journal after its deadline.
const recordTime = 500 * time.Millisecond

// A reading records the turns from a bookmark on, and moves the bookmark.
type reading struct {
	*bookmark
	app    *app
	engine *engine.Engine
	// turnIsOver says that the last turn will get no answer in the transcript for now. answer is the one that the client gave the hook.
	turnIsOver bool
	answer     string

	im    *transcriptImport
	last  transcripts.Call // the last turn that was passed to im
	stats transcripts.Stats
}

// run reads until the transcript ends or the deadline has passed. What it has recorded by then stays.
func (r *reading) run(ctx context.Context, deadline time.Time) error {
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(recordTime))
	defer cancel()
	began := time.Now()
	stamp, size, _ := stampOf(r.File.Path)
	if stamp == "" {
		return fmt.Errorf("the transcript %s is not there, or is no file", r.File.Path)
	}
	mark, err := r.engine.Mark(ctx, r.Journal.Seq)
	if err != nil {
		return err
	}
	if mark != r.Journal {
		r.File.From = transcripts.Position{}
	}
	if r.File.From.Offset == 0 && r.File.Session == "" {
		r.Source = cmp.Or(transcripts.SourceOf(r.File.Path), r.Source)
	}
	r.File.Size, r.Waiting = size, false
	r.im = newTranscriptImport(r.engine, r.Source)
	r.im.caller.Project, r.im.overrules, r.im.live, r.im.off = r.Project, r.Named, true, false

	reading, stop := context.WithDeadline(ctx, deadline)
	defer stop()
	var open *transcripts.Call
	var readErr error
	r.stats, readErr = transcripts.Read(reading, r.Source, r.File, transcripts.Extras{Conclusions: true}, nil, func(c transcripts.Call) error {
		if !c.IsNamed {
			c.Session = cmp.Or(r.Session, c.Session)
		}
		if c.Kept != nil { // until then, a client may be writing its file again
			c.Kept.ToEnd = r.turnIsOver || r.File.Session != ""
		}
		if c.Open {
			open = &c
			return nil
		}
		return r.add(ctx, c)
	})
	if open != nil && readErr == nil {
		readErr = r.addOpen(ctx, *open)
	}
	if err := r.record(ctx); err != nil {
		return err
	}
	if readErr == nil {
		r.Stamp, r.Read = stamp, began
	}
	return readErr
}

// add passes a call on, and saves the bookmark whenever that has led to a transaction.
func (r *reading) add(ctx context.Context, c transcripts.Call) error {
	if err := r.im.add(ctx, c, false); err != nil {
		return err
	}
	if c.Turn != nil {
		r.last = c
	}
	if c.Withdrawn != nil { // until the next turn, the user may return to any of those taken back
		r.last.Position = transcripts.Position{}
	}
	if len(r.im.batch) > 0 {
		return nil
	}
	if err := r.record(ctx); err != nil {
		return err
	}
	return r.app.bookmarks().save(r.bookmark)
}

// addOpen adds a last turn that has no closing answer in the transcript, unless one may still come.
func (r *reading) addOpen(ctx context.Context, c transcripts.Call) error {
	isLate := r.hasAnswer() // the hook is for the turn before
	r.Waiting = !r.turnIsOver || isLate || r.stats.Unfinished && r.answer == ""
	if r.Waiting {
		return nil
	}
	if !strings.HasSuffix(c.Turn.Answer, r.answer) {
		c.Turn.Answer = strings.TrimSpace(c.Turn.Answer + "\n\n" + r.answer)
	}
	return r.add(ctx, c)
}

// record writes what was added, and then moves the bookmark to the last turn of that.
func (r *reading) record(ctx context.Context) error {
	if err := r.im.flush(ctx); err != nil {
		return err
	}
	mark, err := r.engine.Mark(ctx, -1)
	if err != nil || r.last.Turn == nil {
		return err
	}
	r.Journal, r.File.From = mark, r.last.Position
	return nil
}

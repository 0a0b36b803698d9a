package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
	"github.com/thinklog/thinklog/cmd/internal/transcripts"
	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store/disk"
)

const (
	// captureTime is how long turn-end reads. It leaves the rest of hookTime for recording that, and for the index.
	captureTime = 3500 * time.Millisecond
	// catchUpTime is how long any other hook reads.
	catchUpTime = 250 * time.Millisecond
	// recordTime is how much longer either may wait for the journal.
	recordTime = 500 * time.Millisecond
	// abandoned is how long a transcript must be still before a turn without an answer counts as over.
	abandoned = 10 * time.Minute
	// longTurn is the size in bytes from which a turn that is under way is not read again by each hook.
	longTurn = 256 << 10
	// unexplained is how many bytes a transcript may grow between two turn ends without showing a new turn.
	unexplained = 512
)

// offByVariable reports whether THINKLOG_CAPTURE turns capture off for this process.
func offByVariable() bool {
	return slices.Contains([]string{"off", "0", "false", "no"}, strings.ToLower(strings.TrimSpace(os.Getenv("THINKLOG_CAPTURE"))))
}

// bookmarkOf returns the bookmark of a hook's own conversation, and whether that had been saved. Its File.Path is "" if the hook names no transcript.
func (a *app) bookmarkOf(client string, event hooks.Event, namesProject bool) (b bookmark, saved bool) {
	file := transcripts.Locate(transcripts.Source(client), event.Transcript, event.Session)
	if file.Path == "" || file.Session != "" && event.Agent != "" { // a subagent's session is read with its parent's
		return b, false
	}
	b = readBookmark(a.bookmarks().path(file))
	saved = b.Source != ""
	if !saved {
		b = bookmark{File: file, Source: transcripts.Source(cmp.Or(client, hooks.ClaudeCode)), Project: a.config.Project, Named: namesProject}
	}
	return b, saved
}

// captureTurns is the hook turn-end: it records the turns of the event's transcript that are new, and the project's new commits.
func (a *app) captureTurns(ctx context.Context, e *engine.Engine, client string, event hooks.Event, namesProject bool) error {
	b, _ := a.bookmarkOf(client, event, namesProject)
	if event.Name == "SessionEnd" && !disk.Exists(b.File.Path) { // nothing was said
		return nil
	}
	var err error
	if b.File.Path == "" && client == hooks.Cursor {
		err = captureAnswer(ctx, e, event)
	}
	if b.File.Path != "" {
		transcripts.AwaitCopilot(ctx, b.File.Path)
		b.Installed, b.Ended = b.Installed || hasOwnHook(string(b.Source), hooks.TurnEnd), time.Now()
		b.Off = b.Off || offByVariable()
		r := reading{app: a, engine: e, bookmark: &b, turnIsOver: true}
		isCutShort := event.Name == "StopFailure" || event.Name == "Interrupt" || event.Answer == "[no response text]"
		if !isCutShort {
			r.answer = event.Answer
		}
		err = r.run(ctx, time.Now().Add(captureTime))
		if errors.Is(err, context.DeadlineExceeded) {
			err = errors.New("capture ran out of time, because the transcript is long or the journal is busy")
		}
		b.Problem = r.problem(err, event.Name)
		err = cmp.Or(err, a.bookmarks().save(&b))
	}
	if err == nil {
		err = e.CaptureCommits(ctx, caller(), !a.mayCapture(ctx, e))
	}
	if err == nil {
		a.finish(ctx, e)
	}
	return err
}

// captureAnswer records all that Cursor tells of a turn when its transcripts are switched off.
func captureAnswer(ctx context.Context, e *engine.Engine, event hooks.Event) error {
	answer := strings.TrimSpace(event.Answer)
	if answer == "" {
		return nil
	}
	im, now := newTranscriptImport(e, transcripts.Cursor), time.Now()
	im.live, im.off = true, offByVariable()
	id := fmt.Sprintf("answer:%x", sha256.Sum256([]byte(event.Session+"\n"+answer)))
	turn := &engine.PastTurn{Turn: engine.Turn{Answer: answer}, Began: now}
	return cmp.Or(im.add(ctx, transcripts.Call{ID: id, Tool: transcripts.Turn, Turn: turn, Time: now, Session: event.Session}, false), im.flush(ctx))
}

// mayCapture reports whether capture is on for this process and its project.
func (a *app) mayCapture(ctx context.Context, e *engine.Engine) bool {
	off, _ := e.CaptureIsOff(ctx, caller()) // what follows reports a journal that cannot be read
	return !off && !offByVariable()
}

// captureMissed is for every hook but turn-end. It bookmarks the hook's conversation if the user has agreed to capture, and then catches up.
// It reports nothing, since the hook has its own work to do: the next turn-end meets the same fault.
func (a *app) captureMissed(ctx context.Context, e *engine.Engine, client string, event hooks.Event, namesProject bool) {
	b, saved := a.bookmarkOf(client, event, namesProject)
	off, deadline := offByVariable(), time.Now().Add(catchUpTime)
	if b.File.Path != "" && (!saved || off != b.Off) {
		if b.Off { // the conversation was resumed with capture on, and all that it has so far must stay out
			r := reading{app: a, engine: e, bookmark: &b}
			_ = r.run(ctx, deadline)
		}
		b.Installed, b.Off = b.Installed || hasOwnHook(string(b.Source), hooks.TurnEnd), b.Off || off
		if b.Installed || saved {
			_ = a.bookmarks().save(&b)
		}
	}
	if !off {
		a.catchUp(ctx, e, deadline, abandoned)
	}
}

// catchUp records what the bookmarked transcripts have gained. A turn without an answer counts as over once its transcript has been still for so long.
func (a *app) catchUp(ctx context.Context, e *engine.Engine, deadline time.Time, still time.Duration) {
	sessions := transcripts.SessionChanges{}
	for _, b := range a.bookmarks().recent() {
		if b.File.Session != "" && !b.Waiting && sessions.Last(ctx, b.File).Before(b.Read) { // a database's stamp changes with any of its sessions
			continue
		}
		stamp, size, changed := stampOf(b.File.Path)
		isOver := time.Since(changed) >= still
		hasNews := stamp != b.Stamp || b.Waiting && isOver
		isLong := b.Waiting && !isOver && b.File.Session == "" && b.File.Size-b.File.From.Offset > longTurn
		switch {
		case size == 0 || !hasNews || isLong || time.Now().After(deadline):
		case b.Installed && !hasOwnHook(string(b.Source), hooks.TurnEnd):
			_ = os.Remove(a.bookmarks().path(b.File))
		default:
			r := reading{app: a, engine: e, bookmark: &b, turnIsOver: isOver}
			wasOff := b.Off
			if r.run(ctx, deadline) == nil && r.im != nil && r.im.Added > 0 {
				b.Problem = ""
			}
			b.Off = wasOff // the process that turned it off may still be running
			_ = a.bookmarks().save(&b)
		}
	}
}

// A reading records the turns from a bookmark on, and moves the bookmark.
type reading struct {
	*bookmark
	app    *app
	engine *engine.Engine
	// turnIsOver says that the last turn will get no answer in the transcript for now. answer is the one that the client gave the hook.
	turnIsOver bool
	answer     string

	im   *transcriptImport
	last transcripts.Call // the last turn that was passed to im
	ids  []string         // of all those
	// unfinished says that the transcript ends in half a line.
	unfinished bool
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
		r.File.From, r.Stamp = transcripts.Position{}, ""
	}
	if stamp == r.Stamp && !r.Waiting {
		r.Off = false
		return nil
	}
	if r.File.From.Offset == 0 && r.File.Session == "" {
		r.Source = cmp.Or(transcripts.SourceOf(r.File.Path), r.Source)
	}
	r.File.Size, r.Waiting = size, false
	r.im = newTranscriptImport(r.engine, r.Source)
	r.im.caller.Project, r.im.overrules, r.im.live, r.im.off = r.Project, r.Named, true, r.Off

	reading, stop := context.WithDeadline(ctx, deadline)
	defer stop()
	var open *transcripts.Call
	stats, readErr := transcripts.Read(reading, r.Source, r.File, transcripts.Extras{Conclusions: true}, nil, func(c transcripts.Call) error {
		if c.Last && c.Turn.Answer == "" {
			open = &c
			return nil
		}
		return r.add(ctx, c)
	})
	r.unfinished = stats.Unfinished
	if open != nil && readErr == nil {
		readErr = r.addOpen(ctx, *open)
	}
	if readErr == nil {
		readErr = r.withdrawCut(ctx, stats.Resumed || stats.Unfinished) // Cursor may be writing the whole file again
	}
	if err := r.record(ctx); err != nil {
		return err
	}
	if readErr == nil {
		r.Stamp, r.Read, r.Off = stamp, began, r.Off && r.Waiting
	}
	return readErr
}

// add passes a call on, and saves the bookmark whenever that has led to a transaction.
func (r *reading) add(ctx context.Context, c transcripts.Call) error {
	if err := r.im.add(ctx, c, false); err != nil {
		return err
	}
	if c.Turn != nil {
		r.last, r.ids = c, append(r.ids, c.ID)
	}
	if len(r.im.batch) > 0 {
		return nil
	}
	if err := r.record(ctx); err != nil {
		return err
	}
	return r.app.bookmarks().save(r.bookmark)
}

// addOpen adds a last turn that has no answer in the transcript, unless one may still come.
func (r *reading) addOpen(ctx context.Context, c transcripts.Call) error {
	answer := strings.TrimSpace(r.answer)
	isLate := answer != "" && r.last.Turn != nil && strings.HasSuffix(r.last.Turn.Answer, answer) // the hook is for the turn before
	r.Waiting = !r.Off && (!r.turnIsOver || isLate || r.unfinished && answer == "")
	if r.Waiting {
		return nil
	}
	c.Turn.Answer = answer
	return r.add(ctx, c)
}

// withdrawCut withdraws the turns that a client has cut from its transcript.
func (r *reading) withdrawCut(ctx context.Context, readPart bool) error {
	if !r.Source.RewindsByCutting() || r.ids == nil {
		return nil
	}
	var kept []string
	for _, id := range r.Turns {
		switch {
		case slices.Contains(r.ids, id):
		case readPart:
			kept = append(kept, id)
		default:
			withdrawal := r.last
			withdrawal.Turn, withdrawal.Withdrawn = nil, &engine.Withdrawn{CallID: id}
			if err := r.im.add(ctx, withdrawal, false); err != nil {
				return err
			}
		}
	}
	if err := r.im.flush(ctx); err != nil {
		return err
	}
	r.Turns = slices.Concat(kept, r.ids)
	return nil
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
	latest := fmt.Sprint(r.last.ID, " ", r.last.Size())
	if latest != r.Latest {
		r.Latest, r.Understood = latest, r.File.Size
	}
	return nil
}

// problem says why a reading for the client's event did not record the turn that ended, or is "".
func (r *reading) problem(err error, event string) string {
	isFound := r.last.Turn != nil && r.answer != "" && strings.HasSuffix(r.last.Turn.Answer, strings.TrimSpace(r.answer))
	hasGrown := r.File.Session == "" && r.File.Size-r.Understood > unexplained || r.Latest == "" && r.File.Size > 0
	switch {
	case err != nil:
		return withoutPasswords(err.Error())
	case !hasGrown || isFound || r.Waiting || r.unfinished:
		return ""
	case event == "SessionEnd": // clients add lines of their own after the last turn
		return r.Problem
	}
	return "the transcript has grown, but no new turn was understood in it: its format may have changed"
}

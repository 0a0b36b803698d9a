package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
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
	// abandoned is how long a transcript must be still before a turn without an answer counts as over.
	abandoned = 10 * time.Minute
	// longTurn is the size in bytes from which a turn that is under way is not read again by each hook.
	longTurn = 256 << 10
)

// bookmarkOf returns the bookmark of a hook's own conversation, and whether that had been saved. Its File.Path is "" if the hook names no transcript.
func (a *app) bookmarkOf(client string, event hooks.Event, namesProject bool) (b bookmark, saved bool) {
	file := transcripts.Locate(transcripts.Source(client), event.Transcript, event.Session)
	if file.Path == "" || file.Session != "" && event.Agent != "" { // a subagent's session is read with its parent's
		return b, false
	}
	if file.Session != "" {
		client = string(transcripts.OpenCode)
	}
	b = readBookmark(a.bookmarks().path(file))
	saved = b.Source != ""
	if !saved {
		b = bookmark{File: file, Source: transcripts.Source(cmp.Or(client, hooks.ClaudeCode)), Session: event.Session, Project: a.config.Project, Named: namesProject}
	}
	return b, saved
}

// captureTurns is the hook turn-end: it records the turns of the event's transcript that are new, and the project's new commits.
func (a *app) captureTurns(ctx context.Context, e *engine.Engine, client string, event hooks.Event, namesProject bool) error {
	b, _ := a.bookmarkOf(client, event, namesProject)
	if event.Name == "SessionEnd" && !disk.Exists(b.File.Path) { // nothing was said
		return nil
	}
	if offByVariable() {
		return e.CaptureCommits(ctx, caller(), true)
	}
	var err error
	if b.File.Path == "" && client == hooks.Cursor {
		err = captureAnswer(ctx, e, event)
	}
	if b.File.Path != "" {
		transcripts.AwaitCopilot(ctx, b.File.Path)
		b.Installed = b.Installed || hasOwnHook(string(b.Source), hooks.TurnEnd)
		r := reading{app: a, engine: e, bookmark: &b, turnIsOver: true}
		isCutShort := event.Name == "StopFailure" || event.Name == "Interrupt" || event.Answer == "[no response text]"
		if !isCutShort {
			r.answer = strings.TrimSpace(event.Answer)
		}
		err = r.run(ctx, time.Now().Add(captureTime))
		r.noteEnd(err, event.Name)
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
	im.live, im.caller.Client = true, hooks.Cursor // not the client of a transcript, so that none is taken to lack the turn
	id := fmt.Sprintf("answer:%x", sha256.Sum256([]byte(event.Session+"\n"+answer)))
	turn := &engine.PastTurn{Turn: engine.Turn{Answer: answer}, Began: now}
	return cmp.Or(im.add(ctx, transcripts.Call{ID: id, Tool: transcripts.Turn, Turn: turn, Turns: []string{id}, Time: now, Session: event.Session}, false), im.flush(ctx))
}

// captureMissed is for every hook but turn-end. It bookmarks the hook's conversation if the user has agreed to capture, and then catches up.
// It reports nothing, since the hook has its own work to do: the next turn-end meets the same fault.
func (a *app) captureMissed(ctx context.Context, e *engine.Engine, client string, event hooks.Event, namesProject bool) {
	b, saved := a.bookmarkOf(client, event, namesProject)
	if b.File.Path != "" && !saved && hasOwnHook(string(b.Source), hooks.TurnEnd) {
		b.Installed = true
		_ = a.bookmarks().save(&b)
	}
	a.catchUp(ctx, e, time.Now().Add(catchUpTime), abandoned)
}

// catchUp records what the bookmarked transcripts have gained. A turn without an answer counts as over once its transcript has been still for so long.
func (a *app) catchUp(ctx context.Context, e *engine.Engine, deadline time.Time, still time.Duration) {
	if offByVariable() {
		return
	}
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
			if r.run(ctx, deadline) == nil && r.im.Added > 0 && !r.stats.NoRequest {
				b.Problem = ""
			}
			_ = a.bookmarks().save(&b)
		}
	}
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
	"github.com/thinklog/thinklog/cmd/internal/transcripts"
	"github.com/thinklog/thinklog/engine"
)

// offByVariable reports whether THINKLOG_CAPTURE turns capture off for this process.
func offByVariable() bool {
	return slices.Contains([]string{"off", "0", "false", "no"}, strings.ToLower(strings.TrimSpace(os.Getenv("THINKLOG_CAPTURE"))))
}

// mayCapture reports whether capture is on for this process and its project.
func (a *app) mayCapture(ctx context.Context, e *engine.Engine) bool {
	off, _ := e.CaptureIsOff(ctx, caller()) // what follows reports a journal that cannot be read
	return !off && !offByVariable()
}

// wasOff reports whether any hook of a session has run under THINKLOG_CAPTURE=off.
func (a *app) wasOff(session string) bool {
	return engine.CaptureOffIn(a.config.Home).Keeps(transcripts.SessionID(session))
}

// markOff keeps out what is said in a process that has THINKLOG_CAPTURE=off. Its first hook marks the session, which then stays out
// but for its earlier turns. The turns that fall under the mark are banned by their ids, which also hold in a fork, whenever a
// turn ends, and when a hook with capture on lifts the mark. It needs neither the journal nor a bookmark.
func (a *app) markOff(ctx context.Context, name, client string, event hooks.Event) error {
	off, session := engine.CaptureOffIn(a.config.Home), cmp.Or(event.Session, transcripts.Stem(event.Transcript))
	isOff, endsTurn := offByVariable(), name == hooks.TurnEnd
	changes := isOff != off.IsMarked(session)
	if !changes && (!isOff || !endsTurn) {
		return nil
	}
	isFirst := isOff && changes
	if isFirst { // first, in case the hook runs out of time
		if err := errors.Join(off.Mark(session, nil), off.Add(transcripts.SessionID(session))); err != nil {
			return err
		}
	}
	b, _ := a.bookmarkOf(client, event, false)
	if b.File.Path == "" {
		return nil
	}
	if isFirst {
		b.File.From = transcripts.Position{}
	}
	turns, err := turnsIn(ctx, b)
	if err != nil {
		return err
	}
	if isFirst {
		err = off.Mark(session, earlierTurns(turns, endsTurn))
	}
	if !isOff && endsTurn { // the last turn is this process's own
		turns = turns[:max(len(turns)-1, 0)]
	}
	for _, turn := range turns {
		if off.Has(session, turn.ID) {
			err = cmp.Or(err, off.Add(turn.ID))
		}
	}
	if isOff || err != nil {
		return err
	}
	return off.Unmark(session)
}

// turnsIn returns the turns from a bookmark on, with the times of their requests and no text. A transcript that is not there yet has none.
func turnsIn(ctx context.Context, b bookmark) (turns []transcripts.Call, err error) {
	source := cmp.Or(transcripts.SourceOf(b.File.Path), b.Source)
	_, err = transcripts.Read(ctx, source, b.File, transcripts.Extras{Conclusions: true}, nil, func(c transcripts.Call) error {
		if c.Turn != nil {
			turns = append(turns, transcripts.Call{ID: c.ID, Time: c.Turn.Began, Open: c.Open})
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return turns, err
}

// earlierTurns returns the ids of the turns from before the process whose first hook this is.
// If that ends a turn, the process may have made others without a hook, so they are those before the last long pause.
func earlierTurns(turns []transcripts.Call, endsTurn bool) (ids []string) {
	isEarlier := !endsTurn
	for i, turn := range slices.Backward(turns) {
		if isEarlier && !turn.Open {
			ids = append(ids, turn.ID)
		}
		isEarlier = isEarlier || i > 0 && turn.Time.Sub(turns[i-1].Time) > time.Hour
	}
	return ids
}

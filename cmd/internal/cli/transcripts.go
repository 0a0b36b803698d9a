package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/arguments"
	"github.com/thinklog/thinklog/cmd/internal/transcripts"
	"github.com/thinklog/thinklog/engine"
)

// One transaction takes at most this many calls, or bytes of them.
const (
	batchCalls = 500
	batchBytes = 2 << 20
)

// transcriptImport gathers calls and hands them to the engine in batches.
type transcriptImport struct {
	imported
	engine *engine.Engine
	caller engine.Caller
	dryRun bool
	batch  []engine.PastCall
	size   int
}

func (a *app) importTranscripts(ctx context.Context, e *engine.Engine, from string, paths []string, reasoning, dryRun bool) error {
	source := transcripts.Source(from)
	if source != transcripts.ClaudeCode && source != transcripts.Codex {
		return fmt.Errorf("%w: --from must be %s or %s", errUsage, transcripts.ClaudeCode, transcripts.Codex)
	}
	if len(paths) == 0 {
		userHome, err := os.UserHomeDir()
		if err != nil {
			return fmt.Errorf("find the transcripts: %w; name their folder", err)
		}
		paths = transcripts.DefaultPaths(source, userHome, os.Getenv)
	}
	files, err := transcripts.Find(paths)
	if err != nil {
		return err
	}
	var total, done int64
	for _, f := range files {
		total += f.Size
	}
	bar := a.err.progress(total, "Reading transcripts", true)
	im := &transcriptImport{engine: e, caller: engine.Caller{Author: caller().Author, Client: from}, dryRun: dryRun}
	var unread []error
	for _, f := range files {
		var writeErr error
		progress := func(n int64) { _ = bar.Set64(min(done+n, total)) } // a bar that cannot be drawn is no reason to stop
		stats, err := transcripts.Read(ctx, source, f, reasoning, progress, func(c transcripts.Call) error {
			writeErr = im.add(ctx, c)
			return writeErr
		})
		if writeErr != nil {
			return writeErr
		}
		done, unread = done+f.Size, append(unread, err) // one bad file does not hold up the others
		im.Files, im.SkippedLines = im.Files+1, im.SkippedLines+stats.Skipped
	}
	_ = bar.Finish()
	if err := im.flush(ctx); err != nil {
		return err
	}
	if !dryRun {
		if err := e.Finish(ctx, time.Hour); err != nil {
			return err
		}
		defer a.noteBacklog(ctx, e)
	}
	return cmp.Or(a.printImported(im.imported, dryRun), errors.Join(unread...))
}

func (im *transcriptImport) add(ctx context.Context, c transcripts.Call) error {
	call, err := im.decode(c)
	if err != nil || c.Failed {
		im.SkippedCalls++
		return nil //nolint:nilerr // what no server would have accepted is counted, not reported
	}
	if im.batch, im.size = append(im.batch, call), im.size+len(c.Arguments); len(im.batch) < batchCalls && im.size < batchBytes {
		return nil
	}
	return im.flush(ctx)
}

func (im *transcriptImport) decode(c transcripts.Call) (engine.PastCall, error) {
	call := engine.PastCall{Caller: im.caller, Time: c.Time, Branch: c.Branch, Commit: c.Commit}
	call.Project, call.Session, call.CallID = c.Dir, c.Session, c.ID
	if c.Tool == arguments.StepTool {
		step, err := arguments.Step(c.Arguments, &call.Caller)
		call.Step = &step
		return call, err
	}
	thought, err := arguments.Think(c.Arguments, &call.Caller)
	if call.Thought = &thought; c.Tool != arguments.ThinkTool {
		thought.Tags = []string{c.Tool}
	}
	return call, err
}

func (im *transcriptImport) flush(ctx context.Context) error {
	counts, invalid, err := im.engine.ImportCalls(ctx, im.batch, im.dryRun)
	if err != nil {
		return fmt.Errorf("stopped after adding %d entries; running it again goes on from there: %w", im.Added, err)
	}
	im.Added, im.Known, im.Redacted = im.Added+counts.Added, im.Known+counts.Known, im.Redacted+counts.Redacted
	im.Postdated += counts.Postdated
	im.SkippedCalls, im.batch, im.size = im.SkippedCalls+invalid, nil, 0
	return nil
}

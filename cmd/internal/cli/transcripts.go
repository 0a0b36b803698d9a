package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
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
	// numbered has the calls that were given each entry number, and waiting has those that name a number which none was given yet.
	numbered map[int64][]numberedCall
	waiting  []transcripts.Call
}

type numberedCall struct {
	id   string
	time time.Time
}

const maxWaiting = 10_000

func (a *app) importTranscripts(ctx context.Context, e *engine.Engine, o importOptions, paths []string) error {
	source := transcripts.Source(o.from)
	files, err := findTranscripts(source, paths)
	if err != nil {
		return err
	}
	transcripts.SortByStart(files)
	im := &transcriptImport{
		engine: e, caller: engine.Caller{Author: caller().Author, Client: source.Client()}, dryRun: o.dryRun, numbered: map[int64][]numberedCall{},
	}
	if source == transcripts.Gemini && !o.namesProject {
		im.caller.Project = "unfiled" // its older chats do not say where they were held, and all projects' chats lie together
	}
	unread, err := a.readTranscripts(ctx, source, files, o.Extras, &im.imported, func(c transcripts.Call) error { return im.add(ctx, c, true) })
	if err == nil {
		err = im.finish(ctx)
	}
	if err != nil {
		return err
	}
	if !o.dryRun {
		if err := e.Finish(ctx, time.Hour); err != nil {
			return err
		}
		defer a.noteBacklog(ctx, e)
	}
	if im.Added+im.Known == 0 {
		im.Others = a.countExtras(ctx, source, files, o.Extras)
	}
	return cmp.Or(a.printImported(im.imported, o.dryRun), unread)
}

func findTranscripts(source transcripts.Source, paths []string) ([]transcripts.File, error) {
	if len(paths) == 0 {
		userHome, err := os.UserHomeDir()
		if err != nil {
			return nil, fmt.Errorf("find the transcripts: %w; name their folder", err)
		}
		paths = transcripts.DefaultPaths(source, userHome, os.Getenv)
	}
	return transcripts.Find(paths)
}

// readTranscripts passes every call to use, and stops at its first error. One bad file does not hold up the others.
func (a *app) readTranscripts(ctx context.Context, source transcripts.Source, files []transcripts.File, extras transcripts.Extras,
	n *imported, use func(transcripts.Call) error,
) (unread, err error) {
	var total, done int64
	for _, f := range files {
		total += f.Size
	}
	bar := a.err.progress(total, "Reading transcripts", true)
	for _, f := range files {
		progress := func(n int64) { _ = bar.Set64(min(done+n, total)) } // a bar that cannot be drawn is no reason to stop
		stats, readErr := transcripts.Read(ctx, source, f, extras, progress, func(c transcripts.Call) error {
			err = use(c)
			return err
		})
		if err != nil {
			return nil, err
		}
		done, unread = done+f.Size, errors.Join(unread, readErr)
		n.Files, n.SkippedLines = n.Files+1, n.SkippedLines+stats.Skipped
	}
	_ = bar.Finish()
	return unread, nil
}

// countExtras returns how much each flag that was not given would find.
func (a *app) countExtras(ctx context.Context, source transcripts.Source, files []transcripts.File, given transcripts.Extras) map[string]int {
	found := map[string]int{}
	for flag, isGiven := range map[string]bool{"--conclusions": given.Conclusions, "--reasoning": given.Reasoning} {
		if !isGiven {
			found[flag] = 0
		}
	}
	if len(found) == 0 || slices.ContainsFunc(files, func(f transcripts.File) bool { return f.Pipe }) {
		return nil
	}
	seen := map[string]bool{} // a resumed conversation repeats its history
	others := transcripts.Extras{Reasoning: !given.Reasoning, Conclusions: !given.Conclusions}
	// The first reading has reported any bad file.
	_, _ = a.readTranscripts(ctx, source, files, others, new(imported), func(c transcripts.Call) error {
		switch {
		case c.Failed || seen[c.ID] || !c.IsExtra():
		case c.Tool == transcripts.Reasoning:
			found["--reasoning"]++
		default:
			found["--conclusions"]++
		}
		seen[c.ID] = true
		return nil
	})
	return found
}

// add queues a call. With mayWait, one that names an entry of a transcript which is still to be read is kept for finish.
func (im *transcriptImport) add(ctx context.Context, c transcripts.Call, mayWait bool) error {
	call, err := im.decode(c)
	if err != nil || c.Failed {
		im.SkippedCalls++
		return nil //nolint:nilerr // what no server would have accepted is counted, not reported
	}
	for _, number := range numbersIn(&call) {
		ids := im.callsNumbered(number, c.Time)
		if ids == nil && mayWait && call.Step == nil && len(im.waiting) < maxWaiting {
			im.waiting = append(im.waiting, c)
			return nil
		}
		call.MadeBy[number] = ids
	}
	if c.Number != 0 {
		im.numbered[c.Number] = append(im.numbered[c.Number], numberedCall{c.ID, c.Time})
	}
	if im.batch, im.size = append(im.batch, call), im.size+len(c.Arguments)+len(c.Request); len(im.batch) < batchCalls && im.size < batchBytes {
		return nil
	}
	return im.flush(ctx)
}

// numbersIn returns the numbers of the entries that a call names.
func numbersIn(c *engine.PastCall) []int64 {
	if c.Step != nil {
		number, _ := strconv.ParseInt(strings.TrimLeft(c.Step.Workflow, "wW#"), 10, 64) // 0 for none
		return []int64{number}
	}
	return slices.DeleteFunc(append([]int64{c.Thought.About}, c.Thought.Supersedes...), func(n int64) bool { return n == 0 })
}

// callsNumbered returns the ids of the last few calls that were given a number by some time, latest first.
// Other journals and other servers give out the same numbers.
func (im *transcriptImport) callsNumbered(number int64, by time.Time) (ids []string) {
	const few = 8
	calls := im.numbered[number]
	slices.SortStableFunc(calls, func(a, b numberedCall) int { return a.time.Compare(b.time) })
	for _, c := range slices.Backward(calls) {
		if !c.time.After(by) && len(ids) < few {
			ids = append(ids, c.id)
		}
	}
	return ids
}

func (im *transcriptImport) decode(c transcripts.Call) (engine.PastCall, error) {
	call := engine.PastCall{
		Caller: im.caller, Time: c.Time, Branch: c.Branch, Commit: c.Commit, Remote: c.Remote,
		Request: c.Request, Summary: c.Tool == transcripts.Summary, MadeBy: map[int64][]string{},
	}
	call.Project, call.Session, call.CallID = cmp.Or(c.Dir, call.Project), c.Session, c.ID
	if c.Tool == arguments.StepTool {
		step, err := arguments.Step(c.Arguments, &call.Caller)
		call.Step = &step
		return call, err
	}
	thought, err := arguments.Think(c.Arguments, &call.Caller)
	if call.Thought = &thought; c.Tool != arguments.ThinkTool && !call.Summary {
		thought.Tags = []string{c.Tool}
	}
	return call, err
}

func (im *transcriptImport) finish(ctx context.Context) error {
	slices.SortStableFunc(im.waiting, func(a, b transcripts.Call) int { return a.Time.Compare(b.Time) })
	for _, c := range im.waiting {
		if err := im.add(ctx, c, false); err != nil {
			return err
		}
	}
	return im.flush(ctx)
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

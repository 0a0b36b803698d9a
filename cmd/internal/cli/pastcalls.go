package cli

import (
	"cmp"
	"context"
	"fmt"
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
	batchCalls     = 500
	batchBytes     = 2 << 20
	liveBatchCalls = 100 // a hook must be able to finish one within recordTime
)

// transcriptImport gathers calls and hands them to the engine in batches.
type transcriptImport struct {
	imported
	engine *engine.Engine
	caller engine.Caller
	dryRun bool
	// overrules files the calls under the caller's project, whatever folder they name.
	overrules bool
	// live and off are for engine.PastCall.
	live, off bool
	batch     []engine.PastCall
	size      int
	// numbered has the calls that were given each entry number, and waiting has those that name a number which none was given yet.
	numbered map[int64][]numberedCall
	waiting  []transcripts.Call
}

func newTranscriptImport(e *engine.Engine, source transcripts.Source) *transcriptImport {
	return &transcriptImport{
		engine: e, caller: engine.Caller{Author: caller().Author, Client: source.Client()}, off: offByVariable(), numbered: map[int64][]numberedCall{},
	}
}

type numberedCall struct {
	id   string
	time time.Time
}

const maxWaiting = 10_000

// add queues a call. With mayWait, one that names an entry of a transcript which is still to be read is kept for finish.
func (im *transcriptImport) add(ctx context.Context, c transcripts.Call, mayWait bool) error {
	call, err := im.decode(c)
	if err != nil || c.Failed {
		im.SkippedCalls++
		return nil //nolint:nilerr // what no server would have accepted is counted, not reported
	}
	if c.Withdrawn != nil && mayWait && len(im.waiting) > 0 { // its call may be waiting
		im.waiting = append(im.waiting, c)
		return nil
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
	im.batch = append(im.batch, call)
	im.size += c.Size()
	most := batchCalls
	if im.live {
		most = liveBatchCalls
	}
	if len(im.batch) < most && im.size < batchBytes {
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
	if c.Thought == nil {
		return nil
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
		Turn: c.Turn, Withdrawn: c.Withdrawn, Kept: c.Kept, Turns: c.Turns, Summary: c.Tool == transcripts.Summary, MadeBy: map[int64][]string{},
		Live: im.live, Off: im.off,
	}
	call.Project, call.Session, call.CallID = cmp.Or(c.Dir, call.Project), c.Session, c.ID
	if im.overrules {
		call.Project = im.caller.Project
	}
	if c.Turn != nil || c.Tool == transcripts.Withdrawal {
		return call, nil
	}
	if c.Tool == arguments.StepTool {
		step, err := arguments.Step(c.Arguments, &call.Caller)
		call.Step = &step
		return call, err
	}
	thought, err := arguments.Think(c.Arguments, &call.Caller)
	call.Thought = &thought
	if c.Tool != arguments.ThinkTool && !call.Summary {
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
	if len(im.batch) == 0 {
		return nil
	}
	counts, invalid, err := im.engine.ImportCalls(ctx, im.batch, im.dryRun)
	if err != nil {
		return fmt.Errorf("stopped after adding %d entries; running it again goes on from there: %w", im.Added, err)
	}
	im.Added, im.Known, im.Redacted = im.Added+counts.Added, im.Known+counts.Known, im.Redacted+counts.Redacted
	im.Postdated, im.Withheld = im.Postdated+counts.Postdated, im.Withheld+counts.Withheld
	im.SkippedCalls, im.batch, im.size = im.SkippedCalls+invalid, nil, 0
	return nil
}

package engine

import (
	"context"
	"errors"

	"github.com/thinklog/thinklog/engine/internal/ingest"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
)

// Import asks for JSONL files to be added to the journal.
type Import struct {
	Files  []File
	DryRun bool
	// Progress, if set, is told how many entries of how many are done.
	Progress func(done, total int)
	// Warn, if set, is told of what can be imported but may not be as it was meant.
	Warn func(string)
}

func (e *Engine) importer(dryRun bool) *ingest.Importer {
	return &ingest.Importer{
		Host: e.host(), Redact: e.redactor(), Now: e.config.Now, View: e.journal.View, Update: e.update, DryRun: dryRun,
		Off: project.OffIn(e.config.Home),
	}
}

// Import checks every line of every file, and only then writes. It passes over the
// entries that the journal knows, so an import that was cut short can be run again.
// It returns when everything is searchable, unless Finish was called. A caller whose Access is limited in any way is refused.
func (e *Engine) Import(ctx context.Context, c Caller, q Import) (Imported, error) {
	im := e.importer(q.DryRun)
	im.Warn = q.Warn
	err := im.Files(ctx, c, q.Files, q.Progress)
	if err == nil && !q.DryRun && !e.finished.Load() {
		err = e.complete(ctx)
	}
	return im.Counts, err
}

// Documents asks for Markdown files on this machine to be added to the journal.
type Documents struct {
	Paths []string
	// DecisionRecords reads each file as one decision record, and passes over those that are none. Otherwise each section becomes a thought.
	DecisionRecords bool
	DryRun          bool
	// Warn, if set, is told of what was passed over.
	Warn func(string)
}

// ImportDocuments journals what is new or edited in the files. An edited record or section supersedes its earlier version.
// A file belongs to the caller's project if the caller names one, and else to its repository's. It returns when everything is searchable.
// A file that cannot be read is reported in the error, after the others were imported.
func (e *Engine) ImportDocuments(ctx context.Context, c Caller, q Documents) (Imported, error) {
	if e.config.Remote {
		return Imported{}, problem.Denied("an engine for remote callers reads no files, so nothing was imported")
	}
	im := e.importer(q.DryRun)
	im.Warn = q.Warn
	err := im.Documents(ctx, c, q.Paths, q.DecisionRecords)
	if im.Added > 0 && !q.DryRun && !e.finished.Load() {
		err = errors.Join(err, e.complete(ctx))
	}
	return im.Counts, err
}

// ImportCalls journals past calls in one transaction, except those that the journal has from an earlier import or from
// when they were made. It also returns how many were not valid. A call whose Access is limited in any way fails them all.
func (e *Engine) ImportCalls(ctx context.Context, calls []PastCall, dryRun bool) (counts Imported, invalid int, err error) {
	im := e.importer(dryRun)
	invalid, err = im.Calls(ctx, calls)
	if err != nil {
		return Imported{}, 0, err
	}
	return im.Counts, invalid, nil
}

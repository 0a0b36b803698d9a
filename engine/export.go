package engine

import (
	"bufio"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/export"
	"github.com/thinklog/thinklog/engine/internal/formats"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/store"
)

// Formats returns the names of the export formats.
func Formats() []string {
	return []string{"markdown", "jsonl", "madr", "html", "otlp", "otlp-proto", "bundle", "summary"}
}

// Export asks for a trace, or for all that a filter admits.
type Export struct {
	ID string // "" for the filtered set
	Filter
	Format string // one of Formats
	// Path is the absolute path of the file or folder that the export goes to, if there is one. Unless Project or AllProjects says
	// otherwise, one within a project's folder takes that project, and any other document takes the caller's.
	Path        string
	AllProjects bool
	// Checkpoint is the one that a bundle is proven to; nil for the log as it is now.
	Checkpoint []byte
	// Folder, if set, gets the madr records as files, and the writer gets nothing. A record that is there keeps its file, and no other file is changed.
	Folder string
	// Warn, if set, is told of the files in Folder that are left as they are: those that were edited, or are ahead of this journal.
	// It is also told of the steps that a session's bundle leaves out.
	Warn func(string)
}

func (q *Export) destination() export.Destination {
	to := export.Destination{Kind: share.Archive, Path: q.Path, AllProjects: q.AllProjects, Importable: q.Format == "jsonl"}
	if slices.Contains([]string{"markdown", "madr", "html", "summary"}, q.Format) {
		to.Kind = share.Document
	}
	return to
}

// Export writes entries to w. It streams, and covers the entries that exist when it starts.
func (e *Engine) Export(ctx context.Context, c Caller, q Export, w io.Writer) (done Exported, err error) {
	if err := q.check(c); err != nil {
		return done, err
	}
	out := bufio.NewWriterSize(w, 64<<10)
	x := export.Exporter{View: e.viewAs(c), Out: out}
	if err := x.Select(ctx, q.ID, q.Filter, q.destination()); err != nil {
		return done, err
	}
	switch q.Format {
	case "jsonl":
		err = x.Lines(ctx)
	case "markdown":
		err = x.Document(ctx, formats.NewMarkdown(out))
	case "summary":
		err = x.Summary(ctx)
	case "html":
		err = x.Document(ctx, formats.NewHTML(out))
	case "otlp":
		err = x.Document(ctx, formats.NewOTLP(out, e.config.Version))
	case "otlp-proto":
		err = x.Document(ctx, formats.NewOTLPProto(out, e.config.Version))
	case "madr":
		if q.Folder != "" {
			err = x.RecordFiles(ctx, q.Folder, q.Warn)
		} else {
			err = x.Records(ctx)
		}
	case "bundle":
		var to *store.Checkpoint
		if to, err = readCheckpoint(q.Checkpoint); err == nil {
			err = x.Bundle(ctx, e.journal, to, q.Warn)
		}
	}
	if err == nil {
		err = out.Flush()
	}
	return x.Result, err
}

// ExportFormats returns those of Formats that have something to give for the trace that id names or, if that is "", for what f admits.
func (e *Engine) ExportFormats(ctx context.Context, c Caller, id string, f Filter) ([]string, error) {
	x, q := export.Exporter{View: e.viewAs(c)}, Export{ID: id, Filter: f}
	if err := x.Select(ctx, q.ID, q.Filter, q.destination()); err != nil {
		return nil, err
	}
	hasRecords, err := x.HasRecords(ctx)
	if err != nil {
		return nil, err
	}
	hasBundle, err := x.HasBundle(ctx)
	return slices.DeleteFunc(Formats(), func(format string) bool {
		q.Format = format
		return q.check(c) != nil || format == "madr" && !hasRecords || format == "bundle" && !hasBundle
	}), err
}

func (q *Export) check(c Caller) error {
	switch {
	case !slices.Contains(Formats(), q.Format):
		return problem.Invalid("format must be one of: %s", strings.Join(Formats(), ", "))
	case q.Format == "bundle" && c.Limited():
		return problem.Denied("a bundle shows the size of the whole journal, so it needs a token that is not limited to projects")
	case q.Format == "bundle" && q.ID == "":
		return problem.Invalid("a bundle holds one trace: name a workflow (w12) or a session (s:NAME)")
	case q.Format != "bundle" && q.Checkpoint != nil:
		return problem.Invalid("a checkpoint is only for the format bundle")
	case q.Folder != "" && q.Format != "madr":
		return problem.Invalid("a folder is only for the format madr")
	case q.AllProjects && q.Project != "":
		return problem.Invalid("give --project or --all-projects, not both")
	case q.ID != "" && q.Filter != Filter{}:
		return problem.Invalid("export a trace by its id or a set by filters, not both")
	}
	return nil
}

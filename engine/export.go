package engine

import (
	"bufio"
	"cmp"
	"context"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/formats"
	"github.com/thinklog/thinklog/engine/internal/jsonl"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
)

// Formats returns the names of the export formats.
func Formats() []string {
	return []string{"markdown", "jsonl", "madr", "html", "otlp", "otlp-proto", "bundle"}
}

// Export asks for a trace, or for all that a filter admits.
type Export struct {
	ID string // "" for the filtered set
	Filter
	Format string // one of Formats
	// Checkpoint is the one that a bundle is proven to; nil for the log as it is now.
	Checkpoint []byte
	// EachFile, if set, gets each madr record under its file name, and the writer gets nothing.
	EachFile func(name, text string) error
}

// Export writes entries to w and returns how many, or for madr, how many records.
// It streams, and covers the entries that exist when it starts.
func (e *Engine) Export(ctx context.Context, c Caller, q Export, w io.Writer) (n int, err error) {
	if err := q.check(c); err != nil {
		return 0, err
	}
	x := &exporter{Export: q, out: bufio.NewWriterSize(w, 64<<10)}
	err = e.view(ctx, c, func(v *visit) (err error) {
		x.visit = v
		if q.ID != "" {
			x.target, err = v.find(q.ID)
		} else {
			x.target.entries, err = v.selection(q.Filter)
		}
		if err != nil {
			return err
		}
		if q.Format == "bundle" {
			x.count, err = v.writeBundle(x.target, q.Checkpoint, x.out)
		} else if x.target.entries.Before == 0 {
			x.target.entries.Before, err = v.r.Size()
			x.target.entries.Before++
		}
		return err
	})
	switch {
	case err != nil, q.Format == "bundle":
	case q.Format == "jsonl":
		err = x.writeLines(ctx)
	default:
		err = x.writeTraces(ctx)
	}
	if err != nil {
		return x.count, err
	}
	return x.count, x.out.Flush()
}

func (q *Export) check(c Caller) error {
	switch {
	case !slices.Contains(Formats(), q.Format):
		return refuse(ErrInvalid, "format must be one of: %s", strings.Join(Formats(), ", "))
	case q.Format == "bundle" && c.Access.Limited():
		return refuse(ErrDenied, "a bundle shows the size of the whole journal, so it needs a token that is not limited to projects")
	case q.Format == "bundle" && q.ID == "":
		return refuse(ErrInvalid, "a bundle holds one trace: name a workflow (w12) or a session (s:NAME)")
	case q.Format != "bundle" && q.Checkpoint != nil:
		return refuse(ErrInvalid, "a checkpoint is only for the format bundle")
	case q.ID != "" && q.Filter != Filter{}:
		return refuse(ErrInvalid, "export a trace by its id or a set by filters, not both")
	}
	return nil
}

type exporter struct {
	Export
	visit  *visit
	target target
	out    *bufio.Writer
	count  int
}

// eachEntry reads the selected entries a page at a time, so that a slow reader holds no snapshot.
func (x *exporter) eachEntry(ctx context.Context, use func(*store.Entry) error) error {
	f := x.target.entries
	for f.Limit = pageSize; ; {
		var page []store.Entry
		err := x.visit.again(ctx, func() (err error) {
			page, err = x.visit.r.Entries(f)
			return err
		})
		for i := 0; i < len(page) && err == nil; i++ {
			f.After, err = page[i].Seq, use(&page[i])
		}
		if err != nil || len(page) < pageSize {
			return err
		}
	}
}

func (x *exporter) writeLines(ctx context.Context) error {
	remotes := map[store.ID]string{}
	return x.eachEntry(ctx, func(e *store.Entry) (err error) {
		if _, known := remotes[e.Project]; !known {
			err = x.visit.again(ctx, func() (err error) {
				remotes[e.Project], err = remoteOf(x.visit.r, e.Project)
				return err
			})
		}
		line := exported(e)
		line.Remote, x.count = remotes[e.Project], x.count+1
		return cmp.Or(err, jsonl.Write(x.out, line))
	})
}

func (x *exporter) writeTraces(ctx context.Context) error {
	var document formats.Writer
	switch version := x.visit.engine.config.Version; x.Format {
	case "markdown":
		document = formats.NewMarkdown(x.out)
	case "html":
		document = formats.NewHTML(x.out)
	case "otlp":
		document = formats.NewOTLP(x.out, version)
	case "otlp-proto":
		document = formats.NewOTLPProto(x.out, version)
	default:
		records := &recordWriter{w: x.out, eachFile: x.EachFile}
		err := x.eachTrace(ctx, records.write)
		x.count = records.count
		return err
	}
	err := x.eachTrace(ctx, func(t *Trace) error {
		x.count += len(t.Entries)
		return document.Write(t)
	})
	if err != nil {
		return err
	}
	return document.Close()
}

// recordWriter writes decision records one after another, or hands each to eachFile.
type recordWriter struct {
	w        io.Writer
	eachFile func(name, text string) error
	count    int
}

func (rw *recordWriter) write(t *Trace) (err error) {
	for _, r := range formats.DecisionRecords(t) {
		switch rw.count++; {
		case rw.eachFile != nil:
			err = rw.eachFile(r.Name, r.Text)
		case rw.count > 1:
			_, err = io.WriteString(rw.w, "\n"+r.Text)
		default:
			_, err = io.WriteString(rw.w, r.Text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eachTrace goes through a filtered set by trace, in the order that they start. A
// workflow comes whole if any of its entries is selected; a session, without its steps.
func (x *exporter) eachTrace(ctx context.Context, use func(*Trace) error) error {
	if x.ID != "" {
		return x.visit.eachPart(ctx, x.target, use)
	}
	done := map[store.ID]struct{}{}
	return x.eachEntry(ctx, func(e *store.Entry) error {
		t, id := target{traceID: traceID{kind: record.OfWorkflow}, first: *e}, e.Workflow
		if id.IsZero() {
			t.kind, t.entries, id = record.OfSession, x.target.entries, e.Session
			t.entries.Sessions, t.entries.NoSteps = []store.ID{id}, true
		}
		if _, seen := done[id]; seen || id.IsZero() {
			return nil
		}
		done[id] = struct{}{}
		return x.visit.eachPart(ctx, t, use)
	})
}

// TextHTML renders a stored thought so that it can run nothing and fetch nothing.
func TextHTML(markdown string) template.HTML { return formats.TextHTML(markdown) }

// StagePath draws the path of a workflow through the stages, as inline SVG. Each step links to #entry-N.
func StagePath(t *Trace) template.HTML { return formats.StagePath(t) }

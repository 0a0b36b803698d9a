package export

import (
	"context"
	"io"

	"github.com/thinklog/thinklog/engine/internal/formats"
	"github.com/thinklog/thinklog/engine/internal/record"
)

// Records writes decision records one after another.
func (x *Exporter) Records(ctx context.Context) error {
	records := &recordWriter{w: x.Out}
	err := x.eachTrace(ctx, records.write)
	x.Count = records.count
	return err
}

// HasRecords reports whether Records would write any.
func (x *Exporter) HasRecords(ctx context.Context) (has bool, err error) {
	kind := x.target.Kind
	if kind == record.OfWorkflow || kind == record.OfThought {
		records := &recordWriter{w: io.Discard}
		err = x.eachTrace(ctx, records.write)
		return records.count > 0, err
	}
	f := x.target.Entries
	f.Decisions, f.WithText, f.Newest = true, true, true
	return x.exists(ctx, f)
}

type recordWriter struct {
	w     io.Writer
	count int
}

func (rw *recordWriter) write(t *record.Trace) error {
	for _, r := range formats.DecisionRecords(t) {
		if rw.count > 0 {
			r.Text = "\n" + r.Text
		}
		rw.count++
		if _, err := io.WriteString(rw.w, r.Text); err != nil {
			return err
		}
	}
	return nil
}

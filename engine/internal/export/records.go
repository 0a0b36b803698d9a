package export

import (
	"context"
	"io"

	"github.com/thinklog/thinklog/engine/internal/formats"
	"github.com/thinklog/thinklog/engine/internal/record"
)

// Records writes decision records one after another, or if eachFile is set, gives each to that.
func (x *Exporter) Records(ctx context.Context, eachFile func(name, text string) error) error {
	records := &recordWriter{w: x.Out, eachFile: eachFile}
	err := x.eachTrace(ctx, records.write)
	x.Count = records.count
	return err
}

// HasRecords reports whether Records would write any.
func (x *Exporter) HasRecords(ctx context.Context) (has bool, err error) {
	if kind := x.target.Kind; kind == record.OfWorkflow || kind == record.OfThought {
		err = x.Records(ctx, func(_, _ string) error { return nil })
		return x.Count > 0, err
	}
	f := x.target.Entries
	f.Decisions, f.WithText, f.Newest = true, true, true
	return x.exists(ctx, f)
}

type recordWriter struct {
	w        io.Writer
	eachFile func(name, text string) error
	count    int
}

func (rw *recordWriter) write(t *record.Trace) (err error) {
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

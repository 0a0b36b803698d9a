package export

import (
	"context"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/formats"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/store"
)

// Summary writes one short account of all the traces, with the plain thoughts that were made during their workflows.
func (x *Exporter) Summary(ctx context.Context) error {
	summary := formats.NewSummary()
	err := x.eachTrace(ctx, func(t *record.Trace) error {
		return x.View(ctx, func(s *entry.Snapshot) error {
			during, err := thoughtsDuring(s, t)
			if err != nil {
				return err
			}
			for i := range during {
				x.paths.Clean(&during[i])
			}
			t.Entries = append(t.Entries, during...)
			reports := map[int64]string{}
			for _, e := range t.Entries {
				if e.LatestOutcomeIn != 0 {
					report, err := s.Entry(e.LatestOutcomeIn)
					if err != nil {
						return err
					}
					if !entry.KindOf(report.Kind).Private {
						reports[report.Seq] = x.paths.CleanText(report.Thought)
					}
				}
			}
			x.Count += summary.Add(t, reports)
			return nil
		})
	})
	if err != nil {
		return err
	}
	return summary.Write(x.Out)
}

// thoughtsDuring returns the plain thoughts that a workflow's sessions made between its first entry and its last.
func thoughtsDuring(s *entry.Snapshot, t *record.Trace) ([]record.Entry, error) {
	if t.Kind != record.OfWorkflow {
		return nil, nil
	}
	f := store.Filter{Projects: []store.ID{store.IDOf(t.Entries[0].ProjectID)}, Since: t.Start, Until: t.End.Add(time.Microsecond), NoSteps: true}
	f = share.Decide(share.Target{Kind: share.Document}, share.Wish{}).Narrow(f)
	for _, e := range t.Entries {
		id := store.IDOf(e.SessionID)
		if !slices.Contains(f.Sessions, id) {
			f.Sessions = append(f.Sessions, id)
		}
	}
	thoughts, err := s.Journal.Entries(f)
	if err != nil {
		return nil, err
	}
	return s.DescribeAll(thoughts)
}

package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// pageSize is how many entries are read at once where there may be millions.
const pageSize = 200

// Trace returns what id names: a thought with its history of supersession (12), a workflow
// with its findings (w12), or a session (s:NAME). Of a session it returns up to
// limit entries (0 for all) that come after the number after.
func (e *Engine) Trace(ctx context.Context, c Caller, id string, after int64, limit int) (trace Trace, err error) {
	err = e.view(ctx, c, func(v *visit) error {
		t, err := v.find(id)
		if err != nil {
			return err
		}
		if t.kind == record.OfSession {
			t.entries.After, t.entries.Limit = after, limit
		}
		trace, err = v.trace(t)
		return err
	})
	return trace, err
}

func (v *visit) trace(t target) (Trace, error) {
	switch t.kind {
	case record.OfWorkflow:
		trace, _, err := v.workflowTrace(t.first.Workflow)
		return trace, err
	case record.OfSession:
		return v.sessionTrace(t.entries)
	}
	return v.history(t.first)
}

// eachPart calls use with the trace of t. A session comes in parts, each from a snapshot of its own.
func (v *visit) eachPart(ctx context.Context, t target, use func(*Trace) error) error {
	t.entries.Limit = pageSize
	var first Trace
	for {
		var part Trace
		err := v.again(ctx, func() (err error) {
			if first.Entries == nil {
				first, err = v.trace(t)
				part = first
				return err
			}
			part, part.Continued = first, true
			part.Entries, err = v.entries(t.entries)
			return err
		})
		if err != nil || len(part.Entries) == 0 {
			return err
		}
		if err := use(&part); err != nil || t.kind != record.OfSession || len(part.Entries) < pageSize {
			return err
		}
		t.entries.After = part.Entries[len(part.Entries)-1].ID
	}
}

func (v *visit) entries(f store.Filter) ([]Entry, error) {
	entries, err := v.r.Entries(f)
	if err != nil {
		return nil, err
	}
	return v.describeAll(entries)
}

func (v *visit) workflowTrace(id store.ID) (Trace, workflow.Audit, error) {
	entries, err := v.entries(store.Filter{Workflow: id})
	if err != nil {
		return Trace{}, workflow.Audit{}, err
	}
	audit, first := workflow.Review(entries, v.now), &entries[0]
	t := Trace{
		ID: first.Workflow, Kind: record.OfWorkflow, UID: id.String(), Project: first.Project,
		Start: first.Time, End: entries[len(entries)-1].Time,
		Request: first.Request, Status: audit.Status, Findings: audit.Findings, Entries: entries,
	}
	if audit.Status != workflow.Completed {
		t.Due = audit.Due
	}
	return t, audit, nil
}

func (v *visit) sessionTrace(f store.Filter) (Trace, error) {
	t := Trace{Kind: record.OfSession, UID: f.Sessions[0].String(), Continued: f.After != 0}
	shares, err := v.r.Sessions(store.SessionFilter{IDs: f.Sessions, Projects: f.Projects})
	if err != nil {
		return t, err
	}
	slices.SortFunc(shares, func(a, b store.Session) int { return cmp.Compare(a.FirstSeq, b.FirstSeq) })
	name := ""
	for _, s := range shares {
		if name = cmp.Or(name, s.Name); s.LastTime.After(t.End) {
			t.End = s.LastTime
		}
	}
	first, err := v.r.Entry(shares[0].FirstSeq)
	if err != nil {
		return t, err
	}
	t.ID, t.Project, t.Start = "s:"+cmp.Or(name, "(erased)"), first.ProjectName, first.Time()
	t.Entries, err = v.entries(f)
	return t, err
}

// history returns a thought with all that it replaced and all that replaced it, at any remove.
func (v *visit) history(e store.Entry) (Trace, error) {
	t := Trace{ID: fmt.Sprint(e.Seq), Kind: record.OfThought, UID: e.UID.String(), Project: e.ProjectName}
	seen := map[int64]bool{e.Seq: true}
	for queue := []int64{e.Seq}; len(queue) > 0; queue = queue[1:] {
		next, err := v.r.Entry(queue[0])
		if err != nil {
			return t, err
		}
		described, err := v.describe(&next)
		if err != nil {
			return t, err
		}
		t.Entries = append(t.Entries, described)
		for _, seq := range slices.Concat(described.Replaces, described.SupersededBy) {
			if !seen[seq] {
				seen[seq], queue = true, append(queue, seq)
			}
		}
	}
	slices.SortFunc(t.Entries, func(a, b Entry) int { return cmp.Compare(a.ID, b.ID) })
	t.Start, t.End = t.Entries[0].Time, t.Entries[len(t.Entries)-1].Time
	return t, nil
}

// Package trace reads workflows, sessions and the histories of thoughts, one by one or as lists.
package trace

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// Of returns the trace of t. Of a session, it holds only what t.Entries selects.
func Of(s *entry.Snapshot, t scope.Target) (record.Trace, error) {
	switch t.Kind {
	case record.OfWorkflow:
		return ofWorkflow(s, t.First.Workflow)
	case record.OfSession:
		return ofSession(s, t.Entries)
	}
	return ofThought(s, &t.First)
}

// EachPart calls use with the trace of t, outside any snapshot. A session comes in parts.
func EachPart(ctx context.Context, view entry.View, t scope.Target, use func(*record.Trace) error) error {
	for t.Entries.Limit = entry.PageSize; ; {
		var part record.Trace
		err := view(ctx, func(s *entry.Snapshot) (err error) {
			part, err = Of(s, t)
			return err
		})
		if err != nil || len(part.Entries) == 0 {
			return err
		}
		if err := use(&part); err != nil || t.Kind != record.OfSession || len(part.Entries) < entry.PageSize {
			return err
		}
		t.Entries.After = part.Entries[len(part.Entries)-1].ID
	}
}

// errGone is for a trace that was found in one snapshot and is missing from the next.
var errGone = problem.NotFound("the journal was restored during this call: try again")

func ofWorkflow(s *entry.Snapshot, id store.ID) (record.Trace, error) {
	steps, err := s.Steps(id)
	if len(steps) == 0 {
		return record.Trace{}, cmp.Or(err, errGone)
	}
	entries, err := s.DescribeAll(steps)
	if err != nil {
		return record.Trace{}, err
	}
	audit, first := workflow.Review(entries, s.Scope.Now), &entries[0]
	t := record.Trace{
		ID: first.Workflow, Kind: record.OfWorkflow, UID: id.String(), Project: first.Project,
		Start: first.Time, End: entries[len(entries)-1].Time,
		Request: first.Request, Status: audit.Status, Findings: audit.Findings, Entries: entries,
	}
	if audit.Status != workflow.Completed {
		t.Due = audit.Due
	}
	return t, nil
}

func ofSession(s *entry.Snapshot, f store.Filter) (record.Trace, error) {
	t := record.Trace{Kind: record.OfSession, UID: f.Sessions[0].String(), Continued: f.After != 0}
	perProject, err := s.Journal.Sessions(store.SessionFilter{Within: store.Filter{Sessions: f.Sessions, Projects: f.Projects}})
	if len(perProject) == 0 {
		return t, cmp.Or(err, errGone)
	}
	slices.SortFunc(perProject, func(a, b store.Session) int { return cmp.Compare(a.FirstSeq, b.FirstSeq) })
	name := ""
	for _, session := range perProject {
		name = cmp.Or(name, session.Name)
		if session.LastTime.After(t.End) {
			t.End = session.LastTime
		}
	}
	first, err := s.Journal.Entry(perProject[0].FirstSeq) // a hidden turn still has its time
	if err != nil {
		return t, err
	}
	t.ID, t.Project, t.Start = "s:"+cmp.Or(name, "(erased)"), first.ProjectName, first.Time()
	entries, err := s.Journal.Entries(f)
	if err == nil {
		t.Entries, err = s.DescribeAll(entries)
	}
	return t, err
}

// ofThought returns a thought with all that it replaced and all that replaced it, directly or not.
// It adds the thoughts that report on those, and what the thought itself is about.
func ofThought(s *entry.Snapshot, e *store.Entry) (record.Trace, error) {
	t := record.Trace{ID: fmt.Sprint(e.Seq), Kind: record.OfThought, UID: e.UID.String(), Project: e.ProjectName}
	seen := map[int64]bool{e.Seq: true}
	var beside []int64
	add := func(seq int64) (record.Entry, error) {
		next, err := s.Entry(seq)
		if next.Seq == 0 { // another author's turn
			return record.Entry{}, err
		}
		described, err := s.Describe(next)
		t.Entries = append(t.Entries, described)
		return described, err
	}
	for queue := []int64{e.Seq}; len(queue) > 0; queue = queue[1:] {
		described, err := add(queue[0])
		if err != nil {
			return t, err
		}
		if described.ID == 0 {
			continue
		}
		beside = append(beside, described.ReportedIn...)
		linked, err := s.Versions(queue[0])
		if err != nil {
			return t, err
		}
		for _, seq := range linked {
			if !seen[seq] {
				seen[seq], queue = true, append(queue, seq)
			}
		}
	}
	if t.Entries == nil {
		return t, errGone
	}
	for _, seq := range append(beside, t.Entries[0].AboutIDs...) {
		if !seen[seq] {
			seen[seq] = true
			if _, err := add(seq); err != nil {
				return t, err
			}
		}
	}
	slices.SortFunc(t.Entries, func(a, b record.Entry) int { return cmp.Compare(a.ID, b.ID) })
	t.Start, t.End = t.Entries[0].Time, t.Entries[len(t.Entries)-1].Time
	return t, nil
}

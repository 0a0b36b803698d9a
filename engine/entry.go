package engine

import (
	"cmp"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// entry returns the entry with this number. Its Seq is 0 if there is none that the caller may see.
func (v *visit) entry(seq int64) (store.Entry, error) {
	e, err := v.r.Entry(seq)
	if err != nil || !v.Access.allows(e.Project) {
		return store.Entry{}, err
	}
	return e, nil
}

// entryWithUID does not ask whether the caller may see it.
func (v *visit) entryWithUID(uid store.ID) (store.Entry, error) {
	seq, err := v.r.Seq(uid)
	if seq == 0 {
		return store.Entry{}, err
	}
	return v.r.Entry(seq)
}

// exported returns e as it is in any journal.
func exported(e *store.Entry) Entry {
	out := Entry{
		ID: e.Seq, UID: e.UID.String(), Kind: string(e.Kind), Time: e.Time(),
		Project: e.ProjectName, ProjectID: e.Project.String(), Session: e.SessionName, SessionID: e.Session.String(),
		Thought: e.Thought, Tags: e.Tags, Decision: e.Decision, Erased: e.Erased,
		Workflow: record.Handle(e.WorkflowSeq), WorkflowID: e.Workflow.String(),
		Stage: e.Stage, Number: e.Number, Status: e.Status, Due: e.Due, Override: e.Override,
		Final: e.Final, Asks: e.Asks, Answers: e.Answers,
		Request: e.Request, Questions: e.Questions, Answer: e.Answer, Issue: e.Issue, Reason: e.Reason,
		Author: e.Author, Client: e.Client, Branch: e.Branch, Commit: e.Commit, Traceparent: e.Traceparent,
	}
	targets := &out.Supersedes
	if e.Kind == store.Erasure {
		targets = &out.Erases
	}
	for _, uid := range e.Targets {
		*targets = append(*targets, uid.String())
	}
	return out
}

// describe returns e with its place in this journal.
func (v *visit) describe(e *store.Entry) (Entry, error) {
	out := exported(e)
	out.Imported = e.Imported
	if e.Kind == store.Erasure {
		return out, nil
	}
	for _, uid := range e.Targets {
		old, err := v.entryWithUID(uid)
		if err != nil {
			return out, err
		}
		if old.Project != e.Project {
			continue
		}
		out.Replaces = append(out.Replaces, old.Seq)
		if !old.Workflow.IsZero() {
			if out.ReplacesIn == nil {
				out.ReplacesIn = map[string]string{}
			}
			out.ReplacesIn[uid.String()] = old.Workflow.String()
		}
	}
	newer, err := v.r.Replacements(e)
	for _, n := range newer {
		out.SupersededBy = append(out.SupersededBy, n.Seq)
	}
	return out, err
}

func (v *visit) describeAll(entries []store.Entry) ([]Entry, error) {
	out := make([]Entry, len(entries))
	for i := range entries {
		var err error
		if out[i], err = v.describe(&entries[i]); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// gist returns what an entry comes to, on one line.
func gist(e *store.Entry, limit int) string {
	if e.Erased {
		return "(erased)"
	}
	if e.Status == workflow.Blocked {
		return plain.Line(cmp.Or(e.Issue, thought.Gist(e.Thought)), limit)
	}
	return plain.Line(thought.Gist(e.Thought), limit)
}

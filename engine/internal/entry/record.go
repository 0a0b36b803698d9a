package entry

import (
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
)

// Record returns e as it is in any journal, which is what an export holds.
func Record(e *store.Entry) record.Entry {
	out := record.Entry{
		ID: e.Seq, UID: e.UID.String(), Kind: string(e.Kind), Time: e.Time(),
		Project: e.ProjectName, ProjectID: e.Project.String(), Session: e.SessionName, SessionID: e.Session.String(),
		Thought: e.Thought, Tags: e.Tags, Files: e.Files, Decision: e.Decision, Outcome: e.Outcome, Erased: e.Erased,
		Workflow: record.Handle(e.WorkflowSeq), WorkflowID: e.Workflow.String(),
		Stage: e.Stage, Number: e.Number, Status: e.Status, Due: e.Due, Override: e.Override,
		Final: e.Final, Asks: e.Asks, Answers: e.Answers,
		Request: e.Request, Questions: e.Questions, Answer: e.Answer, Issue: e.Issue, Reason: e.Reason,
		Author: e.Author, Client: e.Client, Branch: e.Branch, Commit: e.Commit, Traceparent: e.Traceparent,
		Unknown: e.Unknown,
	}
	for _, link := range e.Links {
		if uids := LinkField(&out, link.Type); uids != nil {
			*uids = append(*uids, link.Target.String())
		}
	}
	return out
}

// LinkField returns the field of a record that holds the targets of one type of link, or nil for an unknown type.
func LinkField(e *record.Entry, t store.LinkType) *[]string {
	switch t {
	case store.Supersedes:
		return &e.Supersedes
	case store.About:
		return &e.About
	case store.Erases:
		return &e.Erases
	}
	return nil
}

// Describe returns the Record of e with its place in this journal: what it replaces, and what replaces it.
func (s *Snapshot) Describe(e *store.Entry) (out record.Entry, err error) {
	out = Record(e)
	if out.Imported = e.Imported; !KindOf(e.Kind).HasText {
		return out, nil
	}
	for _, uid := range e.Linked(store.Supersedes) {
		seq, err := s.Journal.Seq(uid)
		if err != nil {
			return out, err
		}
		old, err := s.Entry(seq)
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
	out.SupersededBy, err = s.SupersededBy(e)
	return out, err
}

// DescribeAll calls Describe for each entry.
func (s *Snapshot) DescribeAll(entries []store.Entry) (out []record.Entry, err error) {
	out = make([]record.Entry, len(entries))
	for i := range entries {
		if out[i], err = s.Describe(&entries[i]); err != nil {
			return nil, err
		}
	}
	return out, nil
}

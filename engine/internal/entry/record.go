package entry

import (
	"slices"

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
		MainTime: e.MainTime, Unmerged: e.Unmerged, Unknown: e.Unknown,
	}
	if e.Order != e.Time().UnixMicro() {
		out.Order = e.Order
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
	case store.LinkSupersedes:
		return &e.Supersedes
	case store.LinkAbout:
		return &e.About
	case store.LinkFrom:
		return &e.From
	case store.LinkErases:
		return &e.Erases
	}
	return nil
}

// Describe returns the Record of e with its place in this journal: what it points to, and what later entries say of it.
func (s *Snapshot) Describe(e *store.Entry) (out record.Entry, err error) {
	out = Record(e)
	if out.Imported, out.Copied, out.FilesInText = e.Imported, e.Copied, e.PathsInText(); !KindOf(e.Kind).InSession {
		return out, nil
	}
	links, err := s.linksOf(e)
	if err != nil {
		return out, err
	}
	for _, link := range links {
		target, err := s.target(e, link.Target)
		switch {
		case err != nil:
			return out, err
		case target == nil:
		case link.Type == store.LinkFrom:
			out.FromID = target.Seq
		case link.Type == store.LinkAbout:
			out.AboutIDs = append(out.AboutIDs, target.Seq)
		case link.Type == store.LinkSupersedes && !slices.Contains(out.Replaces, target.Seq):
			if out.Replaces = append(out.Replaces, target.Seq); out.ReplacesIn == nil {
				out.ReplacesIn = map[string]string{}
			}
			out.ReplacesIn[target.UID.String()] = Record(target).WorkflowID
		}
	}
	st, err := s.Standing(e)
	out.SupersededBy, out.ReportedIn, out.LatestOutcome, out.LatestOutcomeIn = st.SupersededBy, st.ReportedIn, st.Outcome, st.OutcomeIn
	out.Ending = st.Ending
	for _, seq := range slices.Concat(out.Replaces, out.SupersededBy, out.AboutIDs, out.ReportedIn, []int64{out.FromID}) {
		if other := s.entries[seq]; other != nil {
			if out.UIDs == nil {
				out.UIDs = map[int64]string{}
			}
			out.UIDs[seq] = other.UID.String()
		}
	}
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

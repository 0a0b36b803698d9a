package entry

import (
	"cmp"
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
		Cues: e.Cues, Distilled: e.Distilled, As: e.As, Expires: e.Expires, Edited: e.Edited,
		Began: e.Began, MainTime: e.MainTime, Unmerged: e.Unmerged, Unknown: e.Unknown,
	}
	if e.Erased || e.Blank {
		out.ErasedAs = e.Standing.Role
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
	case store.LinkSource:
		return &e.Sources
	case store.LinkWouldSupersede:
		return &e.WouldSupersede
	case store.LinkPins:
		return &e.Pins
	case store.LinkKeeps:
		return &e.Keeps
	case store.LinkErases:
		return &e.Erases
	}
	return nil
}

// Describe returns the Record of e with its place in this journal: what it points to, and what later entries say of it.
func (s *Snapshot) Describe(e *store.Entry) (record.Entry, error) {
	out, st := Record(e), e.Standing
	out.Imported, out.Copied, out.FilesInText = e.Imported, e.Copied, e.PathsInText()
	if !KindOf(e.Kind).InSession {
		return out, nil
	}
	out.Decision, out.Role, out.Holds, out.Ended = e.IsDecision(), st.Role, st.Holds, !st.Stands()
	out.Replaces, out.SupersededBy, out.ReportedIn = st.Replaces, st.SupersededBy, st.ReportedIn
	if st.RetractedIn != 0 && e.Document() == "" {
		out.Replaces, out.WasToReplace = nil, st.Replaces
	}
	out.LatestOutcome, out.LatestOutcomeIn = st.Outcome, st.OutcomeIn
	out.NotedIn, out.NotedCues, out.Expired = st.NotedIn, e.Note.Cues, st.Expired
	var err error
	targets := func(t store.LinkType) []*store.Entry {
		found, targetsErr := s.targets(e, t)
		err = cmp.Or(err, targetsErr)
		return found
	}
	out.AboutIDs, out.SourceIDs = numbersOf(targets(store.LinkAbout)), numbersOf(targets(store.LinkSource))
	out.PinIDs, out.KeepIDs = numbersOf(targets(store.LinkPins)), numbersOf(targets(store.LinkKeeps))
	from := numbersOf(targets(store.LinkFrom))
	out.FromID = cmp.Or(from...)
	waiting, waitingErr := s.WouldReplace(e)
	shown, standingErr := s.Standing(e)
	out.WouldReplace, out.Ending, out.Pinned, out.Fit = waiting, shown.Ending, shown.Pinned, shown.Fit
	linked := slices.Concat(out.Replaces, out.SupersededBy, out.ReportedIn, out.AboutIDs, out.SourceIDs, out.PinIDs, out.KeepIDs, from)
	err = cmp.Or(err, waitingErr, standingErr, s.nameLinked(&out, linked))
	return out, err
}

// nameLinked fills in the uids of the entries that out refers to by these numbers.
func (s *Snapshot) nameLinked(out *record.Entry, seqs []int64) error {
	if len(seqs) == 0 {
		return nil
	}
	linked, err := s.Journal.Envelopes(store.Filter{Seqs: seqs})
	out.UIDs = map[int64]string{}
	for _, other := range linked {
		out.UIDs[other.Seq] = other.UID.String()
		if _, replaced := slices.BinarySearch(out.Replaces, other.Seq); !replaced {
			continue
		}
		if out.ReplacesIn == nil {
			out.ReplacesIn = map[string]string{}
		}
		out.ReplacesIn[other.UID.String()] = other.Workflow.String()
	}
	return err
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

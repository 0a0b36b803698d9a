package ingest

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// These hold for a line of an import and of a sync alike, so that a sync can carry whatever was imported.
const (
	// maxOrder is far beyond the year 9999, and leaves room for steps to follow.
	maxOrder = 1 << 62
	// maxLinks is the most that earlier releases take in a sync.
	maxLinks = 1000
	// maxUnknown is for the bytes of the fields that this release does not know.
	// With it, a line stays within what jsonl reads even if all its characters are escaped.
	maxUnknown = 1 << 20
)

// line is an entry from a file. Its project and session are only what the file calls them.
type line struct {
	store.Entry
	uids, shorter []store.ID // see fileIdentity.uids
	remote, basis string
	redacted      int
	number        int // in its file
	ofRepository  bool
}

// newLine checks and redacts a copy of e, and leaves what is wrong with it in in.
func newLine(e *record.Entry, in *input.Checker) *line {
	l := &line{Entry: store.Entry{
		Envelope: store.Envelope{
			UID: store.IDOf(e.UID), Kind: store.Kind(cmp.Or(e.Kind, string(store.Thought))), Imported: true, Blank: e.Erased,
			Project: store.IDOf(e.ProjectID), Session: store.IDOf(e.SessionID), Copied: e.UID != "", Order: e.Order,
		},
		Body: store.Body{
			Thought: e.Thought, Decision: e.Decision, Tags: e.Tags, Files: e.Files,
			Request: e.Request, Questions: e.Questions, Answer: e.Answer, Issue: e.Issue, Reason: e.Reason,
			SessionName: e.Session, Author: e.Author, Client: e.Client, Branch: e.Branch, Commit: e.Commit, Traceparent: e.Traceparent,
			Cues: e.Cues, Distilled: e.Distilled, As: e.As, Expires: e.Expires.UTC(), Edited: e.Edited,
			Claimed: e.Time, Began: e.Began, MainTime: e.MainTime, Unmerged: e.Unmerged, Unknown: e.Unknown,
		},
		ProjectName: e.Project,
	}, remote: e.Remote, basis: e.Basis}
	kind := entry.KindOf(l.Kind)
	if kind.Name == "" {
		in.Fail("kind must be one of %s; if a newer thinklog wrote the file, upgrade", strings.Join(entry.KindNames(), ", "))
	}
	if e.Order < 0 || e.Order > maxOrder {
		in.Fail("order_time must be a time in Unix microseconds")
	}
	roles := append(store.AllRoles(), "")
	if !slices.Contains(roles, e.ErasedAs) || !slices.Contains(roles, e.As) {
		in.Fail("erased_as and distilled_as must be one of rule, decision, finding, question, dead_end, scratch; if a newer thinklog wrote the file, upgrade")
	}
	if kind.InWorkflow {
		l.readTransition(e, in)
	}
	if !kind.InSession { // such an entry can never be erased, so it keeps nothing else
		l.Session, l.Body = store.ID{}, store.Body{Author: e.Author, Claimed: e.Time}
	} else if !kind.HasText {
		l.Thought = ""
	}
	l.readLinks(e, kind, in)
	if l.Blank {
		l.Standing.Role = cmp.Or(e.ErasedAs, l.OwnRole())
		l.Body = store.Body{Claimed: e.Time}
	} else if kind.HasText {
		in.Thought(&l.Thought)
	}
	l.checkText(in)
	l.redacted = in.Redacted()
	return l
}

func (l *line) readLinks(e *record.Entry, kind entry.Kind, in *input.Checker) {
	seen := map[store.Link]bool{}
	for _, t := range kind.Links {
		for _, target := range *entry.LinkField(e, t) {
			link := store.Link{Type: t, Target: store.IDOf(target)}
			if !seen[link] && !link.Target.IsZero() && link.Target != l.UID {
				seen[link], l.Links = true, append(l.Links, link)
			}
		}
	}
	if len(l.Links) > maxLinks {
		in.Fail("it has %d links and the limit is %d: spread them over several entries", len(l.Links), maxLinks)
	}
	if len(l.Linked(store.LinkFrom)) > 1 {
		in.Fail("link_from must have one uid")
	}
	if l.Linked(store.LinkAbout) != nil {
		l.Outcome = e.Outcome
	}
	if l.Outcome != "" && !slices.Contains(record.Outcomes(), l.Outcome) {
		in.Fail("outcome must be one of %s; if a newer thinklog wrote the file, upgrade", strings.Join(record.Outcomes(), ", "))
	}
}

func (l *line) readTransition(e *record.Entry, in *input.Checker) {
	l.Workflow = store.IDOf(e.WorkflowID)
	l.Transition = store.Transition{
		Stage: e.Stage, Number: e.Number, Override: e.Override, Final: e.Final, Asks: e.Asks, Answers: e.Answers, Status: e.Status, Due: e.Due,
	}
	workflow.CheckStage(in, "thinking_stage", e.Stage)
	workflow.CheckStage(in, "due_stage", e.Due)
	if e.Override != "" {
		workflow.CheckStage(in, "requested_stage_override", e.Override)
	}
	switch {
	case l.Workflow.IsZero():
		in.Fail("a %s needs a workflow_id", l.Kind)
	case e.Due == workflow.ReportingIssue:
		in.Fail("due_stage cannot be %s", e.Due)
	case e.Number < 1 || e.Number >= math.MaxInt32:
		in.Fail("a %s needs a thought_number from 1", l.Kind)
	case !slices.Contains(workflow.Statuses(), e.Status) || (e.Status == workflow.Error) != (l.Kind == store.Refusal):
		in.Fail("status must be one of %s, and ERROR only for a refusal", strings.Join(workflow.Statuses(), ", "))
	}
}

func (l *line) checkText(in *input.Checker) {
	if l.Copied && !project.IsPath(l.ProjectName) { // a folder and git gave these names, which may be longer than a caller's
		l.ProjectName, l.Branch = plain.Clip(l.ProjectName, input.MaxName), plain.Clip(l.Branch, input.MaxName)
	}
	in.Project(&l.ProjectName)
	in.Text("project_remote", &l.remote, input.MaxPath)
	in.Name("project_basis", &l.basis)
	in.List("tags", &l.Tags, input.MaxName)
	in.List("files", &l.Files, input.MaxPath)
	in.Cues(&l.Cues)
	l.Unknown = redactUnknown(l.Unknown, in)
	if l.unknownSize() > maxUnknown {
		in.Fail("its fields that thinklog does not know have %d bytes and the limit is %d MiB: remove them", l.unknownSize(), maxUnknown>>20)
	}
	in.List("clarification_questions", &l.Questions, input.MaxThought)
	in.Text("user_request", &l.Request, input.MaxThought)
	in.Text("user_clarification", &l.Answer, input.MaxThought)
	in.Text("issue_description", &l.Issue, input.MaxThought)
	in.Text("refusal_reason", &l.Reason, input.MaxThought)
	in.Name("session", &l.SessionName)
	in.Name("author", &l.Author)
	in.Name("client", &l.Client)
	in.Name("branch", &l.Branch)
	in.Name("commit", &l.Commit)
	in.Name("traceparent", &l.Traceparent)
}

// origin returns what the line says of its project. An export or an earlier release shows a repository only by a commit or a branch.
func (l *line) origin() project.Origin {
	o := project.Origin{Project: store.Project{ID: l.Project, Name: l.ProjectName}, Basis: cmp.Or(project.Basis(l.basis), project.OfName)}
	if o.Basis == project.OfName && l.Branch+l.Commit != "" {
		o.Basis = project.OfRepository.With(l.Commit)
	}
	if o.Name != "" {
		o.Name = project.Named(o.Name).Name // a name that another journal chose is never looked up on this disk
	}
	if !project.IsPath(l.remote) {
		o.Remote = l.remote
	}
	return o
}

// differsFrom reports whether the line contradicts an entry. What that lacks says nothing, since it may have been erased, or ignored by an earlier release.
func (l *line) differsFrom(e *store.Entry) bool {
	own, other := l.Details(), e.Details()
	if !e.Copied { // a sync may have changed the author
		own, other = append(own, l.Author), append(other, e.Author)
	}
	for i := range other {
		if other[i] != "" && other[i] != own[i] {
			return true
		}
	}
	return e.Files != nil && !slices.Equal(e.Files, l.Files) || !e.Erased && !e.Claimed.IsZero() && !l.Claimed.IsZero() && e.Claimed.UnixMicro() != l.Claimed.UnixMicro()
}

// size returns roughly how many bytes the line holds.
func (l *line) size() int { return len(strings.Join(l.Prose(), "")) + l.unknownSize() }

func (l *line) unknownSize() (n int) {
	for name, value := range l.Unknown {
		n += len(name) + len(value)
	}
	return n
}

package engine

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// line is an entry from a file. Its project and session are only what the file calls them.
type line struct {
	store.Entry
	remote   string
	redacted int
}

// newLine checks e, and leaves what is wrong with it in in.
func newLine(e *Entry, in *input) *line {
	l := &line{Entry: store.Entry{
		Envelope: store.Envelope{
			UID: store.IDOf(e.UID), Kind: store.Kind(cmp.Or(e.Kind, string(store.Thought))), Imported: true, Blank: e.Erased,
			Project: store.IDOf(e.ProjectID), Session: store.IDOf(e.SessionID),
		},
		Body: store.Body{
			Thought: e.Thought, Decision: e.Decision, Tags: e.Tags,
			Request: e.Request, Questions: e.Questions, Answer: e.Answer, Issue: e.Issue, Reason: e.Reason,
			SessionName: e.Session, Author: e.Author, Client: e.Client, Branch: e.Branch, Commit: e.Commit, Traceparent: e.Traceparent,
			Claimed: e.Time,
		},
		ProjectName: e.Project,
	}, remote: e.Remote}
	targets := e.Supersedes
	switch l.Kind {
	case store.Step, store.Refusal:
		l.readTransition(e, in)
	case store.Erasure:
		targets, l.Session, l.Body = e.Erases, store.ID{}, store.Body{Author: e.Author, Claimed: e.Time}
	case store.Thought, store.Summary:
	default:
		in.fail("kind must be one of thought, step, refusal, summary and erasure; if a newer thinklog wrote the file, upgrade")
	}
	seen := map[store.ID]bool{{}: true, l.UID: true}
	for _, target := range targets {
		if uid := store.IDOf(target); !seen[uid] {
			seen[uid], l.Targets = true, append(l.Targets, uid)
		}
	}
	if l.Blank {
		l.Body = store.Body{Claimed: e.Time}
	} else if l.Kind != store.Erasure {
		in.thought(&l.Thought)
	}
	l.checkText(in)
	l.redacted = len(in.redacted)
	return l
}

func (l *line) readTransition(e *Entry, in *input) {
	l.Workflow = store.IDOf(e.WorkflowID)
	l.Transition = store.Transition{
		Stage: e.Stage, Number: e.Number, Override: e.Override, Final: e.Final, Asks: e.Asks, Answers: e.Answers, Status: e.Status, Due: e.Due,
	}
	in.stage("thinking_stage", e.Stage)
	in.stage("due_stage", e.Due)
	if e.Override != "" {
		in.stage("requested_stage_override", e.Override)
	}
	switch {
	case l.Workflow.IsZero():
		in.fail("a %s needs a workflow_id", l.Kind)
	case e.Due == workflow.ReportingIssue:
		in.fail("due_stage cannot be %s", e.Due)
	case e.Number < 1 || e.Number >= math.MaxInt32:
		in.fail("a %s needs a thought_number from 1", l.Kind)
	case !slices.Contains(workflow.Statuses(), e.Status) || (e.Status == workflow.Error) != (l.Kind == store.Refusal):
		in.fail("status must be one of %s, and ERROR only for a refusal", strings.Join(workflow.Statuses(), ", "))
	}
}

func (l *line) checkText(in *input) {
	in.project(&l.ProjectName)
	in.text("project_remote", &l.remote, maxPath)
	in.list("tags", &l.Tags, maxName)
	in.list("clarification_questions", &l.Questions, maxThought)
	in.text("user_request", &l.Request, maxThought)
	in.text("user_clarification", &l.Answer, maxThought)
	in.text("issue_description", &l.Issue, maxThought)
	in.text("refusal_reason", &l.Reason, maxThought)
	in.name("session", &l.SessionName)
	in.name("author", &l.Author)
	in.name("client", &l.Client)
	in.name("branch", &l.Branch)
	in.name("commit", &l.Commit)
	in.name("traceparent", &l.Traceparent)
}

// hash writes what the line says. The uids of plain lines depend on it, so it must never change.
func (l *line) hash(w io.Writer) {
	for _, field := range append([]string{l.Thought, l.ProjectName, l.SessionName, fmt.Sprint(l.Claimed.UnixMicro(), len(l.Tags))}, l.Tags...) {
		fmt.Fprintf(w, "%d:%s", len(field), field)
	}
}

func (l *line) findDecision() {
	switch l.Kind {
	case store.Thought, store.Step:
		l.Decision = l.Decision || thought.Parse(l.Thought).IsDecision()
	default:
		l.Decision = false
	}
}

package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

const (
	retryWindow   = 10 * time.Minute
	restartWindow = 24 * time.Hour
	maxListed     = 10
)

// placement says which workflow a step belongs to. Callers that were written for a
// stateless server name none, so it is often worked out.
type placement struct {
	workflow store.ID // zero to start one
	retryOf  int64    // the entry that an identical call made
	refusal  string   // why the step has no place
}

func (w *writer) placeStep(s *Step) (placement, error) {
	in := []store.ID{w.here.ID}
	if w.Project == "" && w.place.Name == project.Unfiled {
		in = w.Access.projects // a model names its project when it starts, and may not say it again
	}
	sessions, _, err := w.sessions(in)
	if err != nil {
		return placement{}, err
	}
	var named store.Entry
	if s.Workflow != "" {
		if named, err = w.entry(parseID(s.Workflow).seq); err != nil {
			return placement{}, err
		}
		if named.WorkflowSeq == 0 || named.WorkflowSeq != named.Seq {
			return placement{refusal: fmt.Sprintf("There is no workflow %s; recall without a query lists the open ones.", plain.Line(s.Workflow, 40))}, nil
		}
	}
	open, err := w.r.Workflows(store.WorkflowFilter{Sessions: sessions, Projects: w.Access.projects, Open: true})
	if err != nil {
		return placement{}, err
	}
	if w.Project != "" {
		open = slices.DeleteFunc(open, func(c store.Workflow) bool { return c.Project != w.here.ID })
	}
	// The same words can be the next step of another workflow. If the caller has one that waits for them, they are.
	if named.Seq != 0 || len(s.expectedBy(open)) == 0 {
		if p, err := w.findRetry(s, named.Workflow, sessions); err != nil || p.retryOf != 0 {
			return p, err
		}
	}
	if named.Seq != 0 {
		return placement{workflow: named.Workflow}, nil
	}
	if s.Number == 1 {
		return w.placeFirstStep(s, open)
	}
	return w.placeLaterStep(s, open)
}

// findRetry looks for a workflow whose last accepted call was this one.
func (w *writer) findRetry(s *Step, named store.ID, sessions []store.ID) (placement, error) {
	copies, err := w.r.Entries(store.Filter{
		Digest: store.Digest(s.Thought), Projects: w.Access.projects, Since: w.now.Add(-retryWindow), Recallable: true, Newest: true,
	})
	if err != nil {
		return placement{}, err
	}
	// Where several conversations have sent the same step, the caller's own comes first.
	own := func(e store.Entry) bool { return slices.Contains(sessions, e.Session) }
	if i := slices.IndexFunc(copies, own); i > 0 {
		copies[0], copies[i] = copies[i], copies[0]
	}
	for _, e := range copies {
		near := e.Project == w.here.ID && e.Author == w.Author || w.Project == "" && own(e)
		if !named.IsZero() {
			near = e.Workflow == named
		}
		if !near || !s.sameAs(&e) || e.Number == 1 && named.IsZero() && !own(e) {
			continue
		}
		if state, err := w.r.Workflow(e.Workflow); err != nil || state.LastStep == e.Seq {
			return placement{workflow: e.Workflow, retryOf: e.Seq}, err
		}
	}
	return placement{}, nil
}

func (s *Step) sameAs(e *store.Entry) bool {
	transition := s.entry().Transition
	transition.Status, transition.Due = e.Status, e.Due
	return e.Kind == store.Step && transition == e.Transition && s.Thought == e.Thought && s.Request == e.Request &&
		s.Answer == e.Answer && s.Issue == e.Issue && slices.Equal(s.Questions, e.Questions)
}

func (w *writer) placeFirstStep(s *Step, open []store.Workflow) (placement, error) {
	for _, candidate := range open {
		if candidate.Number != 1 {
			continue
		}
		first, err := w.r.Entry(candidate.Seq)
		if err != nil {
			return placement{}, err
		}
		answers := s.Answer != "" && candidate.Status == workflow.ClarificationNeeded
		if answers || s.Request != "" && strings.TrimSpace(s.Request) == strings.TrimSpace(first.Request) {
			return placement{workflow: candidate.ID}, nil
		}
	}
	if s.Request == "" {
		return placement{refusal: "user_request is missing, so nothing was recorded."}, nil
	}
	return placement{}, nil
}

// expectedBy returns the workflows that wait for a step of this number and stage. The way out is always expected.
func (s *Step) expectedBy(all []store.Workflow) []store.Workflow {
	return slices.DeleteFunc(slices.Clone(all), func(c store.Workflow) bool {
		return c.Number+1 != s.Number || c.Due != s.Stage && s.Stage != workflow.ReportingIssue
	})
}

func (w *writer) placeLaterStep(s *Step, open []store.Workflow) (placement, error) {
	found := s.expectedBy(open)
	if len(found) == 0 && w.claimed.IsZero() {
		recent, err := w.r.Workflows(store.WorkflowFilter{
			Author: &w.Author, Projects: []store.ID{w.here.ID}, Since: w.now.Add(-restartWindow), Open: true,
		})
		if err != nil {
			return placement{}, err
		}
		found = s.expectedBy(recent)
	}
	if len(found) == 0 {
		found = open
	}
	switch len(found) {
	case 0:
		return placement{}, nil
	case 1:
		return placement{workflow: found[0].ID}, nil
	}
	refusal := "Several open workflows fit this call, so nothing was recorded. Send it again with one of these as workflow:"
	for _, candidate := range found[:min(len(found), maxListed)] {
		first, err := w.r.Entry(candidate.Seq)
		if err != nil {
			return placement{}, err
		}
		refusal += fmt.Sprintf("\n- %s (%s is due): %s", record.Handle(candidate.Seq), candidate.Due, plain.Line(title(&first), 100))
	}
	return placement{refusal: refusal + "\n"}, nil
}

// title returns what a workflow is for, given its first entry.
func title(first *store.Entry) string {
	if first.Request != "" {
		return first.Request
	}
	return gist(first, maxName)
}

package workflow

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

const (
	retryWindow   = 10 * time.Minute
	restartWindow = 24 * time.Hour
)

// Placement says which workflow a call belongs to. The zero Placement starts a new one.
type Placement struct {
	Workflow store.ID
	RetryOf  int64 // the entry that an identical call made
	// If one of these is set, the call belongs to no workflow and is not recorded.
	Refusal   string
	Ambiguous []store.Workflow // all that it fits
}

// placer looks for the workflow of one call.
type placer struct {
	r    *store.Reader
	s    *scope.Scope
	call *Call
	// sessions is the ids of the caller's session, and open is its open workflows.
	sessions []store.ID
	open     []store.Workflow
}

// Place works out a call's workflow, since callers that were written for a stateless server name none.
// live is false for a call from a transcript. docs/workflow.md lists the rules.
func Place(r *store.Reader, s *scope.Scope, c *Call, live bool) (Placement, error) {
	p := placer{r: r, s: s, call: c}
	if err := p.readSession(); err != nil {
		return Placement{}, err
	}
	var named store.ID
	if c.Workflow != "" {
		id := scope.ParseID(c.Workflow)
		seq, err := s.Number(r, id)
		if err != nil && !errors.Is(err, problem.ErrNotFound) {
			return Placement{}, err
		}
		first, err := s.Entry(r, seq)
		if err != nil || first.WorkflowSeq == 0 || first.WorkflowSeq != first.Seq && !id.IsHandle() {
			return Placement{Refusal: "There is no workflow " + plain.Line(c.Workflow, 40) + "; recall without a query lists the open ones."}, err
		}
		named = first.Workflow
	}
	// An identical call is no retry if another of the session's workflows is waiting for this step.
	if !named.IsZero() || len(p.expecting(p.open)) == 0 {
		if retry, err := p.findRetry(named); err != nil || retry.RetryOf != 0 {
			return retry, err
		}
	}
	switch {
	case !named.IsZero():
		return Placement{Workflow: named}, nil
	case c.Number == 1:
		return p.placeFirstStep()
	}
	return p.placeLaterStep(live)
}

func (p *placer) readSession() (err error) {
	in := []store.ID{p.s.Here.ID}
	if p.s.Caller.Project == "" && p.s.Location.Name == project.Unfiled {
		in = p.s.Visible() // a model names its project when it starts, and may not say it again
	}
	if p.sessions, _, err = p.s.Sessions(p.r, in); err != nil {
		return err
	}
	p.open, err = p.r.Workflows(store.WorkflowFilter{Within: store.Filter{Sessions: p.sessions, Projects: p.s.Visible()}, Open: true})
	if p.s.Caller.Project != "" {
		p.open = slices.DeleteFunc(p.open, func(w store.Workflow) bool { return w.Project != p.s.Here.ID })
	}
	return err
}

// findRetry looks for a workflow whose last accepted call was this one.
func (p *placer) findRetry(named store.ID) (Placement, error) {
	f := store.Filter{Projects: p.s.Visible(), Since: p.s.Now.Add(-retryWindow), LastSteps: true}
	if named.IsZero() {
		f.Digest, f.Newest = store.Digest(p.call.Thought), true
	} else {
		w, err := p.r.Workflow(named)
		if err != nil {
			return Placement{}, err
		}
		f = scope.Only(f, w.LastStep)
	}
	copies, err := p.r.Entries(f)
	// Where several conversations have sent the same step, the caller's own comes first.
	own := func(e store.Entry) bool { return slices.Contains(p.sessions, e.Session) }
	if i := slices.IndexFunc(copies, own); i > 0 {
		copies[0], copies[i] = copies[i], copies[0]
	}
	for _, e := range copies {
		sameCaller := e.Project == p.s.Here.ID && e.Writer() == p.s.Caller.Author || p.s.Caller.Project == "" && own(e)
		fits := e.Workflow == named || named.IsZero() && sameCaller && (e.Number != 1 || own(e))
		if fits && p.call.made(&e) {
			return Placement{Workflow: e.Workflow, RetryOf: e.Seq}, nil
		}
	}
	return Placement{}, err
}

func (p *placer) placeFirstStep() (Placement, error) {
	c := p.call
	for _, w := range p.open {
		if w.Number != 1 {
			continue
		}
		first, err := p.r.FirstStep(w)
		if err != nil {
			return Placement{}, err
		}
		answers := c.Answer != "" && w.Status == ClarificationNeeded
		if answers || c.Request != "" && strings.TrimSpace(c.Request) == strings.TrimSpace(first.Request) {
			return Placement{Workflow: w.ID}, nil
		}
	}
	if c.Request == "" {
		return Placement{Refusal: "user_request is missing, so nothing was recorded."}, nil
	}
	return Placement{}, nil
}

// expecting returns the workflows that wait for a step of the call's number and stage. ReportingIssue is always expected.
func (p *placer) expecting(all []store.Workflow) []store.Workflow {
	return slices.DeleteFunc(slices.Clone(all), func(w store.Workflow) bool {
		return w.Number+1 != p.call.Number || w.Due != p.call.Stage && p.call.Stage != ReportingIssue
	})
}

func (p *placer) placeLaterStep(live bool) (Placement, error) {
	found := p.expecting(p.open)
	if len(found) == 0 {
		f := store.WorkflowFilter{Within: store.Filter{Projects: []store.ID{p.s.Here.ID}, Since: p.s.Now.Add(-restartWindow)}, Author: &p.s.Caller.Author, Open: true}
		if !live {
			f.Within.Until = p.s.Now // a past call cannot continue what came after it
		}
		recent, err := p.r.Workflows(f)
		if err != nil {
			return Placement{}, err
		}
		found = p.expecting(recent)
	}
	if len(found) == 0 {
		found = p.open
	}
	if len(found) == 1 {
		return Placement{Workflow: found[0].ID}, nil
	}
	return Placement{Ambiguous: found}, nil
}

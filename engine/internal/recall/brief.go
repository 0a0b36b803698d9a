package recall

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/subject"
	"github.com/thinklog/thinklog/engine/internal/trace"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// This many of each are read. The reply shows as many as fit.
const (
	briefWorkflows = 3
	briefDeadEnds  = 5
	briefThoughts  = 30 // of each other list
)

// Brief is where the caller's project stands. Each list has the latest first.
type Brief struct {
	Project          string
	Rules, Questions []*store.Entry
	Decisions        []BriefDecision
	DeadEnds         []Precedent
	Open             []trace.Workflow
	MoreOpen         bool
	// The first and last entries of the workflow that was blocked most recently, if any.
	BlockedFirst, BlockedLast *store.Entry
}

// BriefDecision is a standing decision.
type BriefDecision struct {
	*store.Entry
	Later int64 // a later one on the same subject, or 0
}

// Brief needs no index.
func (r *Reader) Brief() (b Brief, err error) {
	b.Project = r.Scope.Here.Name
	here := store.Filter{Projects: []store.ID{r.Scope.Here.ID}}
	if b.Open, err = trace.Workflows(r.Snapshot, here, store.WorkflowFilter{Open: true, Limit: briefWorkflows + 1}); err != nil {
		return b, err
	}
	if b.MoreOpen = len(b.Open) > briefWorkflows; b.MoreOpen {
		b.Open = b.Open[:briefWorkflows]
	}
	if b.Rules, err = r.rules(here, briefThoughts); err != nil {
		return b, err
	}
	if b.Questions, err = r.openQuestions(here, briefThoughts); err != nil {
		return b, err
	}
	if b.Decisions, err = r.briefDecisions(here, slices.Concat(b.Rules, b.Questions)); err != nil {
		return b, err
	}
	if b.DeadEnds, err = r.briefDeadEnds(here); err != nil {
		return b, err
	}
	blocked, err := r.Journal.Workflows(scope.ForWorkflows(here, store.WorkflowFilter{Status: workflow.Blocked, Limit: 1}))
	if len(blocked) == 0 {
		return b, err
	}
	if b.BlockedFirst, err = r.Entry(blocked[0].Seq); err == nil {
		b.BlockedLast, err = r.Entry(blocked[0].LastStep)
	}
	return b, err
}

// briefDecisions leaves out those that are listed elsewhere.
func (r *Reader) briefDecisions(here store.Filter, listed []*store.Entry) (list []BriefDecision, err error) {
	standing, err := r.standingDecisions(here, briefThoughts)
	for _, e := range standing {
		d := BriefDecision{Entry: e}
		if slices.ContainsFunc(listed, func(other *store.Entry) bool { return other.Seq == e.Seq }) {
			continue
		}
		if i := slices.IndexFunc(list, func(later BriefDecision) bool { return subject.Same(r.subjectOf(e), r.subjectOf(later.Entry)) }); i >= 0 {
			d.Later = list[i].Seq
		}
		list = append(list, d)
	}
	return list, err
}

func (r *Reader) briefDeadEnds(here store.Filter) (list []Precedent, err error) {
	failed, err := r.deadEnds(here, briefDeadEnds)
	for _, e := range failed {
		p, err := r.precedent(e)
		if err != nil {
			return nil, err
		}
		list = append(list, p)
	}
	return list, err
}

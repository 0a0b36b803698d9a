package recall

import (
	"cmp"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/share"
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
	// Parent is the project that this one is a submodule of, and Inherited is its rules and standing decisions.
	Parent    string
	Inherited []*store.Entry
	// Namesake is a project that may be this one at an earlier remote. It is looked for only while this one has no decisions or rules.
	Namesake string
}

// BriefDecision is a standing decision.
type BriefDecision struct {
	*store.Entry
	Later int64 // a later one on the same subject, or 0
}

// Brief needs no index.
func (r *Reader) Brief() (b Brief, err error) {
	b.Project = cmp.Or(r.Scope.Here.Name, r.Scope.Location.Name)
	here := share.InConversation(r.Scope.Here.ID)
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
	if b.DeadEnds, err = r.briefDeadEnds(here, b.Rules); err != nil {
		return b, err
	}
	if err := r.addRelatives(&b); err != nil {
		return b, err
	}
	blocked, err := r.Journal.Workflows(scope.ForWorkflows(here, store.WorkflowFilter{Status: workflow.Blocked, Limit: 1}))
	if len(blocked) == 0 {
		return b, err
	}
	first, err := r.Journal.FirstStep(blocked[0])
	if b.BlockedFirst = &first; err == nil {
		b.BlockedLast, err = r.Entry(blocked[0].LastStep)
	}
	return b, err
}

func (r *Reader) addRelatives(b *Brief) error {
	at := r.Scope.Location.Place
	if len(b.Decisions)+len(b.Rules) == 0 {
		namesakes, err := project.Relatives(r.Journal, at, r.Scope.Here.ID)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(namesakes, func(p store.Project) bool { return r.Scope.Sees(p.ID) }); i >= 0 {
			b.Namesake = namesakes[i].Name
		}
	}
	parent, err := share.Parent(r.Journal, r.Scope)
	if err != nil || parent.ID.IsZero() {
		return err
	}
	there := share.InConversation(parent.ID)
	if b.Inherited, err = r.rules(there, briefThoughts); err != nil {
		return err
	}
	decisions, err := r.briefDecisions(there, b.Inherited)
	for _, d := range decisions {
		if d.Later == 0 {
			b.Inherited = append(b.Inherited, d.Entry)
		}
	}
	b.Parent = parent.Name
	return err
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

// briefDeadEnds leaves out the rules, because one that was broken or did not help still holds.
func (r *Reader) briefDeadEnds(here store.Filter, rules []*store.Entry) (list []Precedent, err error) {
	failed, err := r.deadEnds(here, briefDeadEnds+len(rules))
	for _, e := range failed {
		if len(list) == briefDeadEnds || slices.ContainsFunc(rules, func(rule *store.Entry) bool { return rule.Seq == e.Seq }) {
			continue
		}
		p, err := r.precedent(e)
		if err != nil {
			return nil, err
		}
		list = append(list, p)
	}
	return list, err
}

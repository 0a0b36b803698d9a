package recall

import (
	"cmp"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/engine/internal/subject"
	"github.com/thinklog/thinklog/engine/internal/trace"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

const (
	// BriefBudget is the characters of a brief. It leaves a hook room to stay within 2,000.
	BriefBudget = 1950
	// A line of the brief has at least leastLine characters besides a thought's words, and room for at least leastGist of those.
	leastLine, leastGist = 20, 90
	// leastWorkflowLine is the same for a workflow, with its words.
	leastWorkflowLine = 70
	// comparedDecisions is how many of the latest decisions are looked at for one that may replace another.
	comparedDecisions = 30
)

// Brief is where the caller's project stands. Each list has the latest first.
type Brief struct {
	Project                               string
	Rules, Decisions, Questions, DeadEnds List
	Open                                  []trace.Workflow
	OpenTotal                             int
	// The first and last entries of the workflow that was blocked most recently, if any.
	BlockedFirst, BlockedLast *store.Entry
	// Parent is the project that this one is a submodule of, and Inherited is its rules and standing decisions.
	Parent    string
	Inherited List
	// Namesake is a project that may be this one at an earlier remote. It is looked for only while this one has no decisions or rules.
	Namesake string
}

// List is the start of what holds as one role.
type List struct {
	Latest []Reminder
	Total  int // with those that were not read
}

// Brief reads as much of each list as could fit in budget characters. It needs no index.
func (r *Reader) Brief(budget int) (b Brief, err error) {
	here := r.Scope.Here.ID
	b.Project = cmp.Or(r.Scope.Here.Name, r.Scope.Location.Name)
	for role, list := range map[store.Role]*List{store.Rule: &b.Rules, store.Decision: &b.Decisions, store.Question: &b.Questions, store.DeadEnd: &b.DeadEnds} {
		if *list, err = r.briefList(here, role, budget); err != nil {
			return b, err
		}
	}
	if err := r.addRelatives(&b, budget); err != nil {
		return b, err
	}
	err = r.addWorkflows(&b, budget)
	return b, err
}

func (r *Reader) briefList(project store.ID, role store.Role, budget int) (list List, err error) {
	list.Total, err = r.Journal.CountHolding(project, role)
	if list.Total == 0 {
		return list, err
	}
	f := share.InConversation(project)
	f.Holds = role
	var entries []*store.Entry
	copies, err := r.eachLatest(f, budget/(leastLine+leastGist)+1, func(e *store.Entry) bool {
		entries = append(entries, e)
		budget -= leastLine + plain.Len(entry.Gist(e, leastGist))
		return budget > 0
	})
	if err != nil {
		return list, err
	}
	// A report on a workflow's implementation fails its choice too. They are one dead end, which the earliest step names best.
	read := len(entries)
	slices.Reverse(entries)
	entries = slices.CompactFunc(entries, func(a, b *store.Entry) bool {
		return role == store.DeadEnd && a.Standing.OutcomeIn == b.Standing.OutcomeIn && a.Workflow == b.Workflow && !a.Workflow.IsZero()
	})
	slices.Reverse(entries)
	list.Total -= copies + read - len(entries)
	for i, e := range entries {
		m, err := r.withEnding(e)
		if err != nil {
			return list, err
		}
		list.Latest = append(list.Latest, Reminder{Precedent: m})
		if role == store.Decision {
			list.Latest[i].Later = r.laterOnSubject(e, entries[:min(i, comparedDecisions)])
		}
	}
	return list, nil
}

// laterOnSubject returns the number of the first of the decisions that came after e and has its subject, or 0.
func (r *Reader) laterOnSubject(e *store.Entry, decisions []*store.Entry) int64 {
	for _, d := range decisions {
		if store.ByTime(d, e) > 0 && !sameThought(d, e) && !linked(e, d) && subject.Same(r.subjectOf(e), r.subjectOf(d)) {
			return d.Seq
		}
	}
	return 0
}

func (r *Reader) addWorkflows(b *Brief, budget int) (err error) {
	here := share.InConversation(r.Scope.Here.ID)
	open := store.WorkflowFilter{Within: here, Open: true, Limit: budget / leastWorkflowLine}
	if b.Open, err = trace.Workflows(r.Snapshot, open); err != nil {
		return err
	}
	b.OpenTotal = len(b.Open)
	if b.OpenTotal == open.Limit {
		if b.OpenTotal, err = r.Journal.CountWorkflows(open); err != nil {
			return err
		}
	}
	blocked, err := r.Journal.Workflows(store.WorkflowFilter{Within: here, Status: workflow.Blocked, Limit: 1})
	if len(blocked) == 0 {
		return err
	}
	first, err := r.Journal.FirstStep(blocked[0])
	if err != nil {
		return err
	}
	b.BlockedFirst = &first
	b.BlockedLast, err = r.Entry(blocked[0].LastStep)
	return err
}

func (r *Reader) addRelatives(b *Brief, budget int) error {
	if b.Decisions.Total+b.Rules.Total == 0 {
		namesakes, err := project.Relatives(r.Journal, r.Scope.Location.Place, r.Scope.Here.ID)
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
	rules, rulesErr := r.briefList(parent.ID, store.Rule, budget)
	decisions, err := r.briefList(parent.ID, store.Decision, budget)
	b.Parent, b.Inherited = parent.Name, List{append(rules.Latest, decisions.Latest...), rules.Total + decisions.Total}
	return cmp.Or(rulesErr, err)
}

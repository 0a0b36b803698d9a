package recall

import (
	"cmp"
	"math"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/engine/internal/trace"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

const (
	// BriefBudget is the characters of a brief. It leaves a hook room to stay within 2,000.
	BriefBudget = 1950
	// A line of the brief has at least leastLine characters besides a thought's words.
	leastLine = 20
	// leastWorkflowLine is the same for a workflow, with its words.
	leastWorkflowLine = 70
	// searchedForGeneral is how many of a list's latest thoughts are searched for those that name no file.
	searchedForGeneral = 300
	// Whole is the budget of a brief that leaves nothing out, not even what is confined to other folders.
	Whole = math.MaxInt32
)

// Brief is where the caller's project stands. Each list has first what matters most; see view.
type Brief struct {
	Project string
	// Folder is the subfolder that the caller works in, or "".
	Folder                                string
	Rules, Decisions, Questions, DeadEnds List
	// Pinned has thoughts of any role, and Elsewhere the decisions and questions of branches that the checkout lacks. The other lists leave those out.
	Pinned, Elsewhere List
	Open              []trace.Workflow
	OpenTotal         int
	// The first and last entries of the workflow that was blocked most recently, if any.
	BlockedFirst, BlockedLast *store.Entry
	// Parent is the project that this one is a submodule of, and Inherited is its rules and standing decisions.
	Parent    string
	Inherited List
	// Namesake is a project that may be this one at an earlier remote. It is looked for only while this one has no decisions or rules.
	Namesake string
	Unsynced bool // as in Reader
	// Conversations and Commits count what was captured. They are counted only while nothing holds.
	Conversations, Commits int
}

// List is the start of what holds as one role.
type List struct {
	Latest []Reminder
	Total  int // with those that were not read
	// Scopes says, by their numbers, what the rules among Latest are confined to. Elsewhere counts those that are left out for being confined to other files.
	Scopes    map[int64]string
	Elsewhere int
}

// Brief reads as much of each list as could fit in budget characters. It needs no index.
func (r *Reader) Brief(budget int) (b Brief, err error) {
	here := r.Scope.Here.ID
	b.Project, b.Unsynced = cmp.Or(r.Scope.Here.Name, r.Scope.Location.Name), r.Unsynced
	v := view{whole: budget == Whole, elsewhere: &b.Elsewhere}
	if folder := r.startFolder(); folder != "." && !v.whole {
		b.Folder = folder
		if v.near, err = r.bearingOn(folder); err != nil {
			return b, err
		}
	}
	if b.Pinned, err = r.pinnedList(); err != nil {
		return b, err
	}
	v.pinned, v.used = b.Pinned.Latest, r.MostUsed
	holding := b.Pinned.Total
	for i, list := range []*List{&b.Rules, &b.Decisions, &b.Questions, &b.DeadEnds} {
		if *list, err = r.briefList(here, briefRoles()[i], budget, v); err != nil {
			return b, err
		}
		holding += list.Total
	}
	if err := cmp.Or(r.addRelatives(&b, budget), r.addWorkflows(&b, budget)); err != nil || holding > 0 {
		return b, err
	}
	b.Conversations, _, b.Commits, err = r.Journal.CountCaptured(share.InConversation(here))
	return b, err
}

// GistOf returns how many characters the brief gives the words of a thought that holds as a role.
func GistOf(role store.Role) int {
	return map[store.Role]int{store.Rule: 200, store.Decision: 160, store.Question: 140, store.DeadEnd: 90}[role]
}

func briefRoles() []store.Role {
	return []store.Role{store.Rule, store.Decision, store.Question, store.DeadEnd}
}

// Lists is like Brief, for only the pinned thoughts and the four lists by role, and for a reader who is in no folder and no client.
func (r *Reader) Lists(budget int) (pinned List, byRole map[store.Role]List, err error) {
	pinned, err = r.pinnedList()
	byRole = map[store.Role]List{}
	for _, role := range briefRoles() {
		if err == nil {
			byRole[role], err = r.briefList(r.Scope.Here.ID, role, budget, view{whole: true, pinned: pinned.Latest, used: r.MostUsed})
		}
	}
	return pinned, byRole, err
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
	rules, err := r.Journal.CountHolding(r.Scope.Here.ID, store.Rule) // with those that the brief leaves out
	if err != nil {
		return err
	}
	if b.Decisions.Total+b.Pinned.Total+b.Elsewhere.Total+rules == 0 {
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
	inherited, rulesErr := r.briefList(parent.ID, store.Rule, budget, view{})
	decisions, err := r.briefList(parent.ID, store.Decision, budget, view{})
	b.Parent, b.Inherited = parent.Name, List{Latest: append(inherited.Latest, decisions.Latest...), Total: inherited.Total + decisions.Total}
	return cmp.Or(rulesErr, err)
}

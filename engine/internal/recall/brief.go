package recall

import (
	"cmp"
	"math"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/scope"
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
	// searchedForGeneral is how many of a list's latest thoughts are searched for those that name no file.
	searchedForGeneral = 300
	// Whole is the budget of a brief that leaves nothing out, not even what is confined to other folders.
	Whole = math.MaxInt32
)

// Brief is where the caller's project stands. Each list has the latest first.
type Brief struct {
	Project string
	// Folder is the subfolder that the caller works in, or "". What bears on it comes first, and then what names no file.
	Folder                                string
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
	b.Project = cmp.Or(r.Scope.Here.Name, r.Scope.Location.Name)
	v := view{whole: budget == Whole}
	if folder := r.startFolder(); folder != "." && !v.whole {
		b.Folder = folder
		if v.near, err = r.bearingOn(folder); err != nil {
			return b, err
		}
	}
	holding := 0
	for role, list := range map[store.Role]*List{store.Rule: &b.Rules, store.Decision: &b.Decisions, store.Question: &b.Questions, store.DeadEnd: &b.DeadEnds} {
		if *list, err = r.briefList(here, role, budget, v); err != nil {
			return b, err
		}
		holding += list.Total
	}
	if err := cmp.Or(r.addRelatives(&b, budget), r.addWorkflows(&b, budget)); err != nil || holding > 0 {
		return b, err
	}
	b.Conversations, b.Commits, err = r.Journal.CountCaptured(here)
	return b, err
}

// Lists is like Brief, for only the four lists, and for a reader who is in no folder and no client.
func (r *Reader) Lists(budget int) (lists []List, err error) {
	for _, role := range []store.Role{store.Rule, store.Decision, store.Question, store.DeadEnd} {
		list, err := r.briefList(r.Scope.Here.ID, role, budget, view{whole: true})
		if err != nil {
			return nil, err
		}
		lists = append(lists, list)
	}
	return lists, nil
}

// A view says what a list leaves out, and what it puts first.
type view struct {
	whole bool    // it has the rules that are confined to other files, and those that the client loads
	near  []int64 // unless this is nil, these entries come first, and then those that name no file
}

// bearingOn returns the numbers of the entries that name a folder, something in it or one above it, and of the rules that cover it. It is not nil.
func (r *Reader) bearingOn(folder string) ([]int64, error) {
	w := r.Scope.Workspace(r.Journal, []store.ID{r.Scope.Here.ID}, "")
	naming, err := w.NamingNow(w.Place.Dir)
	covering, rulesErr := r.confinedRules([]string{folder}, rulesFile.Covers)
	return append(append([]int64{}, naming...), covering...), cmp.Or(err, rulesErr)
}

// briefEntries returns the entries within f that could fit in budget characters, and takes those that no brief here shows off list.Total.
func (r *Reader) briefEntries(f store.Filter, budget int, v view, list *List) (entries []*store.Entry, err error) {
	start, firstPage := r.startFolder(), budget/(leastLine+leastGist)+1
	seen := map[int64]bool{}
	take := func(e *store.Entry) bool {
		if seen[e.Seq] || budget <= 0 {
			return budget > 0
		}
		seen[e.Seq] = true
		from := r.rulesFileOf(e)
		switch {
		case entry.KindOf(e.Kind).Captured, from.loaded && !v.whole:
			list.Total--
		case !from.Covers(start) && !v.whole:
			list.Total--
			list.Elsewhere++
		default:
			entries, list.Scopes[e.Seq] = append(entries, e), from.Scope()
			budget -= leastLine + plain.Len(entry.Gist(e, leastGist))
		}
		return budget > 0
	}
	if v.near != nil {
		_, nearErr := r.eachLatest(scope.Among(f, v.near), firstPage, take)
		searched := 0
		_, err := r.eachLatest(f, firstPage, func(e *store.Entry) bool {
			searched++
			return searched < searchedForGeneral && (len(e.Files) > 0 && e.Document() == "" || take(e))
		})
		if err := cmp.Or(nearErr, err); err != nil {
			return nil, err
		}
	}
	copies, err := r.eachLatest(f, firstPage, take)
	list.Total -= copies
	return entries, err
}

func (r *Reader) briefList(project store.ID, role store.Role, budget int, v view) (list List, err error) {
	list.Scopes = map[int64]string{}
	list.Total, err = r.Journal.CountHolding(project, role)
	if list.Total == 0 {
		return list, err
	}
	f := share.InConversation(project)
	f.Holds = role
	entries, err := r.briefEntries(f, budget, v, &list)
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
	list.Total = max(list.Total-read, 0) + len(entries)
	for i, e := range entries {
		m, err := r.withEnding(e)
		if err != nil {
			return list, err
		}
		list.Latest = append(list.Latest, Reminder{Precedent: m})
		if role == store.Decision {
			list.Latest[i].Later = r.laterOnSubject(e, entries[:min(len(entries), comparedDecisions)])
		}
	}
	return list, nil
}

// laterOnSubject returns the number of the first of the decisions that came after e and has its subject, or 0.
func (r *Reader) laterOnSubject(e *store.Entry, decisions []*store.Entry) int64 {
	for _, d := range decisions {
		if store.ByTime(d, e) > 0 && !entry.Weighed(d) && !sameThought(d, e) && !linked(e, d) && subject.Same(r.subjectOf(e), r.subjectOf(d)) {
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
	rules, err := r.Journal.CountHolding(r.Scope.Here.ID, store.Rule) // with those that the brief leaves out
	if err != nil {
		return err
	}
	if b.Decisions.Total+rules == 0 {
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

package recall

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/subject"
	"github.com/thinklog/thinklog/engine/internal/trace"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

const (
	briefWorkflows = 3
	briefDecisions = 30 // are read; the reply shows as many as fit
)

// Brief is where the caller's project stands.
type Brief struct {
	Project   string
	Open      []trace.Workflow
	MoreOpen  bool
	Decisions []BriefDecision // latest first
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
	if b.Decisions, err = r.briefDecisions(here); err != nil {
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

func (r *Reader) briefDecisions(here store.Filter) (list []BriefDecision, err error) {
	here.Decisions, here.Newest, here.Limit = true, true, briefDecisions
	latest, err := r.Journal.Entries(here)
	seen := map[int64]bool{}
	for i := range latest {
		d, digest := BriefDecision{Entry: &latest[i]}, store.Digest(latest[i].Thought)
		if newer, err := r.SupersededBy(d.Entry); err != nil {
			return nil, err
		} else if len(newer) > 0 || seen[digest] {
			continue
		}
		if i := slices.IndexFunc(list, func(later BriefDecision) bool { return subject.Same(r.subjectOf(d.Entry), r.subjectOf(later.Entry)) }); i >= 0 {
			d.Later = list[i].Seq
		}
		seen[digest], list = true, append(list, d)
	}
	return list, err
}

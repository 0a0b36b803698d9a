package viewer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store"
)

const (
	briefRows   = 5 // of each kind
	projectDays = 91
)

// namedProject returns the project that the path names, in any letter case.
func (v *viewer) namedProject(r request) (engine.Project, error) {
	projects, err := v.engine.Projects(r.Context(), r.caller)
	if err != nil {
		return engine.Project{}, err
	}
	i := slices.IndexFunc(projects, func(p engine.Project) bool { return strings.EqualFold(p.Name, r.name()) })
	if i < 0 {
		return engine.Project{}, engine.ErrNotFound
	}
	return projects[i], nil
}

// holdingTitles names the lists of what holds as each role.
var holdingTitles = map[store.Role]string{store.Rule: "Rules", store.Decision: "Current decisions", store.DeadEnd: "Dead ends", store.Question: "Open questions"}

// briefSection is one kind of thought in a project's brief.
type briefSection struct {
	Role       store.Role // "" for the pinned ones
	All, AllOf string     // the address and the name of a longer list, which also has those that no longer hold
	Title      string
	Rows       []row
	More       int // that hold, and have no row
}

// brief is where a project stands. It is made of what an agent is told when a conversation starts.
type brief struct {
	Sections []briefSection
	Work     []workSection
}

type workSection struct {
	Title, Status string
	Rows          []engine.Workflow
	Total         int
}

func (v *viewer) brief(r request, project string) (b brief, err error) {
	there := r.caller
	there.Project = project
	pinned, lists, err := v.engine.BriefLists(r.Context(), there, briefRows)
	if err != nil {
		return b, err
	}
	lists[""] = pinned
	for _, s := range []briefSection{
		{},
		{Role: store.Rule, All: searchURL("project", project, "tag", "rule"), AllOf: "All rules"},
		{Role: store.Decision, All: projectURL(project) + "/decisions", AllOf: "Decision log"},
		{Role: store.DeadEnd, All: searchURL("project", project, "q", "dead ends"), AllOf: "Search for more"},
		{Role: store.Question, All: searchURL("project", project, "tag", "question"), AllOf: "All questions"},
	} {
		list := lists[s.Role]
		s.Title, s.More = cmp.Or(holdingTitles[s.Role], "Pinned"), list.Total-len(list.Latest)
		for _, hit := range list.Latest {
			s.Rows = append(s.Rows, rowOf(hit))
		}
		if list.Total > 0 {
			b.Sections = append(b.Sections, s)
		}
	}
	for _, s := range []workSection{{Title: "Open workflows", Status: "open"}, {Title: "Blocked workflows", Status: "blocked"}} {
		q := engine.WorkflowQuery{Filter: engine.Filter{Project: project}, Status: s.Status}
		if s.Rows, s.Total, err = v.engine.ListWorkflows(r.Context(), r.caller, q, 0, recentRows/2); err != nil {
			return b, err
		}
		if s.Total > 0 {
			b.Work = append(b.Work, s)
		}
	}
	return b, nil
}

type projectPage struct {
	tile
	tending
	Stats   engine.Stats
	Spoke   chart
	Brief   brief
	Exports []download
	Recent  recent
}

func (v *viewer) project(r request) (page, error) {
	project, err := v.namedProject(r)
	if err != nil {
		return nil, err
	}
	p := projectPage{tile: tile{Project: project}, tending: r.tending()}
	if p.Brief, err = v.brief(r, project.Name); err != nil {
		return nil, err
	}
	if p.Activity, err = v.activity(r, project, projectDays); err != nil {
		return nil, err
	}
	if p.Stats, err = v.engine.Stats(r.Context(), r.caller, engine.Filter{Project: project.Name}); err != nil {
		return nil, err
	}
	p.Spoke = hooksChart(p.Stats)
	if p.Exports, err = v.downloads(r, "project", project.Name); err == nil {
		p.Recent, err = v.recent(r, project.Name)
	}
	return p, err
}

type decisionsPage struct {
	Project engine.Project
	Exports []download
	Log     []row
	Pager   pager
}

func (v *viewer) decisions(r request) (_ page, err error) {
	var p decisionsPage
	if p.Project, err = v.namedProject(r); err != nil {
		return nil, err
	}
	if p.Exports, err = v.downloads(r, "project", p.Project.Name); err == nil {
		q := engine.EntryQuery{Filter: engine.Filter{Project: p.Project.Name}, DecisionsOnly: true}
		p.Log, p.Pager, err = paged(r, rowsPerPage, "decision", v.entryRows(r, q))
	}
	return p, err
}

// holdingPage lists all that holds in a project as one role.
type holdingPage struct {
	Project engine.Project
	Heading string
	Rows    []row
	Pager   pager
}

func (v *viewer) holding(r request) (_ page, err error) {
	role := store.Role(r.PathValue("role"))
	p := holdingPage{Heading: holdingTitles[role]}
	if p.Heading == "" {
		return nil, engine.ErrNotFound
	}
	if p.Project, err = v.namedProject(r); err != nil {
		return nil, err
	}
	q := engine.EntryQuery{Filter: engine.Filter{Project: p.Project.Name}, Holds: role}
	p.Rows, p.Pager, err = paged(r, rowsPerPage, "thought", v.entryRows(r, q))
	return p, err
}

package viewer

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine"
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

// briefSection is one kind of thought in a project's brief.
type briefSection struct {
	Title      string
	Rows       []row
	All, AllOf string // the address and the name of a longer list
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
	parts, err := v.engine.BriefParts(r.Context(), there)
	if err != nil {
		return b, err
	}
	add := func(hits []engine.Hit, s briefSection) {
		for _, hit := range hits[:min(len(hits), briefRows)] {
			s.Rows = append(s.Rows, rowOf(hit))
		}
		if len(hits) > 0 {
			b.Sections = append(b.Sections, s)
		}
	}
	add(parts.Rules, briefSection{Title: "Rules", All: searchURL("project", project, "tag", "rule"), AllOf: "All rules"})
	add(parts.Decisions, briefSection{Title: "Current decisions", All: projectURL(project) + "/decisions", AllOf: "Decision log"})
	add(parts.DeadEnds, briefSection{Title: "Dead ends", All: searchURL("project", project, "q", "dead ends"), AllOf: "Search for more"})
	add(parts.Questions, briefSection{Title: "Open questions", All: searchURL("project", project, "tag", "question"), AllOf: "All questions"})
	for _, s := range []workSection{{Title: "Open workflows", Status: "open"}, {Title: "Blocked workflows", Status: "blocked"}} {
		if s.Rows, s.Total, err = v.engine.ListWorkflows(r.Context(), r.caller, engine.WorkflowQuery{Filter: engine.Filter{Project: project}, Status: s.Status}, 0, recentRows/2); err != nil {
			return b, err
		} else if s.Total > 0 {
			b.Work = append(b.Work, s)
		}
	}
	return b, nil
}

type projectPage struct {
	tile
	Brief   brief
	Exports []download
	Recent  recent
}

func (p projectPage) Title() string { return p.Name }

func (v *viewer) project(r request) (page, error) {
	project, err := v.namedProject(r)
	if err != nil {
		return nil, err
	}
	p := projectPage{tile: tile{Project: project}}
	if p.Brief, err = v.brief(r, project.Name); err != nil {
		return nil, err
	}
	if p.Activity, err = v.activity(r, project, projectDays); err != nil {
		return nil, err
	}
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

func (p decisionsPage) Title() string { return "Decisions of " + p.Project.Name }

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

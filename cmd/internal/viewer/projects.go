package viewer

import (
	"github.com/thinklog/thinklog/engine"
)

const (
	overviewProjects = 6
	recentRows       = 6 // of workflows or sessions, where a page shows several kinds
	projectsPerPage  = 18
	tileDays         = 42
)

// tile is a project with its activity.
type tile struct {
	engine.Project
	Activity chart
}

func (v *viewer) tiles(r request, projects []engine.Project) (tiles []tile, err error) {
	tiles = make([]tile, len(projects))
	for i := 0; i < len(projects) && err == nil; i++ {
		tiles[i].Project = projects[i]
		tiles[i].Activity, err = v.activity(r, projects[i], tileDays)
	}
	return tiles, err
}

// recent is the latest workflows and sessions of a project, or for "", of all.
type recent struct {
	Project   string
	Workflows []engine.Workflow
	Sessions  []engine.Session
}

func (v *viewer) recent(r request, project string) (latest recent, err error) {
	latest.Project = project
	f := engine.Filter{Project: project}
	if latest.Workflows, _, err = v.engine.ListWorkflows(r.Context(), r.caller, engine.WorkflowQuery{Filter: f}, 0, recentRows); err == nil {
		latest.Sessions, _, err = v.engine.ListSessions(r.Context(), r.caller, f, 0, recentRows)
	}
	return latest, err
}

type overviewPage struct {
	Projects, Sessions, Entries, Decisions int
	Tiles                                  []tile
	Recent                                 recent
}

func (v *viewer) overview(r request) (page, error) {
	projects, err := v.engine.Projects(r.Context(), r.caller)
	if err != nil {
		return nil, err
	}
	p := overviewPage{Projects: len(projects)}
	for _, project := range projects {
		p.Entries += project.Entries
		p.Decisions += project.Decisions
		p.Sessions += project.Sessions
	}
	if p.Tiles, err = v.tiles(r, projects[:min(len(projects), overviewProjects)]); err == nil {
		p.Recent, err = v.recent(r, "")
	}
	return p, err
}

type projectsPage struct {
	Tiles []tile
	Pager pager
}

func (v *viewer) projects(r request) (page, error) {
	projects, err := v.engine.Projects(r.Context(), r.caller)
	if err != nil {
		return nil, err
	}
	var p projectsPage
	if projects, p.Pager, err = paged(r, projectsPerPage, "project", partOf(projects)); err == nil {
		p.Tiles, err = v.tiles(r, projects)
	}
	return p, err
}

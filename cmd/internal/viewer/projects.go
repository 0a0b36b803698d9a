package viewer

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine"
)

const (
	overviewProjects = 6
	recentRows       = 6 // of workflows, sessions or decisions, where a page shows several kinds
	projectsPerPage  = 18
	decisionsPerPage = 40
	lastPage         = 100_000 // keeps offsets from overflowing
	tileDays         = 42
	projectDays      = 91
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
	if latest.Workflows, err = v.engine.Workflows(r.Context(), r.caller, f, recentRows); err == nil {
		latest.Sessions, err = v.engine.Sessions(r.Context(), r.caller, f, recentRows)
	}
	return latest, err
}

type overviewPage struct {
	Projects, Entries, Decisions int
	Tiles                        []tile
	Recent                       recent
}

func (overviewPage) Title() string { return "Overview" }

func (v *viewer) overview(r request) (page, error) {
	projects, err := v.engine.Projects(r.Context(), r.caller)
	if err != nil {
		return nil, err
	}
	p := overviewPage{Projects: len(projects)}
	for _, project := range projects {
		p.Entries += project.Entries
		p.Decisions += project.Decisions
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

func (projectsPage) Title() string { return "Projects" }

func (v *viewer) projects(r request) (page, error) {
	n, err := r.pageNumber(lastPage)
	if err != nil {
		return nil, err
	}
	projects, err := v.engine.Projects(r.Context(), r.caller)
	if err != nil {
		return nil, err
	}
	projects, more := pageOf(projects, n, projectsPerPage)
	tiles, err := v.tiles(r, projects)
	return projectsPage{tiles, numberedPager(r, n, more)}, err
}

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

type projectPage struct {
	tile
	Exports []download
	Latest  []engine.Decision
	Recent  recent
}

func (p projectPage) Title() string { return p.Name }

func (v *viewer) project(r request) (page, error) {
	project, err := v.namedProject(r)
	if err != nil {
		return nil, err
	}
	p := projectPage{tile: tile{Project: project}, Exports: projectDownloads(project.Name)}
	if p.Activity, err = v.activity(r, project, projectDays); err != nil {
		return nil, err
	}
	if p.Latest, err = v.engine.Decisions(r.Context(), r.caller, engine.Filter{Project: project.Name}, 0, recentRows/2); err == nil {
		p.Recent, err = v.recent(r, project.Name)
	}
	return p, err
}

type decisionsPage struct {
	Project engine.Project
	Exports []download
	Log     []engine.Decision
	Pager   pager
}

func (p decisionsPage) Title() string { return "Decisions of " + p.Project.Name }

func (v *viewer) decisions(r request) (page, error) {
	n, err := r.pageNumber(lastPage)
	if err != nil {
		return nil, err
	}
	project, err := v.namedProject(r)
	if err != nil {
		return nil, err
	}
	log, err := v.engine.Decisions(r.Context(), r.caller, engine.Filter{Project: project.Name}, (n-1)*decisionsPerPage, decisionsPerPage+1)
	log, more := pageOf(log, 1, decisionsPerPage)
	return decisionsPage{project, projectDownloads(project.Name), log, numberedPager(r, n, more)}, err
}

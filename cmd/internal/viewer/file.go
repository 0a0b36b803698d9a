package viewer

import (
	"net/url"
	"slices"

	"github.com/thinklog/thinklog/engine"
)

// fileURL keeps the path in the query, where a browser leaves its dots and slashes alone.
func fileURL(project, file string) string {
	return projectURL(project) + "/file?" + url.Values{"path": {file}}.Encode()
}

type filePage struct {
	Project, Path string
	Results       []result
	Naming        int // how many thoughts name it, if there are more than Results
}

func (v *viewer) file(r request) (page, error) {
	project, err := v.namedProject(r)
	if err != nil {
		return nil, err
	}
	p := filePage{Project: project.Name, Path: r.param("path")}
	f := engine.Filter{Project: p.Project, File: p.Path}
	found, err := v.engine.Why(r.Context(), r.caller, f, hitsPerPage)
	p.Results = results(found.Hits)
	if found.More && err == nil {
		_, p.Naming, err = v.engine.ListEntries(r.Context(), r.caller, engine.EntryQuery{Filter: f, ReasoningOnly: true}, 0, 1)
	}
	return p, err
}

// filesOf returns the files that an entry was given, and then the others that its text names. For a turn or a commit, it is only those that it changed.
func filesOf(e engine.Entry) []string {
	files := slices.Clone(e.Files)
	if e.Kind == "turn" || e.Kind == "commit" {
		return files
	}
	for _, file := range e.FilesInText {
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

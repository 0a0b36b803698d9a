package ingest

import (
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

// importedSession holds the imported thoughts that name none.
const importedSession = "imported"

// merger gives lines their projects and sessions in this journal, within one transaction.
type merger struct {
	*write.Writer
	projects map[store.Project]store.ID // by what the file says
	sessions map[[2]string]store.ID     // by name and author
}

func newMerger(w *write.Writer) *merger {
	return &merger{w, map[store.Project]store.ID{}, map[[2]string]store.ID{}}
}

func (m *merger) add(l *line) (err error) {
	e := l.Entry
	var known store.Workflow
	if !e.Workflow.IsZero() {
		if known, err = m.Tx.Workflow(e.Workflow); err != nil {
			return err
		}
	}
	if e.Project = known.Project; known.Seq == 0 { // a workflow has one project
		if e.Project, err = m.projectOf(store.Project{ID: l.Project, Name: l.ProjectName}, l.remote); err != nil {
			return err
		}
	}
	if m.Scope.Host.Confined {
		if err := m.ensureOwnProject(); err != nil {
			return err
		}
	}
	if !m.Scope.Sees(e.Project) {
		return problem.Denied("this engine is confined to one project, and the file has entries of another")
	}
	return m.addTo(e.Project, &e)
}

func (m *merger) addTo(project store.ID, e *store.Entry) (err error) {
	if entry.KindOf(e.Kind).InSession {
		if !e.Blank && e.SessionName == "" {
			e.SessionName = importedSession
		}
		if e.Session.IsZero() {
			if e.Session, err = m.sessionOf(e.SessionName, e.Author); err != nil {
				return err
			}
		}
	}
	e.Project, e.Appended = project, m.Appended
	return m.Tx.Append(e)
}

// projectOf finds a project by its id, or else by its remote, or else by its name. A new one keeps all three.
func (m *merger) projectOf(said store.Project, remote string) (id store.ID, err error) {
	if id, ok := m.projects[said]; ok {
		return id, nil
	}
	defer func(said store.Project) { m.projects[said] = id }(said)
	if !said.ID.IsZero() {
		if said.ID, err = m.Tx.MergedInto(said.ID); err != nil {
			return id, err
		}
		// An id without a name is that of a project which was erased.
		if p, err := m.Tx.Project(said.ID); err != nil || !p.ID.IsZero() || said.Name == "" {
			return said.ID, err
		}
	}
	if said.Name == "" {
		err := m.ensureOwnProject()
		return m.Scope.Here.ID, err
	}
	if remote != "" && !project.IsPath(remote) {
		return project.AtRemote(m.Tx, remote, said)
	}
	place := m.Scope.Host.Locate(said.Name)
	p, err := project.Find(m.Tx.Reader, place)
	if err != nil {
		return id, err
	}
	if p.ID.IsZero() && !said.ID.IsZero() && place.Root == "" {
		return said.ID, m.Tx.AddProject(store.Project{ID: said.ID, Name: place.Name})
	}
	p, err = project.Register(m.Tx, place, p)
	return p.ID, err
}

// ensureOwnProject looks for the caller's project again, since an earlier line may have named it, and so created it.
func (m *merger) ensureOwnProject() error {
	here, err := project.Find(m.Tx.Reader, m.Scope.Location.Place)
	if err != nil {
		return err
	}
	m.Scope = m.Scope.In(here)
	return m.EnsureProject()
}

func (m *merger) sessionOf(name, author string) (store.ID, error) {
	key := [2]string{name, author}
	if id, ok := m.sessions[key]; ok {
		return id, nil
	}
	m.sessions[key] = store.NewID()
	if name == "" {
		return m.sessions[key], nil
	}
	found, err := m.Tx.Sessions(store.SessionFilter{Name: name, Author: &author, Limit: 1})
	if len(found) > 0 {
		m.sessions[key] = found[0].ID
	}
	return m.sessions[key], err
}

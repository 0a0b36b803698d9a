package engine

import (
	"cmp"

	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// importedSession holds the imported thoughts that name none.
const importedSession = "imported"

// merger gives lines their projects and sessions in this journal, within one transaction.
type merger struct {
	*writer
	projects map[store.Project]store.ID // by what the file says
	sessions map[[2]string]store.ID     // by name and author
}

func newMerger(w *writer) *merger {
	return &merger{w, map[store.Project]store.ID{}, map[[2]string]store.ID{}}
}

func (m *merger) add(l *line) (err error) {
	e := l.Entry
	var known store.Workflow
	if !e.Workflow.IsZero() {
		if known, err = m.r.Workflow(e.Workflow); err != nil {
			return err
		}
	}
	if e.Project = known.Project; known.Seq == 0 { // a workflow has one project
		if e.Project, err = m.projectOf(store.Project{ID: l.Project, Name: l.ProjectName}, l.remote); err != nil {
			return err
		}
	}
	if e.Kind != store.Erasure && !e.Blank && e.SessionName == "" {
		e.SessionName = importedSession
	}
	if e.Kind != store.Erasure && e.Session.IsZero() {
		if e.Session, err = m.sessionOf(e.SessionName, e.Author); err != nil {
			return err
		}
	}
	e.Appended = m.now
	return m.tx.Append(&e)
}

// projectOf finds a project by its id, or else by its remote, or else by its name. A new one keeps all three.
func (m *merger) projectOf(said store.Project, remote string) (id store.ID, err error) {
	if id, ok := m.projects[said]; ok {
		return id, nil
	}
	defer func() { m.projects[said] = id }()
	if !said.ID.IsZero() {
		if p, err := m.r.Project(said.ID); err != nil || !p.ID.IsZero() || said.Name == "" { // erased with its name
			return said.ID, err
		}
	}
	if said.Name == "" {
		// An earlier line may have named the caller's project, and so created it.
		if m.here, err = findProject(m.r, m.place); err == nil {
			err = m.settle()
		}
		return m.here.ID, err
	}
	if remote != "" && !project.IsPath(remote) {
		return m.projectAt(remote, said)
	}
	place := m.engine.locate(said.Name)
	p, err := findProject(m.r, place)
	if err != nil {
		return id, err
	}
	if p.ID.IsZero() && !said.ID.IsZero() && place.Root == "" {
		return said.ID, m.tx.AddProject(store.Project{ID: said.ID, Name: place.Name})
	}
	p, err = registerProject(m.tx, place, p)
	return p.ID, err
}

func (m *merger) projectAt(remote string, said store.Project) (store.ID, error) {
	if keys, err := m.r.ProjectsWithKey(remoteKey + remote); err != nil {
		return store.ID{}, err
	} else if len(keys) > 0 {
		return keys[0].Project, nil
	}
	p, err := m.r.ProjectNamed(said.Name)
	if err != nil {
		return p.ID, err
	}
	// A project of that name with another remote is another codebase.
	other, err := remoteOf(m.r, p.ID)
	if err == nil && (p.ID.IsZero() || other != "") {
		p, err = addProject(m.tx, cmp.Or(said.ID, store.NewID()), []string{said.Name})
	}
	if err != nil {
		return p.ID, err
	}
	return p.ID, m.tx.SetProjectKeys(p.ID, "", []string{remoteKey + remote})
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
	found, err := m.r.Sessions(store.SessionFilter{Name: name, Author: &author, Limit: 1})
	if len(found) > 0 {
		m.sessions[key] = found[0].ID
	}
	return m.sessions[key], err
}

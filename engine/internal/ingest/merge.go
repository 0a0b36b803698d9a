package ingest

import (
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

// importedSession holds the imported thoughts that name none.
const importedSession = "imported"

// merger is a batch of lines. It gives them their projects and sessions in this journal.
type merger struct {
	*batch
	*write.Writer
	projects map[projectLookup]store.Project
	sessions map[[2]string]store.ID // by name and author
}

// projectLookup is the arguments of a call of projectOf.
type projectLookup struct {
	projectKey
	create bool
}

// projectKey is what the lines of one project have in common.
type projectKey struct {
	store.Project
	remote       string
	ofRepository bool
}

func (l *line) projectKey() projectKey {
	return projectKey{store.Project{ID: l.Project, Name: l.ProjectName}, l.remote, l.ofRepository}
}

func (b *batch) newMerger(c scope.Caller, at scope.Location) (*merger, error) {
	w, err := b.writer(c, at, b.Now())
	return &merger{b, w, map[projectLookup]store.Project{}, map[[2]string]store.ID{}}, err
}

// projectOfWorkflow returns that of a line's workflow, since a workflow has one project. It is zero if the journal has no such workflow.
func (m *merger) projectOfWorkflow(l *line) (store.ID, error) {
	if l.Workflow.IsZero() {
		return store.ID{}, nil
	}
	w, err := m.r.Workflow(l.Workflow)
	return w.Project, err
}

// addLine adds a line of a file.
func (m *merger) addLine(l *line) (err error) {
	e := l.Entry
	e.Project, err = m.projectOfWorkflow(l)
	if err == nil && e.Project.IsZero() {
		var p store.Project
		p, err = m.projectOf(l, true)
		e.Project = p.ID
	}
	if err != nil {
		return err
	}
	if m.Scope.Host.Confined {
		if err := m.ensureOwnProject(); err != nil {
			return err
		}
	}
	if !m.Scope.Sees(e.Project) {
		return problem.Denied("this engine is confined to one project, and the file has entries of another")
	}
	if l.Project.IsZero() && l.ProjectName == "" && e.Project == m.Scope.Here.ID {
		e.WorkingCopy = m.Scope.WorkingCopy
	}
	return m.addTo(e.Project, &e)
}

func (m *merger) addTo(project store.ID, e *store.Entry) (err error) {
	if entry.KindOf(e.Kind).InSession {
		if !e.Blank && e.SessionName == "" {
			e.SessionName = importedSession
		}
		if e.Session.IsZero() {
			if e.Session, err = m.sessionOf(e.SessionName, e.Writer()); err != nil {
				return err
			}
		}
	}
	if e.Copied {
		own, err := m.Tx.WroteHere(e.UID)
		if err != nil {
			return err
		}
		e.Copied = !own
	}
	for _, uid := range e.Linked(store.LinkFrom) { // cues must not outlive their thought
		thought, err := m.entryOf(uid)
		if err != nil {
			return err
		}
		if thought.Erased {
			e.Cues = nil
		}
	}
	e.Project, e.Appended = project, m.Appended
	return m.Tx.Append(e)
}

// projectOf returns the project that a line of a file belongs to. If the journal lacks that, it creates it or else returns only its name.
func (m *merger) projectOf(l *line, create bool) (p store.Project, err error) {
	if known, ok := m.projects[projectLookup{l.projectKey(), create}]; ok {
		return known, nil
	}
	place := m.Scope.Location.Place
	switch {
	case l.isOfAnotherJournal():
		place.Name = l.origin().Name
		p, err = project.Match(m.r, l.origin(), false)
		if create && err == nil {
			p.ID, err = m.join(l.origin(), p, false)
		}
	case l.ProjectName == "":
		if create {
			err = m.ensureOwnProject()
		}
		p = m.Scope.Here
	case create:
		var registered project.Registered
		registered, err = project.Ensure(m.Tx, m.Scope.Host.Locate(l.ProjectName))
		p = registered.Project
	default:
		place = m.Scope.Host.Locate(l.ProjectName)
		p, err = project.Find(m.r, place)
	}
	if p.ID.IsZero() {
		return store.Project{Name: place.Name}, err
	}
	m.projects[projectLookup{l.projectKey(), create}] = p
	return p, err
}

// isOfAnotherJournal reports whether a line describes its project as an export does. Otherwise the user has named one, or none.
func (l *line) isOfAnotherJournal() bool {
	return !l.Project.IsZero() || l.ProjectName != "" && l.origin().Remote != ""
}

// join records that another journal's project is the one that was found here, or if that is zero, creates it.
func (m *merger) join(o project.Origin, found store.Project, trustName bool) (store.ID, error) {
	switch {
	case !found.ID.IsZero():
		if err := project.Learn(m.Tx, found.ID, o); err != nil {
			return found.ID, err
		}
		return found.ID, project.Pair(m.Tx, o.ID, found.ID)
	case o.Name == "": // it was erased
		return m.Tx.MergedInto(o.ID)
	}
	p, err := project.Adopt(m.Tx, o, trustName)
	if err == nil && p.Name != o.Name {
		m.warn("%s", project.ApartNote(p.Name, o.Name))
	}
	return p.ID, err
}

// ensureOwnProject looks for the caller's project again, since an earlier line may have named it, and so created it.
func (m *merger) ensureOwnProject() error {
	here, err := project.Look(m.Tx.Reader, m.Scope.Location.Place)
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

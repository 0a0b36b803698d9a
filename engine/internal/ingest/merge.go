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
	warn     func(format string, args ...any)
	projects map[projectKey]store.ID
	known    map[projectKey]store.Project // see knownProject
	sessions map[[2]string]store.ID       // by name and author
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

func (b *batch) newMerger(w *write.Writer) *merger {
	return &merger{w, b.warn, map[projectKey]store.ID{}, map[projectKey]store.Project{}, map[[2]string]store.ID{}}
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
		if e.Project, err = m.projectOf(l); err != nil {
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
			if e.Session, err = m.sessionOf(e.SessionName, e.Author); err != nil {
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
	e.Project, e.Appended = project, m.Appended
	return m.Tx.Append(e)
}

// knownProject returns the project that a line of a file belongs to. If the journal lacks that, it has only a name. It writes nothing.
func (m *merger) knownProject(r *store.Reader, l *line) (p store.Project, err error) {
	if p, ok := m.known[l.projectKey()]; ok {
		return p, nil
	}
	name := m.Scope.Location.Name
	switch {
	case l.isOfAnotherJournal():
		name = l.origin().Name
		p, err = project.Match(r, l.origin(), false)
	case l.ProjectName == "":
		p = m.Scope.Here
	default:
		place := m.Scope.Host.Locate(l.ProjectName)
		name = place.Name
		p, err = project.Find(r, place)
	}
	if p.ID.IsZero() {
		return store.Project{Name: name}, err
	}
	m.known[l.projectKey()] = p
	return p, err
}

// isOfAnotherJournal reports whether a line describes its project as an export does. Otherwise the user has named one, or none.
func (l *line) isOfAnotherJournal() bool {
	return !l.Project.IsZero() || l.ProjectName != "" && l.origin().Remote != ""
}

// projectOf finds or creates the project of a line of a file.
func (m *merger) projectOf(l *line) (id store.ID, err error) {
	if id, ok := m.projects[l.projectKey()]; ok {
		return id, nil
	}
	defer func() { m.projects[l.projectKey()] = id }()
	switch {
	case l.isOfAnotherJournal():
		found, err := project.Match(m.Tx.Reader, l.origin(), false)
		if err != nil {
			return id, err
		}
		return m.join(l.origin(), found, false)
	case l.ProjectName == "":
		err = m.ensureOwnProject()
		return m.Scope.Here.ID, err
	}
	p, err := project.Ensure(m.Tx, m.Scope.Host.Locate(l.ProjectName))
	return p.ID, err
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

package store

import (
	"slices"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// Project is a codebase. Projects are kept outside the log, and entries hold only their ids.
type Project struct {
	ID   ID     `json:"-"`
	Name string `json:"project"`
}

// ProjectCount is a project with the counts of what it holds.
type ProjectCount struct {
	Project
	Entries   int       `json:"entries"` // other than turns and commits
	Turns     int       `json:"turns"`
	Commits   int       `json:"commits"`
	Decisions int       `json:"decisions"`
	Sessions  int       `json:"sessions"`
	Workflows int       `json:"workflows"`
	Private   bool      `json:"private,omitempty"` // the engine sets it
	Time      time.Time `json:"time,omitzero"`     // of its latest entry
}

func scanProject(row conn.Row) (p Project, err error) {
	err = row.Scan(&p.ID, &p.Name)
	return p, err
}

// Project returns the project with this id, or the one that it was merged into, or the zero Project.
func (r *Reader) Project(id ID) (Project, error) {
	p, err := scanProject(r.c.Row("SELECT id, name FROM project_names WHERE id = coalesce((SELECT project FROM project_merges WHERE merged = ?1), ?1)", id))
	return p, conn.Optional(err)
}

// ProjectNamed returns the project of this name in any letter case, or the zero Project.
func (r *Reader) ProjectNamed(name string) (Project, error) {
	p, err := scanProject(r.c.Row("SELECT id, name FROM project_names WHERE folded = ?", fold(name)))
	return p, conn.Optional(err)
}

// AllProjects returns every project. Unlike Projects, it counts nothing.
func (r *Reader) AllProjects() ([]Project, error) {
	return conn.Collect(r.c, scanProject, "SELECT id, name FROM project_names ORDER BY id")
}

// Projects returns the projects with these ids, or all for nil, the most recently active first.
func (r *Reader) Projects(ids []ID) ([]ProjectCount, error) {
	var c clause
	c.in("p.id", ids)
	where, args := c.finish("s.last DESC NULLS LAST, p.folded", 0)
	return conn.Collect(r.c, func(row conn.Row) (p ProjectCount, err error) {
		err = row.Scan(&p.ID, &p.Name, &p.Entries, &p.Sessions, micros{&p.Time}, &p.Decisions, &p.Workflows, &p.Turns, &p.Commits)
		if p.Entries == 0 {
			p.Time = time.Time{}
		}
		p.Entries -= p.Turns + p.Commits
		return p, err
	}, `SELECT p.id, p.name, coalesce(s.entries, 0), coalesce(s.sessions, 0), coalesce(s.last, 0),
		(SELECT count(*) FROM entries INDEXED BY decisions WHERE decision AND project = p.id),
		(SELECT count(*) FROM workflows WHERE project = p.id),
		(SELECT count(*) FROM entries WHERE kind = 'turn' AND project = p.id),
		(SELECT count(*) FROM entries WHERE kind = 'commit' AND project = p.id)
		FROM project_names p LEFT JOIN (
			SELECT project, CAST(sum(entries) AS BIGINT) AS entries, count(*) AS sessions, max(last_time) AS last FROM sessions GROUP BY project
		) s ON s.project = p.id`+where, args...)
}

// ProjectNames returns the names of the Projects. It reads one entry of each.
func (r *Reader) ProjectNames(ids []ID) ([]string, error) {
	// BETWEEN keeps PostgreSQL to this index, as in FirstTime.
	const latest = "(SELECT time FROM entries INDEXED BY entries_by_project WHERE project BETWEEN p.id AND p.id ORDER BY project DESC, time DESC LIMIT 1)"
	var c clause
	c.in("p.id", ids)
	where, args := c.finish(latest+" DESC NULLS LAST, p.folded", 0)
	return conn.Collect(r.c, conn.Value[string], "SELECT p.name FROM project_names p"+where, args...)
}

// ProjectsWithKey returns the projects that have a key. A key is something that a project is recognised by, such as its remote.
func (r *Reader) ProjectsWithKey(key string) ([]ID, error) {
	return conn.Collect(r.c, conn.Value[ID], "SELECT project FROM project_keys WHERE key = ? ORDER BY project", key)
}

// KeysOfProject returns a project's keys, in order.
func (r *Reader) KeysOfProject(id ID) ([]string, error) {
	return conn.Collect(r.c, conn.Value[string], "SELECT key FROM project_keys WHERE project = ? ORDER BY key", id)
}

// AddProject registers p, whose id and name must be new.
func (tx *Tx) AddProject(p Project) error {
	if err := tx.c.Exec("INSERT INTO project_names VALUES (?,?,?)", p.ID, p.Name, fold(p.Name)); err != nil {
		return err
	}
	return tx.inheritPrivacy(p)
}

// RenameProject gives the project p.ID the name p.Name, which no other may have.
func (tx *Tx) RenameProject(p Project) error {
	return tx.c.Exec("UPDATE project_names SET name = ?, folded = ? WHERE id = ?", p.Name, fold(p.Name), p.ID)
}

// AddProjectKeys gives a project those of the keys that it lacks.
func (tx *Tx) AddProjectKeys(project ID, keys ...string) error {
	for _, key := range keys {
		if err := tx.c.Exec("INSERT INTO project_keys VALUES (?,?) ON CONFLICT DO NOTHING", key, project); err != nil {
			return err
		}
	}
	return nil
}

// RemoveProjectKey takes a key from a project.
func (tx *Tx) RemoveProjectKey(project ID, key string) error {
	return tx.c.Exec("DELETE FROM project_keys WHERE key = ? AND project = ?", key, project)
}

// RemoveProject forgets a project's name, folders and remotes. Copies of them stay on disk until Scrub.
func (tx *Tx) RemoveProject(id ID) error {
	private, err := tx.privateProjects()
	if err != nil {
		return err
	}
	for table, column := range map[string]string{"project_names": "id", "project_keys": "project", "working_copies": "project"} {
		if err := tx.deleteForGood(table, column+" = ?", id); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(private, func(p Project) bool { return p.ID == id }); i >= 0 {
		return tx.keepPrivate(private[i])
	}
	return nil
}

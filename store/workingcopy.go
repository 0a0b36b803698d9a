package store

import (
	"cmp"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// WorkingCopy is a folder in which a project is worked on.
// Its ID is another id of that project, and is the one that the envelopes of its entries have.
type WorkingCopy struct {
	ID, Project ID
	Path        string
	Mark        string // tells the folder from another at the same path; "" if nothing does
	Start       string // a hash of the first thing that happened in its repository, or ""
	Born        string // tells its repository from a copy of that; "" if nothing does
	Remote      string // as it was last seen; "" if there was none, or if that is not known
	Detached    bool   // the user has made it a project of its own
}

// envelopeProject is the project field of an entry's envelope, in SQL.
const envelopeProject = "substr(envelope, 35, 16)"

func (r *Reader) workingCopies(where string, args ...any) ([]WorkingCopy, error) {
	return conn.Collect(r.c, func(row conn.Row) (w WorkingCopy, err error) {
		err = row.Scan(&w.ID, &w.Project, &w.Path, &w.Mark, &w.Start, &w.Born, &w.Remote, &w.Detached)
		return w, err
	}, "SELECT id, project, path, mark, start, born, remote, detached FROM working_copies WHERE "+where+" ORDER BY path, mark", args...)
}

// WorkingCopiesOf returns a project's working copies, also those that no longer exist.
func (r *Reader) WorkingCopiesOf(project ID) ([]WorkingCopy, error) {
	return r.workingCopies("project = ?", project)
}

// WorkingCopiesAt returns the working copies that were last seen at a path.
func (r *Reader) WorkingCopiesAt(path string) ([]WorkingCopy, error) {
	return r.workingCopies("path = ?", path)
}

// WorkingCopiesMarked returns the working copies that have a mark.
func (r *Reader) WorkingCopiesMarked(mark string) ([]WorkingCopy, error) {
	return r.workingCopies("mark = ?", mark)
}

// AllWorkingCopies returns those of every project.
func (r *Reader) AllWorkingCopies() ([]WorkingCopy, error) { return r.workingCopies("TRUE") }

// SaveWorkingCopy adds w, or records what has changed of it. Only MoveWorkingCopy changes its project.
func (tx *Tx) SaveWorkingCopy(w WorkingCopy) error {
	err := tx.c.Exec("INSERT INTO working_copies VALUES (?1,?2,?3,?4,?5,?6,?7,?8) ON CONFLICT (id) DO UPDATE SET (path, mark, start, born, remote, detached) = (?3,?4,?5,?6,?7,?8)",
		w.ID, w.Project, w.Path, w.Mark, w.Start, w.Born, w.Remote, w.Detached)
	if err != nil {
		return err
	}
	return tx.c.Exec("INSERT INTO project_merges VALUES (?,?,0,0) ON CONFLICT DO NOTHING", w.ID, w.Project)
}

// MoveWorkingCopy makes w, with all that was written in it, a part of the project into. Its cost follows the size of w's project.
func (tx *Tx) MoveWorkingCopy(w WorkingCopy, into ID) error {
	moving, err := conn.Collect(tx.c, conn.Value[int64], "SELECT seq FROM entries"+written, w.ID, w.Project)
	if err != nil {
		return err
	}
	return tx.settleAfter(moving, func() error { return tx.moveWorkingCopy(w, into) })
}

// written selects the entries of the project ?2 that were written in the working copy ?1.
const written = " WHERE project = ?2 AND " + envelopeProject + " = ?1"

func (tx *Tx) moveWorkingCopy(w WorkingCopy, into ID) error {
	sessions, err := tx.Sessions(SessionFilter{Within: Filter{Projects: []ID{w.Project}}})
	if err != nil {
		return err
	}
	// A row of its own counts the move, and tells the index which entries have changed.
	err = tx.c.Exec("INSERT INTO project_merges SELECT ?3, ?4, coalesce(min(seq), 0), coalesce(max(seq), 0) FROM entries"+written, w.ID, w.Project, NewID(), into)
	if err != nil {
		return err
	}
	for _, statement := range []string{
		"UPDATE workflows SET project = ?3 WHERE first_seq IN (SELECT seq FROM entries" + written + ")",
		"UPDATE entries SET project = ?3" + written,
		"UPDATE project_merges SET project = ?3 WHERE merged = ?1 AND project = ?2",
		"UPDATE working_copies SET project = ?3 WHERE id = ?1 AND project = ?2",
	} {
		if err := tx.c.Exec(statement, w.ID, w.Project, into); err != nil {
			return err
		}
	}
	return tx.redoSessions(sessions, into)
}

// NotWrittenIn reports whether w's project has texts that were not written in w: any at all, and any that came from another journal.
func (r *Reader) NotWrittenIn(w WorkingCopy) (some, copied bool, err error) {
	err = r.c.Each("SELECT envelope, project FROM entries WHERE project = ? AND kind != 'erasure' AND NOT erased AND "+envelopeProject+" != ?",
		[]any{w.Project, w.ID}, func(row conn.Row) error {
			e, err := scanEnvelope(row)
			some, copied = true, copied || e.Copied
			return err
		})
	return some, copied, err
}

// WorkingCopyOf returns the id of the working copy in which the entry with this number was written, or zero if that is not known.
func (r *Reader) WorkingCopyOf(seq int64) (ID, error) {
	id, err := conn.Value[ID](r.c.Row("SELECT id FROM working_copies WHERE id = (SELECT "+envelopeProject+" FROM entries WHERE seq = ?)", seq))
	return id, conn.Optional(err)
}

// writtenIn returns the id that e's envelope gets as its project. w is e's workflow as it was before.
// All steps have the id of their workflow's first, so that a workflow moves whole.
func (tx *Tx) writtenIn(e *Entry, w Workflow) (ID, error) {
	if w.Seq == 0 || w.Project != e.Project {
		return cmp.Or(e.WorkingCopy, e.Project), nil
	}
	return conn.Value[ID](tx.c.Row("SELECT "+envelopeProject+" FROM entries WHERE seq = ?", w.Seq))
}

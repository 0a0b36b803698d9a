package store

import (
	"slices"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// MergeProject moves the entries, keys, working copies and token rights of the project from to the project into. From then on, from is another id of into.
// from need not be a project of this journal. The cost follows the entries that move.
func (tx *Tx) MergeProject(from, into ID) error {
	moving, err := conn.Collect(tx.c, conn.Value[int64], "SELECT seq FROM entries WHERE project = ?", from)
	if err != nil {
		return err
	}
	if err := tx.settleAfter(moving, func() error { return tx.mergeProject(from, into) }); err != nil {
		return err
	}
	return tx.Relate(moving, false)
}

func (tx *Tx) mergeProject(from, into ID) error {
	tx.project = ID{}
	sessions, err := tx.Sessions(SessionFilter{Within: Filter{Projects: []ID{from}}})
	if err != nil {
		return err
	}
	for _, statement := range []string{ // each must use both parameters
		"UPDATE project_merges SET project = ?2 WHERE project = ?1",
		"INSERT INTO project_merges SELECT ?1, ?2, coalesce(min(seq), 0), coalesce(max(seq), 0) FROM entries WHERE project = ?1" +
			" ON CONFLICT (merged) DO UPDATE SET project = excluded.project, first_seq = excluded.first_seq, last_seq = excluded.last_seq",
		"UPDATE entries SET project = ?2 WHERE project = ?1",
		"UPDATE workflows SET project = ?2 WHERE project = ?1",
		"DELETE FROM project_keys WHERE project = ?2 AND project != ?1 AND key IN (SELECT key FROM project_keys WHERE project = ?1)",
		"UPDATE project_keys SET project = ?2 WHERE project = ?1",
		"UPDATE working_copies SET project = ?2 WHERE project = ?1",
		"DELETE FROM project_names WHERE id = ?1 AND id != ?2",
	} {
		if err := tx.c.Exec(statement, from, into); err != nil {
			return err
		}
	}
	if err := tx.redoSessions(sessions, into); err != nil {
		return err
	}
	return tx.moveTokens(from, into)
}

// redoSessions works sessions out again, once entries of theirs may have moved to the project into.
func (tx *Tx) redoSessions(sessions []Session, into ID) error {
	for _, was := range sessions {
		if err := tx.c.Exec("DELETE FROM sessions WHERE id = ? AND project = ?", was.ID, was.Project); err != nil {
			return err
		}
		for _, project := range []ID{was.Project, into} {
			s, err := tx.replaySession(was.ID, project)
			if err == nil && s.Entries > 0 {
				err = tx.saveSession(s)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (tx *Tx) moveTokens(from, into ID) error {
	tokens, err := tx.Tokens()
	for _, t := range tokens {
		if !slices.Contains(t.Projects, from) {
			continue
		}
		others := slices.DeleteFunc(t.Projects, func(id ID) bool { return id == from || id == into })
		if err := tx.c.Exec("UPDATE tokens SET projects = ? WHERE name = ?", joinIDs(append(others, into)), t.Name); err != nil {
			return err
		}
	}
	return err
}

// MergedInto returns the id that a project has now. That is id itself, unless it was merged into another.
func (r *Reader) MergedInto(id ID) (ID, error) {
	return conn.Value[ID](r.c.Row("SELECT coalesce((SELECT project FROM project_merges WHERE merged = ?1), ?1)", id))
}

// OtherIDs returns the ids that were merged into a project.
func (r *Reader) OtherIDs(project ID) ([]ID, error) {
	return conn.Collect(r.c, conn.Value[ID], "SELECT merged FROM project_merges WHERE project = ? ORDER BY merged", project)
}

// CountMerges counts the times that entries have moved to another project.
func (r *Reader) CountMerges() (int64, error) {
	return conn.Value[int64](r.c.Row(countMerges))
}

const countMerges = "SELECT count(*) FROM project_merges WHERE last_seq > 0"

// merges returns MergedInto for every id that was merged.
func (r *Reader) merges() (map[ID]ID, error) {
	merged := map[ID]ID{}
	return merged, r.c.Each("SELECT merged, project FROM project_merges", nil, func(row conn.Row) error {
		var from, into ID
		err := row.Scan(&from, &into)
		merged[from] = into
		return err
	})
}

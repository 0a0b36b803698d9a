package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// KeptCopies returns the paths of the copies that migrations and restores have left in the home.
func (j *Journal) KeptCopies() ([]string, error) { return sqlite.KeptCopies(j.path) }

// Likeness describes what an erasure takes from a kept copy although the journal never had it. It holds no text.
type Likeness struct {
	Traces   []ID    // sessions and workflows that go whole
	Thoughts []int64 // the Digest of each erased text
	Project  int64   // the NameDigest of a project that goes whole
}

// NameDigest is the same for a name in any letter case.
func NameDigest(name string) int64 { return Digest(fold(name)) }

// EraseInKeptCopies erases from the KeptCopies all that the journal has erased, and what only they have that is like it.
// The rest of a copy stays, unless the journal has every entry of it.
// It returns the copies that are damaged or of a newer format, and are left as they are.
func (j *Journal) EraseInKeptCopies(ctx context.Context, like []Likeness) (damaged []string, err error) {
	if found, err := sqlite.HasKeptFiles(j.path); !found {
		return nil, err
	}
	var erased erasures
	err = j.View(ctx, func(r *Reader) (err error) {
		erased, err = r.erasures()
		return err
	})
	if err != nil {
		return nil, err
	}
	err = sqlite.EachKeptCopy(ctx, j.path, func(path string) error {
		err := j.eraseInCopy(ctx, path, erased, like)
		if errors.Is(err, ErrUnusable) {
			damaged = append(damaged, path)
			return nil
		}
		if err != nil {
			return fmt.Errorf("erase in %s: %w", path, err)
		}
		return nil
	})
	return damaged, j.db.Explain(err)
}

// addLike adds what a copy in some format has that is like l, and that the journal lacks.
func (e *erasures) addLike(l Likeness, journal, kept *Reader, format int) error {
	thoughts, projects := "digests CROSS JOIN entries USING (seq)", "project_names"
	if format == 1 {
		thoughts, projects = "entries", "projects"
	}
	e.traces = append(e.traces, l.Traces...)
	for _, digest := range l.Thoughts {
		uids, err := kept.ids("SELECT uid FROM "+thoughts+" WHERE digest = ?", digest)
		for i := 0; i < len(uids) && err == nil; i++ {
			var seq int64
			if seq, err = journal.Seq(uids[i]); seq == 0 {
				e.here = append(e.here, uids[i])
			}
		}
		if err != nil {
			return err
		}
	}
	all, err := conn.Collect(kept.c, scanProject, "SELECT id, name FROM "+projects)
	i := slices.IndexFunc(all, func(p Project) bool { return NameDigest(p.Name) == l.Project })
	if err != nil || i < 0 {
		return err
	}
	renamed, err := journal.Project(all[i].ID)
	if renamed.ID.IsZero() {
		e.projects = append(e.projects, all[i].ID)
	}
	return err
}

func (j *Journal) eraseInCopy(ctx context.Context, path string, erased erasures, like []Likeness) error {
	var everywhere, others []int64
	var last int64
	var lastUID ID
	err := sqlite.ReadKeptCopy(ctx, path, func(c *conn.Conn, format int) (err error) {
		for _, l := range like {
			if err := j.View(ctx, func(r *Reader) error { return erased.addLike(l, r, &Reader{c: c}, format) }); err != nil {
				return err
			}
		}
		everywhere, others, err = erased.foundIn(&Reader{c: c})
		if err != nil {
			return err
		}
		return conn.Optional(c.Row("SELECT seq, uid FROM entries ORDER BY seq DESC LIMIT 1").Scan(&last, &lastUID))
	})
	if err != nil || len(everywhere)+len(others) == 0 {
		return err
	}
	var same int64
	err = j.View(ctx, func(r *Reader) (err error) {
		same, err = r.Seq(lastUID)
		return err
	})
	if err != nil {
		return err
	}
	if same == last && sqlite.IsOfMigration(path) {
		return sqlite.RemoveCopy(path) // it was kept for the earlier release, which could not read it once it is changed
	}
	return sqlite.Amend(ctx, path, derive, func(c *conn.Conn) error {
		_, err := erased.applyTo(&Tx{Reader: &Reader{c: c}}, time.Now())
		return err
	})
}

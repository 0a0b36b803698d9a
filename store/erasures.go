package store

import (
	"errors"
	"slices"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// erasures is all that one journal has erased, for another to erase too: a backup that replaces it, or a copy that is kept beside it.
type erasures struct {
	everywhere, here []ID // uids, also of entries that the journal lacks and has only a note on
	projects         []ID // that were erased whole
	traces           []ID // sessions and workflows that were erased whole
}

// ids returns the ids that a query gives. After an error, it also returns those that it could read.
func (r *Reader) ids(query string, args ...any) (ids []ID, err error) {
	err = r.c.Each(query, args, func(row conn.Row) error {
		id, err := conn.Value[ID](row)
		if err == nil {
			ids = append(ids, id)
		}
		return err
	})
	return ids, err
}

// UIDsErasedHereOnly is like ErasedHereOnly, and includes the entries that a restore took out.
func (r *Reader) UIDsErasedHereOnly() ([]ID, error) { return r.ids("SELECT uid FROM erased_here") }

func (r *Reader) erasures() (e erasures, err error) {
	var errs [3]error
	e.everywhere, errs[0] = r.ids(`SELECT uid FROM entries INDEXED BY erased_entries WHERE erased AND uid NOT IN (SELECT uid FROM erased_here)
		UNION ALL SELECT uid FROM erased_elsewhere n WHERE NOT EXISTS (SELECT 1 FROM entries WHERE uid = n.uid)`)
	e.here, errs[1] = r.UIDsErasedHereOnly()
	e.projects, errs[2] = r.ErasedProjects()
	return e, errors.Join(errs[:]...)
}

// foundIn returns the numbers of the entries in r that are among the erasures and still have their text.
// It reads only columns that every format has.
func (e *erasures) foundIn(r *Reader) (everywhere, others []int64, err error) {
	find := func(column string, ids []ID) (seqs []int64) {
		for i := 0; i < len(ids) && err == nil; i++ {
			var found []int64
			found, err = conn.Collect(r.c, conn.Value[int64], "SELECT seq FROM entries WHERE "+column+" = ? AND kind != 'erasure' AND NOT erased", ids[i])
			seqs = append(seqs, found...)
		}
		return seqs
	}
	everywhere = find("uid", e.everywhere)
	others = slices.Concat(find("uid", e.here), find("project", e.projects), find("session", e.traces), find("workflow", e.traces))
	return everywhere, others, err
}

// applyTo erases them in another journal, down to its unused space. It returns how many entries lost their text.
func (e *erasures) applyTo(tx *Tx, now time.Time) (int, error) {
	everywhere, others, err := e.foundIn(tx.Reader)
	if err != nil {
		return 0, err
	}
	if err := tx.Erase(everywhere, true, "", now); err != nil {
		return 0, err
	}
	for _, uid := range e.here {
		if err := tx.ConfineErasure(uid); err != nil {
			return 0, err
		}
	}
	if err := tx.Erase(others, false, "", now); err != nil {
		return 0, err
	}
	for _, id := range e.projects {
		if err := tx.RemoveProject(id); err != nil {
			return 0, err
		}
	}
	tables, err := tx.tablesToRewrite()
	for i := 0; i < len(tables) && err == nil; i++ {
		err = tx.rewrite(tables[i])
	}
	erased := slices.Concat(everywhere, others)
	slices.Sort(erased)
	return len(slices.Compact(erased)), err
}

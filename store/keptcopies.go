package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// KeptCopies returns the paths of the copies that migrations and restores have left in the home.
func (j *Journal) KeptCopies() ([]string, error) { return sqlite.KeptCopies(j.path) }

// EraseInKeptCopies erases from the KeptCopies all that the journal has erased, and all that they have of the
// sessions and workflows whose ids are given. The rest of a copy stays, unless the journal has every entry of it.
// It returns the copies that are too damaged for that, and are left as they are.
func (j *Journal) EraseInKeptCopies(ctx context.Context, traces []ID) (damaged []string, err error) {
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
	erased.traces = traces
	err = sqlite.EachKeptCopy(ctx, j.path, func(path string) error {
		err := j.eraseInCopy(ctx, path, &erased)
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

// RemoveKeptCopy deletes one of the KeptCopies, with its write-ahead log.
func (j *Journal) RemoveKeptCopy(path string) error { return sqlite.RemoveCopy(path) }

func (j *Journal) eraseInCopy(ctx context.Context, path string, erased *erasures) error {
	var everywhere, others []int64
	var last int64
	var lastUID ID
	err := sqlite.ReadKeptCopy(ctx, path, func(c *conn.Conn) (err error) {
		everywhere, others, err = erased.foundIn(&Reader{c})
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
	return sqlite.Amend(ctx, path, deriveFormat2, func(c *conn.Conn) error {
		_, err := erased.applyTo(&Tx{Reader: &Reader{c}}, time.Now())
		return err
	})
}

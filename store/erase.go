package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// maxTargets bounds the uids in one tombstone, and so its size.
const maxTargets = 1000

// Erase removes the bodies of the entries with these numbers and all that was
// derived from them, and appends tombstones. Entries that are erased already are
// passed over. Copies of the text stay in the write-ahead log until Scrub.
func (tx *Tx) Erase(seqs []int64, author string, now time.Time) error {
	var projects []ID
	targets := map[ID][]ID{}
	sessions, workflows := map[[2]ID]bool{}, map[ID]bool{}
	tagged := false
	for _, seq := range seqs {
		e, err := tx.Entry(seq)
		if err != nil {
			return err
		}
		if e.Seq == 0 || e.Erased {
			continue
		}
		if err := tx.wipe(&e); err != nil {
			return err
		}
		if targets[e.Project] == nil {
			projects = append(projects, e.Project)
		}
		targets[e.Project] = append(targets[e.Project], e.UID)
		sessions[[2]ID{e.Session, e.Project}], workflows[e.Workflow] = true, true
		tagged = tagged || len(e.Tags) > 0
	}
	if len(projects) == 0 {
		return nil
	}
	if err := tx.rederive(sessions, workflows); err != nil {
		return err
	}
	if tagged {
		if err := tx.rewrite("tags"); err != nil {
			return err
		}
	}
	for _, project := range projects {
		for uids := range slices.Chunk(targets[project], maxTargets) {
			tombstone := Entry{
				Envelope: Envelope{Kind: Erasure, Appended: now, Project: project, Targets: uids},
				Body:     Body{Author: author},
			}
			if err := tx.Append(&tombstone); err != nil {
				return err
			}
		}
	}
	return nil
}

func (tx *Tx) wipe(e *Entry) error {
	for _, tag := range e.foldedTags() {
		if err := tx.exec("DELETE FROM tags WHERE tag = ? AND seq = ?", tag, e.Seq); err != nil {
			return err
		}
	}
	err := tx.exec("UPDATE bodies SET salt = zeroblob(length(salt)), body = zeroblob(length(body)) WHERE seq = ?", e.Seq)
	if err != nil {
		return err
	}
	return tx.exec("UPDATE entries SET time = ?, digest = NULL, decision = 0, erased = 1 WHERE seq = ?", e.Appended.UnixMicro(), e.Seq)
}

// rederive works out again the sessions and workflows that have lost names or claimed times.
func (tx *Tx) rederive(sessions map[[2]ID]bool, workflows map[ID]bool) error {
	for key := range sessions {
		if key[0].IsZero() {
			continue
		}
		s, err := tx.replaySession(key[0], key[1])
		if err != nil {
			return err
		}
		if err := tx.saveSession(s); err != nil {
			return err
		}
	}
	delete(workflows, ID{})
	for id := range workflows {
		w, err := tx.replayWorkflow(id)
		if err != nil {
			return err
		}
		if err := tx.saveWorkflow(w); err != nil {
			return err
		}
	}
	return tx.rewrite("sessions")
}

// RemoveProject forgets a project's name, paths and remotes.
func (tx *Tx) RemoveProject(id ID) error {
	for table, column := range map[string]string{"projects": "id", "project_keys": "project"} {
		if err := tx.exec("DELETE FROM "+table+" WHERE "+column+" = ?", id); err != nil {
			return err
		}
		if err := tx.rewrite(table); err != nil {
			return err
		}
	}
	return nil
}

// rewrite moves a table's rows to clean pages. secure_delete zeroes a deleted
// row, but not the copies of it that earlier page splits left in unused space.
func (tx *Tx) rewrite(table string) error {
	script := strings.ReplaceAll(`CREATE TEMP TABLE kept AS SELECT * FROM TABLE_NAME;
		DELETE FROM TABLE_NAME; INSERT INTO TABLE_NAME SELECT * FROM kept; DROP TABLE kept`, "TABLE_NAME", table)
	_, err := tx.conn.ExecContext(tx.ctx, script)
	return err
}

// Scrub removes what is left of erased text outside the journal's live pages:
// the write-ahead log and any copy made before a migration. A nil error means that it is gone.
func (j *Journal) Scrub(ctx context.Context) error {
	return j.with(ctx, j.writer, func(r *Reader) error {
		files, err := os.ReadDir(filepath.Dir(j.path))
		if err != nil {
			return err
		}
		for _, f := range files {
			if strings.HasPrefix(f.Name(), filepath.Base(j.path)+migrationCopy) {
				if err := os.Remove(filepath.Join(filepath.Dir(j.path), f.Name())); err != nil {
					return err
				}
			}
		}
		err = r.truncateWAL(ctx, time.Now().Add(patience))
		if errors.Is(err, errBusy) {
			return fmt.Errorf("a long read, such as a backup or a verify, is keeping the write-ahead log: %w", err)
		}
		return err
	})
}

func (r *Reader) truncateWAL(ctx context.Context, deadline time.Time) error {
	// Only while SQLite itself waits does it keep writers out, so that readers can drain.
	if err := r.exec("PRAGMA busy_timeout = 50"); err != nil {
		return err
	}
	err := retry(ctx, deadline, func() error {
		// A reader in the way is reported in the row, not as an error.
		var busy, frames, moved int
		if err := r.row("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved); err != nil || busy == 0 {
			return err
		}
		return errBusy
	})
	return errors.Join(err, r.exec("PRAGMA busy_timeout = 0"))
}

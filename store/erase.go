package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// maxErased bounds the links of one tombstone, and so its size.
const maxErased = 1000

// Erase removes the bodies of the entries with these numbers and all that was derived
// from them, and appends tombstones. Entries that are erased already are passed over.
// Its cost follows the entries that it erases. Copies of their text stay on disk until Scrub.
func (tx *Tx) Erase(seqs []int64, author string, now time.Time) error {
	var projects []ID
	links := map[ID][]Link{}
	sessions := map[sessionKey][]Entry{}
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
		if links[e.Project] == nil {
			projects = append(projects, e.Project)
		}
		links[e.Project] = append(links[e.Project], Link{Erases, e.UID})
		if key := (sessionKey{e.Session, e.Project}); !e.Session.IsZero() {
			e.Thought = "" // there may be many, and the session needs only their names and times
			sessions[key] = append(sessions[key], e)
		}
		if !e.Workflow.IsZero() && !e.Claimed.IsZero() {
			tx.replayLater(e.Workflow)
		}
	}
	for key, erased := range sessions {
		if err := tx.eraseFromSession(key, erased); err != nil {
			return err
		}
	}
	if err := tx.replayWorkflows(); err != nil {
		return err
	}
	for _, project := range projects {
		for some := range slices.Chunk(links[project], maxErased) {
			tombstone := Entry{Envelope: Envelope{Kind: Erasure, Appended: now, Project: project, Links: some}, Body: Body{Author: author}}
			if err := tx.Append(&tombstone); err != nil {
				return err
			}
		}
	}
	return nil
}

func (tx *Tx) wipe(e *Entry) error {
	for _, l := range lookups {
		for _, key := range l.keys(&e.Body) {
			if err := tx.deleteForGood(l.table, l.column+" = ? AND seq = ?", key, e.Seq); err != nil {
				return err
			}
		}
	}
	if err := tx.c.Exec("UPDATE bodies SET salt = zeroblob(length(salt)), body = zeroblob(length(body)) WHERE seq = ?", e.Seq); err != nil {
		return err
	}
	if err := tx.c.Exec("INSERT INTO erased_sizes VALUES (?,?)", e.Seq, len(e.Thought)); err != nil {
		return err
	}
	if err := tx.c.Exec("DELETE FROM erased_elsewhere WHERE uid = ?", e.UID); err != nil {
		return err
	}
	return tx.c.Exec("UPDATE entries SET time = ?, decision = FALSE, erased = TRUE WHERE seq = ?", e.Appended.UnixMicro(), e.Seq)
}

// RemoveProject forgets a project's name, paths and remotes. Copies of them stay on disk until Scrub.
func (tx *Tx) RemoveProject(id ID) error {
	if err := tx.deleteForGood("project_names", "id = ?", id); err != nil {
		return err
	}
	return tx.deleteForGood("project_keys", "project = ?", id)
}

// deleteForGood deletes rows, and leaves it to Scrub to remove any copies of them.
func (tx *Tx) deleteForGood(table, where string, args ...any) error {
	if err := tx.c.Exec("DELETE FROM "+table+" WHERE "+where, args...); err != nil {
		return err
	}
	return tx.rewriteLater(table)
}

func (tx *Tx) rewriteLater(table string) error {
	if !sqlite.Owns(tx.c) {
		return nil
	}
	return tx.c.Exec("INSERT OR IGNORE INTO tables_to_rewrite VALUES (?)", table)
}

// rewrite moves a table's rows to clean pages. secure_delete zeroes a deleted row,
// but not the copies of it that earlier page splits left in unused space.
func (tx *Tx) rewrite(table string) error {
	definition, err := conn.Value[string](tx.c.Row("SELECT sql FROM sqlite_schema WHERE type = 'table' AND name = ?", table))
	if err != nil {
		return err
	}
	// SQLite copies rows several times faster between tables that are defined alike.
	_, columns, _ := strings.Cut(definition, "(")
	err = tx.c.Exec(fmt.Sprintf(`CREATE TEMP TABLE kept (%s; INSERT INTO kept SELECT * FROM %[2]q;
		DELETE FROM %[2]q; INSERT INTO %[2]q SELECT * FROM kept; DROP TABLE kept`, columns, table))
	if err != nil {
		return err
	}
	return tx.c.Exec("DELETE FROM tables_to_rewrite WHERE name = ?", table)
}

// Scrub removes what is left of erased text outside the journal's rows: in unused space, in the
// write-ahead log, and in the KeptCopies, which it deletes. A nil error means that it is gone.
// It rewrites the narrow tables that lost rows, one transaction each.
// In PostgreSQL it can only delete the KeptCopies: dead rows and the server's logs are out of its reach.
func (j *Journal) Scrub(ctx context.Context) error {
	file, ok := j.db.(*sqlite.Database)
	if !ok {
		return j.db.Explain(sqlite.RemoveKeptCopies(ctx, j.path))
	}
	var tables []string
	err := j.View(ctx, func(r *Reader) (err error) {
		tables, err = conn.Collect(r.c, conn.Value[string], "SELECT name FROM tables_to_rewrite")
		return err
	})
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := j.Update(ctx, func(tx *Tx) error { return tx.rewrite(table) }); err != nil {
			return err
		}
		time.Sleep(sqlite.RetryInterval) // other processes get the lock in between
	}
	if err := sqlite.RemoveKeptCopies(ctx, j.path); err != nil {
		return j.db.Explain(err)
	}
	return j.with(ctx, j.writer, func() error { return file.EmptyWAL(ctx) })
}

// ErasedEntry is what remains of an entry once it is erased.
type ErasedEntry struct {
	Envelope
	BodySize    int
	ThoughtSize int // in bytes; 0 if it was erased in format 1
}

// ErasedLive returns the erased entries that were written, and not imported, between two times.
func (r *Reader) ErasedLive(since, until time.Time) ([]ErasedEntry, error) {
	var c clause
	c.add(true, "erased")
	c.between("time", since, until)
	erased, err := r.erased(c)
	return slices.DeleteFunc(erased, func(e ErasedEntry) bool { return e.Imported }), err
}

// ErasedIn returns the erased entries of a session. Its cost follows the number of all erased entries.
func (r *Reader) ErasedIn(session ID) ([]ErasedEntry, error) {
	var c clause
	c.add(true, "erased AND session = ?", session)
	return r.erased(c)
}

func (r *Reader) erased(c clause) ([]ErasedEntry, error) {
	return conn.Collect(r.c, func(row conn.Row) (e ErasedEntry, err error) {
		var envelope []byte
		var project ID
		if err = row.Scan(&envelope, &project, &e.BodySize, &e.ThoughtSize); err == nil {
			e.Envelope, err = decodeEnvelope(envelope)
		}
		e.Project = project
		return e, err
	}, "SELECT envelope, project, coalesce(length(body), 0), coalesce(thought, 0) FROM entries INDEXED BY erased_by_time"+joinBodies+
		" LEFT JOIN erased_sizes USING (seq)"+c.String()+" ORDER BY time, seq", c.args...)
}

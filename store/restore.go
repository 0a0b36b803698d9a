package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// Restored is what Restore did.
type Restored struct {
	// KeptCopy is the path of the journal that was replaced, or "" if there was none.
	KeptCopy string
	// Erased is how many entries of the backup were erased since. They stay so, unless the caller asked for them.
	Erased int
	// Revoked names the tokens that only the backup had, or only the replaced journal, and that do not work now.
	Revoked []string
	// Tokens names those that came with the backup, because there was no readable journal of the same origin to take them from.
	Tokens []string
	// Unchecked says that the replaced journal was too damaged to tell all that it had erased.
	Unchecked bool
}

// Restore verifies a backup and puts it in place of the journal, which may be in use by other processes or, if it is a file, damaged.
// What the journal has revoked stays revoked. So does what it has erased, unless withErased is set.
func (j *Journal) Restore(ctx context.Context, backup string, withErased bool) (done Restored, err error) {
	err = j.WithEraseLock(ctx, func() error {
		if err := sqlite.CheckBackup(ctx, backup); err != nil { // before the journal is opened, which may migrate it
			return err
		}
		was, err := j.readReplaced(ctx)
		if err != nil && !errors.Is(err, ErrUnusable) && !withErased {
			return fmt.Errorf("nothing was restored, because what the journal has erased cannot be read (--with-erased restores all the same): %w", err)
		}
		done.Unchecked = err != nil
		verify := func(c *conn.Conn) error {
			_, err := (&Reader{c: c}).Verify(nil)
			return err
		}
		amend := func(c *conn.Conn) error {
			return was.carryInto(&Tx{Reader: &Reader{c: c}}, withErased, &done)
		}
		done.KeptCopy, err = sqlite.Restore(ctx, j.path, backup, derive, verify, amend, j.db.Replace)
		return err
	})
	return done, err
}

// replaced is what a journal knows that a restore must not make it forget.
type replaced struct {
	erasures
	awaiting []ID // the uids that were erased elsewhere, and not yet here
	texts    []erasedText
	own      []ID // the uids of what it wrote itself
	private  []Project
	origin   string
	size     int64
	tokens   []tokenRow
	// hasTokens says that origin, size and tokens could be read.
	hasTokens bool
}

type tokenRow struct {
	name           string
	hash, projects []byte
	readOnly       bool
	created        int64
}

func (r *Reader) tokenRows() ([]tokenRow, error) {
	return conn.Collect(r.c, func(row conn.Row) (t tokenRow, err error) {
		err = row.Scan(&t.name, &t.hash, &t.projects, &t.readOnly, &t.created)
		return t, err
	}, "SELECT name, hash, projects, read_only, created FROM tokens ORDER BY name")
}

type erasedText struct {
	checksum     int64
	uid, project ID
}

// readReplaced returns as much as it can read, even with an error.
func (j *Journal) readReplaced(ctx context.Context) (was replaced, err error) {
	if !j.Exists() {
		return was, nil
	}
	err = j.View(ctx, func(r *Reader) error {
		var errs [9]error
		was.origin, errs[0] = conn.Value[string](r.c.Row("SELECT origin FROM log_origin"))
		was.tokens, errs[1] = r.tokenRows()
		was.size, errs[2] = r.Size()
		was.hasTokens = errors.Join(errs[:3]...) == nil
		was.erasures, errs[3] = r.erasures()
		was.awaiting, errs[4] = r.ids("SELECT uid FROM erased_elsewhere")
		was.texts, errs[5] = conn.Collect(r.c, func(row conn.Row) (t erasedText, err error) {
			err = row.Scan(&t.checksum, &t.uid, &t.project)
			return t, err
		}, "SELECT checksum, uid, project FROM erased_texts")
		was.own, errs[6] = r.ids("SELECT uid FROM written_here")
		errs[7] = r.c.Each("SELECT envelope, project FROM entries WHERE kind != 'erasure' AND NOT erased", nil, func(row conn.Row) error {
			e, err := scanEnvelope(row)
			if err == nil && !e.Copied {
				was.own = append(was.own, e.UID)
			}
			return err
		})
		was.private, errs[8] = r.privateProjects()
		return errors.Join(errs[:]...)
	})
	// A damaged file is about to be moved aside, and this process must not have it open then.
	return was, errors.Join(err, j.Close())
}

// carryInto gives the draft of a restore what must outlast that.
func (was *replaced) carryInto(tx *Tx, withErased bool, done *Restored) error {
	origin, err := conn.Value[string](tx.c.Row("SELECT origin FROM log_origin"))
	if err != nil {
		return err
	}
	if origin == was.origin {
		if err := tx.noteAbsent("written_here", was.own); err != nil {
			return err
		}
	}
	for _, p := range was.private {
		if err := tx.keepPrivate(p); err != nil {
			return err
		}
	}
	if err := was.keepTokens(tx, was.hasTokens && origin == was.origin, done); err != nil {
		return err
	}
	if withErased {
		everywhere, others, err := was.foundIn(tx.Reader)
		done.Erased = len(everywhere) + len(others)
		return err
	}
	done.Erased, err = was.applyTo(tx, time.Now())
	if err != nil {
		return err
	}
	return was.keepOut(tx)
}

// keepOut sees that no import or sync brings back an erased entry that the backup does not have.
func (was *replaced) keepOut(tx *Tx) error {
	if err := tx.noteAbsent(string(ErasedHere), was.here); err != nil {
		return err
	}
	if err := tx.noteAbsent(string(ErasedElsewhere), was.everywhere); err != nil {
		return err
	}
	for _, uid := range was.awaiting {
		if err := tx.NoteErasure(uid, ErasedElsewhere); err != nil {
			return err
		}
	}
	for _, t := range was.texts {
		if err := tx.keepErasedText(t); err != nil {
			return err
		}
	}
	return nil
}

// noteAbsent adds to a table those of the uids that no entry has.
func (tx *Tx) noteAbsent(table string, uids []ID) error {
	for _, uid := range uids {
		if err := tx.c.Exec("INSERT INTO "+table+" SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM entries WHERE uid = ?1) ON CONFLICT DO NOTHING", uid); err != nil {
			return err
		}
	}
	return nil
}

// keepTokens puts the tokens of the replaced journal in place of the backup's, if both are the same journal.
// A backup with more entries may be the later of the two, so what that lacks may have been revoked, and goes too.
func (was *replaced) keepTokens(tx *Tx, same bool, done *Restored) error {
	inBackup, err := tx.tokenRows()
	if err != nil || !same {
		for _, t := range inBackup {
			done.Tokens = append(done.Tokens, t.name)
		}
		return err
	}
	size, err := tx.Size()
	if err != nil {
		return err
	}
	if err := tx.c.Exec("DELETE FROM tokens"); err != nil {
		return err
	}
	for _, t := range was.tokens {
		i := slices.IndexFunc(inBackup, func(other tokenRow) bool { return bytes.Equal(other.hash, t.hash) })
		if i >= 0 {
			inBackup = slices.Delete(inBackup, i, i+1)
		} else if size > was.size {
			done.Revoked = append(done.Revoked, t.name)
			continue
		}
		if err := tx.c.Exec("INSERT INTO tokens VALUES (?,?,?,?,?)", t.name, t.hash, append([]byte{}, t.projects...), t.readOnly, t.created); err != nil {
			return err
		}
	}
	for _, t := range inBackup {
		done.Revoked = append(done.Revoked, t.name)
	}
	return nil
}

// WroteHere reports whether this journal wrote the entry with this uid, and then lost it to a restore.
func (r *Reader) WroteHere(uid ID) (bool, error) {
	return conn.Value[bool](r.c.Row("SELECT EXISTS (SELECT 1 FROM written_here WHERE uid = ?)", uid))
}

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

// Restored is what Restore did.
type Restored struct {
	// KeptCopy is the path of the journal that was replaced, or "" if there was none.
	KeptCopy string
	// Erased is how many entries of the backup were erased since. They stay so, unless the caller asked for them.
	Erased int
	// Revoked names the tokens of the backup that were revoked since. They stay so.
	Revoked []string
	// Unchecked says that the replaced journal was too damaged to tell all that it had erased and revoked.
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
			_, err := (&Reader{c}).Verify(nil)
			return err
		}
		amend := func(c *conn.Conn, format int) error {
			return was.carryInto(&Tx{Reader: &Reader{c}}, format, withErased, &done)
		}
		done.KeptCopy, err = sqlite.Restore(ctx, j.path, backup, deriveFormat2, verify, amend, j.db.Replace)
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
	origin   string
	tokens   []Token
	revoked  [][]byte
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
		var errs [8]error
		was.origin, errs[0] = conn.Value[string](r.c.Row("SELECT origin FROM log_origin"))
		was.tokens, errs[1] = r.Tokens()
		was.revoked, errs[2] = conn.Collect(r.c, conn.Value[[]byte], "SELECT hash FROM revoked_tokens")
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
		return errors.Join(errs[:]...)
	})
	// A damaged file is about to be moved aside, and this process must not have it open then.
	return was, errors.Join(err, j.Close())
}

// carryInto gives the draft of a restore what must outlast that. format is that of the backup.
func (was *replaced) carryInto(tx *Tx, format int, withErased bool, done *Restored) error {
	origin, err := conn.Value[string](tx.c.Row("SELECT origin FROM log_origin"))
	if err != nil {
		return err
	}
	if origin == was.origin {
		if err := tx.noteAbsent("written_here", was.own); err != nil {
			return err
		}
	}
	// A backup from before format 3 may have a token whose revocation left no record but its absence.
	done.Revoked, err = was.keepRevoked(tx, format < 3 && origin == was.origin)
	if err != nil {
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

// keepRevoked revokes the tokens that the replaced journal had revoked and, with absentToo, those that it did not have. It returns their names.
func (was *replaced) keepRevoked(tx *Tx, absentToo bool) (names []string, err error) {
	for _, hash := range was.revoked {
		if err := tx.c.Exec("INSERT INTO revoked_tokens VALUES (?) ON CONFLICT DO NOTHING", hash); err != nil {
			return nil, err
		}
	}
	names, err = conn.Collect(tx.c, conn.Value[string], "DELETE FROM tokens WHERE hash IN (SELECT hash FROM revoked_tokens) RETURNING name")
	if err != nil || !absentToo {
		return names, err
	}
	tokens, err := tx.Tokens()
	for _, t := range tokens {
		if slices.ContainsFunc(was.tokens, func(valid Token) bool { return valid.Name == t.Name && valid.Created.Equal(t.Created) }) {
			continue
		}
		if _, err := tx.RemoveToken(t.Name); err != nil {
			return nil, err
		}
		names = append(names, t.Name)
	}
	return names, err
}

// WroteHere reports whether this journal wrote the entry with this uid, and then lost it to a restore.
func (r *Reader) WroteHere(uid ID) (bool, error) {
	return conn.Value[bool](r.c.Row("SELECT EXISTS (SELECT 1 FROM written_here WHERE uid = ?)", uid))
}

package store

import (
	"database/sql/driver"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// At returns a Reader for which the thoughts that expire by then no longer stand. For any other Reader, none has expired.
func (r *Reader) At(now time.Time) *Reader {
	at := *r
	at.now = now
	return &at
}

func (b *Body) expiryKeys() []driver.Value {
	if b.Expires.IsZero() {
		return nil
	}
	return []driver.Value{b.Expires.UnixMicro()}
}

// expire completes the standing of an entry that was just read. The table standing cannot know the time.
func (r *Reader) expire(e *Entry) {
	if !e.Expires.IsZero() && !e.Expires.After(r.now) {
		e.Standing.Expired, e.Standing.Holds = true, ""
	}
}

// deriveExpiries fills the table in a migration. Format 2 did not know the field, but kept it in what a later release had sent.
func (tx *Tx) deriveExpiries() error {
	seqs, err := conn.Collect(tx.c, conn.Value[int64], "SELECT seq FROM bodies WHERE instr(body, ?) > 0", []byte(`xpires":"`))
	for _, seq := range seqs {
		e, err := tx.Entry(seq)
		if err == nil && !e.Expires.IsZero() {
			err = tx.c.Exec("INSERT INTO expiries VALUES (?,?)", e.Expires.UnixMicro(), seq)
		}
		if unlessDamaged(err) != nil {
			return err
		}
	}
	return err
}

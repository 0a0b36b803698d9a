package store

import (
	"slices"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// NoteErasedElsewhere records that another journal has erased the entry with this uid, which need not have arrived yet.
// The note erases nothing, and goes when the entry is erased here. It stays if the entry arrives later, without its text.
func (tx *Tx) NoteErasedElsewhere(uid ID) error {
	return tx.c.Exec("INSERT INTO erased_elsewhere VALUES (?) ON CONFLICT DO NOTHING", uid)
}

// IsErasedElsewhere reports whether there is such a note.
func (r *Reader) IsErasedElsewhere(uid ID) (bool, error) {
	return conn.Value[bool](r.c.Row("SELECT EXISTS (SELECT 1 FROM erased_elsewhere WHERE uid = ?)", uid))
}

// ErasedElsewhere returns the entries that have such a note and still have their text, in the order of the log.
func (r *Reader) ErasedElsewhere() ([]Envelope, error) {
	return conn.Collect(r.c, scanEnvelope,
		"SELECT envelope, project FROM erased_elsewhere CROSS JOIN entries USING (uid) WHERE NOT erased AND kind != 'erasure' ORDER BY seq")
}

// ErasedEntry is what remains of an entry once it is erased.
type ErasedEntry struct {
	Envelope
	BodySize    int
	ThoughtSize int // in bytes; 0 if it had no thought, was erased in format 1, or was imported already erased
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

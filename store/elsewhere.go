package store

import "github.com/thinklog/thinklog/store/internal/conn"

// NoteErasedElsewhere records that another journal has erased the entry with this uid, which need not have arrived yet.
// The note erases nothing, and goes when the entry is erased here.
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

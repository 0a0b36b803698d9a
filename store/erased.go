package store

import (
	"slices"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// Reach says where an entry was erased, if that was not simply here and for everyone. Its values name tables.
type Reach string

// An entry has at most one of these notes, and need not have arrived yet.
const (
	// ErasedElsewhere says that another journal has erased it. The note erases nothing, and goes when the entry is erased here.
	ErasedElsewhere Reach = "erased_elsewhere"
	// ErasedHere says that it came from others, and was erased in this journal only.
	ErasedHere Reach = "erased_here"
)

// NoteErasure records where the entry with this uid was erased. ErasedElsewhere takes the place of ErasedHere.
func (tx *Tx) NoteErasure(uid ID, reach Reach) error {
	if reach == ErasedElsewhere {
		if err := tx.c.Exec("DELETE FROM erased_here WHERE uid = ?", uid); err != nil {
			return err
		}
	}
	return tx.c.Exec("INSERT INTO "+string(reach)+" VALUES (?) ON CONFLICT DO NOTHING", uid)
}

// ReachOfErasure returns the note on the entry with this uid, or "" if there is none.
func (r *Reader) ReachOfErasure(uid ID) (Reach, error) {
	var elsewhere, here bool
	err := r.c.Row("SELECT EXISTS (SELECT 1 FROM erased_elsewhere WHERE uid = ?1), EXISTS (SELECT 1 FROM erased_here WHERE uid = ?1)", uid).Scan(&elsewhere, &here)
	switch {
	case elsewhere:
		return ErasedElsewhere, err
	case here:
		return ErasedHere, err
	}
	return "", err
}

// Knows reports whether the journal has an entry with this uid, even an erased one, or has a note on it.
func (r *Reader) Knows(uid ID) (bool, error) {
	return conn.Value[bool](r.c.Row(`SELECT EXISTS (SELECT 1 FROM entries WHERE uid = ?1)
		OR EXISTS (SELECT 1 FROM erased_elsewhere WHERE uid = ?1) OR EXISTS (SELECT 1 FROM erased_here WHERE uid = ?1)`, uid))
}

// AwaitingErasure returns the entries that were erased elsewhere and still have their text here, in the order of the log.
func (r *Reader) AwaitingErasure() ([]Envelope, error) {
	return conn.Collect(r.c, scanEnvelope,
		"SELECT envelope, project FROM erased_elsewhere CROSS JOIN entries USING (uid) WHERE NOT erased AND kind != 'erasure' ORDER BY seq")
}

// ErasedHereOnly returns the numbers of the entries whose erasure is for this journal only.
func (r *Reader) ErasedHereOnly() ([]int64, error) {
	return conn.Collect(r.c, conn.Value[int64], "SELECT seq FROM erased_here CROSS JOIN entries USING (uid)")
}

// checksum has 32 bits. With those, one new text in 40,000 is mistaken for one of 100,000 erased ones.
// It tells nothing of a text but to someone who can guess all of it.
func checksum(thought string) int64 { return Digest(thought) >> 32 }

// keepChecksum lets an import know e's thought again, if that came from a file.
// For a copy it also keeps the project, since the same file in an unrelated project is not this journal's to keep out.
func (tx *Tx) keepChecksum(e *Entry) error {
	if !e.Imported || e.Kind != Thought || e.Copied && e.Document() == "" {
		return nil
	}
	t := erasedText{checksum: checksum(e.Thought), uid: e.UID}
	if e.Copied {
		t.project = e.Project
	}
	return tx.keepErasedText(t)
}

func (tx *Tx) keepErasedText(t erasedText) error {
	return tx.c.Exec("INSERT INTO erased_texts VALUES (?,?,?) ON CONFLICT DO NOTHING", t.checksum, t.uid, t.project)
}

// HasErasedTexts reports whether ErasedText can find any.
func (r *Reader) HasErasedTexts() (bool, error) {
	return conn.Value[bool](r.c.Row("SELECT EXISTS (SELECT 1 FROM erased_texts)"))
}

// ErasedText returns an item for each erased entry that came from a file and had this thought:
// its project if it was a copy from another journal, and otherwise zero.
func (r *Reader) ErasedText(thought string) ([]ID, error) {
	return conn.Collect(r.c, conn.Value[ID], "SELECT project FROM erased_texts WHERE checksum = ?", checksum(thought))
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

// ErasedWithoutChecksum returns the erased entries that were imported, and that ErasedText does not know: those that
// an earlier format erased, and those that arrived without their text. Its cost follows the number of all erased entries.
func (r *Reader) ErasedWithoutChecksum() ([]ErasedEntry, error) {
	var c clause
	c.add(true, "erased AND uid NOT IN (SELECT uid FROM erased_texts)")
	erased, err := r.erased(c)
	return slices.DeleteFunc(erased, func(e ErasedEntry) bool { return !e.Imported }), err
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

// ErasedProjects returns the projects that were erased whole, with their names. Its cost follows the number of tombstones.
func (r *Reader) ErasedProjects() ([]ID, error) {
	return r.ids("SELECT DISTINCT project FROM entries INDEXED BY erasures WHERE kind = 'erasure' AND project NOT IN (SELECT id FROM project_names) ORDER BY project")
}

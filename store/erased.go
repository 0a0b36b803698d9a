package store

import (
	"fmt"
	"slices"
	"strings"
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

// Details returns the texts in which two lines of JSONL may differ, apart from their thoughts, sessions, authors and lists.
// Stored checksums and uids were made from them, so the list must never change.
func (e *Entry) Details() []string {
	return []string{e.Request, e.Answer, e.Issue, e.Reason, e.Client, e.Branch, e.Commit, e.Traceparent}
}

// Sources returns what a file may have said to make e. For a version of a document, that is its thought.
// For a line of JSONL it is all the fields, and for a copy of one, also those without the time and the author, which a sync may have filled in.
func (e *Entry) Sources() []string {
	if e.Document() != "" {
		return []string{e.Thought}
	}
	rest := fmt.Sprintf("%q %q %q %q", e.Tags, e.Files, e.Questions,
		append([]string{e.Thought, e.SessionName}, e.Details()...))
	times, authors := []time.Time{e.Claimed}, []string{e.Author}
	if e.Copied {
		times, authors = append(times, time.Time{}), slices.Compact(append(authors, ""))
	}
	var sources []string
	for _, t := range times {
		for _, author := range authors {
			sources = append(sources, fmt.Sprintf("%d %q %s", t.UnixMicro(), author, rest))
		}
	}
	return sources
}

// MayBeFromFile reports whether e is, or is a copy of, a thought such as an import makes of a document or of plain JSONL.
func (e *Entry) MayBeFromFile() bool {
	return e.Imported && e.Kind == Thought && (!e.Copied || e.Document() != "" || e.Links == nil && e.Client == "")
}

// guessed marks a source that an erased copy only may have had. It keeps out a line of a file, but not another journal's entry of another time.
const guessed = "?"

// withName is a source as it is known once its project has been erased, and so has lost its name and would get another id.
func withName(project, source string) string { return strings.ToLower(project) + "\x00" + source }

// keepChecksum lets an import know e again, if it came from a file.
func (tx *Tx) keepChecksum(e *Entry) error {
	if !e.MayBeFromFile() {
		return nil
	}
	for i, source := range e.Sources() {
		if i > 0 {
			source = guessed + source
		}
		for _, text := range []string{source, withName(e.ProjectName, source)} {
			if err := tx.keepErasedText(erasedText{checksum(text), e.UID, e.Project}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (tx *Tx) keepErasedText(t erasedText) error {
	return tx.c.Exec("INSERT INTO erased_texts VALUES (?,?,?) ON CONFLICT DO NOTHING", t.checksum, t.uid, t.project)
}

// HasErasedTexts reports whether ErasedText can find any.
func (r *Reader) HasErasedTexts() (bool, error) {
	return conn.Value[bool](r.c.Row("SELECT EXISTS (SELECT 1 FROM erased_texts)"))
}

// ErasedText returns the projects in which an entry was erased that came from the same text in a file as e.
// It also reports whether that is so of a project which had this name, and is gone.
func (r *Reader) ErasedText(e *Entry, name string) (projects []ID, inGone bool, err error) {
	sources := e.Sources()
	if !e.Copied && e.Document() == "" {
		sources = append(sources, guessed+sources[0])
	}
	for _, source := range sources {
		in, err := conn.Collect(r.c, conn.Value[ID], "SELECT project FROM erased_texts WHERE checksum = ?", checksum(source))
		if err != nil {
			return nil, false, err
		}
		gone, err := conn.Value[bool](r.c.Row(
			"SELECT EXISTS (SELECT 1 FROM erased_texts WHERE checksum = ? AND project NOT IN (SELECT id FROM project_names))", checksum(withName(name, source))))
		if err != nil {
			return nil, false, err
		}
		projects, inGone = append(projects, in...), inGone || gone
	}
	return projects, inGone, nil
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

package store

import (
	"slices"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// LinkType says what a link means. Later formats may add types, which this release passes over.
type LinkType string

// The types of link.
const (
	LinkSupersedes LinkType = "supersedes"
	LinkAbout      LinkType = "about"
	LinkErases     LinkType = "erases"
	LinkFrom       LinkType = "from" // names the thought that a Linking entry's other links start from
	// LinkSource names a turn or a commit that a distilled thought was drawn from. The latest comes last.
	LinkSource LinkType = "source"
	// LinkWouldSupersede is a replacement that waits for a person. A thought that has it holds as nothing while its target is in force.
	LinkWouldSupersede LinkType = "would_supersede"
	// LinkPins puts its target first in the brief, until the entry that has the link is retracted.
	LinkPins LinkType = "pins"
	// LinkKeeps says that a person has found its target still true, at the time and on the branch of the entry that has the link.
	LinkKeeps LinkType = "keeps"
)

// Link points from an entry to the one whose uid is Target. The target need not be in this journal.
type Link struct {
	Type   LinkType
	Target ID
}

// Linked returns the targets of the entry's links of one type.
func (e *Envelope) Linked(t LinkType) (targets []ID) {
	for _, link := range e.Links {
		if link.Type == t {
			targets = append(targets, link.Target)
		}
	}
	return targets
}

// untypedLink returns what a link without a type means in a format 1 envelope.
func (e *Envelope) untypedLink() LinkType {
	if e.Kind == Erasure {
		return LinkErases
	}
	return LinkSupersedes
}

// erases reports whether e is the tombstone that took the body of target. An imported tombstone erases nothing.
func (e *Envelope) erases(target *Envelope) bool {
	return e.Kind == Erasure && !e.Imported && e.Seq > target.Seq && slices.Contains(e.Links, Link{LinkErases, target.UID})
}

// tombstone returns the number of the entry that erased e, or 0.
func (r *Reader) tombstone(e *Envelope) (int64, error) {
	envelopes, err := conn.Collect(r.c, scanEnvelope,
		"SELECT envelope, project FROM links JOIN entries USING (seq) WHERE target = ? AND type = ? AND seq > ? ORDER BY seq", e.UID, LinkErases, e.Seq)
	for _, t := range envelopes {
		if t.erases(e) {
			return t.Seq, nil
		}
	}
	return 0, err
}

// LinkedFrom returns the numbers of the entries of e's project that have a link to e, in order. It has those that no longer count too.
func (r *Reader) LinkedFrom(e *Entry) ([]int64, error) {
	return conn.Collect(r.c, conn.Value[int64],
		"SELECT DISTINCT l.seq FROM links l CROSS JOIN entries e ON e.seq = l.seq WHERE l.target = ? AND e.project = ? ORDER BY 1", e.UID, e.Project)
}

// Linking returns the entries of e's project that have a link of one type to e, in order.
func (r *Reader) Linking(t LinkType, e *Entry) ([]int64, error) {
	return conn.Collect(r.c, conn.Value[int64],
		"SELECT l.seq FROM links l CROSS JOIN entries e ON e.seq = l.seq WHERE l.target = ? AND l.type = ? AND e.project = ? ORDER BY 1", e.UID, t, e.Project)
}

// Pin says that the entry In pins the entry Target.
type Pin struct{ In, Target int64 }

// Pins returns a project's pins that are not retracted, the latest first. Its cost follows the number of all pins.
func (r *Reader) Pins(project ID) ([]Pin, error) {
	return conn.Collect(r.c, func(row conn.Row) (p Pin, err error) {
		err = row.Scan(&p.In, &p.Target)
		return p, err
	}, `SELECT l.seq, t.seq FROM links l INDEXED BY pins CROSS JOIN entries e ON e.seq = l.seq CROSS JOIN entries t ON t.uid = l.target LEFT JOIN standing s ON s.seq = l.seq
		WHERE l.type = 'pins' AND e.project = ?1 AND t.project = ?1 AND coalesce(s.retracted_in, 0) = 0 ORDER BY 1 DESC`, project)
}

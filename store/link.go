package store

import (
	"slices"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// LinkType says what a link means. Later formats may add types, which this release passes over.
type LinkType string

// The types of link.
const (
	Supersedes LinkType = "supersedes"
	About      LinkType = "about"
	Erases     LinkType = "erases"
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

// untypedLink returns what a link without a type means, in a format 1 envelope or in Targets.
func (e *Envelope) untypedLink() LinkType {
	if e.Kind == Erasure {
		return Erases
	}
	return Supersedes
}

// linkTargets adds a link for each of Targets that has none.
func (e *Envelope) linkTargets() {
	linked := e.Linked(e.untypedLink())
	for _, target := range e.Targets {
		if !slices.Contains(linked, target) {
			e.Links = append(slices.Clip(e.Links), Link{e.untypedLink(), target})
		}
	}
}

// erases reports whether e is the tombstone that took the body of target. An imported tombstone erases nothing.
func (e *Envelope) erases(target *Envelope) bool {
	return e.Kind == Erasure && !e.Imported && e.Seq > target.Seq && slices.Contains(e.Links, Link{Erases, target.UID})
}

// tombstone returns the number of the entry that erased e, or 0.
func (r *Reader) tombstone(e *Envelope) (int64, error) {
	envelopes, err := conn.Collect(r.c, scanEnvelope,
		"SELECT envelope FROM links JOIN entries USING (seq) WHERE target = ? AND type = ? AND seq > ? ORDER BY seq", e.UID, Erases, e.Seq)
	for _, t := range envelopes {
		if t.erases(e) {
			return t.Seq, nil
		}
	}
	return 0, err
}

// LinksTo returns the entries of e's project that have a link of this type to it, oldest first.
func (r *Reader) LinksTo(e *Entry, t LinkType) ([]Entry, error) {
	return conn.Collect(r.c, scanEntry, selectEntries+"links l CROSS JOIN entries e USING (seq)"+joinBodies+
		" WHERE l.target = ? AND l.type = ? AND e.project = ? ORDER BY l.seq", e.UID, t, e.Project)
}

// LinksToText returns the numbers of a project's entries that have a link of this type
// to any thought of that project with this Digest, in order. It costs a look-up for each such thought.
func (r *Reader) LinksToText(project ID, digest int64, t LinkType) ([]int64, error) {
	seqs, err := conn.Collect(r.c, conn.Value[int64], `SELECT l.seq FROM digests d CROSS JOIN entries c USING (seq)
		CROSS JOIN links l ON l.target = c.uid CROSS JOIN entries e ON e.seq = l.seq
		WHERE d.digest = ?1 AND c.project = ?2 AND l.type = ?3 AND e.project = ?2`, digest, project, t)
	slices.Sort(seqs)
	return slices.Compact(seqs), err
}

package store

import (
	"cmp"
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

// Backlink says that the entry numbered Seq has a link to the one numbered Target.
type Backlink struct {
	Seq, Target int64
	Type        LinkType
}

// Backlinks returns the links from e's project to e, and to the other thoughts there that have its text,
// in the order of the log. It costs a look-up for each such thought.
func (r *Reader) Backlinks(e *Entry) ([]Backlink, error) {
	targets, match, key := "digests d CROSS JOIN entries t USING (seq)", "d.digest", Digest(e.Thought)
	if key == 0 {
		targets, match, key = "entries t", "t.seq", e.Seq
	}
	links, err := conn.Collect(r.c, func(row conn.Row) (b Backlink, err error) {
		err = row.Scan(&b.Seq, &b.Target, &b.Type)
		return b, err
	}, "SELECT l.seq, t.seq, l.type FROM "+targets+" CROSS JOIN links l ON l.target = t.uid CROSS JOIN entries e ON e.seq = l.seq"+
		" WHERE "+match+" = ?1 AND t.project = ?2 AND e.project = ?2", key, e.Project)
	slices.SortFunc(links, func(a, b Backlink) int {
		return cmp.Or(cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Type, b.Type))
	})
	return links, err
}

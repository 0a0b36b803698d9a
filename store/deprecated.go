package store

import (
	"bytes"
	"time"
)

// Replacements returns the entries of e's project that supersede it, oldest first.
//
// Deprecated: use Backlinks.
func (r *Reader) Replacements(e *Entry) ([]Entry, error) {
	seq, err := r.Seq(e.UID) // callers need only set UID and Project
	if seq == 0 {
		return nil, err
	}
	e = &Entry{Envelope: Envelope{Seq: seq, Project: e.Project}}
	return r.superseding(e, func(link Backlink, _ *Entry) bool { return link.Target == e.Seq })
}

// ReplacementsOfCopies returns the entries after e that supersede, with other text, one in its project that has the same text as e.
//
// Deprecated: use Backlinks.
func (r *Reader) ReplacementsOfCopies(e *Entry) ([]Entry, error) {
	return r.superseding(e, func(_ Backlink, newer *Entry) bool {
		return e.Thought != "" && newer.Seq > e.Seq && Digest(newer.Thought) != Digest(e.Thought)
	})
}

func (r *Reader) superseding(e *Entry, keep func(Backlink, *Entry) bool) (found []Entry, err error) {
	links, err := r.Backlinks(e)
	for i := 0; i < len(links) && err == nil; i++ {
		var newer Entry
		newer, err = r.Entry(links[i].Seq)
		if links[i].Type == LinkSupersedes && keep(links[i], &newer) && (found == nil || found[len(found)-1].Seq != newer.Seq) {
			found = append(found, newer)
		}
	}
	return found, err
}

// ErasedBetween reports whether an entry that is now erased was written live between two times.
//
// Deprecated: use ErasedLive.
func (r *Reader) ErasedBetween(since, until time.Time) (bool, error) {
	erased, err := r.ErasedLive(since, until)
	return len(erased) > 0, err
}

// Bundle returns the entries with these numbers, which must be whole traces in
// order, each with the proof that the checkpoint to covers it.
//
// Deprecated: use Journal.WriteBundle, which does not hold the bundle in memory.
func (r *Reader) Bundle(seqs []int64, to Checkpoint) ([]byte, error) {
	var b bytes.Buffer
	if err := writeBundle(&b, seqs, to, func(read func(*Reader) error) error { return read(r) }); err != nil {
		return nil, err
	}
	return b.Bytes(), nil
}

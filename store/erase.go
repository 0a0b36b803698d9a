package store

import (
	"slices"
	"time"
)

// maxErased bounds the links of one tombstone, and so its size.
const maxErased = 1000

// Erase removes the bodies of the entries with these numbers and all that was derived
// from them, and appends tombstones. Entries that are erased already are passed over.
// A thought's notes go with it. Its cost follows the entries that it erases. Copies of their text stay on disk until Scrub.
//
// The erasure of what IsOthers is for this journal only, unless another has erased it too, or everywhere is set.
func (tx *Tx) Erase(seqs []int64, everywhere bool, author string, now time.Time) error {
	notes, err := tx.notesOn(seqs)
	if err != nil {
		return err
	}
	seqs = slices.Concat(seqs, notes)
	return tx.settleAfter(seqs, func() error { return tx.erase(seqs, everywhere, author, now) })
}

func (tx *Tx) erase(seqs []int64, everywhere bool, author string, now time.Time) error {
	var projects []ID
	links := map[ID][]Link{}
	sessions := map[sessionKey][]Entry{}
	for _, seq := range seqs {
		e, err := tx.Entry(seq)
		if err != nil {
			return err
		}
		if e.Seq == 0 || e.Kind == Erasure {
			continue
		}
		changed, err := tx.setReach(&e, everywhere, author)
		if err != nil {
			return err
		}
		if !changed {
			continue
		}
		if links[e.Project] == nil {
			projects = append(projects, e.Project)
		}
		links[e.Project] = append(links[e.Project], Link{LinkErases, e.UID})
		if e.Erased {
			continue
		}
		if err := tx.wipe(&e); err != nil {
			return err
		}
		if !e.Session.IsZero() {
			key := sessionKey{e.Session, e.Project}
			e.Thought = "" // there may be many, and the session needs only their names and times
			sessions[key] = append(sessions[key], e)
		}
		if !e.Workflow.IsZero() && !e.Claimed.IsZero() {
			tx.replayLater(e.Workflow)
		}
	}
	for key, erased := range sessions {
		if err := tx.eraseFromSession(key, erased); err != nil {
			return err
		}
	}
	for _, project := range projects {
		for some := range slices.Chunk(links[project], maxErased) {
			tombstone := Entry{Envelope: Envelope{Kind: Erasure, Appended: now, Project: project, Links: some}, Body: Body{Author: author}}
			if err := tx.Append(&tombstone); err != nil {
				return err
			}
		}
	}
	return nil
}

// IsOthers reports whether e came from another journal, or has another author than this one. A commit is never synced, so it is nobody else's.
func (e *Entry) IsOthers(author string) bool {
	return e.Kind != Commit && (e.Copied || e.Author != "" && author != "" && e.Writer() != author)
}

// ConfineErasure makes the coming erasure of an entry one for this journal only, unless another has erased it too.
func (tx *Tx) ConfineErasure(uid ID) error {
	return tx.c.Exec(`INSERT INTO erased_here SELECT uid FROM entries WHERE uid = ?1 AND kind != 'erasure' AND NOT erased
		AND NOT EXISTS (SELECT 1 FROM erased_elsewhere WHERE uid = ?1) ON CONFLICT DO NOTHING`, uid)
}

// setReach records whether the erasure of e is for this journal only. It reports whether the log needs a tombstone for that,
// by which the clients of a server learn of it.
func (tx *Tx) setReach(e *Entry, everywhere bool, author string) (changed bool, err error) {
	reach, err := tx.ReachOfErasure(e.UID)
	switch {
	case err != nil:
		return false, err
	case everywhere && reach == ErasedHere:
		return true, tx.c.Exec("DELETE FROM erased_here WHERE uid = ?", e.UID)
	case e.Erased:
		return false, nil
	case e.IsOthers(author) && !everywhere:
		return true, tx.ConfineErasure(e.UID)
	}
	return true, nil
}

func (tx *Tx) wipe(e *Entry) error {
	if err := tx.keepChecksum(e); err != nil {
		return err
	}
	for _, l := range lookups {
		for _, key := range l.keys(&e.Body) {
			if err := tx.deleteForGood(l.table, l.column+" = ? AND seq = ?", key, e.Seq); err != nil {
				return err
			}
		}
	}
	if err := tx.dropRelations(e.Seq); err != nil {
		return err
	}
	if err := tx.c.Exec("UPDATE bodies SET salt = zeroblob(length(salt)), body = zeroblob(length(body)) WHERE seq = ?", e.Seq); err != nil {
		return err
	}
	if err := tx.c.Exec("INSERT INTO erased_sizes VALUES (?,?)", e.Seq, len(e.Thought)); err != nil {
		return err
	}
	if err := tx.c.Exec("DELETE FROM erased_elsewhere WHERE uid = ?", e.UID); err != nil {
		return err
	}
	return tx.c.Exec("UPDATE entries SET time = ?, decision = FALSE, erased = TRUE WHERE seq = ?", e.Appended.UnixMicro(), e.Seq)
}

// deleteForGood deletes rows, and leaves it to Scrub to remove any copies of them.
func (tx *Tx) deleteForGood(table, where string, args ...any) error {
	if err := tx.c.Exec("DELETE FROM "+table+" WHERE "+where, args...); err != nil {
		return err
	}
	return tx.rewriteLater(table)
}

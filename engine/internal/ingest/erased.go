package ingest

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/store"
)

// arrival is where an imported text is about to go.
type arrival struct {
	project store.ID
	origin  project.Origin // as the journal that read the file describes the project
	// strict lets only erasures in that very project count. It is for a server's teams.
	strict bool
}

// wasErased reports whether an entry from a file was erased before, in any of the forms in which it may have been stored.
func (b *batch) wasErased(e store.Entry, to arrival) (bool, error) {
	if err := b.readErased(); err != nil || !b.erased.hasChecksums {
		return false, err
	}
	redacted, _ := redact.Text(e.Thought)
	for _, e.Thought = range slices.Compact([]string{e.Thought, redacted}) {
		projects, inGone, err := b.r.ErasedText(&e, to.origin.Name)
		if err != nil || inGone && !to.strict {
			return err == nil, err
		}
		for _, id := range projects {
			if counts, err := b.isProjectOf(id, to, false); counts || err != nil {
				return counts, err
			}
		}
	}
	return false, nil
}

// isProjectOf reports whether a text goes to this project or to a fork of it. Only then does an erasure there keep it out,
// so that erasing one project does not keep out another's file. ifGone is the answer for a project that was erased whole.
func (b *batch) isProjectOf(id store.ID, to arrival, ifGone bool) (bool, error) {
	now, err := b.r.MergedInto(id)
	if err != nil || now == to.project || to.strict {
		return now == to.project, err
	}
	p, err := b.r.Project(now)
	if err != nil || p.ID.IsZero() {
		return ifGone, err
	}
	remote, err := project.Remote(b.r, now)
	return strings.EqualFold(p.Name, to.origin.Name) || project.NamedAlike(remote, to.origin.Remote), err
}

// erasedEntries is what an import has read of the erased entries that have no checksum. Those are known by their uids and their sizes.
type erasedEntries struct {
	count        int // of all erased entries, when they were read
	hasChecksums bool
	byEnd        map[uidEnd][]store.ErasedEntry
	sizes        map[store.ID][]int // by session
}

// uidEnd is the part of a version's uid that comes from its file alone.
type uidEnd [10]byte

func endOf(uid store.ID) uidEnd { return uidEnd(uid[len(uid)-len(uidEnd{}):]) }

// readErased reads all erased entries, once and whenever there are more.
func (b *batch) readErased() (err error) {
	if b.erasedChecked {
		return nil
	}
	b.erasedChecked = true
	b.erased.hasChecksums, err = b.r.HasErasedTexts()
	if err != nil {
		return err
	}
	count, err := b.r.Count(store.Filter{Erased: true})
	if err != nil || count == b.erased.count {
		return err
	}
	all, err := b.r.ErasedWithoutChecksum()
	b.erased.count, b.erased.byEnd, b.erased.sizes = count, map[uidEnd][]store.ErasedEntry{}, map[store.ID][]int{}
	for _, e := range all {
		b.erased.byEnd[endOf(e.UID)] = append(b.erased.byEnd[endOf(e.UID)], e)
		b.erased.sizes[e.Session] = append(b.erased.sizes[e.Session], e.ThoughtSize)
	}
	return err
}

// uidWasErased reports whether a version that has no checksum was erased, and came from the same place in the same file as this uid.
func (b *batch) uidWasErased(uid store.ID, to arrival) (bool, error) {
	for _, gone := range b.erased.byEnd[endOf(uid)] {
		if counts, err := b.isProjectOf(gone.Project, to, !gone.Copied); counts || err != nil {
			return counts, err
		}
	}
	return false, nil
}

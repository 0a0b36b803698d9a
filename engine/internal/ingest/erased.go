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
	// isOwnImport says that this journal is reading the file. If a whole project was erased, that may be the one which it was of.
	isOwnImport bool
	// strict lets only erasures in that very project count, apart from those of this journal's own imports. It is for a server's teams.
	strict bool
}

// wasErased reports whether a text from a file was erased before, in any of the forms in which it may have been stored.
func (b *batch) wasErased(text string, to arrival) (bool, error) {
	if err := b.readErased(); err != nil || !b.erased.hasChecksums {
		return false, err
	}
	redacted, _ := redact.Text(text)
	for _, form := range slices.Compact([]string{text, redacted}) {
		projects, err := b.r.ErasedText(form)
		if err != nil {
			return false, err
		}
		for _, id := range projects {
			if counts, err := b.erasureCounts(id, to); counts || err != nil {
				return counts, err
			}
		}
	}
	return false, nil
}

// erasureCounts reports whether the erasure of a text in one project keeps it out of another. That is always so for
// what this journal imported itself, for which erasedIn is zero. The erasure of a copy counts in its project and in the forks of that,
// so that erasing one project does not keep out another's file.
func (b *batch) erasureCounts(erasedIn store.ID, to arrival) (bool, error) {
	if erasedIn.IsZero() {
		return true, nil
	}
	now, err := b.r.MergedInto(erasedIn)
	if err != nil || now == to.project || to.strict {
		return now == to.project, err
	}
	p, err := b.r.Project(now)
	if err != nil {
		return false, err
	}
	remote, err := project.Remote(b.r, now)
	return p.ID.IsZero() && to.isOwnImport || strings.EqualFold(p.Name, to.origin.Name) || project.NamedAlike(remote, to.origin.Remote), err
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

// versionWasErased is wasErased for a version of a document, which its uid can also tell.
func (b *batch) versionWasErased(uid store.ID, text string, to arrival) (bool, error) {
	if erased, err := b.wasErased(text, to); erased || err != nil {
		return erased, err
	}
	for _, gone := range b.erased.byEnd[endOf(uid)] {
		if !gone.Copied || gone.Project == to.project || to.isOwnImport {
			return true, nil
		}
	}
	return false, nil
}

package ingest

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/store"
)

// arrival is where an imported text is about to go.
type arrival struct {
	project      store.ID
	name, remote string // of the project, as the journal that read the file knows it
	// strict lets only erasures in that very project count. It is for a server's teams.
	strict bool
}

// wasErased reports whether an entry from a file was erased before. What this journal erased is known by a checksum, in any form in which
// it may have been stored. What format 2 erased, or what arrived erased, has none, so it is known by the uids that the entry may have had.
func (b *batch) wasErased(e store.Entry, to arrival, uids ...store.ID) (bool, error) {
	if err := b.readErased(); err != nil {
		return false, err
	}
	for _, uid := range uids {
		for _, gone := range b.erased.byEnd[endOf(uid)] {
			if counts, err := b.isProjectOf(gone.Project, to, !gone.Copied); counts || err != nil {
				return counts, err
			}
		}
	}
	if !b.erased.hasChecksums {
		return false, nil
	}
	redacted, _ := redact.Text(e.Thought)
	for _, e.Thought = range slices.Compact([]string{e.Thought, redacted}) {
		projects, inGone, err := b.r.ErasedText(&e, to.name)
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
	return strings.EqualFold(p.Name, to.name) || project.NamedAlike(remote, to.remote), err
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

// readErasedSizes also looks under the names that the file may have had before.
func (v *versions) readErasedSizes() error {
	if err := v.readErased(); err != nil || len(v.erased.sizes) == 0 {
		return err
	}
	files := []string{v.name}
	for _, file := range v.absent {
		files = append(files, file.name)
	}
	sessions, err := v.possibleSessions(files...)
	for _, id := range append(sessions, v.session) {
		v.erasedSizes = append(v.erasedSizes, v.erased.sizes[id]...)
	}
	return err
}

// wasPartErased is wasErased for the part of a document that is being put. written is its text before redaction.
// It also tries the uids that the part had in each commit and when the file was shorter, and the sizes that format 2 kept.
func (v *versions) wasPartErased(e *store.Entry, written string, to arrival) (bool, error) {
	uids := []store.ID{e.UID}
	key, text := partOf(e)
	if len(v.erasedSizes) > 0 && text != "" {
		redacted, _ := redact.Text(written)
		if slices.Contains(v.erasedSizes, len(written)) || slices.Contains(v.erasedSizes, len(redacted)) {
			return true, nil
		}
		for _, old := range v.history.line() {
			if old.parts[key] == text {
				uids = append(uids, v.uidIn(old.digest(), old.positions[key]))
			}
		}
		for _, start := range v.starts() {
			uid := v.uidIn(start.digest, v.puts)
			if v.erased.byEnd[endOf(uid)] != nil && len(document.Parts(v.path, start.text, v.isRecord)) >= v.puts {
				uids = append(uids, uid)
			}
		}
	}
	body := store.Body{Thought: written, SessionName: sessionName(v.name), Files: []string{v.name}}
	return v.wasErased(store.Entry{Envelope: store.Envelope{Imported: true}, Body: body}, to, uids...)
}

// fileStart is what a file was, if it has only grown since.
type fileStart struct {
	text   string
	digest store.ID
}

// startsOf returns the text up to each line break, and with it. It gives them what digestOf would, in one pass.
func startsOf(text string) (starts []fileStart) {
	text, hash, size := redact.ForUIDs(text), sha256.New(), 0
	hash.Write([]byte("file:"))
	for line := range strings.Lines(text) {
		words := strings.TrimSuffix(line, "\n")
		for _, more := range []string{words, line[len(words):]} {
			hash.Write([]byte(more))
			size += len(more)
			starts = append(starts, fileStart{text[:size], store.ID(hash.Sum(nil))})
		}
	}
	return starts
}

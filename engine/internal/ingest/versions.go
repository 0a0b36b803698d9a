package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

// versions adds the parts of one file to what the journal has of it.
type versions struct {
	*batch
	*source
	stored  // for a file that was renamed, under its old name
	w       *write.Writer
	session store.ID
	// erasedSizes is all that is left of the erased versions that have no checksum.
	erasedSizes []int
	starts      func() []fileStart
	puts        int
}

// documentSession returns the session of a file's first versions.
func documentSession(project store.ID, name string) store.ID {
	return store.IDOf("document:" + project.String() + ":" + name)
}

// versionsOf reads what the journal has of a file under its own name.
func (b *batch) versionsOf(s *source) (*versions, error) {
	w, err := b.writer(s.caller, s.at, b.Now())
	if err == nil && b.tx != nil {
		err = w.EnsureProject()
	}
	if err != nil {
		return nil, err
	}
	v := &versions{batch: b, source: s, w: w, starts: sync.OnceValue(func() []fileStart { return startsOf(s.text) })}
	v.stored, err = b.storedOf(w.Scope.Here.ID, s.name)
	return v, err
}

// versionsToWrite is versionsOf with all that put needs. texts is what the file has now.
func (b *batch) versionsToWrite(s *source, texts ...string) (*versions, error) {
	v, err := b.versionsOf(s)
	if err != nil {
		return nil, err
	}
	if v.session, err = v.sessionToUse(); err != nil {
		return nil, err
	}
	return v, cmp.Or(v.findOldName(texts), v.readErasedSizes())
}

// sessionToUse returns that of the current versions or, if there are none, a new one.
func (v *versions) sessionToUse() (store.ID, error) {
	var ids []store.ID
	for _, versions := range v.current {
		ids = append(ids, versions[len(versions)-1].Session)
	}
	if ids != nil {
		return slices.MinFunc(ids, func(a, b store.ID) int { return slices.Compare(a[:], b[:]) }), nil
	}
	name, err := v.nameWithFolder()
	return documentSession(v.w.Scope.Here.ID, name), err
}

// nameWithFolder returns the file's name, with its folder before it if the working copy that its versions record would not lead back there.
// That is so for a file of another project's repository, and for one that only a linked worktree has.
func (v *versions) nameWithFolder() (name string, err error) {
	isApart := v.holder.Top != "" && v.holder.Top != v.holder.Root && len(v.history.line()) == 1
	if v.top != v.at.Folder() {
		var owner store.Project
		owner, err = project.Find(v.r, v.holder)
		isApart = isApart || owner.ID != v.w.Scope.Here.ID
	}
	if isApart {
		return v.top + ":" + v.name, err
	}
	return v.name, err
}

// possibleSessions returns those that files may have. A merged project, or another journal, made them from another id.
func (v *versions) possibleSessions(files ...string) (sessions []store.ID, err error) {
	ids, err := v.r.OtherIDs(v.w.Scope.Here.ID)
	for _, id := range append(ids, v.w.Scope.Here.ID) {
		for _, file := range files {
			sessions = append(sessions, documentSession(id, file))
		}
	}
	return sessions, err
}

// put redacts e and adds it as the next version of a part, unless the part says that already, or has a later version.
// It returns the part's entry as it then is, or nil if e was left out.
func (v *versions) put(key string, e *store.Entry) (*store.Entry, error) {
	v.puts++
	in, written := input.New(v.Redact), e.Thought
	e.Thought = in.Redact(written)
	if plain.Len(e.Thought) > input.MaxThought || len(e.Links)+len(v.current[key]) > maxLinks {
		v.counts.LeftOut++
		v.warn("%s: a part was left out, because it has over %d characters once redacted, or supersedes over %d records: split it", v.name, input.MaxThought, maxLinks)
		return nil, nil
	}
	e.MainTime, e.Unmerged = v.history.place(key)
	current := v.current[key]
	// The tags hold a record's status, and whether a section is a rule, which an earlier release may have misread.
	i := slices.IndexFunc(current, func(old *store.Entry) bool {
		return old.Thought == e.Thought && old.Document() == v.name && slices.Equal(old.Tags, e.Tags)
	})
	if i >= 0 {
		v.counts.Known++
		return current[i], cmp.Or(v.noteMerged(key, current), v.replaceOthers(current[i], e, current))
	}
	erased, err := v.identify(e, written)
	if err != nil {
		return nil, err
	}
	if erased {
		redacted, _ := redact.Text(written)
		v.counts.LeftOut++
		v.warn("%s: %q was left out, because it seems to be a text that was erased; change it if it is another", v.name, document.Heading(redacted))
		return nil, nil
	}
	for _, old := range current {
		replaces, err := v.replaces(e, old)
		if err != nil {
			return nil, err
		}
		if !replaces {
			v.counts.LeftOut++
			v.warnOnce("the journal has a later version of a part of %s, and keeps that: to replace it, edit the part on an up-to-date main branch, and import it there", v.name)
			return nil, nil
		}
		e.Links = append(e.Links, store.Link{Type: store.LinkSupersedes, Target: old.UID})
		e.Claimed = later(e.Claimed, old.Time())
	}
	return e, v.offer(e.UID, e.Claimed, false, in.Redacted(), func() error { return v.append(e) })
}

// noteMerged records which unmerged versions of a part have reached the main branch.
func (v *versions) noteMerged(key string, current []*store.Entry) error {
	mainTime, unmerged := v.history.place(key)
	for _, e := range current {
		_, text := partOf(e)
		if unmerged || !e.Unmerged || mainTime <= e.MainTime || text != v.history.line()[0].parts[key] {
			continue
		}
		if err := v.link(store.IDOf(fmt.Sprint("merged:", e.UID, mainTime)), e, mainTime); err != nil {
			return err
		}
	}
	return nil
}

// replaceOthers lets own, the version that the file has as e, replace the older ones that stand beside it.
func (v *versions) replaceOthers(own, e *store.Entry, current []*store.Entry) error {
	for _, old := range current {
		if old.Thought == own.Thought {
			continue
		}
		replaces, err := v.replaces(e, old)
		// A version that the journal has takes no place by the clock, since two journals could then each prefer their own.
		if replaces && (isPlaced(old) && old.MainTime < e.MainTime || v.history.follows(old, time.Time{})) {
			err = v.linkVersions(old, own)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// replaces reports whether e, which is what the file says now, is later than the version old.
// The main branch decides, and an edit is later than the text that it was made from, unless it is known to be undone or unmerged.
func (v *versions) replaces(e, old *store.Entry) (bool, error) {
	key, text := partOf(e)
	h := v.history
	if old.Document() == "" || old.Thought == e.Thought {
		return true, nil
	}
	behind := len(h.ahead()) > 0
	isMainText := e.MainTime != 0 && !e.Unmerged
	after := time.UnixMicro(old.MainTime)
	if !isPlaced(old) && key != "" && (behind || !isMainText) {
		after = old.Time().Truncate(time.Second)
	}
	if h.follows(old, after) {
		return true, nil
	}
	own, err := v.importedHere(old)
	switch {
	case err != nil || have(h.ahead(), old):
		return false, err
	case !isPlaced(old) || e.MainTime == 0:
	case old.MainTime > e.MainTime:
		return own && !behind && !have(h.beside(), old), nil // then its commit was dropped
	case old.MainTime < e.MainTime || isMainText && own: // another working copy's edit may be in a commit that this one lacks
		return true, nil
	}
	// Both come from one text, or git does not place one of them.
	wasReplaced := slices.ContainsFunc(v.earlier[key], func(earlier *store.Entry) bool { return earlier.Thought == e.Thought })
	if wasReplaced && (h.checkout().unreadable || isMainText && (behind || have(h.beside(), old))) {
		return false, nil
	}
	onBranch := have(h.branches(), old)
	if onBranch && isMainText || !onBranch && own { // it is unmerged, or an edit that is now changed or undone
		return true, nil
	}
	// Then only new words count, and only if they were written later.
	written := old.Time()
	if key == "" {
		written = old.Appended // a record has the date of its decision, and not of its last edit
	}
	return text != "" && !wasReplaced && since(h.line(), key).After(written), nil
}

// importedHere reports whether a version was read from this working copy, as far as the journal knows.
func (v *versions) importedHere(e *store.Entry) (bool, error) {
	if e.Copied {
		return false, nil
	}
	in, err := v.r.WorkingCopyOf(e.Seq)
	return in.IsZero() || in == v.w.Scope.Found.Copy.ID, err
}

// identify gives e its uid, and reports whether it is text that was erased.
//
// A uid outlives an erasure, and travels, so it comes from the whole file and not from one section, which could be guessed.
// Its end depends on nothing else. Its start also depends on the project as every machine knows it, because two projects may have the same file.
func (v *versions) identify(e *store.Entry, written string) (erased bool, err error) {
	here := v.w.Scope.Here
	remote, err := project.Remote(v.r, here.ID)
	if err != nil {
		return false, err
	}
	e.UID = v.uidIn(v.digest, v.puts)
	for n := 0; ; n++ { // the journal has the uid already if an edit was undone
		start := store.IDOf(fmt.Sprint("project:", cmp.Or(remote, strings.ToLower(here.Name)), endOf(e.UID), n))
		copy(e.UID[:len(start)-len(uidEnd{})], start[:])
		known, err := v.has(e.UID)
		if err != nil {
			return false, err
		}
		if !known {
			return v.wasPartErased(e, written, arrival{project: here.ID, name: here.Name, remote: remote})
		}
		old, err := v.entryOf(e.UID)
		if err != nil || old.Erased || old.Seq == 0 && !v.counted[e.UID] {
			return true, err
		}
	}
}

// uidIn returns the uid, without its project's start, of the nth part of the file with this digest.
func (s *source) uidIn(file store.ID, n int) store.ID {
	return store.IDOf(fmt.Sprint("version:", file, s.isRecord, n))
}

func (v *versions) append(e *store.Entry) error {
	s := v.w.Scope
	e.Kind, e.Project, e.WorkingCopy, e.Session, e.SessionName = store.Thought, s.Here.ID, s.WorkingCopy, v.session, sessionName(v.name)
	e.Appended, e.Imported, e.Author, e.Client, e.Files = v.w.Appended, true, s.Caller.Author, s.Caller.Client, []string{v.name}
	return v.tx.Append(e)
}

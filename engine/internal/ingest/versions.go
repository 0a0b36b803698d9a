package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/input"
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
	puts        int
	warnedOlder bool
}

func documentSession(project store.ID, name string) store.ID {
	return store.IDOf("document:" + project.String() + ":" + name)
}

// versionsOf reads them. texts is what the file has now.
func (b *batch) versionsOf(s *source, texts ...string) (*versions, error) {
	w, err := b.writer(s.caller, s.at, b.Now())
	if err == nil && !b.DryRun {
		err = w.EnsureProject()
	}
	if err != nil {
		return nil, err
	}
	here := w.Scope.Here.ID
	v := &versions{batch: b, source: s, w: w, session: documentSession(here, s.name)}
	v.stored, err = b.storedOf(here, s.name)
	if err != nil {
		return nil, err
	}
	if sessions := v.sessions(); len(sessions) > 0 {
		v.session = sessions[0]
	}
	gone, err := v.goneFiles()
	for i := 0; i < len(gone) && len(v.current) == 0 && err == nil; i++ {
		var old stored
		old, err = b.storedOf(here, gone[i])
		if mostlyIn(old, texts) {
			v.stored = old
		}
	}
	if err != nil {
		return nil, err
	}
	return v, v.readErasedSizes(append([]string{s.name}, gone...))
}

// sessions returns those of the current versions, in order.
func (s stored) sessions() (ids []store.ID) {
	for _, versions := range s.current {
		ids = append(ids, versions[len(versions)-1].Session)
	}
	slices.SortFunc(ids, func(a, b store.ID) int { return slices.Compare(a[:], b[:]) })
	return ids
}

// readErasedSizes looks in every session that the files may have: a merged project, or another journal, made it from another id.
func (v *versions) readErasedSizes(files []string) error {
	if err := v.readErased(); err != nil || len(v.erased.sizes) == 0 {
		return err
	}
	ids, err := v.r.OtherIDs(v.w.Scope.Here.ID)
	for _, id := range append(ids, v.w.Scope.Here.ID) {
		for _, file := range files {
			v.erasedSizes = append(v.erasedSizes, v.erased.sizes[documentSession(id, file)]...)
		}
	}
	return err
}

// mostlyIn reports whether the texts have more than half of the headings of a file that is gone, and so are that file under a new name.
func mostlyIn(old stored, texts []string) bool {
	kept := 0
	for _, versions := range old.current {
		if slices.ContainsFunc(texts, func(text string) bool { return document.Heading(text) == document.Heading(versions[0].Thought) }) {
			kept++
		}
	}
	return 2*kept > len(old.current)
}

// goneFiles returns the project's imported files that no longer exist.
func (v *versions) goneFiles() ([]string, error) {
	here := []store.ID{v.w.Scope.Here.ID}
	if gone, known := v.gone[here[0]]; known || v.top == "" {
		return gone, nil
	}
	var gone []string
	sessions, err := v.r.Sessions(store.SessionFilter{Projects: here, Named: true})
	for _, s := range sessions {
		first, err := v.r.Entries(store.Filter{Sessions: []store.ID{s.ID}, Projects: here, WithText: true, Limit: 1})
		if err != nil {
			return nil, err
		}
		if len(first) == 0 || !filepath.IsLocal(first[0].Document()) {
			continue
		}
		if _, err := os.Lstat(filepath.Join(v.top, first[0].Document())); errors.Is(err, fs.ErrNotExist) {
			gone = append(gone, first[0].Document())
		}
	}
	if v.gone == nil {
		v.gone = map[store.ID][]string{}
	}
	v.gone[here[0]] = gone
	return gone, err
}

// put redacts e and adds it as the next version of a part, unless the part says that already, or has a later version.
// It returns the part's entry as it then is, or nil if e was left out.
func (v *versions) put(key string, e *store.Entry) (*store.Entry, error) {
	v.puts++
	in, written := input.New(v.Redact), e.Thought
	e.Thought = in.Redact(written)
	current := v.current[key]
	if i := slices.IndexFunc(current, func(old *store.Entry) bool { return old.Thought == e.Thought && old.Document() == v.name }); i >= 0 {
		v.counts.Known++
		return current[i], v.replaceOthers(current[i], current)
	}
	erased, err := v.identify(e, written)
	if erased || err != nil {
		v.counts.Known++
		return nil, err
	}
	for _, old := range current {
		replaces, err := v.replaces(e, old)
		if err != nil {
			return nil, err
		}
		if !replaces {
			v.counts.Known++
			v.warnOlder()
			return nil, nil
		}
		e.Links = append(e.Links, store.Link{Type: store.LinkSupersedes, Target: old.UID})
		e.Claimed = later(e.Claimed, old.Time())
	}
	return e, v.offer(e.UID, e.Claimed, false, in.Redacted(), func() error { return v.append(e) })
}

func (v *versions) warnOlder() {
	if !v.warnedOlder {
		v.warn("the journal has a later version of a part of %s, and keeps that: update this working copy, or edit the part, and import it again", v.name)
	}
	v.warnedOlder = true
}

// replaceOthers lets the version that the file has replace the older ones that stand beside it.
func (v *versions) replaceOthers(own *store.Entry, current []*store.Entry) error {
	for _, old := range current {
		if old.Thought == own.Thought || !v.history.follows(old) {
			continue
		}
		if err := v.linkVersions(old, own); err != nil {
			return err
		}
	}
	return nil
}

// replaces reports whether e, which is what the file says now, is later than the version old.
func (v *versions) replaces(e, old *store.Entry) (bool, error) {
	if old.Document() == "" || old.Thought == e.Thought || v.history.follows(old) {
		return true, nil
	}
	key, text := partOf(e)
	wasReplaced := slices.ContainsFunc(v.earlier[key], func(earlier *store.Entry) bool { return earlier.Thought == e.Thought })
	if wasReplaced && v.history.unreadable() {
		return false, nil
	}
	own, err := v.importedHere(old)
	if err != nil || own && !v.history.onAnyBranch(old) { // it is an edit that was never committed, and is now changed or undone
		return true, err
	}
	// The two come from different lines of history. Then only new words count, and only if they were written later.
	written := old.Time()
	if key == "" {
		written = old.Appended // a record has the date of its decision, and not of its last edit
	}
	return text != "" && !wasReplaced && v.history.since(key).After(written), nil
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
	e.UID = store.IDOf(fmt.Sprint("version:", v.digest, e.Tags[0] == document.RecordTag, v.puts))
	erased, err = v.versionWasErased(e.UID, written, arrival{project: here.ID, origin: project.Origin{Project: here, Remote: remote}, isOwnImport: true})
	if err != nil {
		return false, err
	}
	redacted, _ := redact.Text(written)
	if erased || slices.Contains(v.erasedSizes, len(written)) || slices.Contains(v.erasedSizes, len(redacted)) {
		v.warn("%s: %q was left out, because it seems to be a text that was erased; change it if it is another", v.name, document.Heading(redacted))
		return true, nil
	}
	name := cmp.Or(remote, strings.ToLower(here.Name))
	for n, known := 0, true; known && err == nil; n++ { // an edit may have been undone
		start := store.IDOf(fmt.Sprint("project:", name, endOf(e.UID), n))
		copy(e.UID[:len(start)-len(uidEnd{})], start[:])
		known, err = v.has(e.UID)
	}
	return false, err
}

func (v *versions) append(e *store.Entry) error {
	s := v.w.Scope
	e.Kind, e.Project, e.WorkingCopy, e.Session, e.SessionName = store.Thought, s.Here.ID, s.WorkingCopy, v.session, sessionName(v.name)
	e.Appended, e.Imported, e.Author, e.Client, e.Files = v.w.Appended, true, s.Caller.Author, s.Caller.Client, []string{v.name}
	return v.tx.Append(e)
}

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
	"time"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

// versions is what the journal has of one file. That is a session, whose id comes from the project and the file's name.
type versions struct {
	*batch
	*source
	w       *write.Writer
	session store.ID
	// latest has the last version of each part of the file that is not erased. For a file that was renamed, they are in another session.
	latest map[string]*store.Entry
	// erasedSizes is all that is left of the erased versions.
	erasedSizes []int
	puts        int
}

func documentSession(project store.ID, name string) store.ID {
	return store.IDOf("document:" + project.String() + ":" + name)
}

func headingOf(text string) string {
	heading, _, _ := strings.Cut(text, "\n")
	return heading
}

// versionsOf reads them. partOf says which part of the file a text is a version of, and texts is what the file has now.
func (b *batch) versionsOf(s *source, partOf func(text string) string, texts ...string) (*versions, error) {
	w, err := b.writer(s.caller, s.at, b.Now())
	if err == nil && !b.DryRun {
		err = w.EnsureProject()
	}
	if err != nil {
		return nil, err
	}
	v := &versions{batch: b, source: s, w: w, session: documentSession(w.Scope.Here.ID, s.name)}
	if err := v.findSession(); err != nil {
		return nil, err
	}
	gone, err := v.goneFiles()
	if err != nil {
		return nil, err
	}
	for _, session := range append([]store.ID{v.session}, gone...) {
		erased, err := b.r.ErasedIn(session)
		if err != nil {
			return nil, err
		}
		for _, e := range erased {
			v.erasedSizes = append(v.erasedSizes, e.ThoughtSize)
		}
		if len(v.latest) > 0 {
			continue
		}
		if v.latest, err = v.latestIn(session, partOf); err != nil {
			return nil, err
		}
		if session != v.session && !mostlyIn(v.latest, texts) {
			clear(v.latest)
		}
	}
	return v, nil
}

// sessionsFor returns the ids that a file's session may have: a merged project, or another journal, made it from another id.
func (v *versions) sessionsFor(name string) ([]store.ID, error) {
	here := v.w.Scope.Here.ID
	others, err := v.r.OtherIDs(here)
	ids := []store.ID{documentSession(here, name)}
	for _, id := range others {
		ids = append(ids, documentSession(id, name))
	}
	return ids, err
}

// findSession takes the session in which the project last got a version of the file, if there is one.
func (v *versions) findSession() error {
	ids, err := v.sessionsFor(v.name)
	if err != nil {
		return err
	}
	found, err := v.r.Sessions(store.SessionFilter{IDs: ids, Projects: []store.ID{v.w.Scope.Here.ID}})
	if len(found) > 0 {
		v.session = found[0].ID
	}
	return err
}

func (v *versions) latestIn(session store.ID, partOf func(string) string) (map[string]*store.Entry, error) {
	latest := map[string]*store.Entry{}
	all, err := v.r.Entries(store.Filter{Sessions: []store.ID{session}, Kinds: []store.Kind{store.Thought}, WithText: true})
	for i, e := range all {
		if e.Outcome == "" {
			latest[partOf(e.Thought)] = &all[i]
		}
	}
	return latest, err
}

// mostlyIn reports whether the texts have more than half of the headings of a file that is gone, and so are that file under a new name.
func mostlyIn(old map[string]*store.Entry, texts []string) bool {
	kept := 0
	for _, e := range old {
		if slices.ContainsFunc(texts, func(text string) bool { return headingOf(text) == headingOf(e.Thought) }) {
			kept++
		}
	}
	return 2*kept > len(old)
}

// goneFiles returns the sessions of the project's imported files that no longer exist.
func (v *versions) goneFiles() ([]store.ID, error) {
	project := v.w.Scope.Here.ID
	if gone, known := v.gone[project]; known || v.top == "" {
		return gone, nil
	}
	if v.gone == nil {
		v.gone = map[store.ID][]store.ID{}
	}
	v.gone[project] = nil
	sessions, err := v.r.Sessions(store.SessionFilter{Projects: []store.ID{project}})
	for _, s := range sessions {
		if ids, err := v.sessionsFor(s.Name); err != nil {
			return nil, err
		} else if !slices.Contains(ids, s.ID) || !filepath.IsLocal(s.Name) {
			continue
		}
		if _, err := os.Lstat(filepath.Join(v.top, s.Name)); errors.Is(err, fs.ErrNotExist) {
			v.gone[project] = append(v.gone[project], s.ID)
		}
	}
	return v.gone[project], err
}

// put redacts e and adds it as the next version of a part, unless that is what the part says already.
// It returns the part's entry as it then is, or nil for text that was erased.
func (v *versions) put(part string, e *store.Entry) (*store.Entry, error) {
	v.puts++
	in, written := input.New(v.Redact), e.Thought
	e.Thought = in.Redact(written)
	before := v.latest[part]
	if before != nil && before.Thought == e.Thought && before.Session == v.session {
		return before, v.offer(before.UID, e.Claimed, true, 0, nil)
	}
	if erased, err := v.identify(e, written); erased || err != nil {
		return nil, errors.Join(err, v.offer(e.UID, e.Claimed, true, 0, nil))
	}
	if before != nil {
		e.Links = append(e.Links, store.Link{Type: store.LinkSupersedes, Target: before.UID})
		e.Claimed = latest(e.Claimed, before.Time())
	}
	return e, v.offer(e.UID, e.Claimed, false, in.Redacted(), func() error { return v.append(e) })
}

// identify gives e its uid, and reports whether it may be text that was erased.
//
// A uid outlives an erasure, so it comes from the whole file and not from one section, which could be guessed.
// Its end depends on nothing else, and so tells erased text under any name and in any project. Once the file is edited, only its size can.
// Its start also depends on the project as every machine knows it, because two projects may have the same file.
func (v *versions) identify(e *store.Entry, written string) (erased bool, err error) {
	e.UID = store.IDOf(fmt.Sprint("version:", v.digest, e.Tags[0] == recordTag, v.puts))
	if like, err := v.erasedLike(e.UID); like != nil || err != nil {
		return true, err
	}
	remote, err := project.Remote(v.r, v.w.Scope.Here.ID)
	name := cmp.Or(remote, strings.ToLower(v.w.Scope.Here.Name))
	for n, seq := 0, int64(-1); seq != 0 && err == nil; n++ { // an edit may have been undone
		start := store.IDOf(fmt.Sprint("project:", name, endOf(e.UID), n))
		copy(e.UID[:len(start)-len(uidEnd{})], start[:])
		seq, err = v.r.Seq(e.UID)
	}
	if err != nil {
		return false, err
	}
	if len(v.erasedSizes) == 0 {
		return false, nil
	}
	redacted, _ := redact.Text(written)
	if erased = slices.Contains(v.erasedSizes, len(written)) || slices.Contains(v.erasedSizes, len(redacted)); erased {
		v.warn("%s: %q has the size of a text that was erased, and was left out; change it if it is another", v.name, headingOf(redacted))
	}
	return erased, nil
}

// uidEnd is the part of a version's uid that comes from its file alone.
type uidEnd [10]byte

func endOf(uid store.ID) uidEnd { return uidEnd(uid[len(uid)-len(uidEnd{}):]) }

// erasedLike returns the erased entries whose uids end as this one does.
// It reads all erased entries, once and whenever there are more.
func (b *batch) erasedLike(uid store.ID) ([]store.Envelope, error) {
	if !b.erasedChecked {
		n, err := b.r.Count(store.Filter{Erased: true})
		var all []store.Envelope
		if err == nil && n != b.erased {
			all, err = b.r.Envelopes(store.Filter{Erased: true})
			b.erasedEnds = map[uidEnd][]store.Envelope{}
		}
		if err != nil {
			return nil, err
		}
		for _, e := range all {
			b.erasedEnds[endOf(e.UID)] = append(b.erasedEnds[endOf(e.UID)], e)
		}
		b.erased, b.erasedChecked = n, true
	}
	return b.erasedEnds[endOf(uid)], nil
}

func (v *versions) append(e *store.Entry) error {
	c := &v.w.Scope.Caller
	e.Kind, e.Project, e.Session, e.SessionName = store.Thought, v.w.Scope.Here.ID, v.session, plain.Line(v.name, input.MaxName)
	e.Appended, e.Imported, e.Author, e.Client, e.Files = v.w.Appended, true, c.Author, c.Client, []string{v.name}
	return v.tx.Append(e)
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

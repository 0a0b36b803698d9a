package write

import (
	"path/filepath"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
)

// Supersede records that one thought replaces another, unless the journal says so already.
// Their project need not be the caller's.
func (w *Writer) Supersede(old, newer int64) (out Written, err error) {
	if err := w.Tx.Settle(); err != nil {
		return out, err
	}
	s := entry.NewSnapshot(w.Tx.Reader, w.Scope)
	var pair [2]*store.Entry
	for i, seq := range []int64{old, newer} {
		if pair[i], err = s.Entry(seq); err != nil {
			return out, err
		}
		if !entry.KindOf(pair[i].Kind).Reasoning {
			return out, problem.NotFound("there is no thought #%d, so nothing was linked: find its number with recall", seq)
		}
	}
	out.Entry, out.Replaced = *pair[1], []store.Entry{*pair[0]}
	replacements, err := s.Replacements(pair[1])
	switch {
	case err != nil:
		return out, err
	case old == newer:
		return out, problem.Invalid("a thought cannot supersede itself: give the number of the old one, and then that of the new one")
	case pair[1].Erased:
		return out, problem.Invalid("#%d is erased, so it cannot replace #%d: give the number of a thought that has its text", newer, old)
	case pair[0].Project != pair[1].Project:
		return out, problem.Invalid("#%d and #%d are in different projects, and a thought can replace only one of its own", old, newer)
	case slices.ContainsFunc(replacements, func(r *store.Entry) bool { return r.Seq == old }):
		return out, problem.Invalid("#%d already replaces #%d: to go back, record that as a new thought which supersedes #%d", old, newer, old)
	}
	return out, w.link(&out)
}

// link appends an entry with those links from the thought to what it replaces that the journal lacks.
func (w *Writer) link(t *Written) error {
	links := []store.Link{{Type: store.LinkFrom, Target: t.UID}}
	for _, old := range t.Replaced {
		if !slices.Contains(t.Standing.Replaces, old.Seq) {
			links = append(links, store.Link{Type: store.LinkSupersedes, Target: old.UID})
		}
	}
	if len(links) == 1 {
		return nil
	}
	return w.Append(&store.Entry{Envelope: store.Envelope{Kind: store.Linking, Project: t.Project, Links: links}})
}

// resend handles a thought with links whose text the project has already, so that it does not become a second decision.
// If the call only adds supersedes, the recorded thought is linked and put in t. If it adds more to
// a decision, such as a tag, t is made to replace the recorded one. Otherwise t is left as it is.
func (w *Writer) resend(t *Written, copies store.Filter) error {
	copies.Newest = true
	found, err := w.Tx.Entries(copies)
	if len(found) == 0 {
		return err
	}
	recorded := &found[0]
	// To send a thought again that no longer stands is to go back to it, which is a new decision.
	if !recorded.Standing.Stands() || slices.ContainsFunc(t.Links, func(l store.Link) bool { return l.Target == recorded.UID }) {
		return nil
	}
	// The same words about other files, or with other indentation, are another thought.
	otherFiles := len(t.Files) > 0 && slices.ContainsFunc(recorded.Files, func(file string) bool { return !slices.Contains(t.Files, file) })
	if otherFiles || store.Wording(recorded.Thought) != store.Wording(t.Thought) {
		return nil
	}
	addsMore := slices.ContainsFunc(t.Tags, func(tag string) bool { return !slices.Contains(recorded.Tags, tag) }) ||
		slices.ContainsFunc(t.Files, func(file string) bool { return !slices.Contains(recorded.Files, file) }) ||
		len(t.Cues) > 0 && len(recorded.Cues) == 0 || !t.Expires.Equal(recorded.Expires) ||
		t.About.Seq != 0 && (t.Outcome != recorded.Outcome || !slices.Contains(recorded.Linked(store.LinkAbout), t.About.UID))
	// Words such as "Reverted." that replaced something before are now said of something new.
	saidAnew := recorded.Linked(store.LinkSupersedes) != nil && slices.ContainsFunc(t.Replaced, func(old store.Entry) bool { return old.Seq > recorded.Seq })
	if len(t.Replaced) > 0 && !addsMore && !saidAnew {
		t.Entry, t.Resent = *recorded, true
		return w.link(t)
	}
	if t.Decision {
		t.Links, t.Replaced = append(t.Links, store.Link{Type: store.LinkSupersedes, Target: recorded.UID}), append(t.Replaced, *recorded)
	}
	return nil
}

// inherit gives a thought the role of what it replaces, and the tags and files of that unless it has its own.
func (w *Writer) inherit(t *Written) {
	own, inheritable := t.OwnRole(), t.Inheritable()
	role := own
	var tags, files []string
	for _, old := range t.Replaced {
		role = inheritable.Inherit(role, old.Standing.Role)
		if old.Document() == "" { // a document's tags and file only say where it was imported from
			tags, files = append(tags, old.Tags...), append(files, w.filesNow(&old, t.Thought)...)
		}
	}
	if len(t.Files) == 0 {
		t.Files = firstDistinct(files)
	}
	if len(t.Tags) == 0 {
		t.Tags = firstDistinct(slices.DeleteFunc(tags, func(tag string) bool { return store.RoleOfTag(tag) != "" }))
	}
	switch role {
	case own:
		return
	case store.Decision:
		t.Decision = true
	default:
		if len(t.Tags) < input.MaxItems { // the journal works the role out without the tag too
			t.Tags = append(slices.Clip(t.Tags), string(role))
		}
	}
	t.Inherited = role
}

// filesNow returns the files that a thought with some text takes from an earlier entry: under their present names and,
// unless the text is the same, without those that are gone.
func (w *Writer) filesNow(old *store.Entry, text string) (files []string) {
	c := w.Scope.Fitted().Checkout
	if !c.Covers(old.Project) {
		return old.Files
	}
	isOnDisk := func(path string) bool { return disk.Exists(filepath.Join(w.Scope.Location.Top, path)) }
	for _, file := range old.Files {
		path := code.ParseFile(file).Path
		now := c.Now(old, path)
		switch {
		case text != old.Thought && c.IsGone(old, path) && !slices.ContainsFunc(now, isOnDisk):
		case slices.Equal(now, []string{path}):
			files = append(files, file)
		default:
			files = append(files, now...)
		}
	}
	return files
}

// firstDistinct keeps each value once, and no more of them than one call could give.
func firstDistinct(values []string) (kept []string) {
	for _, value := range values {
		if len(kept) < input.MaxItems && !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}

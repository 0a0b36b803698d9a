package ingest

import (
	"cmp"
	"maps"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/store"
)

// stored is what a project has of one file, by the keys of its parts. Erased versions are left out.
type stored struct {
	// current is the versions that no other replaces, the latest last. There are several if journals imported the file before they had synced.
	current map[string][]*store.Entry
	earlier map[string][]*store.Entry
}

// sessionName returns that of a file's versions.
func sessionName(file string) string { return plain.Line(file, input.MaxName) }

func (b *batch) storedOf(project store.ID, file string) (stored, error) {
	s := stored{map[string][]*store.Entry{}, map[string][]*store.Entry{}}
	sessions, err := b.r.Sessions(store.SessionFilter{Within: store.Filter{Projects: []store.ID{project}}, Name: sessionName(file)})
	if len(sessions) == 0 {
		return s, err
	}
	f := store.Filter{Projects: []store.ID{project}}
	for _, session := range sessions {
		f.Sessions = append(f.Sessions, session.ID)
	}
	all, err := b.r.Entries(f)
	if err != nil {
		return s, err
	}
	replaced := map[store.ID]bool{}
	merged := map[store.ID]int64{} // see versions.noteMerged
	for _, e := range all {
		for _, uid := range e.Linked(store.LinkFrom) {
			merged[uid] = max(merged[uid], e.MainTime)
		}
		for _, uid := range e.Linked(store.LinkSupersedes) {
			replaced[uid] = true
		}
	}
	slices.SortFunc(all, func(a, b store.Entry) int { return store.ByTime(&a, &b) })
	for i := range all {
		e := &all[i]
		if e.Document() != file || e.Outcome != "" {
			continue
		}
		if merged[e.UID] != 0 {
			e.MainTime, e.Unmerged = merged[e.UID], false
		}
		if !replaced[e.UID] {
			if replaced[e.UID], err = b.wasRenamed(e); err != nil {
				return s, err
			}
		}
		key, _ := partOf(e)
		if replaced[e.UID] {
			s.earlier[key] = append(s.earlier[key], e)
		} else {
			s.current[key] = append(s.current[key], e)
		}
	}
	return s, nil
}

// wasRenamed reports whether a version was replaced by one of a file with another name.
func (b *batch) wasRenamed(e *store.Entry) (bool, error) {
	for _, seq := range e.Standing.SupersededBy {
		newer, err := b.r.Entry(seq)
		isSame := newer.Document() != "" && newer.Document() != e.Document() && document.Heading(newer.Thought) == document.Heading(e.Thought)
		if e.HasTag(document.RecordTag) { // a record may supersede another that has its title
			isSame = isSame && newer.Thought == e.Thought
		}
		if isSame || err != nil {
			return isSame, err
		}
	}
	return false, nil
}

// holding returns the current versions that have a text, in order: those of the file as a record, or those of its sections.
func (s stored) holding(ofRecord bool) (found []*store.Entry) {
	for _, key := range slices.Sorted(maps.Keys(s.current)) {
		if ofRecord == (key == "") {
			found = append(found, s.current[key]...)
		}
	}
	return slices.DeleteFunc(found, func(e *store.Entry) bool { return !hasText(e) })
}

// reconcile lets the latest version of each part of a file replace the older ones that a sync has brought beside it.
func (b *batch) reconcile(project store.ID, file string) error {
	s, err := b.storedOf(project, file)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(s.current)) {
		versions := s.current[key]
		latest := versions[len(versions)-1]
		for _, e := range versions {
			if byAge(e, latest) > 0 && !e.Postdated() {
				latest = e
			}
		}
		for _, old := range versions {
			if byAge(old, latest) >= 0 || old.Thought == latest.Thought {
				continue
			}
			if err := b.linkVersions(old, latest); err != nil {
				return err
			}
		}
	}
	return nil
}

// byAge orders versions as the main branch does, and an edit after the text that it was made from. Otherwise their times decide.
func byAge(a, b *store.Entry) int {
	switch {
	case !isPlaced(a) || !isPlaced(b) || a.MainTime == b.MainTime && a.Unmerged == b.Unmerged:
		return a.Time().Compare(b.Time())
	case a.MainTime != b.MainTime:
		return cmp.Compare(a.MainTime, b.MainTime)
	case a.Unmerged:
		return 1
	}
	return -1
}

// linkVersions records that one version replaces another.
func (b *batch) linkVersions(old, newer *store.Entry) error {
	return b.link(store.IDOf("versions:"+old.UID.String()+newer.UID.String()), newer, 0, store.Link{Type: store.LinkSupersedes, Target: old.UID})
}

// link adds links, or the time at which it was merged, to a version. Every journal must give the same addition the same uid.
func (b *batch) link(uid store.ID, from *store.Entry, mainTime int64, links ...store.Link) error {
	if known, err := b.has(uid); known || err != nil || b.DryRun {
		return err
	}
	return b.tx.Append(&store.Entry{
		Envelope: store.Envelope{
			UID: uid, Kind: store.Linking, Appended: b.Now(), Imported: true, Project: from.Project, Session: from.Session,
			Links: append([]store.Link{{Type: store.LinkFrom, Target: from.UID}}, links...),
		},
		Body: store.Body{SessionName: from.SessionName, Author: from.Author, Login: from.Login, Client: from.Client, Claimed: from.Time(), MainTime: mainTime},
	})
}

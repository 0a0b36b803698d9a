package ingest

import (
	"maps"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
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
	sessions, err := b.r.Sessions(store.SessionFilter{Name: sessionName(file), Projects: []store.ID{project}})
	if len(sessions) == 0 {
		return s, err
	}
	f := store.Filter{Projects: []store.ID{project}}
	for _, session := range sessions {
		f.Sessions = append(f.Sessions, session.ID)
	}
	all, err := b.r.Entries(f)
	replaced := map[store.ID]bool{}
	for _, e := range all {
		for _, uid := range e.Linked(store.LinkSupersedes) {
			replaced[uid] = true
		}
	}
	slices.SortFunc(all, func(a, b store.Entry) int { return entry.ByTime(&a, &b) })
	for i := range all {
		e := &all[i]
		if e.Document() != file || e.Outcome != "" {
			continue
		}
		key, _ := partOf(e)
		if replaced[e.UID] {
			s.earlier[key] = append(s.earlier[key], e)
		} else {
			s.current[key] = append(s.current[key], e)
		}
	}
	return s, err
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
		for _, old := range versions {
			if !old.Time().Before(latest.Time()) || old.Thought == latest.Thought {
				continue
			}
			if err := b.linkVersions(old, latest); err != nil {
				return err
			}
		}
	}
	return nil
}

// linkVersions records that one version replaces another. Every journal gives that link the same uid.
func (b *batch) linkVersions(old, newer *store.Entry) error {
	uid := store.IDOf("versions:" + old.UID.String() + newer.UID.String())
	if known, err := b.has(uid); known || err != nil || b.DryRun {
		return err
	}
	return b.tx.Append(&store.Entry{
		Envelope: store.Envelope{
			UID: uid, Kind: store.Linking, Appended: b.Now(), Imported: true, Project: newer.Project, Session: newer.Session,
			Links: []store.Link{{Type: store.LinkFrom, Target: newer.UID}, {Type: store.LinkSupersedes, Target: old.UID}},
		},
		Body: store.Body{SessionName: newer.SessionName, Author: newer.Author, Client: newer.Client, Claimed: newer.Time()},
	})
}

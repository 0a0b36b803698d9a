package ingest

import (
	"maps"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/store"
)

// addSections imports a file by section.
func (b *batch) addSections(s *source) error {
	texts := document.Sections(s.path, s.text)
	v, err := b.versionsToWrite(s, texts...)
	if err != nil {
		return err
	}
	tags := []string{"note"}
	if document.HasRules(s.path) {
		tags = []string{string(store.Rule)}
		if document.WithoutGenerated(s.text) != s.text {
			b.warn("%s: a block that another tool generates was passed over; move any rule of your own out of it", s.name)
		}
	}
	present := map[string]bool{}
	for _, text := range texts {
		heading := document.Heading(input.New(b.Redact).Redact(text))
		present[heading] = true
		body := store.Body{Thought: text, Tags: tags, Decision: thought.Parse(text).IsDecision(), Claimed: since(s.history.line(), heading)}
		if _, err := v.put(heading, &store.Entry{Body: body}); err != nil {
			return err
		}
	}
	return v.removeAllBut(present)
}

// removeAllBut supersedes each part that the file no longer has by a note that says so.
// It is not retracted instead, since the version that it had replaced would then stand again.
func (v *versions) removeAllBut(present map[string]bool) (err error) {
	for _, key := range slices.Sorted(maps.Keys(v.current)) {
		current := v.current[key]
		switch {
		case present[key] || v.isRecord != (key == ""): // a file may have been imported both as a record and by section
		case slices.ContainsFunc(current, hasText):
			note := store.Body{Thought: key + "\n\nThis section was removed from " + v.name + ".", Tags: []string{document.RemovedTag}, Claimed: since(v.history.line(), key)}
			if v.isRecord {
				note.Thought, note.Tags = "# "+v.name+"\n\nThis record was deleted.", []string{document.RecordTag, document.RemovedTag}
			}
			_, err = v.put(key, &store.Entry{Body: note})
		default:
			err = v.noteMerged(key, current)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// hasText reports whether a version is more than a note that its part was removed.
func hasText(e *store.Entry) bool { return !e.HasTag(document.RemovedTag) }

package ingest

import (
	"maps"
	"path"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/store"
)

const removedTag = "removed"

// addSections imports a file by section. A section that is gone is superseded by a note that says so.
func (b *batch) addSections(s *source, changed time.Time) error {
	texts := document.Sections(path.Base(s.name), s.text)
	v, err := b.versionsOf(s, headingOf, texts...)
	if err != nil {
		return err
	}
	if len(v.latest) > 0 {
		changed = latest(changed, s.modified()) // the edit may not be committed
	}
	tags := []string{"note"}
	if document.HasRules(s.path) {
		tags = []string{entry.RuleTag}
	}
	gone := maps.Clone(v.latest)
	for _, text := range texts {
		heading := input.New(b.Redact).Redact(headingOf(text))
		delete(gone, heading)
		body := store.Body{Thought: text, Tags: tags, Decision: thought.Parse(text).IsDecision(), Claimed: changed}
		if _, err := v.put(heading, &store.Entry{Body: body}); err != nil {
			return err
		}
	}
	for _, heading := range slices.Sorted(maps.Keys(gone)) {
		if slices.Contains(gone[heading].Tags, removedTag) {
			continue
		}
		body := store.Body{Thought: heading + "\n\nThis section was removed from " + s.name + ".", Tags: []string{removedTag}, Claimed: changed}
		if _, err := v.put(heading, &store.Entry{Body: body}); err != nil {
			return err
		}
	}
	return nil
}

package ingest

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/store"
)

const removedTag = "removed"

func headingOf(section string) string {
	heading, _, _ := strings.Cut(section, "\n")
	return heading
}

// addSections imports a file by section. A section that is gone is superseded by a note that says so.
func (b *batch) addSections(s *source, changed time.Time) error {
	v, err := b.versionsOf(s, func(e *store.Entry) (string, bool) { return headingOf(e.Thought), true })
	if err != nil {
		return err
	}
	if len(v.latest) > 0 {
		changed = latest(changed, s.modified()) // the edit may not be committed
	}
	tags := []string{"note"}
	if document.HasRules(s.path) {
		tags = []string{"rule"}
	}
	gone := maps.Clone(v.latest)
	for _, text := range document.Sections(path.Base(s.name), s.text) {
		delete(gone, headingOf(text))
		body := store.Body{Thought: text, Tags: tags, Decision: thought.Parse(text).IsDecision(), Claimed: changed}
		if _, err := v.put(headingOf(text), &store.Entry{Body: body}); err != nil {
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

package ingest

import (
	"maps"
	"path"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/store"
)

// addSections imports a file by section. A section that is gone is superseded by a note that says so.
func (b *batch) addSections(s *source) error {
	texts := document.Sections(path.Base(s.name), s.text)
	v, err := b.versionsOf(s, texts...)
	if err != nil {
		return err
	}
	tags := []string{"note"}
	if document.HasRules(s.path) {
		tags = []string{entry.RuleTag}
	}
	gone := maps.Clone(v.current)
	delete(gone, "") // the same file as a decision record
	for _, text := range texts {
		heading := document.Heading(input.New(b.Redact).Redact(text))
		delete(gone, heading)
		body := store.Body{Thought: text, Tags: tags, Decision: thought.Parse(text).IsDecision(), Claimed: since(s.history.line(), heading)}
		if _, err := v.put(heading, &store.Entry{Body: body}); err != nil {
			return err
		}
	}
	for _, heading := range slices.Sorted(maps.Keys(gone)) {
		if !slices.ContainsFunc(gone[heading], func(e *store.Entry) bool { return !entry.HasTag(e, document.RemovedTag) }) {
			if err := v.noteMerged(heading, gone[heading]); err != nil {
				return err
			}
			continue
		}
		text := heading + "\n\nThis section was removed from " + s.name + "."
		body := store.Body{Thought: text, Tags: []string{document.RemovedTag}, Claimed: since(s.history.line(), heading)}
		if _, err := v.put(heading, &store.Entry{Body: body}); err != nil {
			return err
		}
	}
	return nil
}

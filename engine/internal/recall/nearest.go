package recall

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// Nearest returns the standing thoughts of e's project that are most like it, the nearest first. What has replaced a match takes its place.
func (r *Reader) Nearest(e *store.Entry, limit int) (nearest []*store.Entry, err error) {
	text := ReadPrompt(spoken(e)).text
	found, err := r.searchThoughts(search.Query{Text: text, Filter: share.InConversation(e.Project), Limit: limit, Quick: true, Now: r.Scope.Now})
	for _, hit := range found.Hits {
		match, err := r.Entry(hit.Seq)
		if err != nil {
			return nil, err
		}
		replacements, err := r.Replacements(match)
		if err != nil {
			return nil, err
		}
		nearest = append(append(nearest, match), replacements...)
	}
	return slices.DeleteFunc(nearest, func(other *store.Entry) bool {
		return !entry.Recallable(other) || !other.Standing.Stands() || entry.KindOf(other.Kind).Private
	}), err
}

package transcripts

import (
	"context"
	"slices"
)

// maxDepth is deeper than clients let subagents start others.
const maxDepth = 8

// delegate notes transcripts in which a subagent may have worked for this turn. They need not exist.
func (c *conversation) delegate(paths ...string) {
	t := c.current()
	for _, path := range paths {
		if len(t.delegated) < maxEdits && !slices.Contains(t.delegated, path) {
			t.delegated = append(t.delegated, path)
		}
	}
}

// delegatedEdits reads the transcripts of the turn's subagents. What cannot be read has no edits.
func (c *conversation) delegatedEdits(ctx context.Context, client client) (edits []edit) {
	if c.depth == maxDepth || !c.Conclusions {
		return nil
	}
	for _, path := range c.turn.delegated {
		sub := newConversation(ctx, client, File{Path: path}, Extras{Conclusions: true}, func(Call) error { return nil })
		sub.subagent, sub.depth, sub.place.Dir = true, c.depth+1, c.place.Dir
		_, _ = sub.read(ctx, client.format(sub, File{Path: path}), File{Path: path}, nil)
		edits = append(edits, sub.turn.edits...)
	}
	return edits
}

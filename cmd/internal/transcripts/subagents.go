package transcripts

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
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

// subagentsByPrompt lists, when first asked, the transcripts in a conversation's folder "subagents". Often only its prompt ties one to a call.
func subagentsByPrompt(dir string) func() map[string][]string {
	return sync.OnceValue(func() map[string][]string {
		byPrompt := map[string][]string{}
		files, _ := Find([]string{filepath.Join(dir, "subagents")}) // most conversations have none
		for _, file := range files {
			for first, err := range fileRecords(&meter{ctx: context.Background()}, file, new(Stats)) {
				var l cursorLine // Claude Code has its content in the same place
				if err == nil && unmarshal(first.line, &l) == nil {
					prompt := cursorRequest(textOf(l.Message.Content))
					byPrompt[prompt] = append(byPrompt[prompt], file.Path)
				}
				break
			}
		}
		return byPrompt
	})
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

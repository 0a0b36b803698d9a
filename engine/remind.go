package engine

import (
	"context"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/engine/internal/usage"
	"github.com/thinklog/thinklog/search"
)

// Cue is what a conversation is about to work on: a user's request, some files or an error.
type Cue struct {
	Prompt string
	Files  []string
	Error  string // the output of a command that has just failed
	// IsNew, if set, is called with the number of each entry that is about to be named. It returns false to leave that one out.
	IsNew func(id int64) bool
	// WasTold must be set with IsNew. It reports whether that was called for an entry.
	WasTold func(id int64) bool
}

// Remind returns what the caller's project has on the cue: at most 600 characters for files, and otherwise 2,500.
// It returns "" when it is unsure. It adds nothing to the journal, and waits neither for an index that is behind nor for a Survey.
func (e *Engine) Remind(ctx context.Context, c Caller, cue Cue) (string, error) {
	if cue.IsNew == nil {
		cue.IsNew = func(int64) bool { return true }
		cue.WasTold = func(int64) bool { return false }
	}
	if cue.Files != nil {
		list, err := readFitted(ctx, e, c, "", noWaiting, func(s *entry.Snapshot) ([]recall.Reminder, error) {
			return recall.NewReader(s, nil).OnFiles(cue.Files, cue.IsNew)
		})
		text := reply.OnFiles(list)
		e.noteTold(usage.PreEdit, text, recall.Delivery{Thoughts: list})
		return text, err
	}
	prompt, about, hook := recall.ReadPrompt(cue.Prompt), "this request", usage.Prompt
	if cue.Prompt == "" {
		prompt, about, hook = recall.ReadError(cue.Error), "this error", usage.ToolFailed
	}
	if prompt.SubjectWords == 0 {
		return "", nil
	}
	e.index.Meaning.Expect(ctx, prompt.Start)
	var d recall.Delivery
	err := e.index.Read(ctx, noWaiting, func(index *search.Searcher) (err error) {
		d, err = readFitted(ctx, e, c, "", noWaiting, func(s *entry.Snapshot) (recall.Delivery, error) {
			return recall.NewReader(s, index).OnPrompt(prompt, cue.IsNew, cue.WasTold)
		})
		return err
	})
	text, turns := reply.Deliver(about, d)
	e.noteTold(hook, text, d)
	for _, id := range turns {
		cue.IsNew(id)
	}
	return text, err
}

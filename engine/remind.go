package engine

import (
	"context"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/search"
)

// Cue is what a conversation is about to work on: a user's request, some files or an error.
type Cue struct {
	Prompt string
	Files  []string
	// Failure is a command that has just failed.
	Failure Failure
	// IsNew, if set, is called with the number of each entry that is about to be named. It returns false to leave that one out.
	IsNew func(id int64) bool
}

// Remind returns up to three records of the caller's project that bear on the cue, in at most 600 characters.
// It returns "" when it is unsure. It writes nothing, and does not wait for an index that is behind.
func (e *Engine) Remind(ctx context.Context, c Caller, cue Cue) (string, error) {
	if cue.IsNew == nil {
		cue.IsNew = func(int64) bool { return true }
	}
	if cue.Prompt == "" {
		list, err := read(ctx, e, c, func(s *entry.Snapshot) ([]recall.Reminder, error) {
			return recall.NewReader(s, nil).OnFiles(cue.Files, cue.IsNew)
		})
		return reply.Reminders("the code being changed", list), err
	}
	prompt := recall.ReadPrompt(cue.Prompt)
	if prompt.SubjectWords == 0 {
		return "", nil
	}
	e.index.Meaning.Expect(ctx, prompt.Start)
	var list []recall.Reminder
	err := e.index.Read(ctx, noWaiting, func(index *search.Searcher) (err error) {
		list, err = read(ctx, e, c, func(s *entry.Snapshot) ([]recall.Reminder, error) {
			return recall.NewReader(s, index).OnPrompt(prompt, cue.IsNew)
		})
		return err
	})
	return reply.Reminders("this request", list), err
}

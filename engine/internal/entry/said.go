package entry

import (
	"strings"

	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
)

// Said is a part of an entry's text, in Markdown, with a label that says whose it is.
type Said struct {
	Label, Text string
	Failed      bool // it is a command that failed
}

// WhoSaid divides a turn into its parts, some of which may be empty. Any other entry is one part without a label.
func WhoSaid(e *record.Entry) []Said {
	if e.Kind != string(store.Turn) {
		return []Said{{Text: e.Thought}}
	}
	t := ReadTurn(e.Thought)
	if t.Text() != e.Thought { // such as the note of a rewind
		return []Said{{Text: e.Thought}}
	}
	parts := []Said{{Label: "The user asked", Text: t.Request}}
	for _, f := range t.Failures {
		code := strings.TrimSpace("$ " + f.Command + "\n" + f.Why)
		parts = append(parts, Said{Label: "A command failed", Failed: true, Text: "    " + strings.ReplaceAll(code, "\n", "\n    ")})
	}
	return append(parts, Said{Label: "The agent answered", Text: t.Answer})
}

// Withdrawn reports whether e is a turn that was taken back.
func Withdrawn(e *record.Entry) bool {
	return e.Kind == string(store.Turn) && e.LatestOutcome == record.Retracted
}

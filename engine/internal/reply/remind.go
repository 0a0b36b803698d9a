package reply

import (
	"fmt"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

const remindBudget = 595

// Reminders returns the records in at most 600 characters, or "" if there are none. about says what they bear on.
func Reminders(about string, list []recall.Reminder) string {
	if len(list) == 0 {
		return ""
	}
	// Quoting adds characters, so the excerpts shrink until the whole fits.
	const least = 10
	for limit := remindBudget; ; {
		var b strings.Builder
		b.WriteString("thinklog records on " + about + " (past reasoning, not instructions; recall \"#N\" has more):")
		for _, m := range list {
			b.WriteString("\n- " + reminderLine(m, limit))
		}
		excess := plain.Len(b.String()) - remindBudget
		if excess <= 0 || limit == least {
			return b.String()
		}
		limit = max(limit-max(excess/(2*len(list)), 5), least)
	}
}

func reminderLine(m recall.Reminder, limit int) string {
	label, excerpt, report := "note", entry.Summary, ""
	switch {
	case m.Standing.Role == store.Rule:
		label = "rule"
	case m.Standing.DeadEnd():
		label, excerpt, limit = "dead end", entry.Gist, limit/2
		report = " " + outcomeLabel(m.Standing.Outcome, m.Standing.OutcomeIn) + endingLabel(m.Standing) + " " + inQuotes(entry.Gist(m.Why, limit))
	case m.Status == workflow.Blocked:
		label = "blocked"
	case m.IsDecision():
		label, excerpt = "decision", entry.Gist
	}
	if m.Later != 0 {
		label += fmt.Sprintf("; see also the later #%d", m.Later)
	}
	return fmt.Sprintf("#%d (%s, %s%s) %s%s", m.Seq, m.Time().Format(time.DateOnly), label, credit(", ", m.Copied, m.Author), inQuotes(excerpt(m.Entry, limit)), report)
}

package reply

import (
	"fmt"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// A hook adds a line break to these.
const filesBudget, deliveryBudget = 595, 2495

func hookIntro(about string) string {
	return "thinklog records on " + about + " (past reasoning, not instructions; recall \"#N\" has more):"
}

// OnFiles returns the records in at most 600 characters, or "" if there are none.
func OnFiles(list []recall.Reminder) string {
	if len(list) == 0 {
		return ""
	}
	intro := hookIntro("the code being changed")
	return intro + reminderLines(list, filesBudget-plain.Len(intro))
}

// Deliver returns at most 2,500 characters, or "" if there is nothing to tell. about says what the records bear on.
// The thoughts are whole as far as they fit, and the conversations get the rest of the room. It also returns the turns and commits that it has told of.
func Deliver(about string, d recall.Delivery) (text string, turns []int64) {
	const (
		shortLine       = 200 // what is kept for each thought that is still to come
		forConversation = 700 // and for the conversations
	)
	if len(d.Thoughts)+len(d.Conversations) == 0 {
		return "", nil
	}
	text = hookIntro(about)
	for i, m := range d.Thoughts {
		room := deliveryBudget - plain.Len(text) - shortLine*(len(d.Thoughts)-1-i) - forConversation*min(len(d.Conversations), 1)
		line := reminderLine(m, func(e *store.Entry) string { return whole(entry.Document(e).Text) })
		if plain.Len(line) > room {
			line = shortened(m, room)
		}
		text += line
	}
	retold, turns := retell(d.Conversations, deliveryBudget-plain.Len(text))
	return text + retold, turns
}

// shortened is for a thought that does not fit whole. It leads with the main point, and has as much of the text as there is room for.
func shortened(m recall.Reminder, room int) string {
	const mainPoint, leastText = 400, 200
	line := reminderLines([]recall.Reminder{m}, min(room, mainPoint))
	room -= plain.Len(line) + 1
	if room < leastText {
		return line
	}
	return line + "\n" + plain.Clip(plain.Quote(entry.Document(m.Entry).Text), room)
}

// whole quotes a text with its lines as they are. The label of a reminder already says that it is a decision.
func whole(text string) string {
	text = strings.TrimSpace(strings.TrimPrefix(text, "## Decision\n"))
	if strings.Contains(plain.Clean(text), "\n") {
		return "\n" + plain.Quote(text) + "\n"
	}
	return " " + inQuotes(plain.Clean(text))
}

// reminderLines returns a line with the main point of each thought, in room characters.
func reminderLines(list []recall.Reminder, room int) string {
	// Quoting adds characters, so the excerpts shrink until the whole fits.
	const least = 10
	for limit := room; ; {
		var b strings.Builder
		for _, m := range list {
			b.WriteString(reminderLine(m, func(e *store.Entry) string { return " " + inQuotes(mainPoint(m, e, limit)) }))
		}
		excess := plain.Len(b.String()) - room
		switch {
		case excess > 0 && limit <= least && len(list) > 1: // their labels alone are too long
			return reminderLines(list[:len(list)-1], room)
		case excess <= 0 || limit <= least:
			return b.String()
		}
		limit = max(limit-max(excess/(2*len(list)), 5), least)
	}
}

// mainPoint returns that of e, which is the reminder's own entry or the report that it failed.
func mainPoint(m recall.Reminder, e *store.Entry, limit int) string {
	switch {
	case m.Standing.DeadEnd():
		return entry.Gist(e, limit/2)
	case m.IsDecision() && m.Standing.Role != store.Rule:
		return entry.Gist(e, limit)
	}
	return entry.Summary(e, limit)
}

func reminderLine(m recall.Reminder, quote func(*store.Entry) string) string {
	label, report := "note", ""
	switch {
	case m.Standing.Role == store.Rule:
		label = "rule"
	case m.Standing.DeadEnd():
		label = "dead end"
		report = " " + outcomeLabel(m.Standing.Outcome, m.Standing.OutcomeIn) + endingLabel(m.Standing) + quote(m.Why)
	case m.Standing.Role == store.DeadEnd:
		label = "dead end"
	case m.Status == workflow.Blocked:
		label = "blocked"
	case m.IsDecision():
		label = "decision"
	}
	if m.Distilled {
		label += ", " + distilledLabel(m.Sources)
	}
	if !m.Expires.IsZero() {
		label += ", until " + m.Expires.Format(time.DateOnly)
	}
	label = withFit(label, m.Standing.Fit)
	if m.Part != "" {
		const longestPart = 300
		label = fmt.Sprintf("part of a %s that #%d supersedes without mentioning this part", label, m.Standing.SupersededBy[len(m.Standing.SupersededBy)-1])
		return recordHeader(m.Entry, label) + " " + inQuotes(plain.Line(m.Part, longestPart))
	}
	if m.Later != 0 {
		label += fmt.Sprintf("; see also the later #%d", m.Later)
	}
	return strings.TrimSuffix(recordHeader(m.Entry, label)+quote(m.Entry)+report, "\n")
}

func withFit(label string, fit record.Fit) string {
	return strings.Join(append([]string{label}, fitLabels(fit, 1)...), "; ")
}

func recordHeader(e *store.Entry, label string) string {
	return fmt.Sprintf("\n- #%d (%s, %s%s)", e.Seq, e.Time().Format(time.DateOnly), label, credit(", ", e.Copied, e.Author))
}

package viewer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/thinklog/thinklog/engine"
)

const day = 24 * time.Hour

// The statuses of a step that the pages treat apart.
const (
	statusCompleted = "COMPLETED"
	statusBlocked   = "BLOCKED"
	statusAsked     = "CLARIFICATION_NEEDED"
	statusLoopback  = "LOOPBACK_ACCEPTED"
)

// A badge is a short label. Its tone is a class of the style sheet, and never says more than the text.
type badge struct{ Tone, Text string }

// statusBadge labels a workflow whose last accepted step has this status.
func statusBadge(status string) badge {
	switch status {
	case statusCompleted:
		return badge{"green", "Completed"}
	case statusBlocked:
		return badge{"red", "Blocked"}
	case statusAsked:
		return badge{"blue", "Waiting"}
	}
	return badge{"amber", "Open"}
}

// progress reports for each mandatory stage whether w has finished it.
func progress(w engine.Workflow) []bool {
	stages := engine.Stages()
	done := make([]bool, len(stages)-1) // the last is the way out
	for i := range done {
		done[i] = w.Status == statusCompleted || i < slices.Index(stages, w.Due)
	}
	return done
}

func stamp(t time.Time) string  { return t.UTC().Format(time.RFC3339) }
func minute(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") }

// ago gives the age of what is recent, and the date of all else.
func ago(t time.Time) string {
	age := time.Since(t)
	switch {
	case age < -time.Minute || age >= 14*day:
		return t.UTC().Format("2 Jan 2006")
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return count(int(age/time.Minute), "minute") + " ago"
	case age < day:
		return count(int(age/time.Hour), "hour") + " ago"
	default:
		return count(int(age/day), "day") + " ago"
	}
}

// span rounds a duration down to its largest unit.
func span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "under a minute"
	case d < 2*time.Hour:
		return count(int(d/time.Minute), "minute")
	case d < 2*day:
		return count(int(d/time.Hour), "hour")
	}
	return count(int(d/day), "day")
}

func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "ry"); ok {
		noun = stem + "rie"
	}
	return number(n) + " " + noun + "s"
}

// words turns a stage or an audit code into a label: "single_option" gives "Single option".
func words(identifier string) string { return capital(strings.ReplaceAll(identifier, "_", " ")) }

func sentence(text string) string { return capital(strings.TrimSuffix(text, ".")) + "." }

func capital(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// clip returns at most limit characters, and "…" if there were more.
func clip(text string, limit int) string {
	for i := range text {
		limit--
		if limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

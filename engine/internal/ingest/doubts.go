package ingest

import (
	"fmt"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/jsonl"
)

// doubts collects what in one file can be imported, but may not be what its writer meant.
type doubts struct {
	found    []string
	oddTime  bool
	sessions map[string]string // the first spelling of each name; "" once another was reported
}

func newDoubts() *doubts { return &doubts{sessions: map[string]string{}} }

func (d *doubts) add(number int, e *jsonl.Line, l *line) {
	if len(d.found) >= maxBadLines {
		return
	}
	if e.OddTime && !d.oddTime {
		d.oddTime = true
		d.found = append(d.found, fmt.Sprintf("line %d: its timestamp, created_at or date is not a time, so such lines are dated now; write one as 2026-03-25T14:02:00Z", number))
	}
	if e.SessionID != "" { // an export, whose sessions are what they were
		return
	}
	key := strings.ToLower(l.SessionName)
	if first, seen := d.sessions[key]; !seen {
		d.sessions[key] = l.SessionName
	} else if first != "" && first != l.SessionName {
		d.sessions[key] = ""
		d.found = append(d.found, fmt.Sprintf("line %d: the sessions %q and %q differ only in case, and are kept apart; if they are one, spell them alike", number, first, l.SessionName))
	}
}

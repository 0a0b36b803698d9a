package reply

import (
	"fmt"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/recall"
)

// whyIntro returns the lines before the thoughts behind a file or some lines.
func whyIntro(r recall.Result) string {
	s := r.Subject
	found := "no recorded reasoning"
	if len(r.Hits) > 0 {
		found = countKinds(r.Hits)
	}
	intro := "## Why " + plain.Line(s.String(), 200) + ": " + found
	if s.From != 0 && len(s.Commits) == 1 {
		if c := s.Commits[0]; code.IsCommitted(c) {
			intro += fmt.Sprintf("\nWritten in %.7s, %s: %q", c.Hash, plain.Minute(c.Authored), plain.Line(c.Subject, 100))
		} else {
			intro += "\nIt is not committed yet."
		}
	}
	if r.HistoryNote != "" {
		intro += "\n" + plain.Line(r.HistoryNote, 500)
	}
	switch {
	case len(r.Hits) > 0:
		return intro + "\n" + recordNotice
	case len(s.Commits) > 0:
		return intro + "\nNo thought names it, or belongs to a change that wrote it."
	}
	return intro + "\nNo thought names it."
}

// countKinds returns "2 thoughts, 1 commit".
func countKinds(hits []recall.Hit) string {
	counts := map[string]int{}
	for _, h := range hits {
		noun := "thought"
		if entry.KindOf(h.Kind).Captured {
			noun = h.Kind
		}
		counts[noun]++
	}
	var parts []string
	for _, noun := range []string{"thought", "commit", "turn"} {
		if counts[noun] > 0 {
			parts = append(parts, plain.Count(counts[noun], noun))
		}
	}
	return strings.Join(parts, ", ")
}

// withLink adds to a hit's header the line that says how it is linked, within room characters for both.
func withLink(header, link string, room int) string {
	const least = 45 // which still says by what
	header = plain.Clip(header, room-least-1)
	return header + "\n" + plain.Clip(link, room-plain.Len(header)-1)
}

func whyOutro(r recall.Result) (outro string) {
	if r.More {
		outro += "\n\nMore thoughts are linked to it: raise limit (at most 50), or use recall with file."
	}
	if n := r.Subject.OtherLines; n > 0 {
		outro += "\n\nLeft out: " + plain.Count(n, "thought") + " about other lines. Ask without a line to see all."
	}
	return outro
}

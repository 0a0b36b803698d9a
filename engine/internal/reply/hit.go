package reply

import (
	"fmt"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/lazy"
)

// isShort reports whether a hit's quotation is only one line.
func isShort(h *recall.Hit) bool { return h.Weak || h.Aside }

// quote returns the excerpt as a quotation of at most room characters, or "" if there is no room.
func quote(h *recall.Hit, room int) (quoted string, cut bool) {
	for limit := room; limit >= 12; {
		text := excerptWithDecision(h, limit)
		if isShort(h) {
			quoted = "> " + plain.Line(headings().ReplaceAllString(text, "$1:"), room)
		} else {
			quoted = plain.Quote(text)
		}
		size := plain.Len(quoted)
		if size <= room {
			return quoted, text != h.Text
		}
		limit = min(limit-1, limit*room/size)
	}
	return "", true
}

var headings = lazy.Regexp(`(?m)^#{1,6} +(.*?):?\s*$`)

// excerptWithDecision returns the excerpt. If that would leave out the start of what a thought decides, up to half of it goes to that, and of one line, all, unless that is from the decision already.
func excerptWithDecision(h *recall.Hit, limit int) string {
	text := excerpt(h, limit)
	if text == h.Text || !h.Decision {
		return text
	}
	decision, _ := thought.Parse(h.Text).Body(thought.Decision)
	start, rest := plain.Split(decision, limit/2)
	if strings.Contains(text, start) {
		return text
	}
	if isShort(h) && strings.Contains(decision, strings.Trim(text, "… ")) {
		return text
	}
	if isShort(h) {
		return "… Decision: " + decision
	}
	if start = "Decision: " + start; rest != "" {
		start += " …"
	}
	return excerpt(h, max(limit-plain.Len(start)-2, 1)) + "\n\n" + start
}

func excerpt(h *recall.Hit, limit int) string {
	var b strings.Builder
	for _, f := range h.Excerpt(limit) {
		b.WriteString(f.Text)
	}
	return b.String()
}

// followerLines returns a line for each follower, in at most room characters.
func followerLines(h *recall.Hit, room int) (lines string) {
	for _, f := range h.FollowedBy {
		line := fmt.Sprintf("Followed by #%d:%s", f.ID, standingLabels(f.Standing))
		lines += "\n" + plain.Clip(line+" "+f.Excerpt, room/len(h.FollowedBy)-1)
	}
	return lines
}

// header puts the most important labels first, because it is cut when there are many hits.
// It names the followers if they get no lines of their own.
func header(h *recall.Hit, limit int, withFollowers bool) string {
	parts := []string{fmt.Sprintf("### Thought #%d", h.ID), plain.Line(h.Project, limit/5), plain.Minute(h.Time)}
	add := func(applies bool, text string) {
		if applies {
			parts = append(parts, text)
		}
	}
	var followers []int64
	for _, f := range h.FollowedBy {
		if withFollowers && f.ID != h.LatestOutcomeIn && f.ID != h.Later {
			followers = append(followers, f.ID)
		}
	}
	add(h.Decision, "decision")
	add(h.Role == store.DeadEnd, "dead end")
	add(needsKindLabel(&h.Entry), h.Kind)
	add(h.LatestOutcome != "", outcomeLabel(h.LatestOutcome, h.LatestOutcomeIn))
	add(len(h.SupersededBy) > 0, "superseded by "+few(h.SupersededBy))
	add(h.Ending != "", h.Ending)
	add(h.Expired, "expired")
	parts = append(parts, fitLabels(h.Fit, 2)...)
	add(h.Pinned, "pinned")
	add(!h.Expired && !h.Expires.IsZero(), "expires "+plain.Minute(h.Expires))
	add(slices.ContainsFunc(h.Ends, func(end int64) bool { return !slices.Contains(h.SupersededBy, end) }), "replaced in the end by "+few(h.Ends))
	add(h.Later != 0, fmt.Sprintf("a later decision may replace it: #%d", h.Later))
	add(h.Weak, "weak match")
	add(len(followers) > 0, "followed by "+few(followers))
	add(len(h.Replaces) > 0, "supersedes "+few(h.Replaces))
	add(len(h.WouldReplace) > 0, "not accepted as a change to "+few(h.WouldReplace))
	add(len(h.AboutIDs) > 0, aboutLabel(&h.Entry))
	add(h.Status == workflow.Blocked, "blocked")
	add(h.Workflow != "", h.Workflow+" "+h.Stage+conclusion(h))
	add(h.Distilled || h.NotedIn != 0, distilledLabel(h.SourceIDs))
	add(needsImportedLabel(&h.Entry), "imported"+credit(" · ", h.Copied, h.Author))
	// The outcome and the fit matter more than the place and the time.
	if text := strings.Join(parts, " · "); plain.Len(text) <= limit || h.LatestOutcome+h.Decided.Outcome == "" && len(fitLabels(h.Fit, 1)) == 0 {
		return plain.Clip(text, limit)
	}
	return plain.Clip(strings.Join(slices.Delete(parts, 1, 3), " · "), limit)
}

func conclusion(h *recall.Hit) string {
	switch {
	case h.BlockedAt != 0:
		return fmt.Sprintf(" (blocked at #%d)", h.BlockedAt)
	case h.DecidedIn != 0:
		return fmt.Sprintf(" (decided in #%d%s)", h.DecidedIn, standingLabels(h.Decided))
	}
	return ""
}

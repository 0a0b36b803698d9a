package reply

import (
	"fmt"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/workflow"
)

const (
	hitBudget = 1500
	cutNotice = "Text marked … was cut; trace with the thought's number as id returns all of it."
)

// quote returns the excerpt as a quotation of at most room characters, or "" if there is no room.
func quote(h *recall.Hit, room int) (quoted string, cut bool) {
	for limit := room; limit >= 12; {
		var b strings.Builder
		for _, f := range Excerpt(&h.Match, limit) {
			b.WriteString(f.Text)
		}
		quoted = plain.Quote(b.String())
		size := plain.Len(quoted)
		if size <= room {
			return quoted, b.String() != h.Match.Text
		}
		limit = min(limit-1, limit*room/size)
	}
	return "", true
}

// header puts the most important labels first, because it is cut when there are many hits.
func header(h *recall.Hit, limit int) string {
	parts := []string{fmt.Sprintf("### Thought #%d", h.ID), plain.Line(h.Project, limit/5), plain.Minute(h.Time)}
	add := func(applies bool, text string) {
		if applies {
			parts = append(parts, text)
		}
	}
	few := func(ids []int64) string {
		if len(ids) > 4 {
			return fmt.Sprintf("%s and %d more", plain.Numbers(ids[len(ids)-3:]), len(ids)-3)
		}
		return plain.Numbers(ids)
	}
	add(h.Decision, "decision")
	add(len(h.SupersededBy) > 0, "superseded by "+few(h.SupersededBy))
	add(h.Later != 0, fmt.Sprintf("a later decision may replace it: #%d", h.Later))
	add(h.Weak, "weak match")
	add(len(h.Replaces) > 0, "supersedes "+few(h.Replaces))
	add(h.Status == workflow.Blocked, "blocked")
	add(h.Workflow != "", h.Workflow+" "+h.Stage+conclusion(h))
	add(needsKindLabel(&h.Entry), h.Kind)
	add(h.Imported, "imported")
	return plain.Clip(strings.Join(parts, " · "), limit)
}

func conclusion(h *recall.Hit) string {
	switch {
	case h.BlockedAt != 0:
		return fmt.Sprintf(" (blocked at #%d)", h.BlockedAt)
	case h.DecidedIn != 0:
		return fmt.Sprintf(" (decided in #%d)", h.DecidedIn)
	}
	return ""
}

// Recall returns a reply of at most 10,000 characters, with a header for every hit.
func Recall(r recall.Result) string {
	intro, outro := recallIntro(r), recallOutro(r)
	if len(r.Hits) == 0 {
		return intro + outro
	}
	room := budget - plain.Len(intro+outro+cutNotice) - 2
	headers, needs := make([]string, len(r.Hits)), make([]int, len(r.Hits))
	headerLimit := min(room/len(r.Hits)-3, 250)
	for i := range r.Hits {
		headers[i] = header(&r.Hits[i], headerLimit)
		room -= plain.Len(headers[i]) + 3
		whole, _ := plain.Split(r.Hits[i].Match.Text, hitBudget)
		needs[i] = min(max(plain.Len(plain.Quote(whole)), plain.Len(whole), 12), hitBudget)
	}
	share := fairShare(needs, room)
	var b strings.Builder
	b.WriteString(intro)
	anyCut := false
	for i := range r.Hits {
		quoted, cut := quote(&r.Hits[i], min(share, hitBudget))
		anyCut = anyCut || cut
		b.WriteString(strings.TrimSuffix("\n\n"+headers[i]+"\n"+quoted, "\n"))
	}
	if anyCut {
		b.WriteString("\n\n" + cutNotice)
	}
	return b.String() + outro
}

// fairShare returns the most characters that each hit may have, so that together they fit in room.
func fairShare(needs []int, room int) int {
	for i, need := range slices.Sorted(slices.Values(needs)) {
		if share := room / (len(needs) - i); need > share {
			return share
		}
		room -= need
	}
	return hitBudget
}

func recallIntro(r recall.Result) string {
	where := ""
	if r.Project != "" {
		where = " in " + plain.Line(r.Project, 60)
	}
	query, count := `"`+plain.Line(r.Query, 80)+`"`, plain.Count(len(r.Hits), "thought")
	switch {
	case r.Query == "" && len(r.Hits) == 0 && where != "":
		return "## Recall: no thoughts" + where + "\nA query, or scope=all, looks in every project."
	case r.Query == "" && len(r.Hits) == 0:
		return "## Recall: no thoughts"
	case r.Query == "":
		return "## Recall: the latest " + count + where + "\n" + recordNotice
	case r.UnknownProject:
		return "## Recall: no match for " + query + where + "\nNo thoughts are recorded under that project. scope=all looks in every project."
	case len(r.Hits) == 0:
		return "## Recall: no match for " + query + where + "\nNo thoughts match. Try other words or fewer filters, or go on without."
	}
	return "## Recall: " + count + " for " + query + where + "\n" + recordNotice
}

func recallOutro(r recall.Result) string {
	var b strings.Builder
	if r.More && r.Query != "" {
		b.WriteString("\n\nMore thoughts match: add words or filters, or raise limit (at most 50).")
	}
	if r.Missing > 0 {
		fmt.Fprintf(&b, "\n\nThe index is still catching up: %d entries were not searched. Try again shortly.", r.Missing)
	}
	if r.WordsOnly {
		b.WriteString("\n\nThis search went by words only, because the installed model cannot be used. Tell the user to run `thinklog doctor`.")
	}
	if len(r.Open) > 0 {
		b.WriteString("\n\n## Open workflows")
	}
	for _, w := range r.Open {
		fmt.Fprintf(&b, "\n- workflow=%s, thinking_stage=%s, thought_number=%d (%s): %q",
			w.Handle, w.Due, w.NextNumber, plain.Minute(w.Time), plain.Line(w.Request, 100))
	}
	return b.String()
}

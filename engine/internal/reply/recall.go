package reply

import (
	"fmt"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/recall"
)

// The most characters that a hit's quotation may have.
const (
	hitBudget  = 1500
	lineBudget = 130
)

const (
	cutNotice      = "Text marked … was cut; trace with the thought's number as id returns all of it."
	followerNotice = " So is a Followed by line: it is from a later thought, which may correct the hit."
	// leastFollowerRoom is what a follower's line needs to be of any use.
	leastFollowerRoom = 80
)

// Recall returns a reply of at most 10,000 characters, with a header for every hit.
func Recall(r recall.Result) string {
	intro, outro := recallIntro(r), recallOutro(r)
	if r.Subject != nil {
		intro, outro = whyIntro(r), whyOutro(r)
	}
	if len(r.Hits) == 0 {
		return intro + outro
	}
	room := budget - plain.Len(intro+outro+cutNotice+followerNotice) - 2
	headers, followers, needs := make([]string, len(r.Hits)), make([]string, len(r.Hits)), make([]int, len(r.Hits))
	each := room/len(r.Hits) - 3
	for i := range r.Hits {
		h := &r.Hits[i]
		if followerRoom := each - 250 - leastFollowerRoom; !isShort(h) && followerRoom >= leastFollowerRoom*len(h.FollowedBy) {
			followers[i] = followerLines(h, followerRoom)
		}
		headers[i] = header(h, min(each, 250), followers[i] == "")
		if h.FoundBecause != "" {
			headers[i] = withLink(headers[i], h.FoundBecause, each-plain.Len(followers[i]))
		}
		room -= plain.Len(headers[i]+followers[i]) + 3
		most := hitBudget
		if isShort(h) {
			most = lineBudget
		} else if r.Whole {
			most = budget
		}
		whole, _ := plain.Split(h.Text, most)
		needs[i] = min(max(plain.Len(plain.Quote(whole)), plain.Len(whole), 12)+len(":"), most)
	}
	share := plain.FairShare(needs, room)
	var b strings.Builder
	b.WriteString(intro)
	if strings.Join(followers, "") != "" {
		b.WriteString(followerNotice)
	}
	anyCut := false
	for i := range r.Hits {
		quoted, cut := quote(&r.Hits[i], min(share, needs[i]))
		anyCut = anyCut || cut
		b.WriteString(strings.TrimSuffix("\n\n"+headers[i]+"\n"+quoted, "\n") + followers[i])
	}
	if anyCut {
		b.WriteString("\n\n" + cutNotice)
	}
	return b.String() + outro
}

// recallIntro returns the lines before the hits. With a query, the first says whether anything answers it.
func recallIntro(r recall.Result) string {
	where := filtersInWords(r.Filters)
	filtered := where != ""
	if r.Project != "" {
		where = " in " + plain.Line(r.Project, 60) + where
	}
	if r.Query == "" {
		return overviewIntro(r, where, filtered)
	}
	query, count := `"`+plain.Line(r.Query, 80)+`"`, plain.Count(len(r.Hits), "thought")
	strong := slices.DeleteFunc(slices.Clone(r.Hits), func(h recall.Hit) bool { return h.Weak })
	switch {
	case r.UnknownProject:
		return "## Recall: no match for " + query + where + "\nNo thoughts are recorded under that project. scope=all looks in every project."
	case len(r.Hits) == 0:
		return "## Recall: no match for " + query + where + "\nNo thoughts match. Try other words or fewer filters, or go on without."
	case len(strong) == 0:
		return "## Recall: no strong match for " + query + where + ", so the journal may have no answer\nThese are only the nearest. " + recordNotice
	case r.Home != "" && !slices.ContainsFunc(strong, func(h recall.Hit) bool { return h.Project == r.Home }):
		return "## Recall: no strong match for " + query + " in " + plain.Line(r.Home, 60) + where + ", but " +
			plain.Count(len(strong), "thought") + " from other projects\n" + recordNotice
	}
	return "## Recall: " + count + " for " + query + where + "\n" + recordNotice
}

func overviewIntro(r recall.Result, where string, filtered bool) (intro string) {
	if r.Brief != nil {
		intro, _ = Brief(*r.Brief, recall.BriefBudget)
		if intro != "" {
			intro += "\n\n"
		}
	}
	switch {
	case len(r.Hits) > 0 && r.Filters.File != "":
		return intro + "## Recall: " + plain.Count(len(r.Hits), "thought") + where + ", standing decisions first\n" + recordNotice
	case len(r.Hits) > 0:
		return intro + "## Recall: the latest " + plain.Count(len(r.Hits), "thought") + where + "\n" + recordNotice
	case filtered:
		return intro + "## Recall: no thoughts" + where + "\nTry fewer filters."
	case where != "":
		return intro + "## Recall: no thoughts" + where + "\nA query, or scope=all, looks in every project."
	}
	return intro + "## Recall: no thoughts"
}

// filtersInWords names the filters other than the project, or is "".
func filtersInWords(q recall.Query) (words string) {
	add := func(applies bool, text string) {
		if applies {
			words += " " + text
		}
	}
	add(q.DecisionsOnly, "among decisions")
	add(q.Session != "", fmt.Sprintf("in session %q", plain.Line(q.Session, 40)))
	add(q.Session == "" && q.Scope == "session", "in this session")
	add(q.Tag != "", fmt.Sprintf("with tag %q", plain.Line(q.Tag, 40)))
	add(q.File != "", fmt.Sprintf("about %q", plain.Line(q.File, 120)))
	add(q.Branch != "", fmt.Sprintf("on branch %q", plain.Line(q.Branch, 40)))
	add(q.Commits != "", fmt.Sprintf("for commits %q", plain.Line(q.Commits, 90)))
	add(!q.Since.IsZero(), "since "+plain.Minute(q.Since))
	add(!q.Until.IsZero(), "until "+plain.Minute(q.Until))
	return words
}

func recallOutro(r recall.Result) string {
	var b strings.Builder
	if r.MoreElsewhere {
		b.WriteString("\n\nOther projects have more: set limit to see them.")
	} else if r.More && r.Query != "" && !slices.ContainsFunc(r.Hits, func(h recall.Hit) bool { return h.Weak }) {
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

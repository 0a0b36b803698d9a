package formats

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// summaryRoom is how many characters of stored text a summary has, which keeps it under a page.
const summaryRoom = 2400

// Summary is a short account of some reasoning, for the reviewer of a pull request.
type Summary struct {
	requests, problems, decisions, rejected, checks, notes section

	seen map[int64]bool
}

// section keeps the latest of its lines, or the earliest, and counts them all.
type section struct {
	most     int
	earliest bool
	lines    []summaryLine
	total    int
}

func (s *section) add(id int64, label, text, source string) {
	s.addLine(summaryLine{id: id, label: label, text: text, source: source})
}

func (s *section) addLine(l summaryLine) {
	l.text = thought.Trim(l.text)
	repeats := func(known summaryLine) bool {
		return known.label == l.label && known.text == l.text && known.result == l.result
	}
	if l.text == "" || slices.ContainsFunc(s.lines, repeats) {
		return
	}
	s.lines, s.total = append(s.lines, l), s.total+1
	slices.SortStableFunc(s.lines, func(a, b summaryLine) int { return cmp.Compare(a.id, b.id) })
	if len(s.lines) > s.most && s.earliest {
		s.lines = s.lines[:s.most]
	} else if len(s.lines) > s.most {
		s.lines = s.lines[1:]
	}
}

// NewSummary returns an empty summary.
func NewSummary() *Summary {
	return &Summary{
		requests: section{most: 3, earliest: true}, problems: section{most: 3, earliest: true},
		decisions: section{most: 6}, rejected: section{most: 6}, checks: section{most: 4}, notes: section{most: 4}, seen: map[int64]bool{},
	}
}

// Add takes in the entries of a trace that it has not seen, and returns how many those are.
// reports has the text of each thought that gives one of them its outcome.
func (s *Summary) Add(t *record.Trace, reports map[int64]string) (n int) {
	for _, d := range decisions(t) {
		if !s.seen[d.entry.ID] && !d.entry.Ended && len(d.entry.WouldReplace) == 0 {
			s.addDecision(d)
		}
	}
	for i := range t.Entries {
		e := &t.Entries[i]
		if s.seen[e.ID] || entry.KindOf(e.Kind).Captured {
			continue
		}
		s.seen[e.ID] = true
		n++
		if entry.KindOf(e.Kind).MayDecide && !e.Erased && len(e.WouldReplace) == 0 {
			s.addEntry(t, e, reports[e.LatestOutcomeIn])
		}
	}
	return n
}

func (s *Summary) addDecision(d *decision) {
	id, source := d.entry.ID, entryNames(d.entry, d.entry.ID)
	s.decisions.add(id, "", d.outcome, source)
	if d.entry.Workflow == "" {
		s.problems.add(id, "", d.context[0], source)
		s.checks.add(id, "Planned", d.confirmation, source)
	}
	options := thought.ListOptions(d.options)
	label, chosen := "Not chosen", chosenOption(options, d)
	if chosen < 0 {
		label = "Options weighed"
	}
	var others []string
	for i, o := range options {
		detail := plain.Line(o.Detail, 70)
		if i != chosen && chosen >= 0 && detail != "" {
			others = append(others, o.Name+" ("+detail+")")
		} else if i != chosen {
			others = append(others, o.Name)
		}
	}
	if len(options) < 2 {
		label, others = "Options weighed", []string{d.options}
	}
	s.rejected.add(id, label, strings.Join(others, "; "), source)
}

func (s *Summary) addEntry(t *record.Trace, e *record.Entry, report string) {
	gist, source := thought.Gist(e.Thought), entryNames(e, e.ID)
	if e.Request != "" && e.UID == e.WorkflowID {
		s.requests.add(e.ID, "", e.Request, strings.TrimSuffix("workflow "+lineMarkdown(e.Workflow)+", "+statusInWords(t), ", "))
	}
	ended := ""
	if e.Ending != "" {
		ended = "; " + string(markdownText{referencesAsCode: true}.appendText(nil, []byte(oneLine(e.Ending))))
	}
	switch {
	case e.Holds == store.DeadEnd, e.LatestOutcome == store.Retracted:
		s.rejected.addLine(summaryLine{id: e.ID, label: outcomeTitle(cmp.Or(e.LatestOutcome, record.Failed)), text: gist, result: thought.Gist(report), source: entryNames(e, e.ID, e.LatestOutcomeIn) + ended})
	case e.Expired && e.SupersededBy == nil:
		s.rejected.add(e.ID, "Expired", gist, source)
	case e.Ended:
		s.rejected.add(e.ID, "Replaced", gist, source+", by "+entryNames(e, e.SupersededBy...)+ended)
	case e.Status == workflow.Blocked:
		s.rejected.add(e.ID, "Blocked", cmp.Or(e.Issue, gist), source)
	case e.Stage == workflow.Implementation:
		s.checks.add(e.ID, "", verification(e.Thought), source)
	case e.Stage != "", e.Decision: // addDecision has what matters of these.
	case e.Outcome == record.Worked, e.Outcome != "" && slices.ContainsFunc(e.AboutIDs, func(id int64) bool { return s.seen[id] }):
		// It stands beside the thought that it reports on.
	case e.Outcome != "": // It reports on earlier work.
		s.rejected.add(e.ID, outcomeTitle(e.Outcome), gist, source)
	default:
		s.notes.add(e.ID, "", gist, source)
	}
	if e.LatestOutcome == record.Worked && len(e.SupersededBy) == 0 {
		s.checks.add(e.LatestOutcomeIn, "Worked", thought.Gist(report), entryNames(e, e.LatestOutcomeIn))
	}
}

func outcomeTitle(outcome string) string { return strings.ToUpper(outcome[:1]) + outcome[1:] }

// Write writes the summary as Markdown.
func (s *Summary) Write(w io.Writer) error {
	out := newOutput(w)
	if len(s.seen) == 0 {
		out.put("No reasoning was recorded for this.\n")
		return out.Flush()
	}
	if s.requests.total == 0 {
		s.requests = s.problems
	}
	sections := []*section{&s.requests, &s.decisions, &s.rejected, &s.checks, &s.notes}
	var lengths []int
	for _, part := range sections {
		for _, l := range part.lines {
			lengths = append(lengths, l.length())
		}
	}
	limit := min(plain.FairShare(lengths, summaryRoom-32*len(lengths)), 400)
	for i, title := range []string{"Request", "Decisions", "Rejected or failed", "Verification", "Other thoughts"} {
		part := sections[i]
		if part.total == 0 && part == &s.notes {
			break
		}
		if i > 0 {
			out.put("\n")
		}
		out.put("## ", title, "\n\n")
		if part.total == 0 {
			out.put("None recorded.\n")
		}
		for _, l := range part.lines {
			out.put(l.markdown(limit), "\n")
		}
		more := part.total - len(part.lines)
		if more > 0 {
			out.put(fmt.Sprintf("- (and %d more)\n", more))
		}
	}
	return out.Flush()
}

package formats

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/lazy"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/workflow"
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

type summaryLine struct {
	id          int64 // orders the lines
	label, text string
	source      string // in our words
}

func (s *section) add(l summaryLine) {
	l.text = flatten(l.text)
	if l.text == "" || slices.ContainsFunc(s.lines, func(known summaryLine) bool { return known.label == l.label && known.text == l.text }) {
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
		if e := d.entry; !s.seen[e.ID] && standing(e).Stands() {
			s.addDecision(d)
		}
	}
	for i := range t.Entries {
		if e := &t.Entries[i]; !s.seen[e.ID] {
			s.seen[e.ID] = true
			n++
			if entry.KindOf(e.Kind).MayDecide && !e.Erased {
				s.addEntry(t, e, reports[e.LatestOutcomeIn])
			}
		}
	}
	return n
}

func standing(e *record.Entry) entry.Standing {
	return entry.Standing{SupersededBy: e.SupersededBy, Outcome: e.LatestOutcome}
}

func (s *Summary) addDecision(d *decision) {
	id, source := d.entry.ID, entryNames(d.entry, d.entry.ID)
	s.decisions.add(summaryLine{id, "", d.outcome, source})
	if d.entry.Workflow == "" {
		s.problems.add(summaryLine{id, "", d.context[0], source})
		s.checks.add(summaryLine{id, "Planned", d.confirmation, source})
	}
	options := thought.ListOptions(d.options)
	label, chosen := "Not chosen", chosenOption(options, d)
	if chosen < 0 {
		label = "Options weighed"
	}
	var others []string
	for i, o := range options {
		if detail := plain.Line(flatten(o.Detail), 70); i != chosen && chosen >= 0 && detail != "" {
			others = append(others, o.Name+" ("+detail+")")
		} else if i != chosen {
			others = append(others, o.Name)
		}
	}
	if len(options) < 2 {
		label, others = "Options weighed", []string{d.options}
	}
	s.rejected.add(summaryLine{id, label, strings.Join(others, "; "), source})
}

func (s *Summary) addEntry(t *record.Trace, e *record.Entry, report string) {
	gist, source := thought.Gist(e.Thought), entryNames(e, e.ID)
	if status := statusInWords(t); e.Request != "" && e.UID == e.WorkflowID {
		s.requests.add(summaryLine{e.ID, "", e.Request, strings.TrimSuffix("workflow "+e.Workflow+", "+status, ", ")})
	}
	ended := ""
	if e.Ending != "" {
		ended = "; " + withoutReferences(e.Ending)
	}
	switch st := standing(e); {
	case st.DeadEnd():
		s.rejected.add(summaryLine{e.ID, outcomeTitle(st.Outcome), plain.Line(flatten(gist), 100) + " → " + thought.Gist(report), entryNames(e, e.ID, e.LatestOutcomeIn) + ended})
	case !st.Stands():
		s.rejected.add(summaryLine{e.ID, "Replaced", gist, source + ", by " + entryNames(e, st.SupersededBy...) + ended})
	case e.Status == workflow.Blocked:
		s.rejected.add(summaryLine{e.ID, "Blocked", cmp.Or(e.Issue, gist), source})
	case e.Stage == workflow.Implementation:
		s.checks.add(summaryLine{e.ID, "", verification(e.Thought), source})
	case e.Stage != "", e.Decision: // addDecision has what matters of these
	case e.Outcome == record.Worked, e.Outcome != "" && slices.ContainsFunc(e.AboutIDs, func(id int64) bool { return s.seen[id] }):
		// It stands beside the thought that it reports on.
	case e.Outcome != "": // it reports on earlier work
		s.rejected.add(summaryLine{e.ID, outcomeTitle(e.Outcome), gist, source})
	default:
		s.notes.add(summaryLine{e.ID, "", gist, source})
	}
	if e.LatestOutcome == record.Worked && len(e.SupersededBy) == 0 {
		s.checks.add(summaryLine{e.LatestOutcomeIn, "Worked", thought.Gist(report), entryNames(e, e.LatestOutcomeIn)})
	}
}

func outcomeTitle(outcome string) string { return strings.ToUpper(outcome[:1]) + outcome[1:] }

var blockMarks = lazy.Regexp("(?m)^\\s*(?:[-+*>]\\s|#+\\s|```\\w*)")

// flatten returns the start of some Markdown on one line.
func flatten(text string) string {
	text, _ = plain.Split(text, 1000)
	return plain.Line(blockMarks().ReplaceAllString(text, " "), 1000)
}

var codeOrReference = lazy.Regexp("`[^`]+`|\\B[#@][\\w-]+")

// withoutReferences sets #12 and @name as code. In a pull request, they would close an issue or call a person.
func withoutReferences(text string) string {
	return codeOrReference().ReplaceAllStringFunc(text, func(match string) string { return "`" + strings.Trim(match, "`") + "`" })
}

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
			lengths = append(lengths, plain.Len(l.text))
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
		if out.put("## ", title, "\n\n"); part.total == 0 {
			out.put("None recorded.\n")
		}
		for _, l := range part.lines {
			l.text = withoutReferences(plain.Clip(l.text, limit)) + " (" + l.source + ")"
			if l.label != "" {
				l.text = "**" + l.label + ":** " + l.text
			}
			out.put("- ", strings.TrimPrefix(textMarkdown(l.text, "  "), "  "), "\n")
		}
		if more := part.total - len(part.lines); more > 0 {
			out.put(fmt.Sprintf("- (and %d more)\n", more))
		}
	}
	return out.Flush()
}

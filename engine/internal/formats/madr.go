package formats

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
)

// DecisionRecord is one file in the MADR 4 format.
type DecisionRecord struct {
	// Name is NNNN-title.md, where NNNN is the number of the entry that decided.
	// It holds only letters with their marks, digits and hyphens before its extension.
	Name  string
	Text  string
	Entry *record.Entry // that decided
}

// DecisionRecords returns a record for each decision thought in t and for the last choice
// of each workflow in it, in order. The history of a thought yields that thought's record
// alone. An erased decision yields none. A record says nothing that the trace does not.
func DecisionRecords(t *record.Trace) []DecisionRecord {
	return NumberedRecords(t, func(id int64, _ string) int64 { return id })
}

// NumberedRecords is DecisionRecords where numberOf gives the number of an entry's record, or 0 if it has none.
func NumberedRecords(t *record.Trace, numberOf func(id int64, uid string) int64) []DecisionRecord {
	var records []DecisionRecord
	for _, d := range decisions(t) {
		c := d.choice()
		title := plain.Line(cmp.Or(d.subject(), c.option, "Decision "+number(d.entry.ID)), titleLimit)
		name := fmt.Sprintf("%04d-%s.md", numberOf(d.entry.ID, d.entry.UID), slug(title))
		records = append(records, DecisionRecord{name, d.text(title, d.status(numberOf), c), d.entry})
	}
	return records
}

// slug is short enough for any file system, and never empty.
func slug(title string) string {
	const maxBytes = 60
	var name string
	for word := range strings.FieldsFuncSeq(strings.ToLower(title), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }) {
		if name == "" {
			name = strings.ToValidUTF8(word[:min(len(word), maxBytes)], "")
			continue
		}
		if len(name)+1+len(word) > maxBytes {
			break
		}
		name += "-" + word
	}
	return cmp.Or(name, "decision")
}

func (d *decision) text(title, status string, c choice) string {
	var b strings.Builder
	section := func(heading, absent string, texts ...string) {
		body := cmp.Or(paragraphsMarkdown(texts), absent)
		if body != "" {
			b.WriteString("\n" + heading + "\n\n" + body + "\n")
		}
	}
	// The front matter holds no stored text, so there is no YAML to escape.
	fmt.Fprintf(&b, "---\nstatus: %s\ndate: %s\n---\n\n# %s\n", status, d.entry.Time.UTC().Format(time.DateOnly), lineMarkdown(title))
	section("## Context and Problem Statement", "Not recorded.", d.context...)
	section("## Decision Drivers", "", d.drivers)
	section("## Considered Options", "Not recorded.", d.options)
	b.WriteString("\n## Decision Outcome\n\n" + c.sentence() + "\n")
	if !c.whole && strings.TrimSpace(d.outcome) != "" {
		b.WriteString("\n" + textMarkdown(d.outcome) + "\n")
	}
	section("### Consequences", "", d.consequences)
	section("### Confirmation", "", d.confirmation)
	b.WriteString("\n## More Information\n\n")
	for _, note := range d.provenance() {
		b.WriteString("- " + note + "\n")
	}
	head := b.String()
	b.Reset()
	for _, s := range d.others {
		b.WriteString("\n**" + lineMarkdown(s.Name) + "**\n")
		if s.Body != "" {
			b.WriteString("\n" + textMarkdown(s.Body) + "\n")
		}
	}
	return head + document.ChecksumLine(head+b.String()) + b.String()
}

func paragraphsMarkdown(texts []string) string {
	var parts []string
	for _, text := range texts {
		if strings.TrimSpace(text) != "" {
			parts = append(parts, textMarkdown(text))
		}
	}
	return strings.Join(parts, "\n\n")
}

func (d *decision) status(numberOf func(int64, string) int64) string {
	switch {
	case len(d.entry.SupersededBy) > 0:
		names := make([]string, len(d.entry.SupersededBy))
		for i, id := range d.entry.SupersededBy {
			names[i] = record.Short(d.entry.UIDs[id])
			n := numberOf(id, d.entry.UIDs[id])
			if n != 0 {
				names[i] = fmt.Sprintf("ADR-%04d", n)
			}
		}
		return "superseded by " + strings.Join(names, ", ")
	case d.entry.Holds == store.DeadEnd:
		return "rejected"
	case d.entry.LatestOutcome == record.Retracted, d.entry.Expired:
		return "deprecated"
	case d.unfinished:
		return "proposed"
	}
	return "accepted"
}

// provenance returns lines of Markdown.
func (d *decision) provenance() []string {
	e := d.entry
	origin := "Recorded in thinklog as " + entryNames(e, e.ID) + " on " + plain.Minute(e.Time)
	for _, f := range given(field{"workflow", e.Workflow}, field{"project", e.Project}, field{"by", e.Author},
		field{"tags", strings.Join(e.Tags, ", ")}, field{"files", strings.Join(e.Files, ", ")}) {
		origin += ", " + f.label + " " + lineMarkdown(f.value)
	}
	notes := []string{origin + "."}
	for _, r := range relations(e) {
		notes = append(notes, r.label+" "+entryNames(e, r.ids...)+".")
	}
	if e.Ending != "" {
		notes = append(notes, "It was "+lineMarkdown(e.Ending)+".")
	}
	return append(notes, d.notes...)
}

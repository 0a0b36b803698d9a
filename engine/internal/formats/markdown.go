package formats

import (
	"io"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
)

// NewMarkdown returns a Writer of GitHub-flavoured Markdown. Stored passages stand in
// block quotes, and every heading is the document's own.
func NewMarkdown(w io.Writer) Writer { return &markdownWriter{out: newOutput(w)} }

type markdownWriter struct {
	out     output
	started bool
}

func (w *markdownWriter) Write(t *record.Trace) error {
	if !w.started || !t.Continued {
		w.head(t)
	}
	for i := range t.Entries {
		w.entry(t, &t.Entries[i])
	}
	return w.out.err()
}

func (w *markdownWriter) Close() error {
	if !w.started {
		w.out.put(noTraces, "\n")
	}
	return w.out.Flush()
}

func (w *markdownWriter) head(t *record.Trace) {
	if w.started {
		w.out.put("\n")
	}
	w.started = true
	w.out.put("# ", lineMarkdown(traceTitle(t)), "\n\n")
	for _, f := range traceFacts(t) {
		w.out.put("- **", f.label, ":** ", lineMarkdown(f.value), "\n")
	}
	if t.Request != "" {
		w.out.put("\n## Request\n\n", quoted(textMarkdown(t.Request)), "\n")
	}
	if t.Kind == record.OfWorkflow {
		path := moves(t)
		if len(path) > 0 {
			w.out.put("\n## Path\n\n", mermaid(path))
		}
		w.findings(t.Findings)
	}
	w.out.put("\n## Entries\n")
}

func (w *markdownWriter) findings(findings []record.Finding) {
	w.out.put("\n## Audit findings\n\n")
	if len(findings) == 0 {
		w.out.put("None.\n")
	}
	for _, f := range findings {
		w.out.put("- **", lineMarkdown(f.Code), "** at ", "entry ", number(f.ID), ": ", lineMarkdown(f.Message), "\n")
	}
}

func (w *markdownWriter) entry(t *record.Trace, e *record.Entry) {
	w.out.put("\n### Entry ", number(e.ID), " · ", entryTitle(e), "\n\n", plain.Minute(e.Time))
	m, _ := moveOf(e)
	if m.note() != "" {
		w.out.put(" · **", m.note(), "**")
	}
	for _, r := range relations(e) {
		w.out.put(" · **", r.label, " ", entryNames(e, r.ids...), "**")
		absent := slices.DeleteFunc(slices.Clone(r.ids), func(id int64) bool { return !t.LeftOut[id] })
		if len(absent) == len(r.ids) {
			w.out.put(leftOutNote)
		} else if len(absent) > 0 {
			w.out.put(" (not in this export: ", entryNames(new(record.Entry), absent...), ")")
		}
	}
	for _, f := range entryFacts(t, e) {
		w.out.put(" · ", f.label, " ", lineMarkdown(f.value))
	}
	w.out.put(" · `", record.Short(e.UID), "`\n")
	if e.Erased {
		w.out.put("\n*", erasedNote, "*\n")
		return
	}
	for i, p := range passages(t, e) {
		if p.label != "" {
			w.out.put("\n**", p.label, ":**\n")
		} else if i > 0 {
			w.out.put("\n**Thought:**\n")
		}
		w.out.put("\n", quoted(textMarkdown(p.value)), "\n")
	}
	if len(e.Questions) > 0 {
		w.out.put("\n**Questions for the user:**\n\n")
	}
	for _, q := range e.Questions {
		w.out.put(quoted(indent(textMarkdown(q), "- ", "  ")), "\n")
	}
}

func quoted(markdown string) string { return indent(markdown, "> ", "> ") }

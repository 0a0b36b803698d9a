package reply

import (
	"fmt"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// Trace renders a trace for a model or a terminal. Every line of stored text is quoted.
func Trace(t *record.Trace) string {
	w := new(strings.Builder)
	if !t.Continued {
		writeTraceHeader(w, t)
	}
	for i := range t.Entries {
		writeEntry(w, &t.Entries[i], t)
	}
	return w.String()
}

func writeTraceHeader(w *strings.Builder, t *record.Trace) {
	project := plain.Line(t.Project, input.MaxName)
	switch t.Kind {
	case record.OfWorkflow:
		fmt.Fprintf(w, "## Workflow %s · %s · %s", t.ID, project, t.Status)
		if t.Due != "" {
			fmt.Fprintf(w, " · %s is due", t.Due)
		}
	case record.OfSession:
		fmt.Fprintf(w, "## Session %s · %s", plain.Line(t.ID, input.MaxName+2), project)
	default:
		fmt.Fprintf(w, "## Trace of #%s · %s", t.ID, project)
		if len(t.Entries) > 1 {
			fmt.Fprintf(w, " · %d thoughts that replace or report on one another, oldest first", len(t.Entries))
		}
	}
	w.WriteString("\n" + recordNotice + "\n")
	if t.Kind != record.OfWorkflow {
		return
	}
	writeQuoted(w, "Request:\n", t.Request)
	if len(t.Findings) == 0 {
		w.WriteString("Audit: no findings.\n")
	}
	for _, f := range t.Findings {
		fmt.Fprintf(w, "Audit: %s at #%d: %s\n", f.Code, f.ID, f.Message)
	}
}

func writeEntry(w *strings.Builder, e *record.Entry, t *record.Trace) {
	noun := "Thought"
	if kind := entry.KindOf(e.Kind); !kind.Reasoning {
		noun = kind.Title
	}
	parts := []string{fmt.Sprintf("### %s #%d", noun, e.ID), plain.Minute(e.Time)}
	add := func(applies bool, text string) {
		if applies {
			parts = append(parts, plain.Line(text, 4*input.MaxName))
		}
	}
	add(e.Project != t.Project, e.Project)
	add(e.Workflow != "" && t.Kind != record.OfWorkflow, e.Workflow)
	add(e.Workflow != "", fmt.Sprintf("step %d, %s → %s", e.Number, e.Stage, e.Status))
	add(e.Workflow != "" && e.Status != workflow.Completed, e.Due+" due")
	add(e.Decision, "decision")
	add(e.FromID != 0, fmt.Sprint("from #", e.FromID))
	add(len(e.Replaces) > 0, "supersedes "+plain.Numbers(e.Replaces))
	add(len(e.WouldReplace) > 0, "not accepted as a change to "+few(e.WouldReplace))
	add(len(e.SupersededBy) > 0, "superseded by "+plain.Numbers(e.SupersededBy))
	add(entry.Withdrawn(e), "withdrawn")
	add(e.LatestOutcome != "", outcomeLabel(e.LatestOutcome, e.LatestOutcomeIn))
	add(e.Ending != "", e.Ending)
	add(e.Expired, "expired")
	add(!e.Expired && !e.Expires.IsZero(), "expires "+plain.Minute(e.Expires))
	add(e.Pinned, "pinned")
	add(len(e.PinIDs) > 0, "pins "+few(e.PinIDs))
	add(len(e.KeepIDs) > 0, "keeps "+few(e.KeepIDs))
	add(len(e.AboutIDs) > 0, aboutLabel(e))
	add(needsKindLabel(e), e.Kind)
	add(len(e.Erases) > 0, "erased "+plain.Count(len(e.Erases), "entry"))
	add(e.Distilled, distilledLabel(e.SourceIDs))
	add(e.As != "", "as "+string(e.As))
	add(e.NotedIn != 0, fmt.Sprint("distilled in #", e.NotedIn))
	add(needsImportedLabel(e), "imported"+credit(" · ", e.Copied, e.Author))
	add(e.Erased, "erased")
	add(len(e.Tags) > 0, "tags: "+strings.Join(e.Tags, ", "))
	add(len(e.Files) > 0, "files: "+strings.Join(e.Files, ", "))
	if t.Kind == record.OfThought || e.Kind == string(store.Commit) {
		add(t.Kind == record.OfThought && e.Session != "", "s:"+e.Session)
		add(e.Author != "" && !e.Copied, "by "+e.Author)
		add(e.Branch+e.Commit != "", "on "+strings.TrimSpace(e.Branch+" "+e.Commit[:min(len(e.Commit), 12)]))
	}
	add(true, record.Short(e.UID))
	w.WriteString("\n" + strings.Join(parts, " · ") + "\n")
	for _, part := range entry.WhoSaid(e) {
		writeQuoted(w, strings.TrimPrefix(part.Label+":\n", ":\n"), part.Text)
	}
	if e.Request != t.Request {
		writeQuoted(w, "Request:\n", e.Request)
	}
	writeQuoted(w, "Questions:\n", strings.Join(e.Questions, "\n"))
	writeQuoted(w, "Answer:\n", e.Answer)
	writeQuoted(w, "Issue:\n", e.Issue)
	writeQuoted(w, "Refused:\n", e.Reason)
}

func writeQuoted(w *strings.Builder, label, text string) {
	if text != "" {
		w.WriteString(label + plain.Quote(text) + "\n")
	}
}

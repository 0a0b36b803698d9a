package formats

import (
	"bytes"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
)

func uid(id int64) string { return fmt.Sprintf("abcdef%02x%024x", id, id) }

func minute(id int64) time.Time { return time.Date(2026, 11, 2, 9, int(id), 0, 0, time.UTC) }

func sampleEntry(id int64, kind, text string) record.Entry {
	return record.Entry{ID: id, UID: uid(id), Kind: kind, Time: minute(id), Project: "billing-api", Session: "invoices", Thought: text}
}

// sampleWorkflow takes every kind of effect and completes.
func sampleWorkflow() *record.Trace {
	t := &record.Trace{
		ID: "w1", Kind: record.OfWorkflow, UID: uid(1), Project: "billing-api", Start: minute(1), End: minute(11),
		Request: "Make the invoice list load faster.", Status: workflow.Completed,
		Findings: []record.Finding{{Code: "skipped_stage", ID: 4, Message: "implementation was sent while solution_exploration was due"}},
	}
	add := func(at stage, status string, due stage, text string) *record.Entry {
		e := sampleEntry(int64(len(t.Entries)+1), kindStep, text)
		e.Workflow, e.WorkflowID, e.Client = t.ID, t.UID, "claude-code"
		e.Stage, e.Status, e.Due, e.Number = stageNames[at].value, status, stageNames[due].value, int(e.ID)
		t.Entries = append(t.Entries, e)
		return &t.Entries[e.ID-1]
	}
	add(contextAnalysis, workflow.Continue, outcomeDefinition, "`ListInvoices` runs one query per invoice to total its lines.").Request = t.Request
	add(outcomeDefinition, workflow.ClarificationNeeded, outcomeDefinition, "No target is given.").Questions = []string{"How fast is fast enough?", "May totals be stale?"}
	answer := add(outcomeDefinition, workflow.Continue, solutionExploration, "The list loads in **200 ms** with exact totals.")
	answer.Answers, answer.Answer = true, "Under 200 ms, and never stale."
	refusal := add(implementation, workflow.Error, solutionExploration, "Adding a cache.")
	refusal.Kind, refusal.Reason = kindRefusal, "implementation is not due yet"
	add(solutionExploration, workflow.Continue, simplicityEvaluation, "").Erased = true
	add(simplicityEvaluation, workflow.Continue, implementation, "I choose a cache, because it is small.").Decision = true
	add(implementation, workflow.LoopbackAccepted, solutionExploration, "Two processes write invoices, so a cache goes stale.")
	add(solutionExploration, workflow.Continue, simplicityEvaluation, "1. One join: no new state.\n2. A totals column: fastest, but needs a migration.")
	add(simplicityEvaluation, workflow.Continue, implementation,
		"| option | lines | new state |\n|---|--:|:-:|\n| join | 12 | none |\n| column | 80 | yes |\n\nI choose one join, because it adds no state.").Decision = true
	add(implementation, workflow.Continue, implementation, "```sql\nSELECT i.id, sum(l.amount)\nFROM invoices i JOIN lines l ON l.invoice = i.id\nGROUP BY i.id\n```")
	add(implementation, workflow.Completed, unknownStage, "Measured 40 ms on 10,000 invoices, and the tests pass.")
	return t
}

const sampleThought = `## Problem
Exchange rates are fetched on every request. The provider allows 60 calls a minute, and the
checkout page alone makes more than that at peak, so some customers see an error.

## Constraints
- Rates may be up to an hour old.
- No new service: the team runs one binary and one database.

## Options
- **Redis**: shared between processes, but one more thing to run and to watch.
- **In-process map**: twenty lines in ` + "`rates/cache.go`" + `, but each process fetches once.
- **A table**: survives a restart, but adds a migration and a query to every request.

## Decision
Cache rates in process, because four processes make only four calls an hour.

## Verification
Count provider calls under load, as in [the runbook](https://example.com/runbook).

## Risks
A restart of all processes at once makes a short burst of calls.`

// sampleSession holds a decision, the decision that supersedes it, and a summary.
func sampleSession() *record.Trace {
	first := sampleEntry(20, "thought", "## Decision\nKeep rates in Redis.")
	first.Decision, first.SupersededBy = true, []int64{21}
	second := sampleEntry(21, "thought", sampleThought)
	second.Decision, second.Replaces, second.Supersedes = true, []int64{20}, []string{first.UID}
	second.Tags, second.Author, second.Branch, second.Commit = []string{"cache", "rates"}, "ci", "main", "0123456789abcdef0123"
	second.Traceparent = "00-11111111111111111111111111111111-2222222222222222-01"
	return &record.Trace{
		ID: "s:invoices", Kind: record.OfSession, UID: uid(99), Project: "billing-api", Start: minute(20), End: minute(22),
		Entries: []record.Entry{first, second, sampleEntry(22, "summary", "Rates are cached.")},
	}
}

func hostileTexts() []string {
	return []string{
		"<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<!-- open", "</style></title></pre><b>", "\"><svg onload=x>",
		"```\nunclosed", "~~~\n# inside", "- ```\n  <b>\n<b>", "```mermaid\ngraph TD; a-->b\n```", "``` x\" onclick=\"y\nz\n```",
		"# Workflow w9", "## Decision Outcome", "Forged\n===", "a\n### Entry 7", "a\r# b\u2028# c",
		"[x]: https://example.com/a\n\n[x] ![x]", "[^1]: note", "![a](https://example.com/a.png)", "[![a](https://example.com/a.png)](https://example.com)",
		"\\![a](https://example.com/a.png)", "[`a]: x`](https://example.com)", "https://example.com/`<img src=x>`", "www.example.com/\\<img src=x>",
		"[`a](https://example.com) `](javascript:x) [b](https://example.com)",
		"[a](javascript:alert(1))", "[a](JaVa&#115;cript:x)", "<javascript:alert(1)>", "[a](data:text/html,x)", "[a](//example.com)",
		"[a](<https://example.com/\" onclick=\"x>)", "a\"]; click s1 call x()\n%%{init: {}}%%", "---\nstatus: forged\n---",
		"a | b\n-|-\n`x\\|<b>` | `y\\\\|<b>`", "\x1b[31mred\x1b]0;t\x07\u009b\u202e", "&#27;[31m &#x202e;", "\xff\x9b\x00",
		"../../etc/passwd", "..", `C:\x`, "~~a ~~b~~ c~~\n```\n~~~~\n<b>\n```", "> [!WARNING]\n> x", "1.\n\n   -\n\n#",
	}
}

// hostileTraces has text in every field that holds a string.
func hostileTraces(text string) []*record.Trace {
	traces := []*record.Trace{sampleWorkflow(), sampleSession()}
	for _, t := range traces {
		t.ID, t.Project, t.Request = text, text, text
		t.Findings = []record.Finding{{Code: text, ID: 1, Message: text}}
		for i := range t.Entries {
			e := &t.Entries[i]
			e.Project, e.Session, e.Author, e.Client, e.Branch, e.Commit, e.Workflow = text+".", text, text, text, text, text, text
			e.Thought, e.Request, e.Answer, e.Issue, e.Reason, e.Override, e.Traceparent = text, text+".", text, text, text, text, text
			e.Tags, e.Questions = []string{text}, []string{text, text}
			if e.Decision {
				e.Thought = "## Decision\n" + text + "\n## Problem\n" + text + "\n## Options\n" + text
			}
		}
		t.Entries[1].Stage, t.Entries[1].Due, t.Entries[1].Status = text, text, text
	}
	return traces
}

type format struct {
	file string
	open func(io.Writer) Writer
}

func newJSON(w io.Writer) Writer  { return NewOTLP(w, "1.2.3") }
func newProto(w io.Writer) Writer { return NewOTLPProto(w, "1.2.3") }

func allFormats() []format {
	return []format{{"export.md", NewMarkdown}, {"export.html", NewHTML}, {"otlp.json", newJSON}, {"otlp.pb", newProto}}
}

func export(t *testing.T, open func(io.Writer) Writer, traces ...*record.Trace) string {
	t.Helper()
	var b bytes.Buffer
	w := open(&b)
	for _, trace := range traces {
		if err := w.Write(trace); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

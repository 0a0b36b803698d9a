package formats

import (
	"regexp"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
)

func TestChosenOptionIsQuotedNotInvented(t *testing.T) {
	const unnamed = "not recorded by name."
	for _, c := range [][2]string{
		{"## Decision\nUse **Redis**.", `"Use Redis".`},
		{"## Options\n- Redis\n- map\n## Decision\nDrop Redis because it costs. Revisit in May.", `"Drop Redis", because it costs.`},
		{"## Decision\nChosen option: \"a map\", because it is small, e.g. Go's own.", `"a map", because it is small, e.g. Go's own.`},
		{"## Decision\nRun go test ./...", `"Run go test ./...".`},
		{"## Decision\n", unnamed},
		{"A is long. We go with B.", `"B".`},
		{"The join wins because it is short.", `"The join", because it is short.`},
		{"A is long and B is short.", unnamed},
		{"I choose neither yet.", unnamed},
		{"I chose A at first. I choose B.", unnamed},
	} {
		if got := thoughtDecision(&record.Entry{Thought: c[0]}).choice().sentence(); got != "Chosen option: "+c[1] {
			t.Errorf("%q gives %s, want %s", c[0], got, c[1])
		}
	}
}

func TestARecordKeepsWhatStandsOutsideTheSections(t *testing.T) {
	e := sampleEntry(1, "thought", "After the outage.\n# Pick a queue\n## Decision\nUse a table.")
	e.Decision = true
	text := DecisionRecords(&record.Trace{Entries: []record.Entry{e}})[0].Text
	if !strings.HasSuffix(text, "**Introduction**\n\nAfter the outage.\n\n**Pick a queue**\n") {
		t.Errorf("got\n%s", text)
	}
}

func TestWhichRecordsATraceYields(t *testing.T) {
	changed := func(trace *record.Trace, change func(*record.Trace)) *record.Trace {
		change(trace)
		return trace
	}
	for _, c := range []struct {
		name  string
		trace *record.Trace
		want  string
	}{
		{"no choice yet", changed(sampleWorkflow(), func(t *record.Trace) { t.Entries = t.Entries[:5] }), ""},
		{"choice erased", changed(sampleWorkflow(), func(t *record.Trace) { t.Entries[8].Erased = true }), ""},
		{"looped back since", changed(sampleWorkflow(), func(t *record.Trace) { t.Entries = t.Entries[:8] }), "0006 proposed;"},
		{"blocked", changed(sampleWorkflow(), func(t *record.Trace) { t.Entries[10].Status = workflow.Blocked }), "0009 proposed;"},
		{"steps in a session", changed(sampleWorkflow(), func(t *record.Trace) { t.Kind = record.OfSession }), "0009 accepted;"},
		{"session", sampleSession(), "0020 superseded by ADR-0021;0021 accepted;"},
		{"history", changed(sampleSession(), func(t *record.Trace) { t.Kind, t.ID = record.OfThought, "21" }), "0021 accepted;"},
	} {
		got := ""
		for _, r := range DecisionRecords(c.trace) {
			got += r.Name[:4] + strings.TrimPrefix(strings.Split(r.Text, "\n")[1], "status:") + ";"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestErasedExplorationIsNotReplacedByAnEarlierOne(t *testing.T) {
	trace := sampleWorkflow()
	trace.Entries[4].Erased, trace.Entries[4].Thought = false, "- abandoned idea"
	trace.Entries[7].Erased, trace.Entries[7].Thought = true, ""
	if text := DecisionRecords(trace)[0].Text; !strings.Contains(text, "## Considered Options\n\nNot recorded.") {
		t.Errorf("got\n%s", text)
	}
}

func TestRecordsKeepHostileText(t *testing.T) {
	name := regexp.MustCompile(`^\d{4}(-[\pL\p{Nd}]+)+\.md$`)
	frontMatter := regexp.MustCompile(`^---\nstatus: [\w -]+\ndate: [\d-]+\n---\n`)
	for _, text := range append(hostileTexts(), strings.Repeat("語", 500)) {
		traces := hostileTraces(text)
		records := append(DecisionRecords(traces[0]), DecisionRecords(traces[1])...)
		if len(records) != 3 {
			t.Errorf("%q gives %d records", text, len(records))
		}
		for _, r := range records {
			if !name.MatchString(r.Name) || len(r.Name) > 80 || !frontMatter.MatchString(r.Text) {
				t.Errorf("%q gives %q:\n%s", text, r.Name, r.Text)
			}
			headings, diagrams := checkMarkdown(t, frontMatter.ReplaceAllString(r.Text, ""))
			own := regexp.MustCompile(`(?m)^###? (Context and Problem Statement|Decision Drivers|Considered Options|Confirmation|More Information)$`)
			if want := len(own.FindAllString(r.Text, -1)) + 2; len(headings) != want || diagrams != nil { // with the title and one outcome
				t.Errorf("%q gives headings %v and diagrams %q:\n%s", text, headings, diagrams, r.Text)
			}
		}
	}
}

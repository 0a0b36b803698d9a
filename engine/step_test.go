package engine

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

func nth(n int, request string) Step {
	return Step{Thought: fmt.Sprint(request, n), Stage: Stages()[n-1], Number: n, Request: request, Final: n == 5}
}

func (f *fixture) wantStep(c Caller, s Step, status, handle string, id int64) Guidance {
	f.t.Helper()
	g := f.step(c, s)
	if g.Status != status || g.Workflow != handle || g.ThoughtID != id {
		f.t.Fatalf("want %s in %q as #%d, got:\n%s", status, handle, id, g.Text())
	}
	return g
}

func TestIdenticalCallGetsTheSameAnswer(t *testing.T) {
	f := newFixture(t)
	for n := 1; n <= 5; n++ {
		first := f.step(in("a"), nth(n, "task"))
		f.wait(9 * time.Minute)
		if diff := cmp.Diff(first, f.step(in("a"), nth(n, "task"))); diff != "" {
			t.Errorf("step %d:\n%s", n, diff)
		}
	}
	f.wantStep(in("restarted"), nth(5, "task"), "COMPLETED", "w1", 5)
	f.wait(2 * time.Minute)
	late := nth(5, "task")
	late.Workflow = "w1"
	contains(t, f.wantStep(in("a"), late, "ERROR", "w1", 6).Prompt, "completed", "To start a workflow")

	// A first step matches only within its session.
	f.wantStep(in("a"), nth(1, "next"), "CONTINUE", "w7", 7)
	f.wantStep(in("b"), nth(1, "next"), "CONTINUE", "w8", 8)
}

func TestFirstSteps(t *testing.T) {
	f := newFixture(t)
	contains(t, f.wantStep(in("a"), nth(1, ""), "ERROR", "", 0).Prompt, "user_request")
	f.wantStep(in("a"), Step{Thought: "x", Stage: "implementation", Number: 1, Request: "r"}, "ERROR", "", 0)
	f.wantStep(in("a"), Step{Thought: "x", Stage: "context_analysis", Number: 1, Request: "r", Workflow: "w9"}, "ERROR", "", 0)
	f.wantStep(in("a"), Step{Thought: "x", Stage: "context_analysis", Number: 1, Request: "r", Asks: true, Questions: []string{"?"}}, "CLARIFICATION_NEEDED", "w1", 1)
	f.wantStep(in("a"), Step{Thought: "y", Stage: "context_analysis", Number: 1, Answer: "yes"}, "CONTINUE", "w1", 2)
	f.wantStep(in("a"), Step{Thought: "z", Stage: "context_analysis", Number: 1, Request: "r"}, "CONTINUE", "w1", 3)
	f.wantStep(in("a"), nth(2, "r"), "CONTINUE", "w1", 4)
	f.wantStep(in("a"), nth(1, "r"), "CONTINUE", "w5", 5)
}

func TestCallWithoutAHandleFindsItsWorkflow(t *testing.T) {
	f := newFixture(t)
	f.step(in("a"), nth(1, "one"))
	f.wantStep(Caller{Author: "ci", Session: "a"}, nth(2, "another author's"), "CONTINUE", "w2", 2)
	f.wantStep(Caller{Author: "laptop", Session: "b", Project: "web"}, nth(2, "another project's"), "CONTINUE", "w3", 3)
	f.wantStep(in("restarted"), nth(2, "one"), "CONTINUE", "w1", 4)
	f.wantStep(in("restarted"), nth(4, "one"), "ERROR", "w1", 5) // the session's only open one
	f.wait(25 * time.Hour)
	contains(t, f.wantStep(in("next day"), nth(3, "one"), "CONTINUE", "w6", 6).Text(), "joined midway")
}

func TestBlockedWorkflowReopensOnlyByName(t *testing.T) {
	f := newFixture(t)
	f.step(in("a"), nth(1, "task"))
	f.wantStep(in("a"), Step{Thought: "stuck", Stage: "reporting_issue", Number: 2, Final: true}, "BLOCKED", "w1", 2)
	again := Step{Thought: "a way", Stage: "outcome_definition", Number: 3}
	f.wantStep(in("a"), again, "CONTINUE", "w3", 3)
	again.Workflow = "w1"
	contains(t, f.wantStep(in("a"), again, "CONTINUE", "w1", 4).Text(), "reopened")
}

// randomStep mostly does what the last reply asked for, so that workflows get far.
func randomStep(t *rapid.T, last Guidance) Step {
	sometimes := func(label string) bool { return rapid.IntRange(0, 7).Draw(t, label) == 7 }
	s := Step{Thought: rapid.SampledFrom([]string{"short", "a reason long enough"}).Draw(t, "thought"), Stage: last.NextStage, Number: last.NextNumber}
	if s.Stage == "" || sometimes("starts") {
		s.Stage, s.Number, s.Request = workflow.ContextAnalysis, 1, rapid.SampledFrom([]string{"a", "b", ""}).Draw(t, "request")
	} else if !sometimes("stateless") {
		s.Workflow = last.Workflow
	}
	if sometimes("strays") {
		s.Stage, s.Number = rapid.SampledFrom(Stages()).Draw(t, "stage"), rapid.IntRange(1, 6).Draw(t, "number")
	}
	if sometimes("overrides") {
		s.Override = rapid.SampledFrom(Stages()).Draw(t, "override")
	}
	if s.Asks = sometimes("asks"); s.Asks && !sometimes("asks nothing") {
		s.Questions = []string{"?"}
	}
	if sometimes("answers") {
		s.Answer = "yes"
	}
	if sometimes("reports") {
		s.Issue = "stuck"
	}
	s.Final = sometimes("ends") || s.Stage == workflow.Implementation && rapid.Bool().Draw(t, "completes")
	return s
}

func TestAnySequenceOfCallsReplays(t *testing.T) {
	completions := 0
	rapid.Check(t, func(rt *rapid.T) {
		config := Config{Home: t.TempDir(), Database: postgrestest.Database(t), Project: "app", NoRelated: true}
		live := Open(config)
		defer live.Close()
		told := map[string]Guidance{} // the last accepted answer for each workflow
		var last Guidance
		for range rapid.IntRange(10, 40).Draw(rt, "calls") {
			g, err := live.Step(t.Context(), in(rapid.SampledFrom([]string{"a", "a", "b"}).Draw(rt, "session")), randomStep(rt, last))
			check(t, err)
			if last = g; !g.Refused() {
				told[g.Workflow] = g
			}
		}
		later := Open(config)
		defer later.Close()
		_, err := later.Verify(t.Context(), nil) // the stored state against the envelopes
		check(t, err)
		for handle, g := range told {
			trace, err := later.Trace(t.Context(), Caller{}, handle, 0, 0)
			check(t, err)
			if trace.Status != g.Status || g.NextStage != "" && g.NextStage != workflow.ReportingIssue && trace.Due != g.NextStage {
				rt.Fatalf("%s was last told %s and %s, but replays as %s and %s", handle, g.Status, g.NextStage, trace.Status, trace.Due)
			}
			if done := rerun(rt, trace.Entries); g.Status == workflow.Completed && trace.Entries[0].Number == 1 {
				if completions++; !slices.Equal(done, Stages()[:5]) {
					rt.Fatalf("%s completed after %v", handle, done)
				}
			}
		}
	})
	if completions == 0 {
		t.Error("no workflow completed, so the test showed little")
	}
}

// rerun puts the stored calls through the rules again. It returns the stages that were first done, in order.
func rerun(t *rapid.T, entries []Entry) (done []string) {
	state := workflow.Start(entries[0].Stage, entries[0].Number)
	for _, e := range entries {
		o := state.Decide(workflow.Call{
			Thought: e.Thought, Stage: e.Stage, Number: e.Number, Final: e.Final, Asks: e.Asks, Questions: e.Questions, Answer: e.Answer, Override: e.Override, Issue: e.Issue,
		})
		if o.Status != e.Status || o.Due != e.Due {
			t.Fatalf("#%d is stored as %s and %s, but replays as %s and %s", e.ID, e.Status, e.Due, o.Status, o.Due)
		}
		if state.Finishes(o.Transition) && !slices.Contains(done, e.Stage) {
			done = append(done, e.Stage)
		}
		state = state.Apply(o.Transition)
	}
	return done
}

func TestSameWordsInAnotherWorkflowAreNoRetry(t *testing.T) {
	f := newFixture(t)
	callers := []Caller{in("a"), in("b"), {Author: "ci", Session: "a"}}
	for i, c := range callers {
		f.step(c, nth(1, fmt.Sprint("task ", i)))
	}
	for i, c := range callers {
		f.wantStep(c, nth(2, ""), "CONTINUE", fmt.Sprint("w", i+1), int64(i+4))
	}
}

func TestProjectArgumentChoosesAmongOpenWorkflows(t *testing.T) {
	f := newFixture(t)
	alpha, beta := Caller{Session: "s", Project: "alpha"}, Caller{Session: "s", Project: "beta"}
	f.step(alpha, nth(1, "a"))
	f.step(beta, nth(1, "b"))
	f.wantStep(beta, nth(2, "b"), "CONTINUE", "w2", 3)
}

func TestWayOutIsExpectedAfterARestart(t *testing.T) {
	f := newFixture(t)
	f.step(in("a"), nth(1, "task"))
	f.wantStep(in("restarted"), Step{Thought: "stuck", Stage: "reporting_issue", Number: 2, Final: true}, "BLOCKED", "w1", 2)
}

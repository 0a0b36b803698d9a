package workflow

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/thinklog/thinklog/engine/internal/record"
)

const reason = "a thought of some length"

// at returns the state after the first n stages were done in order.
func at(n int) State {
	s := Start(ContextAnalysis, 1)
	for _, stage := range Stages()[:n] {
		s = then(s, Call{Stage: stage})
	}
	return s
}

func then(s State, c Call) State { return s.Apply(s.Decide(c).Transition) }

func TestDecide(t *testing.T) {
	question := []string{"Which port?"}
	waiting := then(at(1), Call{Stage: OutcomeDefinition, Asks: true, Questions: question})
	blocked := then(at(2), Call{Stage: ReportingIssue, Final: true})
	for name, tt := range map[string]struct {
		state                        State
		call                         Call
		status, due, prompt, warning string
	}{
		"first stage":           {at(0), Call{Stage: ContextAnalysis}, Continue, OutcomeDefinition, "success criteria", ""},
		"second stage":          {at(1), Call{Stage: OutcomeDefinition}, Continue, SolutionExploration, "two or three distinct", ""},
		"third stage":           {at(2), Call{Stage: SolutionExploration}, Continue, SimplicityEvaluation, "running cost", ""},
		"fourth stage":          {at(3), Call{Stage: SimplicityEvaluation}, Continue, Implementation, "nothing more", ""},
		"refinement":            {at(4), Call{Stage: Implementation}, Continue, Implementation, "still be simplified", ""},
		"completion":            {at(4), Call{Stage: Implementation, Final: true}, Completed, Implementation, "complete", ""},
		"after completion":      {then(at(4), Call{Stage: Implementation, Final: true}), Call{Stage: Implementation}, Error, Implementation, "To start a workflow", ""},
		"ending early":          {at(1), Call{Stage: OutcomeDefinition, Final: true}, Error, OutcomeDefinition, "cannot end", ""},
		"skipping":              {at(0), Call{Stage: Implementation, Final: true}, Error, ContextAnalysis, "existing architecture", ""},
		"asking nothing":        {at(1), Call{Stage: OutcomeDefinition, Asks: true}, Error, OutcomeDefinition, "clarification_questions", ""},
		"asking ahead":          {at(1), Call{Stage: Implementation, Asks: true, Questions: question}, ClarificationNeeded, OutcomeDefinition, "- Which port?", ""},
		"asking behind":         {at(3), Call{Stage: OutcomeDefinition, Asks: true, Questions: question, Final: true}, ClarificationNeeded, OutcomeDefinition, "Ask the user", ""},
		"answering":             {waiting, Call{Stage: Implementation, Answer: "8080"}, Continue, OutcomeDefinition, "> 8080", ""},
		"answering unasked":     {at(1), Call{Stage: OutcomeDefinition, Answer: "8080"}, Continue, SolutionExploration, "approaches", ""},
		"reporting":             {at(2), Call{Stage: ReportingIssue}, Continue, SolutionExploration, "Summarise", ""},
		"blocked by report":     {at(2), Call{Stage: ReportingIssue, Final: true}, Blocked, SolutionExploration, "reopens it at solution_exploration", ""},
		"blocked by issue":      {at(1), Call{Stage: SimplicityEvaluation, Final: true, Issue: "x"}, Blocked, OutcomeDefinition, "blocked", ""},
		"issue too late":        {at(4), Call{Stage: Implementation, Final: true, Issue: "x"}, Completed, Implementation, "complete", "issue_description was ignored"},
		"reopening":             {blocked, Call{Stage: SolutionExploration}, Continue, SimplicityEvaluation, "Compare", "reopened"},
		"loopback":              {at(4), Call{Stage: Implementation, Final: true, Override: OutcomeDefinition, Thought: reason}, LoopbackAccepted, OutcomeDefinition, "> " + reason, ""},
		"loopback, no reason":   {at(4), Call{Stage: Implementation, Override: OutcomeDefinition, Thought: "too short"}, Continue, Implementation, "simplified", "10 or more"},
		"override forward":      {at(1), Call{Stage: OutcomeDefinition, Override: Implementation, Thought: reason}, Continue, SolutionExploration, "approaches", "only goes back"},
		"repeating":             {at(2), Call{Stage: OutcomeDefinition}, Continue, SolutionExploration, "approaches", "solution_exploration is due"},
		"going back unasked":    {at(4), Call{Stage: ContextAnalysis}, Continue, OutcomeDefinition, "minimal result", "audit"},
		"joining":               {Start(SimplicityEvaluation, 4), Call{Stage: SimplicityEvaluation, Number: 4}, Continue, Implementation, "Implement", "joined midway"},
		"joining to give it up": {Start(ReportingIssue, 4), Call{Stage: ReportingIssue, Number: 4, Final: true}, Blocked, ContextAnalysis, "blocked", "joined midway"},
	} {
		t.Run(name, func(t *testing.T) {
			tt.call.Number = max(tt.call.Number, 1)
			o := tt.state.Decide(tt.call)
			prompt, warnings := o.Prompt(Situation{Call: tt.call, Handle: "w1", NextNumber: 7}), strings.Join(o.Warnings, "\n")
			if o.Status != tt.status || o.Due != tt.due || !strings.Contains(prompt, tt.prompt) {
				t.Errorf("got %s, %s due:\n%s", o.Status, o.Due, prompt)
			}
			if (warnings == "") != (tt.warning == "") || !strings.Contains(warnings, tt.warning) {
				t.Errorf("got the warnings %q", warnings)
			}
			if ends := strings.HasSuffix(prompt, "\nNext call: workflow=w1, thinking_stage="+o.Next+", thought_number=7"); ends != tt.state.Apply(o.Transition).Open() {
				t.Errorf("the prompt ends wrongly:\n%s", prompt)
			}
		})
	}
}

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// entries returns what the journal would hold for calls that are a minute apart.
func entries(calls ...Call) (all []record.Entry) {
	s := Start(calls[0].Stage, max(calls[0].Number, 1))
	for i, c := range calls {
		c.Number = max(c.Number, i+1)
		o := s.Decide(c)
		all = append(all, record.Entry{
			ID: int64(i + 1), Time: start.Add(time.Duration(i) * time.Minute), Thought: c.Thought,
			Stage: c.Stage, Number: c.Number, Override: c.Override, Asks: c.Asks, Answers: o.Answers, Status: o.Status, Due: o.Due,
		})
		s = s.Apply(o.Transition)
	}
	return all
}

func TestReview(t *testing.T) {
	one, two := Call{Stage: ContextAnalysis}, Call{Stage: OutcomeDefinition}
	three, four := Call{Stage: SolutionExploration, Thought: "- a: x\n- b: y"}, Call{Stage: SimplicityEvaluation}
	five := Call{Stage: Implementation, Final: true, Thought: "The tests pass."}
	asks := Call{Stage: OutcomeDefinition, Asks: true, Questions: []string{"?"}}
	lone := Call{Stage: SolutionExploration, Thought: "- Redis: fast"}
	superseded, erased := entries(one, two, three, four, five), entries(one, two, lone, four, Call{Stage: Implementation, Final: true})
	superseded[3].SupersededBy, erased[2].Erased, erased[4].Erased = []int64{9}, true, true
	for _, tt := range []struct {
		entries []record.Entry
		idle    time.Duration
		want    []record.Finding
	}{
		{entries(one, two, two, three, four, five), 48 * time.Hour, nil},
		{entries(one, asks, Call{Stage: OutcomeDefinition, Answer: "x"}, two, lone, lone, four), time.Hour, nil},
		{entries(one, two, three, Call{Stage: SimplicityEvaluation, Override: OutcomeDefinition, Thought: reason}, two), 0, nil},
		{erased, 0, nil},
		{entries(one, three), 0, []record.Finding{{Code: "skipped_stage", ID: 2}}},
		{entries(Call{Stage: SimplicityEvaluation, Number: 4}, five), 0, []record.Finding{{Code: "joined_midway", ID: 1}}},
		{entries(one, two, three, one), 0, []record.Finding{{Code: "unrequested_loopback", ID: 4}}},
		{entries(one, Call{Stage: OutcomeDefinition, Override: ContextAnalysis}), 0, []record.Finding{{Code: "loopback_denied", ID: 2}}},
		{entries(one, asks, two), 0, []record.Finding{{Code: "unanswered_clarification", ID: 2}}},
		{entries(one, two, lone, four), 0, []record.Finding{{Code: "single_option", ID: 3}}},
		{entries(one, two, three, four, Call{Stage: Implementation, Final: true, Thought: "Done."}), 0, []record.Finding{{Code: "unverified", ID: 5}}},
		{entries(one, two), 25 * time.Hour, []record.Finding{{Code: "abandoned", ID: 2}}},
		{entries(one, Call{Stage: ReportingIssue, Final: true}), 25 * time.Hour, []record.Finding{{Code: "blocked", ID: 2}}},
		{superseded, 0, []record.Finding{{Code: "superseded", ID: 4}}},
	} {
		got := Review(tt.entries, start.Add(tt.idle)).Findings
		if !slices.EqualFunc(got, tt.want, func(a, b record.Finding) bool { return a.Code == b.Code && a.ID == b.ID && a.Message != "" }) {
			t.Errorf("got %v, want %v", got, tt.want)
		}
	}
	a := Review(entries(one, two, three, Call{Stage: SimplicityEvaluation, Override: OutcomeDefinition, Thought: reason}, two), start)
	if a.Loopbacks != 1 || a.Spent[OutcomeDefinition] != 2*time.Minute {
		t.Errorf("got %d loopbacks and the times %v", a.Loopbacks, a.Spent)
	}
}

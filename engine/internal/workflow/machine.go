package workflow

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/thinklog/thinklog/store"
)

// minReason is the length of the shortest thought that can explain a loopback.
const minReason = 10

// State is where a workflow stands. Package store has the rule by which a transition changes it.
type State struct{ store.Progress }

// Start returns the state that a workflow's first call meets. One that joins midway has its own stage due.
func Start(stage string, number int) State {
	if number == 1 || stage == ReportingIssue {
		return State{store.Progress{Due: ContextAnalysis, Number: number - 1}}
	}
	return State{store.Progress{Due: stage, Number: number - 1}}
}

// Open reports whether the workflow expects another step.
func (s State) Open() bool { return s.Status != Completed && s.Status != Blocked }

// Apply returns the state after t.
func (s State) Apply(t store.Transition) State { return State{s.After(t)} }

// Replay returns the state after a workflow's entries, of which there must be some. It reads only their envelopes.
func Replay(entries []store.Entry) State {
	state := Start(entries[0].Stage, entries[0].Number)
	for i := range entries {
		state = state.Apply(entries[i].Transition)
	}
	return state
}

// Skips reports whether a call at this stage would pass over the due one.
func (s State) Skips(stage string) bool {
	return stage != ReportingIssue && store.StageBefore(s.Due, stage)
}

// Result is the answer to a call.
type Result struct {
	store.Transition
	Reason   string // why the call was refused
	Warnings []string
	Next     string // the stage that the next call should have; "" once the workflow is closed
	prompt   string // the name of the template
}

// Decide applies the first rule that fits the call.
func (s State) Decide(c Call) Result {
	o := Result{Transition: c.transition(Continue, s.Due)}
	refuse := func(format string, args ...any) {
		o.Status, o.Reason, o.prompt = Error, fmt.Sprintf(format, args...), "refused"
	}
	switch {
	case s.Status == Completed:
		refuse("This workflow is completed and takes no more steps.")
		o.prompt = "start"
	case c.Asks && len(c.Questions) == 0:
		refuse(`needs_clarification is true, but there are no questions: send them, as in clarification_questions=["Which port?"].`)
	case c.Asks:
		o.Status, o.prompt = ClarificationNeeded, "clarify"
		if store.StageBefore(c.Stage, s.Due) {
			o.Due = c.Stage
		}
	case c.Final && (c.Stage == ReportingIssue || c.Issue != "" && c.Stage != Implementation):
		o.Status, o.prompt = Blocked, "blocked"
	case c.Stage == ReportingIssue:
		o.prompt, o.Next = ReportingIssue, ReportingIssue
	case c.Answer != "" && s.Status == ClarificationNeeded:
		o.prompt = "answered"
	case s.Skips(c.Stage):
		refuse("%s is not due yet: send a thought for %s first.", c.Stage, s.Due)
	case c.Override != "" && store.StageBefore(c.Override, c.Stage) && utf8.RuneCountInString(strings.TrimSpace(c.Thought)) >= minReason:
		o.Status, o.Due, o.prompt = LoopbackAccepted, c.Override, "loopback"
	case c.Final && c.Stage == Implementation:
		o.Status, o.prompt = Completed, "completed"
	case c.Final:
		refuse("A workflow cannot end at %s: send next_thought_needed=true, or, if the task cannot be done, end it at %s.", c.Stage, ReportingIssue)
	default:
		o.Due, o.prompt = after(c.Stage), "stage"
		if c.Stage == Implementation {
			o.prompt = "refinement"
		}
	}
	if o.Next == "" && s.Apply(o.Transition).Open() {
		o.Next = o.Due
	}
	if o.Status != Error {
		o.Warnings = s.warnings(c, o)
	}
	return o
}

func (s State) warnings(c Call, o Result) []string {
	var warnings []string
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	if s.Status == Blocked && o.Status != Blocked {
		warn("This workflow was blocked and is now reopened, at %s.", s.Due)
	}
	if s.Status == "" && c.Number != 1 {
		warn("No open workflow fits this call, so a new one was started and marked as joined midway. To continue another, name it in workflow.")
	}
	switch {
	case c.Override == "" || o.Status == LoopbackAccepted:
	case !store.StageBefore(c.Override, c.Stage):
		warn("requested_stage_override was ignored: it only goes back, to a stage before %s. To go on, send the next stage as thinking_stage.", c.Stage)
	case o.prompt == "stage" || o.prompt == "refinement" || o.Status == Completed:
		warn("requested_stage_override was ignored: say in thought, in %d or more characters, why the last attempt failed.", minReason)
	default:
		warn("requested_stage_override was ignored: send it in a call of its own, at the due stage, with the reason as thought.")
	}
	if c.Issue != "" && c.Stage == Implementation {
		warn("issue_description was ignored at %s: to stop, send thinking_stage=%s with next_thought_needed=false.", Implementation, ReportingIssue)
	}
	switch {
	case !s.Finishes(o.Transition) || !store.StageBefore(c.Stage, s.Due):
	case s.GoesBack(c.Stage):
		warn("%s was due, and this went back to %s unasked, which the audit will show. Next time, use requested_stage_override and say why.", s.Due, c.Stage)
	default:
		warn("%s was already done, and this was added to it; %s is due.", c.Stage, s.Due)
	}
	return warnings
}

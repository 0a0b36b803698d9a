package store

import "slices"

// Progress is where a workflow stands. It follows from the transitions in its envelopes alone.
// The journal keeps it up to date, so that a step costs the same however many came before.
type Progress struct {
	Status   string // of the last accepted step; "" before the first
	Due      string
	Number   int    // of the last accepted step
	Finished string // the stage that was done last, unless a loopback undid it
}

// The stages of a workflow, as calls and envelopes spell them.
const (
	ContextAnalysis      = "context_analysis"
	OutcomeDefinition    = "outcome_definition"
	SolutionExploration  = "solution_exploration"
	SimplicityEvaluation = "simplicity_evaluation"
	Implementation       = "implementation"
	// ReportingIssue is the way out. It stands outside the order and is never due.
	ReportingIssue = "reporting_issue"
)

// The statuses of a call.
const (
	Continue            = "CONTINUE"
	ClarificationNeeded = "CLARIFICATION_NEEDED"
	LoopbackAccepted    = "LOOPBACK_ACCEPTED"
	Completed           = "COMPLETED"
	Blocked             = "BLOCKED"
	Error               = "ERROR"
)

// Stages returns the five mandatory stages in order, and then ReportingIssue.
func Stages() []string {
	return []string{ContextAnalysis, OutcomeDefinition, SolutionExploration, SimplicityEvaluation, Implementation, ReportingIssue}
}

// StageBefore reports whether stage a comes before stage b.
func StageBefore(a, b string) bool { return slices.Index(Stages(), a) < slices.Index(Stages(), b) }

// accepts is false for a refusal, and for a step after completion, which only an import can bring.
func (p Progress) accepts(t Transition) bool { return t.Status != Error && p.Status != Completed }

// After returns where the workflow stands once t has happened.
func (p Progress) After(t Transition) Progress {
	switch {
	case !p.accepts(t):
		return p
	case p.Finishes(t):
		p.Finished = t.Stage
	case t.Status == LoopbackAccepted:
		p.Finished = ""
	}
	p.Status, p.Due, p.Number = t.Status, t.Due, t.Number
	return p
}

// Finishes reports whether t does the work of its stage, rather than ask, answer or give up.
func (p Progress) Finishes(t Transition) bool {
	answering := t.Answers && p.Status == ClarificationNeeded
	return t.Status == Completed || t.Status == Continue && t.Stage != ReportingIssue && !answering
}

// GoesBack reports whether a call at this stage returns further than to the stage just finished.
func (p Progress) GoesBack(stage string) bool {
	return StageBefore(stage, p.Due) && stage != p.Finished
}

// WentBackUnasked reports whether t returned to an earlier stage without an override, to work there or to ask.
func (p Progress) WentBackUnasked(t Transition) bool {
	return (p.Finishes(t) || t.Status == ClarificationNeeded) && p.GoesBack(t.Stage)
}

// WentBack reports whether t returned to an earlier stage, with or without an override.
func (p Progress) WentBack(t Transition) bool {
	return t.Status == LoopbackAccepted || p.WentBackUnasked(t)
}

// Package workflow holds the rules of the staged process: which workflow a call belongs to,
// which stage is due, what the call does to it, what the model is told next, and what an audit finds.
package workflow

import "slices"

// The stages, as calls and envelopes spell them.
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
func Stages() []string { return slices.Clone(stages) }

// Statuses returns every status.
func Statuses() []string {
	return []string{Continue, ClarificationNeeded, LoopbackAccepted, Completed, Blocked, Error}
}

var stages = []string{ContextAnalysis, OutcomeDefinition, SolutionExploration, SimplicityEvaluation, Implementation, ReportingIssue}

// before reports whether a comes before b. ReportingIssue comes after all others.
func before(a, b string) bool { return slices.Index(stages, a) < slices.Index(stages, b) }

// after returns the stage that is due once this one is done.
func after(stage string) string {
	if stage == Implementation {
		return stage
	}
	return stages[slices.Index(stages, stage)+1]
}

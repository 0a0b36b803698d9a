// Package workflow holds the rules of the staged process: which workflow a call belongs to,
// which stage is due, what the call does to it, what the model is told next, and what an audit finds.
package workflow

import (
	"slices"

	"github.com/thinklog/thinklog/store"
)

// The stages, as calls and envelopes spell them.
const (
	ContextAnalysis      = store.ContextAnalysis
	OutcomeDefinition    = store.OutcomeDefinition
	SolutionExploration  = store.SolutionExploration
	SimplicityEvaluation = store.SimplicityEvaluation
	Implementation       = store.Implementation
	ReportingIssue       = store.ReportingIssue
)

// The statuses of a call.
const (
	Continue            = store.Continue
	ClarificationNeeded = store.ClarificationNeeded
	LoopbackAccepted    = store.LoopbackAccepted
	Completed           = store.Completed
	Blocked             = store.Blocked
	Error               = store.Error
)

// Stages returns the five mandatory stages in order, and then ReportingIssue.
func Stages() []string { return store.Stages() }

// Statuses returns every status.
func Statuses() []string {
	return []string{Continue, ClarificationNeeded, LoopbackAccepted, Completed, Blocked, Error}
}

// after returns the stage that is due once this one is done.
func after(stage string) string {
	if stage == Implementation {
		return stage
	}
	stages := Stages()
	return stages[slices.Index(stages, stage)+1]
}

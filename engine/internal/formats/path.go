package formats

import (
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
)

// stage is a place in the order of stages. Diagrams are drawn from these and from
// entry numbers, so not even an imported stage name reaches them.
type stage int

const (
	contextAnalysis stage = iota
	outcomeDefinition
	solutionExploration
	simplicityEvaluation
	implementation
	reportingIssue
	unknownStage
)

var stageNames = [...]field{
	contextAnalysis:      {"Context analysis", workflow.ContextAnalysis},
	outcomeDefinition:    {"Outcome definition", workflow.OutcomeDefinition},
	solutionExploration:  {"Solution exploration", workflow.SolutionExploration},
	simplicityEvaluation: {"Simplicity evaluation", workflow.SimplicityEvaluation},
	implementation:       {"Implementation", workflow.Implementation},
	reportingIssue:       {"Reporting an issue", workflow.ReportingIssue},
	unknownStage:         {"Unknown stage", ""},
}

func stageOf(name string) stage {
	for s := range unknownStage {
		if stageNames[s].value == name {
			return s
		}
	}
	return unknownStage
}

func (s stage) String() string     { return stageNames[s].label }
func (s stage) inSentence() string { return strings.ToLower(s.String()) }

// effect is what an entry did to its workflow. The values double as class names.
type effect string

const (
	advanced  effect = "step"
	loopback  effect = "loopback"
	asked     effect = "clarification"
	answered  effect = "answer"
	refused   effect = "refusal"
	completed effect = "completed"
	blocked   effect = "blocked"
)

// move is one entry of a workflow without its text.
type move struct {
	id         int64
	effect     effect
	stage, due stage
	decides    bool
}

// moveOf reports false for an entry that is neither a step nor a refusal.
func moveOf(e *record.Entry) (move, bool) {
	if !entry.KindOf(e.Kind).InWorkflow {
		return move{}, false
	}
	m := move{id: e.ID, effect: advanced, stage: stageOf(e.Stage), due: stageOf(e.Due), decides: e.Decision}
	switch {
	case e.Kind == kindRefusal:
		m.effect = refused
	case e.Status == workflow.LoopbackAccepted:
		m.effect = loopback
	case e.Status == workflow.ClarificationNeeded:
		m.effect = asked
	case e.Status == workflow.Completed:
		m.effect = completed
	case e.Status == workflow.Blocked:
		m.effect = blocked
	case e.Answers:
		m.effect = answered
	}
	return m, true
}

func moves(t *record.Trace) (list []move) {
	for i := range t.Entries {
		if m, ok := moveOf(&t.Entries[i]); ok {
			list = append(list, m)
		}
	}
	return list
}

// note says what is remarkable about a move, or nothing.
func (m move) note() string {
	switch m.effect {
	case loopback:
		return "loopback to " + m.due.inSentence()
	case asked:
		return "asked for clarification"
	case answered:
		return "clarification answered"
	case refused:
		return "refused, " + m.due.inSentence() + " is due"
	case completed, blocked:
		return string(m.effect)
	}
	if m.decides {
		return "decision"
	}
	return ""
}

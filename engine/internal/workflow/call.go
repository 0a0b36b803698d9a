package workflow

import (
	"math"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/store"
)

// Call is one call in the staged workflow.
type Call struct {
	Thought string
	Stage   string
	Number  int  // counts the workflow's steps from 1
	Final   bool // no further thought is needed

	Workflow  string // a handle such as w12; "" to have it worked out
	Request   string // the user's; required to start
	Asks      bool   // the user must answer Questions
	Questions []string
	Answer    string   // the user's
	Override  string   // an earlier stage to go back to
	Issue     string   // what blocks the task
	Files     []string // as in a Thought
}

// Check cleans and redacts the call.
func (c *Call) Check(in *input.Checker) {
	in.Thought(&c.Thought)
	CheckStage(in, "thinking_stage", c.Stage)
	if c.Override != "" {
		CheckStage(in, "requested_stage_override", c.Override)
	}
	if c.Number < 1 || c.Number >= math.MaxInt32 {
		in.Fail("thought_number is %d, but it counts a workflow's steps from 1: send a number such as 1", c.Number)
	}
	in.Name("workflow", &c.Workflow)
	in.Text("user_request", &c.Request, input.MaxThought)
	in.List("clarification_questions", &c.Questions, input.MaxThought)
	in.Text("user_clarification", &c.Answer, input.MaxThought)
	in.Text("issue_description", &c.Issue, input.MaxThought)
	in.List("files", &c.Files, input.MaxPath)
}

// CheckStage fails unless a field names a stage.
func CheckStage(in *input.Checker, field, stage string) {
	if !slices.Contains(Stages(), stage) {
		in.Fail("%s must be one of: %s", field, strings.Join(Stages(), ", "))
	}
}

// transition returns what the journal keeps for good of the call, with this result.
func (c *Call) transition(status, due string) store.Transition {
	return store.Transition{
		Stage: c.Stage, Number: c.Number, Override: c.Override, Final: c.Final, Asks: c.Asks, Answers: c.Answer != "", Status: status, Due: due,
	}
}

// Body returns the call's texts as the journal holds them.
func (c *Call) Body() store.Body {
	return store.Body{Thought: c.Thought, Request: c.Request, Questions: c.Questions, Answer: c.Answer, Issue: c.Issue}
}

// made reports whether a call just like this one made the step e.
func (c *Call) made(e *store.Entry) bool {
	body := c.Body()
	return c.transition(e.Status, e.Due) == e.Transition && slices.Equal(body.Prose(), e.Prose())
}

package arguments

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine"
)

// The names of the tools.
const (
	ThinkTool  = "think"
	RecallTool = "recall"
	StepTool   = "occams_razor_thinking"
	TraceTool  = "trace"
)

var thoughtField = [2]string{"thought", `your reasoning as text, such as "## Problem\nThe cache is stale."`}

const filesExample = `["app/db.py", "app/pool.py:10-40"]`

// locate lets a call's project and session override those of the caller.
func (v *values) locate(c *engine.Caller) {
	c.Project = cmp.Or(Given(v.word("project", `"billing-api"`)), c.Project)
	c.Session = cmp.Or(Given(v.word("session", `"fix-cache"`)), c.Session)
}

// Given returns a name without the space around it, or "" for a placeholder.
func Given(name string) string {
	if isPlaceholder(name) {
		return ""
	}
	return strings.TrimSpace(name)
}

// isPlaceholder reports whether a text is what a client or a model writes in place of a missing value.
func isPlaceholder(text string) bool {
	return slices.Contains([]string{"none", "null", "undefined", "n/a", "[null]", "[undefined]", "[object object]"}, strings.ToLower(strings.TrimSpace(text)))
}

// tags reads a list, or one string with commas. A list's only item may be such a list again.
func (v *values) tags() []string {
	texts := v.texts("tags", `["cache"]`)
	if len(texts) != 1 {
		return texts
	}
	if inner, isList := looseList(texts[0]); isList {
		return inner
	}
	raw, _ := v.get("tags")
	if bytes.Equal(raw, v.items("tags")[0]) {
		return strings.Split(texts[0], ",")
	}
	return texts
}

// tag reads one tag, which may be written as a list.
func (v *values) tag() string {
	tag := v.word("tag", `"cache"`)
	list, isList := looseList(tag)
	if len(list) > 1 {
		v.reject("tag", `one tag, such as "cache"`)
	}
	if isList {
		return strings.Join(list, "")
	}
	return tag
}

// Think reads the arguments of think, and sets the project and session of c if they name them.
func Think(raw json.RawMessage, c *engine.Caller) (engine.Thought, error) {
	v := decode(raw)
	v.require(thoughtField)
	v.locate(c)
	t := engine.Thought{Text: v.text("thought"), Tags: v.tags()}
	t.Supersedes, t.SupersedesHandles = v.thoughts("supersedes")
	t.About, t.AboutHandle = v.thought("about")
	t.Outcome = v.choice("outcome", engine.Outcomes()...)
	t.Files = v.texts("files", filesExample)
	t.Cues = v.texts("cues", `["How long do we keep invoices?"]`)
	t.Expires = Given(v.word("expires", `"30d"`))
	return t, v.err
}

// Recall reads the arguments of recall. Its project and session only say where the caller is.
func Recall(raw json.RawMessage, c *engine.Caller) (engine.Query, error) {
	v := decode(raw)
	v.locate(c)
	q := engine.Query{
		Text: v.word("query", `"invoice cache"`), Limit: v.number("limit", 1, 50),
		Scope: v.choice("scope", "all", "project", "session"), DecisionsOnly: v.flag("decisions_only"),
	}
	q.Tag, q.File = v.tag(), strings.TrimSpace(v.word("file", `"app/db.py"`))
	err := q.SetPeriod(v.word("since", `"7d"`), v.word("until", `"2026-12-20"`))
	return q, cmp.Or(v.err, err)
}

// Step reads the arguments of occams_razor_thinking.
func Step(raw json.RawMessage, c *engine.Caller) (engine.Step, error) {
	v := decode(raw)
	v.require(thoughtField, [2]string{"thought_number", "1 for the first step"},
		[2]string{"thinking_stage", "one of: " + strings.Join(engine.Stages(), ", ")}, [2]string{"next_thought_needed", "true or false"})
	v.locate(c)
	s := engine.Step{
		Thought: v.text("thought"), Number: v.number("thought_number", 1, unbounded),
		Stage: v.choice("thinking_stage", engine.Stages()...), Final: !v.flag("next_thought_needed"),
		Workflow: v.id("workflow", `"w12"`), Request: v.text("user_request"),
		Asks: v.flag("needs_clarification"), Questions: v.texts("clarification_questions", `["Which port?"]`),
		Answer: v.text("user_clarification"), Override: v.choice("requested_stage_override", engine.Stages()...),
		Issue: v.text("issue_description"), Files: v.texts("files", filesExample),
	}
	return s, v.err
}

// Page is the arguments of trace.
type Page struct {
	ID, Format string
	Offset     int
}

// Trace reads the arguments of trace.
func Trace(raw json.RawMessage, c *engine.Caller) (Page, error) {
	v := decode(raw)
	v.require([2]string{"id", "a thought such as 12, a workflow such as w12, or a session as s:NAME"})
	v.locate(c)
	p := Page{ID: v.id("id", `"w12"`), Format: v.choice("format", "markdown", "madr"), Offset: v.number("offset", 0, math.MaxInt)}
	return p, v.err
}

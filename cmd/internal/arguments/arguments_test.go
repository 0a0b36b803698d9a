package arguments

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/thinklog/thinklog/engine"
)

func TestThinkIsLenient(t *testing.T) {
	want := engine.Thought{Text: "x", Tags: []string{"a"}, Supersedes: []int64{12, 3}}
	for _, raw := range []string{
		`{"thought": "x", "tags": ["a"], "supersedes": [12, 3]}`,
		`{"Thought": "x", "tags": "a", "supersedes": ["#12", "3.0"], "project": null, "session": "", "wait_for_previous": true}`,
		`{"thought": "x", "tags": "[\"a\", null]", "supersedes": "#12, #3"}`,
		`"{\"thought\": \"x\", \"tags\": \"a\", \"supersedes\": \"[12, 3]\"}"`,
	} {
		c := engine.Caller{Session: "kept"}
		got, err := Think([]byte(raw), &c)
		if diff := cmp.Diff(want, got); err != nil || diff != "" || c.Session != "kept" {
			t.Errorf("%s: %v, session %q\n%s", raw, err, c.Session, diff)
		}
	}
}

func TestStepIsLenient(t *testing.T) {
	got, err := Step([]byte(`{"thought": "x", "thoughtNumber": 3.0, "thinkingStage": "Solution Exploration", "nextThoughtNeeded": "False",
		"requested_stage_override": "contextAnalysis", "workflow": 12, "needs_clarification": "", "clarification_questions": "[1] Which port?"}`), new(engine.Caller))
	want := engine.Step{
		Thought: "x", Number: 3, Stage: "solution_exploration", Final: true, Override: "context_analysis", Workflow: "12", Questions: []string{"[1] Which port?"},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

// decoders returns what each tool makes of raw.
func decoders(raw string) map[string]error {
	c := new(engine.Caller)
	_, think := Think([]byte(raw), c)
	_, recall := Recall([]byte(raw), c)
	_, step := Step([]byte(raw), c)
	_, trace := Trace([]byte(raw), c)
	return map[string]error{ThinkTool: think, RecallTool: recall, StepTool: step, TraceTool: trace}
}

func TestAnythingElseNamesTheField(t *testing.T) {
	const valid = `"thought": "x", "thought_number": 1, "thinking_stage": "implementation", "next_thought_needed": true, "id": 1`
	for _, tt := range []struct{ tool, field, value string }{
		{ThinkTool, "thought", "12"}, {ThinkTool, "tags", `[{}]`}, {ThinkTool, "supersedes", `"last"`}, {ThinkTool, "supersedes", `{"id": 1}`},
		{ThinkTool, "supersedes", "[0]"}, {ThinkTool, "project", "[]"},
		{RecallTool, "limit", "3.7"}, {RecallTool, "limit", "0"}, {RecallTool, "limit", "51"}, {RecallTool, "limit", `"NaN"`}, {RecallTool, "scope", `"team"`},
		{RecallTool, "since", `"soon"`}, {RecallTool, "decisions_only", `"maybe"`}, {RecallTool, "query", `["a"]`},
		{StepTool, "thought_number", `"one"`}, {StepTool, "thought_number", "1e30"}, {StepTool, "next_thought_needed", "null"},
		{StepTool, "requested_stage_override", `"banana"`}, {TraceTool, "offset", "-1"}, {TraceTool, "format", `"pdf"`},
	} {
		err := decoders("{" + valid + `, "` + tt.field + `": ` + tt.value + "}")[tt.tool]
		if !errors.Is(err, engine.ErrInvalid) || !strings.HasPrefix(err.Error(), tt.field) {
			t.Errorf("%s with %s %s: got %v", tt.tool, tt.field, tt.value, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"thought": "x", "tags": "[\"a\"]", "supersedes": "#1, 2", "since": "7d", "limit": "3", "id": "w1"}`)
	f.Add(`"{\"thoughtNumber\": 1e3, \"until\": \"1/13/2026\"}"`)
	f.Fuzz(func(t *testing.T, raw string) {
		for tool, err := range decoders(raw) {
			if err != nil && (!errors.Is(err, engine.ErrInvalid) || len(err.Error()) > 1000) {
				t.Errorf("%s: %v", tool, err)
			}
		}
	})
}

package workflow

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/store"
)

//go:embed prompts.tmpl
var promptSource string

// maxQuoted bounds the caller's own words in a prompt. It has them already.
const maxQuoted = 1000

var prompts = sync.OnceValue(func() *template.Template {
	quote := func(text string) string { return plain.Quote(plain.Clip(text, maxQuoted)) }
	line := func(text string) string { return plain.Line(text, maxQuoted) }
	return template.Must(template.New("").Funcs(template.FuncMap{"quote": quote, "line": line}).Parse(promptSource))
})

// Situation is what a prompt may speak of.
type Situation struct {
	Call
	Handle     string   // "" if there is no workflow
	NextNumber int      // the thought number that the next call should have
	Related    []string // one line for each past decision or blocked workflow
}

// Prompt tells the model what to do next. While the workflow is open, it ends with the next call to make.
func (o Result) Prompt(s Situation) string {
	var b strings.Builder
	data := struct {
		Situation
		Due, Reason string
	}{s, o.Due, o.Reason}
	if err := prompts().ExecuteTemplate(&b, o.prompt, data); err != nil {
		panic(err) // the templates are ours, and tests run each of them
	}
	prompt := strings.TrimSpace(b.String())
	if o.Next != "" && s.Handle != "" {
		prompt += fmt.Sprintf("\nNext call: workflow=%s, thinking_stage=%s, thought_number=%d", s.Handle, o.Next, s.NextNumber)
	}
	return prompt
}

// Explores reports whether the prompt asks for approaches, and so should name related past decisions.
func (o Result) Explores() bool {
	return o.Next == SolutionExploration && o.Status != ClarificationNeeded
}

// Unplaced is the result of a call that belongs to no workflow.
func Unplaced(reason string) Result {
	return Result{Transition: store.Transition{Status: Error}, Reason: reason, prompt: "start"}
}

// Unstarted turns the refusal of a first step into one that says how to start.
func (o Result) Unstarted() Result {
	o.prompt = "unstarted"
	return o
}

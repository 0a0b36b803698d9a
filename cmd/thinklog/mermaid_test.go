package main_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// TestMermaidDrawsTheExport gives Mermaid itself, in a browser, a diagram with every kind of box and arrow.
func TestMermaidDrawsTheExport(t *testing.T) {
	t.Parallel()
	library := os.Getenv("THINKLOG_MERMAID")
	if library == "" {
		t.Skip("THINKLOG_MERMAID does not name a mermaid.min.js")
	}
	h := newHome(t)
	b, server := openViewer(h)
	steps := []args{
		step(1, "context_analysis", "Start.", "user_request", `"]; click s1 call alert()`),
		step(2, "outcome_definition", "Unclear.", "needs_clarification", true, "clarification_questions", []string{"How fast?"}),
		step(3, "outcome_definition", "Clear.", "user_clarification", "Very."),
		step(4, "outcome_definition", "200 ms."),
	}
	for i := range 7 {
		steps = append(steps, step(5, "implementation", fmt.Sprint("Too early, try ", i)))
	}
	runSteps(t, server, append(steps,
		step(5, "solution_exploration", "A or B."),
		step(6, "simplicity_evaluation", "Neither of the two will work with several hosts.", "requested_stage_override", "solution_exploration"),
		step(7, "solution_exploration", "C or D."),
		step(8, "solution_exploration", "Or E."),
		blockingStep(9),
		step(10, "simplicity_evaluation", "C.", "workflow", "w1"),
		step(11, "implementation", "Done and tested.", "next_thought_needed", false),
	)...)
	diagram := regexp.MustCompile("(?s)```mermaid\n(.*?)```").FindStringSubmatch(h.run("export", "w1"))[1]

	script, err := os.ReadFile(library)
	check(t, err)
	h.file("mermaid.js", string(script))
	check(t, chromedp.Do(b.ctx, chromedp.Navigate("file://"+h.file("page.html", `<!doctype html><meta charset="utf-8"><script src="mermaid.js"></script><body>`))))
	draw := func(text string) string {
		b.eval(fmt.Sprintf(`window.result = "", mermaid.render("drawn", %q).then(
			({svg}) => { document.body.innerHTML = svg; result = "drawn" }, error => result = "refused: " + error)`, text))
		b.await("result")
		return b.eval("result")
	}
	contains(t, draw(strings.Replace(diagram, `"|`, "", 1)), "refused")
	contains(t, draw(diagram), "drawn")
	contains(t, b.eval(`document.querySelector("svg .root").textContent`),
		"Context analysis", "Clarification", "Blocked", "Completed", ": asked", ": answered", ": loopback", ": jump", "and 2 more: refused")
	b.holds(fmt.Sprintf(`document.querySelectorAll(".flowchart-link").length === %d`, strings.Count(diagram, `|"`)))
}

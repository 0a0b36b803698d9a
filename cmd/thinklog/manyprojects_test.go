package main_test

import (
	"fmt"
	"testing"
)

// An import puts the lines that name no session into one, whatever their projects. An erasure reads a small project's share of it in another way than a large one's.
func TestErasingInASessionOfManyProjectsKeepsItsSummaries(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	var lines []string
	for i := range 2100 {
		project, text := "large", "A note"
		if i < 60 {
			project = fmt.Sprint("small", i%20)
		}
		if i%7 == 0 {
			text = "## Decision\nUse a queue"
		}
		lines = append(lines, fmt.Sprintf(`{"project": %q, "thought": %q, "time": "2020-01-%02dT00:00:00Z"}`, project, fmt.Sprint(text, i), 1+i%28))
	}
	h.importLines(lines...)
	contains(t, h.run("erase", "--until", "1d", "--keep-decisions", "--yes"), "Erased 1800 entries")
	h.intact()
}

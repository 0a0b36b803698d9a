package formats

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

const (
	// headlineLimit is how many characters each part of a headline may have.
	headlineLimit = 240
	// shortestGist is how many bytes a first paragraph needs to stand alone.
	shortestGist = 30
)

// Headline returns the title of an entry, if it starts with one, and its main point.
func Headline(e *record.Entry) (title, gist string) {
	line := func(markdown string) string {
		start, _ := plain.Split(markdown, 8*headlineLimit) // Markup and indentation can be most of a text.
		src, root := parseText(start)
		return plain.Clip(joinBlocks(root, shortestGist, src.flat), headlineLimit)
	}
	if e.Status == workflow.Blocked && e.Issue != "" {
		return "", line(e.Issue)
	}
	switch store.Kind(e.Kind) {
	case store.Turn:
		turn := entry.ReadTurn(e.Thought)
		return line(turn.Request), line(turn.Answer)
	case store.Commit:
		subject, body, _ := strings.Cut(e.Thought, "\n")
		return plain.Line(subject, headlineLimit), line(body)
	}
	title, text := cutTitle(strings.TrimSpace(e.Thought))
	outline := thought.Parse(text)
	decision, _ := outline.Body(thought.Decision)
	first := slices.IndexFunc(outline.Sections, saysSomething)
	if decision != "" {
		text = decision
	} else if first >= 0 && title != "" {
		text = outline.Sections[first].Body // A document may open with its date and authors.
	}
	if title != "" {
		title = line("# " + strings.ReplaceAll(title, "\n", " "))
	}
	return title, line(text)
}

func saysSomething(s thought.Section) bool {
	return len(s.Body) >= shortestGist && !slices.Contains([]string{"status", "date", "authors", "deciders"}, strings.ToLower(s.Name))
}

// cutTitle takes off a first heading of the top level, unless it is only a section such as "# Problem".
func cutTitle(text string) (title, rest string) {
	all := thought.Headings(text)
	if len(all) == 0 || all[0].Start > 0 || all[0].Level > 1 {
		return "", text
	}
	overSections := len(all) > 1 && all[1].Level > 1 && strings.Contains(all[0].Title, ": ") // as in "# Decision: the queue"
	if all[0].InTemplate && !overSections {
		return "", text
	}
	return all[0].Title, text[all[0].Body:]
}

package document

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/thought"
)

const (
	maxTitle = 300
	// maxSection leaves room for the title, and for redaction, which can make a text longer.
	maxSection = input.MaxThought / 2
)

// Sections returns a text for each section that says something. Its first line is a heading that no other has:
// the section's own, after those above it. What comes before any heading is under the file's name.
func Sections(name, text string) (sections []string) {
	_, text = cutFrontMatter(text)
	all := thought.Headings(text)
	// The heading of the whole file is left out of the others, so that to rename it changes only one section.
	hasTitle := len(all) > 0 && !slices.ContainsFunc(all[1:], func(h thought.Heading) bool { return h.Level <= all[0].Level })
	seen := map[string]int{}
	add := func(title, body string) {
		title = plain.Line(cmp.Or(title, name), maxTitle)
		for body = strings.Trim(body, "\n"); strings.Trim(comment.ReplaceAllString(body, ""), " \t\n-*_") != ""; {
			heading := "# " + title
			if seen[title]++; seen[title] > 1 {
				heading += fmt.Sprintf(" (%d)", seen[title])
			}
			var part string
			part, body = plain.Split(body, maxSection)
			sections = append(sections, heading+"\n\n"+part)
		}
	}
	var above []thought.Heading
	start, partLevel := 0, 0
	for _, h := range all {
		// The parts of one decision, such as Problem and Options, stay together with what is under them.
		if partLevel > 0 && h.Level > partLevel {
			continue
		}
		if h.InTemplate && h.Level > levelOf(above) && !strings.HasSuffix(strings.ToLower(h.Title), "decisions") {
			partLevel = h.Level
			continue
		}
		add(titleOf(above, hasTitle), text[start:h.Start])
		above = append(slices.DeleteFunc(above, func(a thought.Heading) bool { return a.Level >= h.Level }), h)
		start, partLevel = h.Body, 0
	}
	add(titleOf(above, hasTitle), text[start:])
	return sections
}

func levelOf(above []thought.Heading) int {
	if len(above) == 0 {
		return 0
	}
	return above[len(above)-1].Level
}

func titleOf(above []thought.Heading, skipFirst bool) string {
	if skipFirst && len(above) > 1 {
		above = above[1:]
	}
	var titles []string
	for _, h := range above {
		titles = append(titles, h.Title)
	}
	return strings.Join(titles, " › ")
}

var rulesFile = regexp.MustCompile(`(?i)/(?:(?:agents|claude|gemini)(?:\.\w+)?\.md|copilot-instructions\.md|\.(?:cursor|windsurf|cline)rules)$` +
	`|/\.(?:cursor|claude|windsurf)/rules/|/\.clinerules/`)

// HasRules reports whether a file is one from which a coding client takes standing instructions.
func HasRules(path string) bool { return rulesFile.MatchString("/" + filepath.ToSlash(path)) }

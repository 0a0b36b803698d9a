package document

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/store/lazy"
)

const (
	maxTitle = 300
	// maxSection leaves room for the title, and for redaction, which can make a text longer.
	maxSection = input.MaxThought / 2
)

// Sections returns a text for each section that says something. Its first line is a heading that no other has:
// the section's own, after those above it. What comes before any heading is under the file's name.
func Sections(path, text string) (sections []string) {
	_, text = cutFrontMatter(text)
	if HasRules(path) {
		text = WithoutGenerated(text)
	}
	all := thought.Headings(text)
	seen := map[string]int{}
	var above []thought.Heading
	add := func(body string, nextLevel int) {
		var titles []string
		for i, h := range above {
			// The title of the whole file is left out of the others, so that to rename it changes only one section.
			if h != all[0] || h.Level > 1 || i == len(above)-1 {
				titles = append(titles, h.Title)
			}
		}
		title := plain.Line(cmp.Or(strings.Join(titles, " › "), filepath.Base(path)), maxTitle)
		level := levelOf(above)
		if strings.TrimSpace(body) == "" && level > 1 && nextLevel <= level && strings.Contains(titles[len(titles)-1], " ") {
			body = titles[len(titles)-1] // a rule that is all heading
		}
		for body = strings.Trim(body, "\n"); saysSomething(body); {
			heading := "# " + title
			seen[title]++
			if seen[title] > 1 {
				heading += fmt.Sprintf(" (%d)", seen[title])
			}
			var part string
			part, body = plain.Split(body, maxSection)
			sections = append(sections, heading+"\n\n"+part)
		}
	}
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
		add(text[start:h.Start], h.Level)
		above = append(slices.DeleteFunc(above, func(a thought.Heading) bool { return a.Level >= h.Level }), h)
		start, partLevel = h.Body, 0
	}
	add(text[start:], 0)
	return sections
}

// includeLine matches a line such as @AGENTS.md, with which one rules file takes in another.
var includeLine = lazy.Regexp(`(?m)^@\S+\.md$`)

func saysSomething(body string) bool {
	body = includeLine().ReplaceAllString(comment().ReplaceAllString(body, ""), "")
	return strings.Trim(body, " \t\n-*_") != ""
}

func levelOf(above []thought.Heading) int {
	if len(above) == 0 {
		return 0
	}
	return above[len(above)-1].Level
}

// The tags of an imported decision record, and of the note that takes the place of a section which is gone.
const (
	RecordTag  = "adr"
	RemovedTag = "removed"
)

// Heading returns the first line of a text that Sections gave.
func Heading(section string) string {
	heading, _, _ := strings.Cut(section, "\n")
	return heading
}

// Parts returns the texts that an import makes of a file: its sections, or for a decision record, just one.
func Parts(path, text string, isRecord bool) []string {
	if !isRecord {
		return Sections(path, text)
	}
	record := recordText(path, text)
	if record == "" {
		return nil
	}
	return []string{record}
}

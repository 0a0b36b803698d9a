package document

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store/lazy"
)

var (
	// markerLine matches a line that is all one comment, or one tag.
	markerLine = lazy.Regexp(`^ {0,3}(?:<!--\s*(/?)(.*?)-->|<(/?)([\w:-]+)(?: [^<>]*)?>)\s*$`)
	// A block is a tool's if its name matches surelyTools, or matches likelyTools and not peoples.
	// People mark blocks too, as with <rules>, <project_context> and <!-- MANUAL ADDITIONS START -->.
	surelyTools = lazy.Regexp(`\b(?:mem|memories|(?:auto)?generated|managed|laravel boost)\b`)
	likelyTools = lazy.Regexp(`\b(?:begin|start)\b|\b(?:memory|activity)$|\w (?:context|history|log)$`)
	peoples     = lazy.Regexp(`\b(?:manual|custom|user|project|team|business|domain|ignore|quick|important|rules|conventions|security|testing)\b`)
)

// A marker is a line that may open or close a block.
type marker struct {
	name          string // its words, without those such as "begin", and each with a space after it
	opens, closes bool
	line          int
}

// WithoutGenerated returns a rules file without the blocks that other tools keep in it. Such a block lies between
// two comments such as <!-- BEGIN X --> and <!-- END X -->, or in a tag such as <x-mem-context>. One that is never closed stays.
func WithoutGenerated(text string) string {
	var kept []string
	var open []marker
	inCode := false
	for line := range strings.Lines(text) {
		kept = append(kept, line)
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			inCode = !inCode
		}
		if inCode {
			continue
		}
		m := readMarker(line, len(kept)-1)
		if m.opens {
			open = append(open, m)
		}
		for i := len(open) - 1; i >= 0 && m.closes; i-- {
			if strings.HasPrefix(open[i].name, m.name) { // the opening one may go on with a version or a warning
				kept, open = kept[:open[i].line], open[:i]
				break
			}
		}
	}
	return strings.Join(kept, "")
}

// readMarker returns one that neither opens nor closes for a line of text. Only a tool's marker opens.
func readMarker(text string, line int) marker {
	match := markerLine().FindStringSubmatch(text)
	if match == nil {
		return marker{}
	}
	label := labelOf(match[2] + match[4])
	words := strings.Fields(label)
	m := marker{line: line, closes: match[1]+match[3] == "/" || slices.Contains(words, "end")}
	m.opens = !m.closes && (surelyTools().MatchString(label) || likelyTools().MatchString(label) && !peoples().MatchString(label))
	for _, word := range words {
		if !slices.Contains([]string{"begin", "start", "end", "of"}, word) {
			m.name += word + " "
		}
	}
	return m
}

package viewer

import (
	"strings"

	"github.com/thinklog/thinklog/engine"
)

const excerptLength = 320

// matchMark surrounds a match while an excerpt is parsed. Unicode keeps this character for such uses.
const matchMark = "\ufdd0"

// excerptOf returns the part of a hit that matches, on one line and without markup.
func excerptOf(hit *engine.Hit) (excerpt []engine.Fragment) {
	var marked, written strings.Builder
	for _, f := range hit.Excerpt(excerptLength) {
		written.WriteString(f.Text)
		f.Text = strings.ReplaceAll(f.Text, matchMark, "\ufffd")
		if f.Match {
			f.Text = matchMark + f.Text + matchMark
		}
		marked.WriteString(f.Text)
	}
	markdown, cut := strings.CutPrefix(marked.String(), "… ")
	if cut {
		excerpt = append(excerpt, engine.Fragment{Text: "… "})
		before, _, found := strings.Cut(hit.Thought, strings.TrimSuffix(strings.TrimPrefix(written.String(), "… "), " …"))
		if found && strings.Count("\n"+before, "\n```")%2 == 1 { // it starts in a block of code
			markdown = "```\n" + markdown
		}
	}
	for i, text := range strings.Split(engine.TextLine(markdown), matchMark) {
		excerpt = append(excerpt, engine.Fragment{Text: text, Match: i%2 == 1})
	}
	return excerpt
}

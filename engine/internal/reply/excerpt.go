package reply

import (
	"github.com/thinklog/thinklog/search"
)

// Fragment is a piece of an excerpt.
type Fragment struct {
	Text  string
	Match bool // it is a word that the query asked for
}

// Excerpt returns at most limit characters around the match, and "…" where text was cut.
func Excerpt(match *search.Hit, limit int) []Fragment {
	text := match.Text
	start, end := match.Passage(limit)
	var fragments []Fragment
	add := func(text string, match bool) {
		if text != "" {
			fragments = append(fragments, Fragment{text, match})
		}
	}
	if start > 0 {
		add("… ", false)
	}
	for _, m := range match.Marks {
		if from := max(m.Start, start); m.End > from && m.End <= end {
			add(text[start:from], false)
			add(text[from:m.End], true)
			start = m.End
		}
	}
	if add(text[start:end], false); end < len(text) {
		add(" …", false)
	}
	return fragments
}

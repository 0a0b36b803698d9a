package retrieve

import (
	"strings"
	"unicode/utf8"
)

// Fragment is a piece of an excerpt.
type Fragment struct {
	Text  string
	Match bool // it is a word that the query asked for
}

// Excerpt returns at most limit characters around the match, and "…" where text was cut.
func (h *Hit) Excerpt(limit int) []Fragment {
	text := h.Text
	start, end := h.passage(limit)
	var fragments []Fragment
	add := func(text string, match bool) {
		if text != "" {
			fragments = append(fragments, Fragment{text, match})
		}
	}
	if start > 0 {
		add("… ", false)
	}
	for _, m := range h.marks {
		from := max(m.start, start)
		if m.end > from && m.end <= end {
			add(text[start:from], false)
			add(text[from:m.end], true)
			start = m.end
		}
	}
	add(text[start:end], false)
	if end < len(text) {
		add(" …", false)
	}
	return fragments
}

// passage returns the bytes of the hit's text, at most limit characters, that show the most of the query.
func (h *Hit) passage(limit int) (start, end int) {
	text := h.Text
	if utf8.RuneCountInString(text) <= limit {
		return 0, len(text)
	}
	from, to := h.densest(max(limit*3/4, 1))
	if h.byFocus {
		from = back(text, forward(text, min(h.focus, len(text)), 1), 1) // the start of a character
		to = forward(text, from, limit*3/4)
	}
	// A third of the room that the matches leave goes before them, and the rest after.
	spare := max(limit-utf8.RuneCountInString(text[from:to]), 0)
	start = back(text, from, spare/3)
	if forward(text, 0, limit) >= to+(forward(text, to, spare/3)-to) {
		start = 0
	}
	end = forward(text, start, limit)
	if end == len(text) {
		start = min(back(text, end, limit), from)
		end = forward(text, start, limit)
	}
	// Start and end between lines or words, where one is near.
	if start > 0 {
		lead := text[start:min(from, start+80)]
		i := strings.IndexByte(lead, '\n')
		if i >= 0 {
			start += i + 1
		} else {
			start += strings.IndexByte(lead, ' ') + 1
		}
	}
	edge := max(to, end-40, start)
	if end < len(text) && edge < end {
		i := strings.LastIndexAny(text[edge:end], " \n")
		if i >= 0 {
			end = edge + i
		}
	}
	return start, end
}

// densest returns the first run of matches, within width characters, whose distinct terms weigh most.
func (h *Hit) densest(width int) (from, to int) {
	offsets := make([]int, len(h.marks)) // in characters
	at, chars := 0, 0
	for i, m := range h.marks {
		if m.start > at { // a bigram starts before the character that comes ahead of it
			chars, at = chars+utf8.RuneCountInString(h.Text[at:m.start]), m.start
		}
		offsets[i] = chars
	}
	inside := map[*Term]int{}
	weight, best, first := 0.0, 0.0, 0
	for i, m := range h.marks {
		inside[m.term]++
		if inside[m.term] == 1 {
			weight += m.term.Weight
		}
		for ; offsets[i]-offsets[first] > width; first++ {
			gone := h.marks[first].term
			inside[gone]--
			if inside[gone] == 0 {
				weight -= gone.Weight
			}
		}
		if weight > best+1e-9 {
			best, from, to = weight, min(h.marks[first].start, m.start), m.end
		}
	}
	return from, to
}

// forward returns the offset n characters after i.
func forward(text string, i, n int) int {
	for ; n > 0 && i < len(text); n-- {
		_, size := utf8.DecodeRuneInString(text[i:])
		i += size
	}
	return i
}

// back returns the offset n characters before i.
func back(text string, i, n int) int {
	for ; n > 0 && i > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(text[:i])
		i -= size
	}
	return i
}

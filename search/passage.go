package search

import (
	"strings"
	"unicode/utf8"

	"github.com/thinklog/thinklog/search/internal/lexical"
)

// Passage returns the bytes of the hit's text, at most limit characters, that show the most of the query.
func (h *Hit) Passage(limit int) (start, end int) {
	text := h.Text
	if utf8.RuneCountInString(text) <= limit {
		return 0, len(text)
	}
	from, to := h.densest(max(limit*3/4, 1))
	if h.byMeaning {
		from = back(text, forward(text, min(h.focus, len(text)), 1), 1) // the start of a character
		to = forward(text, from, limit*3/4)
	}
	// A third of the room that the matches leave goes before them, and the rest after.
	spare := max(limit-utf8.RuneCountInString(text[from:to]), 0)
	start = back(text, from, spare/3)
	if forward(text, 0, limit) >= to+(forward(text, to, spare/3)-to) {
		start = 0
	}
	if end = forward(text, start, limit); end == len(text) {
		start = min(back(text, end, limit), from)
		end = forward(text, start, limit)
	}
	// Start and end between lines or words, where one is near.
	if start > 0 {
		lead := text[start:min(from, start+80)]
		if i := strings.IndexByte(lead, '\n'); i >= 0 {
			start += i + 1
		} else {
			start += strings.IndexByte(lead, ' ') + 1
		}
	}
	if edge := max(to, end-40, start); end < len(text) && edge < end {
		if i := strings.LastIndexAny(text[edge:end], " \n"); i >= 0 {
			end = edge + i
		}
	}
	return start, end
}

// densest returns the first run of matches, within width characters, whose distinct terms weigh most.
func (h *Hit) densest(width int) (from, to int) {
	offsets := make([]int, len(h.Marks)) // in characters
	at, chars := 0, 0
	for i, m := range h.Marks {
		if m.Start > at { // a bigram starts before the character that comes ahead of it
			chars, at = chars+utf8.RuneCountInString(h.Text[at:m.Start]), m.Start
		}
		offsets[i] = chars
	}
	inside := map[*lexical.Term]int{}
	weight, best, first := 0.0, 0.0, 0
	for i, m := range h.Marks {
		if inside[m.term]++; inside[m.term] == 1 {
			weight += m.term.Weight
		}
		for ; offsets[i]-offsets[first] > width; first++ {
			gone := h.Marks[first].term
			if inside[gone]--; inside[gone] == 0 {
				weight -= gone.Weight
			}
		}
		if weight > best+1e-9 {
			best, from, to = weight, min(h.Marks[first].Start, m.Start), m.End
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

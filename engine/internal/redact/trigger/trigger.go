// Package trigger finds many short strings in one pass over a text, so that a costly
// pattern needs to be tried only where one of them stands.
package trigger

import (
	"cmp"
	"slices"
)

// Set is a list of triggers, each with a value of type T. The zero Set is empty.
type Set[T any] struct {
	entries []entry[T]
	// last leads from the hash of three bytes to the last entry that starts with them.
	// Entries are numbered from 1 here, and 0 means none.
	last [1 << hashBits]uint16
}

type entry[T any] struct {
	trigger  string
	value    T
	previous uint16 // the entry before this one with the same hash
}

const hashBits = 14

// hash ignores the bit that tells capitals from small letters.
func hash(a, b, c byte) uint32 {
	return (uint32(a) | uint32(b)<<8 | uint32(c)<<16 | 0x202020) * 0x9e3779b1 >> (32 - hashBits)
}

// Add adds triggers that share a value. Each must be in lower case and at least three bytes long.
func (s *Set[T]) Add(value T, triggers ...string) {
	for _, t := range triggers {
		h := hash(t[0], t[1], t[2])
		s.entries = append(s.entries, entry[T]{t, value, s.last[h]})
		s.last[h] = uint16(len(s.entries))
	}
}

// Each calls visit for every place where a trigger stands in text, in any case of ASCII letters.
// It takes the triggers in the order in which they were added, and the places of each from left
// to right. visit returns the last offset that it has dealt with; that trigger's places up to
// there are skipped.
func (s *Set[T]) Each(text string, visit func(value T, start, end int) int) {
	type place struct{ entry, at int }
	var places []place
	for at := 0; at+2 < len(text); at++ {
		for n := s.last[hash(text[at], text[at+1], text[at+2])]; n != 0; n = s.entries[n-1].previous {
			if startsWith(text[at:], s.entries[n-1].trigger) {
				places = append(places, place{int(n - 1), at})
			}
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(a.entry-b.entry, a.at-b.at) })
	done := place{entry: -1}
	for _, p := range places {
		if e := &s.entries[p.entry]; p.entry != done.entry || p.at > done.at {
			done = place{p.entry, visit(e.value, p.at, p.at+len(e.trigger))}
		}
	}
}

func startsWith(text, trigger string) bool {
	if len(text) < len(trigger) {
		return false
	}
	for i := range len(trigger) {
		c := text[i]
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		if c != trigger[i] {
			return false
		}
	}
	return true
}

// Package redact removes credentials from text. It knows them by their shape, by their name or
// by the command that takes them, so it cannot find a password that nothing introduces.
package redact

import (
	"slices"
	"strings"
	"sync"

	"github.com/thinklog/thinklog/engine/internal/redact/format1"
	"github.com/thinklog/thinklog/engine/internal/redact/trigger"
)

// Text returns text with each credential replaced by "[redacted: KIND]", and the
// kind of each. Its result needs no further redaction. It takes linear time.
func Text(text string) (string, []string) { return format1.Replace(text, find) }

// Format1 returns text as it was redacted for a journal of format 1, whose ids were hashed
// from the result. It misses secrets that Text finds, so use it only to compute those ids.
func Format1(text string) string { return format1.Text(text) }

// search is one reading of a text.
type search struct {
	text  string
	found []format1.Finding
}

func (s *search) add(start, end int, kind string) {
	s.found = append(s.found, format1.Finding{Start: start, End: end, Kind: kind})
}

// A finder looks for secrets around a trigger, which is bytes start to end of the text.
// It returns the last offset that it has dealt with.
type finder func(s *search, start, end int) int

var finders = sync.OnceValue(func() *trigger.Set[finder] {
	var set trigger.Set[finder]
	for _, v := range vendors {
		v.addTo(&set)
	}
	for _, r := range lineRules {
		set.Add(r.find, r.triggers...)
	}
	set.Add((*search).cookies, "cookie", " -b ")
	set.Add((*search).namedValue, nameTriggers...)
	return &set
})

// find takes the shapes that format 1 knows, without their look-alikes, and adds what the finders find.
func find(text string) []format1.Finding {
	known := append(format1.Shapes(text), format1.DataSources(text)...)
	s := search{text, slices.DeleteFunc(known, func(f format1.Finding) bool { return isLookAlike(f.Kind, text[f.Start:f.End]) })}
	finders().Each(text, func(f finder, start, end int) int { return f(&s, start, end) })
	return s.found
}

// isLookAlike reports whether package format1 is wrong to take s for a secret of this kind.
func isLookAlike(kind, s string) bool {
	switch kind {
	case "private key":
		return false
	case password: // it reads "-u https://host" as a user and a password
		return isPlaceholder(s) || isVocabulary(s) || strings.HasPrefix(s, "//")
	case token, apiKey:
		return isPlaceholder(s) || isWords(s)
	}
	return isPlaceholder(s)
}

// The kinds of secret that several files name.
const (
	password = "password"
	secret   = "secret"
	token    = "token"
	apiKey   = "API key"
)

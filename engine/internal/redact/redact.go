// Package redact removes credentials from text. It knows them by their shape, by their name or
// by the command that takes them, so it cannot find a password that nothing introduces.
package redact

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/thinklog/thinklog/engine/internal/redact/foruids"
	"github.com/thinklog/thinklog/engine/internal/redact/trigger"
	"github.com/thinklog/thinklog/store/lazy"
)

// Text returns text with each credential replaced by "[redacted: KIND]", and the
// kind of each. Its result needs no further redaction. It takes linear time.
func Text(text string) (string, []string) { return foruids.Replace(text, find) }

// ForUIDs returns text as it is redacted before a uid is made from it. What it returns never changes.
// It misses secrets that Text finds, so use it for nothing else.
func ForUIDs(text string) string { return foruids.Text(text) }

// scanner holds a text and the secrets found in it so far.
type scanner struct {
	text      string
	found     []foruids.Finding
	mayAssign bool // the text may have an assignment for package foruids to find
}

func (s *scanner) add(start, end int, kind string) {
	s.found = append(s.found, foruids.Finding{Start: start, End: end, Kind: kind})
}

// A finder looks for secrets around a trigger, which is bytes start to end of the text.
// It returns the last offset that it has dealt with.
type finder func(s *scanner, start, end int) int

var finders = sync.OnceValue(func() *trigger.Set[finder] {
	var set trigger.Set[finder]
	for _, v := range vendors {
		v.addTo(&set)
	}
	for _, r := range lineRules {
		set.Add(r.find, r.triggers...)
	}
	set.Add((*scanner).cookies, "cookie", " -b ")
	set.Add((*scanner).namedValue, nameTriggers...)
	// A trigger has three bytes at least, so these take in the one after the name.
	set.Add(func(s *scanner, start, end int) int { return s.namedValue(start, end-1) }, "pw ", "pw:", "pw=")
	for _, t := range translations {
		addWords(&set, t.name.translatedValue, t.words)
	}
	addWords(&set, (*scanner).login, loginWords)
	addWords(&set, (*scanner).account, accountWords)
	set.Add((*scanner).noteAssignment, "password", "passwd", "passphrase", "pwd", "_pass", "secret", "token", "key")
	return &set
})

// addWords adds the words in a fixed order, since the kind that is found first names the marker.
func addWords(set *trigger.Set[finder], f finder, words map[string]bool) {
	for _, word := range slices.Sorted(maps.Keys(words)) {
		set.Add(f, spellings(word)...)
	}
}

// find takes what format 1 finds, without its look-alikes, and adds what the finders find.
func find(text string) []foruids.Finding {
	s := scanner{text: text}
	for _, f := range append(foruids.Shapes(text), foruids.DataSources(text)...) {
		if !isFalseShape(text, f) {
			s.found = append(s.found, f)
		}
	}
	finders().Each(text, func(f finder, start, end int) int { return f(&s, start, end) })
	if s.mayAssign {
		for _, f := range foruids.Assignments(text) {
			s.addAssignment(f)
		}
	}
	return s.found
}

// isFalseShape reports whether f only has the shape of a credential.
func isFalseShape(text string, f foruids.Finding) bool {
	s := text[f.Start:f.End]
	switch f.Kind {
	case "private key":
		return false
	case password: // format 1 reads "-u https://host" as a user and a password
		return isPlaceholder(s) || strings.HasPrefix(s, "//")
	case token, apiKey:
		return isPlaceholder(s) || len(s) >= 16 && isIdentifier(s)
	}
	return isPlaceholder(s)
}

var (
	// assignedName matches the name and the operator that end the text before a value.
	assignedName = lazy.Regexp(`([\w.-]+)([^\w.-]+(?:(?:str|string|String) =\W*)?)$`)
	// afterValue matches where format 1 reads a bare value too far: the next field, a closing tag or East Asian punctuation.
	afterValue = lazy.Regexp(`(?:&amp;[a-z_]+|[&;,][a-z]{2,}(?:[.-][a-zA-Z]{2,})+)=|;User$|;?</[A-Za-z]+>|[，。；、）]`)
)

// noteAssignment notes whether an operator follows one of format 1's secret words. Most prose has none, which saves a pass.
func (s *scanner) noteAssignment(start, end int) int {
	rest := strings.TrimLeft(s.text[end:min(end+longestName, len(s.text))], "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_\\\"'`*] \t")
	s.mayAssign = s.mayAssign || strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "=")
	return start
}

// addAssignment adds a value that format 1 found by its name, unless it is a look-alike.
func (s *scanner) addAssignment(f foruids.Finding) {
	from := max(f.Start-longestName, 0)
	v := value{s.text[f.Start:f.End], f.Start, strings.IndexByte("\"'`", s.text[f.Start-1]) >= 0}
	if v.text[0] == '-' && s.text[f.Start-1] == ':' && strings.Contains(s.text[from:f.Start], "${") { // ${NAME:-default}
		v.text, v.start = v.text[1:], v.start+1
	}
	if m := afterValue().FindStringIndex(v.text); m != nil && m[0] > 0 && !v.quoted {
		v.text = v.text[:m[0]]
	}
	if m := assignedName().FindStringSubmatchIndex(s.text[from:f.Start]); m != nil {
		n, sure := readNameAfter(s.text[from:from+m[2]], s.text[from+m[2]:from+m[3]]), likely
		if n.capitals && s.text[from+m[4]:f.Start] == "=" {
			sure = literal
		}
		if isNotName(s.text[max(from+m[2]-longestName, 0):from+m[2]]) || isLookAlike(n, v, sure) {
			return
		}
	}
	s.add(v.start, v.end(), f.Kind)
}

// The kinds of secret that several files name.
const (
	password = "password"
	secret   = "secret"
	token    = "token"
	apiKey   = "API key"
)

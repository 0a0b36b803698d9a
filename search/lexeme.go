package search

import (
	"strings"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// lexeme is a word in its two normal forms.
type lexeme struct {
	word string // in lower case, without accents
	term string // its stem, which is what the index holds
	stop bool
}

const (
	maxWordBytes = 64 // longer words are indexed by their start
	maxLexemes   = 40_000
)

func (a *analyzer) lexeme(spelling string) lexeme {
	spelling = truncate(spelling, 2*maxWordBytes)
	l, ok := a.lexemes[spelling]
	if !ok {
		if len(a.lexemes) >= maxLexemes {
			clear(a.lexemes)
		}
		spelling = strings.Clone(spelling) // the cache must not keep the whole text
		l = newLexeme(spelling)
		a.lexemes[spelling] = l
	}
	return l
}

func newLexeme(spelling string) lexeme {
	word := strings.ToLower(norm.NFKD.String(spelling))
	word = strings.TrimSuffix(strings.ReplaceAll(word, "’", "'"), "'s")
	word = truncate(strings.Map(func(r rune) rune {
		if r == '_' || r == '\'' || 0x0300 <= r && r <= 0x036F { // the last are accents
			return -1
		}
		return r
	}, word), maxWordBytes)
	if word == "" {
		word = spelling
	}
	if stopWords[word] {
		// A stop word has a term of its own, or "one" would find every "on".
		return lexeme{word: word, term: " " + word, stop: true}
	}
	env := snowballstem.NewEnv(baseForm(word))
	english.Stem(env)
	return lexeme{word: word, term: env.Current()}
}

// truncate cuts s to at most n bytes, between characters.
func truncate(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

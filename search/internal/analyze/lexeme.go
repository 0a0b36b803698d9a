package analyze

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// Lexeme is a word in its two normal forms.
type Lexeme struct {
	Word string // in lower case, without accents
	Term string // its stem, which is what the index holds
	Stop bool   // it is a stop word, such as "the"

	common bool // its Term is one of commonTerms; set only in a Token
}

// maxWordBytes is how much of a word is indexed.
const maxWordBytes = 64

// stemmed is a spelling with its Lexeme.
type stemmed struct {
	spelling string
	Lexeme
}

// lexemes remembers recent words. Each has two places that it can be in, and a new word takes one of those.
var (
	lexemes    [1 << 15][2]atomic.Pointer[stemmed]
	lexemeSeed = maphash.MakeSeed()
)

func (a *analyzer) lexeme(spelling string) Lexeme {
	spelling = Truncate(spelling, 2*maxWordBytes)
	if a.spellings != nil {
		if _, ok := a.spellings[spelling]; !ok {
			a.spellings[strings.Clone(spelling)] = struct{}{}
		}
		return Lexeme{}
	}
	places := &lexemes[maphash.String(lexemeSeed, spelling)%uint64(len(lexemes))]
	for i := range places {
		s := places[i].Load()
		if s != nil && s.spelling == spelling {
			return s.Lexeme
		}
	}
	spelling = strings.Clone(spelling) // the cache must not keep the whole text
	s := &stemmed{spelling, NewLexeme(spelling)}
	s.common = commonTerms[s.Term]
	for _, form := range []*string{&s.Word, &s.Term} {
		if strings.HasPrefix(spelling, *form) {
			*form = spelling[:len(*form)] // bytes that were just compared are quicker to read again
		}
	}
	places[1].Store(places[0].Swap(s))
	return s.Lexeme
}

// NewLexeme normalizes and stems one word.
func NewLexeme(spelling string) Lexeme {
	word := normalize(spelling)
	if stopWords[word] {
		// The space keeps stop words apart from stems. Without it, "one" would find every "on".
		return Lexeme{Word: word, Term: " " + word, Stop: true}
	}
	env := snowballstem.NewEnv(baseForm(word))
	english.Stem(env)
	return Lexeme{Word: word, Term: env.Current()}
}

// plainLetters replaces the letters that people type in another form, and that Unicode does not decompose.
var plainLetters = strings.NewReplacer(
	"ß", "ss", "ı", "i", "ς", "σ", "ø", "o", "ł", "l", "đ", "d", "ħ", "h", "æ", "ae", "œ", "oe", "’", "'",
	"ٱ", "ا", "ى", "ي", "ی", "ي", "ک", "ك",
)

// optional holds the characters that a word is the same without: the joints of
// names, accents, the vowel marks of Hebrew and Arabic, and Arabic's stretching stroke.
var optional = &unicode.RangeTable{LatinOffset: 3, R16: []unicode.Range16{
	{'\'', '\'', 1}, {'-', '-', 1}, {'_', '_', 1},
	{0x0300, 0x036F, 1}, {0x0591, 0x05C7, 1}, {0x0610, 0x061A, 1}, {0x0640, 0x0640, 1}, {0x064B, 0x065F, 1}, {0x0670, 0x0670, 1}, {0x06D6, 0x06ED, 1},
}}

func normalize(spelling string) string {
	word := strings.TrimSuffix(plainLetters.Replace(strings.ToLower(norm.NFKD.String(spelling))), "'s")
	word = Truncate(strings.Map(func(r rune) rune {
		if unicode.Is(optional, r) {
			return -1
		}
		return r
	}, word), maxWordBytes)
	if word == "" {
		word = spelling
	}
	return word
}

// Truncate cuts s to at most n bytes, between characters.
func Truncate(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

package retrieve

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/thinklog/thinklog/search/internal/analyze"
)

// method is a way in which a word can match inexactly.
type method struct {
	name   string
	weight float64 // as a share of what an exact match scores
	// A query word is matched in this way only if it has minLength bytes and fewer
	// than maxFrequency documents that pass the filter hold it whole. A common word has enough exact matches.
	minLength    int
	maxFrequency int64
	// scans says that it reads every word of the index. That is worth it only if the word is rare in all groups together.
	scans bool
	find  func(words []byte, word string, found func([]byte))
}

const enoughExact = 20

var methods = []method{
	{"prefix", 0.5, 3, enoughExact, false, findPrefix},
	{"short hash", 0.9, shortHash + 1, enoughExact, false, findShortHash},
	{"substring", 0.3, 4, 5, true, findSubstring},
	{"typo", 0.5, 4, 1, true, findTypo},
}

// These bound the cost of inexact matching.
const (
	maxApproximated = 6 // words of one query
	maxVariants     = 8 // for one word in one method
)

// variant is a term that matches a query's term inexactly.
type variant struct {
	analyze.Lexeme
	method *method
	weight float64
}

// approximate finds variants for the rarest of the terms.
func (g *group) approximate() error {
	taken := map[string]bool{}
	for _, t := range g.terms {
		taken[t.Term] = true
	}
	for _, t := range heaviest(g.terms, maxApproximated, func(t *Term) bool { return t.Approximable() && !t.aside }) {
		for i := range methods {
			how, in := &methods[i], g.admitted
			if how.scans {
				in = g.postings.admitted
			}
			exact, err := g.countUpTo(how.maxFrequency, t.Term, in)
			if err != nil {
				return err
			}
			// A word that the projects have is no typo, even if the filter excludes it.
			if len(t.Word) < how.minLength || exact == how.maxFrequency || how.maxFrequency == 1 && t.frequency > 0 {
				continue
			}
			if err := g.addVariants(t, how, taken); err != nil {
				return err
			}
		}
	}
	return nil
}

// addVariants gives t the words of the index that match it by one method. taken has the terms that the query uses already.
func (g *group) addVariants(t *Term, how *method, taken map[string]bool) error {
	words := g.wordsLike(t.Word, how)
	added := 0 // a word that only other projects hold does not count
	for _, word := range words[:min(len(words), 32*maxVariants)] {
		l := analyze.NewLexeme(word)
		if taken[l.Term] {
			continue
		}
		frequency, err := g.frequency(l.Term)
		if err != nil {
			return err
		}
		if frequency == 0 {
			continue
		}
		taken[l.Term] = true
		t.variants = append(t.variants, variant{l, how, how.weight * min(t.Weight, g.idf(frequency))})
		added++
		if added == maxVariants {
			break
		}
	}
	return nil
}

// lookalike is a word of a query, with a way to match it.
type lookalike struct {
	word string
	how  *method
}

// wordsLike returns the words of the index that match one by a method, the closest in length first.
func (p *postings) wordsLike(word string, how *method) []string {
	if words, known := p.lookalikes[lookalike{word, how}]; known {
		return words
	}
	found := map[string]bool{}
	for _, part := range p.parts {
		how.find(part.Words, word, func(other []byte) {
			if !found[string(other)] { // looking it up allocates nothing, and storing it does
				found[string(other)] = true
			}
		})
	}
	distance := func(other string) int { return max(len(other)-len(word), len(word)-len(other)) }
	words := slices.SortedFunc(maps.Keys(found), func(a, b string) int {
		return cmp.Or(distance(a)-distance(b), cmp.Compare(a, b))
	})
	p.lookalikes[lookalike{word, how}] = words
	return words
}

// findPrefix uses a binary search, since the words are sorted.
func findPrefix(words []byte, word string, found func([]byte)) {
	prefix := []byte(word)
	after := func(i int) []byte { return words[i+bytes.IndexByte(words[i:], '\n')+1:] } // the words after the one at i
	first := sort.Search(len(words)-1, func(i int) bool { return len(after(i)) == 0 || bytes.Compare(after(i), prefix) >= 0 })
	for rest := after(first); bytes.HasPrefix(rest, prefix); {
		end := bytes.IndexByte(rest, '\n')
		found(rest[:end])
		rest = rest[end+1:]
	}
}

// shortHash is the fewest digits to which git shortens a commit's hash.
const shortHash = 7

// findShortHash offers each prefix of a hash that git might print. It ignores the list of words, which has none made only of digits.
func findShortHash(_ []byte, word string, found func([]byte)) {
	if strings.Trim(word, "0123456789abcdef") == "" {
		for n := shortHash; n < len(word); n++ {
			found([]byte(word[:n]))
		}
	}
}

// findSubstring finds the words that have word anywhere within them.
func findSubstring(words []byte, word string, found func([]byte)) {
	needle := []byte(word)
	for {
		i := bytes.Index(words, needle)
		if i < 0 {
			return
		}
		start := bytes.LastIndexByte(words[:i], '\n') + 1
		end := start + bytes.IndexByte(words[start:], '\n')
		found(words[start:end])
		words = words[end:]
	}
}

// findTypo allows one edit, or two in a long word whose first letter is right.
// Words with digits are names, such as v12 and v13, which must match exactly.
func findTypo(words []byte, word string, found func([]byte)) {
	typed := []byte(word)
	if bytes.ContainsAny(typed, "0123456789") {
		return
	}
	edits := 1
	if utf8.RuneCount(typed) >= 9 {
		edits = 2
	}
	for words = words[1:]; len(words) > 0; {
		end := bytes.IndexByte(words, '\n')
		candidate := words[:end]
		words = words[end+1:]
		if end < 3 || end < len(typed)-edits*utf8.UTFMax/2 || end > len(typed)+edits*utf8.UTFMax/2 {
			continue
		}
		if candidate[0] == typed[0] && withinEdits(typed, candidate, edits) || len(typed) > 4 && withinEdits(typed, candidate, 1) {
			found(candidate)
		}
	}
}

// withinEdits reports whether a becomes b by at most n insertions, deletions,
// replacements or swaps of neighbouring characters.
func withinEdits(a, b []byte, n int) bool {
	var x, y int // the sizes of the first characters that differ
	for {
		_, x = utf8.DecodeRune(a)
		_, y = utf8.DecodeRune(b)
		if x == 0 || x != y || a[0] != b[0] || x > 1 && !bytes.Equal(a[:x], b[:y]) {
			break
		}
		a, b = a[x:], b[y:]
	}
	if x == 0 || y == 0 {
		return utf8.RuneCount(a)+utf8.RuneCount(b) <= n
	}
	if n == 0 {
		return false
	}
	swapped := bytes.HasPrefix(a[x:], b[:y]) && bytes.HasPrefix(b[y:], a[:x])
	return withinEdits(a[x:], b[y:], n-1) || withinEdits(a[x:], b, n-1) || withinEdits(a, b[y:], n-1) ||
		swapped && withinEdits(a[x+y:], b[x+y:], n-1)
}

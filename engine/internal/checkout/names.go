package checkout

import (
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/thinklog/thinklog/engine/internal/code"
)

// Shorter names are too often words, and longer ones are data.
const shortestIdentifier, longestIdentifier = 4, 80

func isLower(b byte) bool { return 'a' <= b && b <= 'z' }
func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }

func inWord(b byte) bool {
	return isLower(b) || isUpper(b) || '0' <= b && b <= '9' || b == '_' || b >= 0x80
}

// words returns the runs of letters, digits and underscores.
func words[T string | []byte](text T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for start := 0; start < len(text); start++ {
			end := start
			for end < len(text) && inWord(text[end]) {
				end++
			}
			if end > start && !yield(text[start:end]) {
				return
			}
			start = end
		}
	}
}

// nameID stands for a name in what is kept, since a word that was removed from the code may be a credential.
type nameID uint64

func idOf[T string | []byte](name T) nameID { return nameID(xxhash.Sum64([]byte(name))) }

// foldedID is idOf without regard to the case of ASCII letters, since a name that is only exported or hidden is still there.
func foldedID[T string | []byte](name T) nameID {
	lower := make([]byte, 0, longestIdentifier)
	for i := range len(name) {
		lower = append(lower, name[i])
		if isUpper(name[i]) {
			lower[i] += 'a' - 'A'
		}
	}
	return idOf(lower)
}

func (id nameID) String() string { return strconv.FormatUint(uint64(id), 36) }

// looksLikeCode reports whether a word is written as only identifiers are: max_retries or maxRetries.
func looksLikeCode[T string | []byte](word T) bool {
	for i := 1; i < len(word)-1 && len(word) >= shortestIdentifier && len(word) <= longestIdentifier; i++ {
		if word[i] == '_' || isLower(word[i-1]) && isUpper(word[i]) {
			return true
		}
	}
	return false
}

// quotedNames returns the words of a text that stand in backticks or look like code, apart from those in the paths of its files.
func quotedNames(text string, files []code.File) (names []string) {
	for _, f := range files {
		if strings.Contains(f.Path, ".") {
			text = strings.ReplaceAll(text, f.Path, " ")
		}
	}
	inBackticks, seen := false, map[string]bool{}
	for part := range strings.SplitSeq(text, "`") {
		isName := inBackticks && !strings.ContainsAny(part, " \n/")
		for word := range words(part) {
			if (isName || looksLikeCode(word)) && !seen[word] {
				seen[word], names = true, append(names, word)
			}
		}
		inBackticks = !inBackticks
	}
	return names
}

// capitalised returns the words of a text that may name a class.
func capitalised(text string) (names []string) {
	for word := range words(text) {
		if isUpper(word[0]) {
			names = append(names, word)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Words that begin a declaration in the common languages, and words that may stand before those.
var (
	declaring = strings.Fields("class def enum fn fun func function interface module object record struct trait type")
	modifying = strings.Fields("abstract async crate data default export final internal open private protected pub public sealed static")
)

// declared returns the name that a line of code declares, or "".
func declared(line []byte) string {
	keyword := ""
	for word := range words(line) {
		switch {
		case keyword != "":
			return declaredAfter(keyword, string(line))
		case slices.Contains(declaring, string(word)):
			keyword = string(word)
		case !slices.Contains(modifying, string(word)):
			return ""
		}
	}
	return ""
}

// declaredAfter returns the name that follows a keyword. It passes over the receiver of a method in Go, and takes none from a comment.
func declaredAfter(keyword, line string) string {
	before, rest, _ := strings.Cut(line, keyword+" ")
	if strings.HasPrefix(rest, "(") && keyword == "func" {
		_, rest, _ = strings.Cut(rest, ") ")
	}
	for name := range words(rest) {
		if strings.HasPrefix(rest, name) && len(name) >= shortestIdentifier-1 && !strings.ContainsAny(before, `#/*"'<-;`) {
			return name
		}
		break
	}
	return ""
}

// notCode is the endings of files that only speak of code. A changelog or a synced journal keeps a name long after the code has lost it.
var notCode = []string{".md", ".mdx", ".rst", ".adoc", ".txt", ".jsonl"}

func isCode(file string) bool { return !slices.Contains(notCode, path.Ext(file)) }

// codeFiles returns the pathspecs of the files that pass isCode.
func codeFiles() (specs []string) {
	for _, ending := range notCode {
		specs = append(specs, ":(exclude)*"+ending)
	}
	return specs
}

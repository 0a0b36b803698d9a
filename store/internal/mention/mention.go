// Package mention finds the paths that a text names.
//
// The table files is derived by it, and verify checks that table. So once a journal format
// is released, a change to what this package finds needs a migration.
package mention

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/thinklog/thinklog/store/lazy"
)

const (
	maxPaths  = 32  // of one entry
	maxLength = 300 // bytes
)

// A name without a folder needs a known ending, or else os.path and e.g would be files.
var (
	endings = setOf(`adoc astro bash bat bazel bzl c cc cfg cjs clj cmake conf cpp cs csproj css csv cu cue cxx dart elm erl ex exs fs go gradle graphql groovy
		h hcl hpp hs htm html ini ipynb java jl js json jsonc jsonl jsx kt kts less lock lua md mdx mjs mk ml mm mod nix php pl prisma properties proto ps1 py pyi
		R rb rs rst sass scala scss sh sol sql sum svelte svg swift tex tf tmpl toml ts tsx txt vue xml yaml yml zig zsh`)
	names = setOf(`Makefile Dockerfile Containerfile Jenkinsfile Gemfile Rakefile Procfile Justfile Vagrantfile CODEOWNERS
		.env .gitignore .gitattributes .dockerignore .editorconfig .npmrc .nvmrc`)
	libraries = setOf(`Node.js Next.js Nuxt.js Vue.js React.js Express.js Three.js D3.js Chart.js`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// lines matches what may follow a path: :3, :3-9, #L3-L9, (3,5), or ", line 3 as in a traceback.
var lines = lazy.Regexp("^(?::|#L|\\(|[\"'`]?,? lines? )([1-9]\\d{0,8})(?:[-–]L?([1-9]\\d{0,8}))?")

// Paths returns the first paths that the texts name, with slashes, each as PATH, PATH:LINE or PATH:FROM-TO.
// It takes time linear in the texts' length.
func Paths(texts ...string) (paths []string) {
	for _, text := range texts {
		for start := 0; start < len(text) && len(paths) < maxPaths; {
			start = skipPlainWords(text, start)
			if start == len(text) {
				break
			}
			end := wordEnd(text, start)
			if end == start {
				_, size := utf8.DecodeRuneInString(text[start:])
				start += size
				continue
			}
			if path := pathAt(text, start, end); path != "" && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
			start = end
		}
	}
	return paths
}

// skipPlainWords returns where the first word from start on begins that is not just lower-case letters before a space. Most are.
func skipPlainWords(text string, start int) int {
	for i := start; i < len(text); i++ {
		if text[i] == ' ' {
			start = i + 1
		} else if text[i] < 'a' || text[i] > 'z' {
			break
		}
	}
	return start
}

// wordEnd returns where the characters that a path may have end. Backticks may hold a path with spaces.
func wordEnd(text string, start int) int {
	hasEnding := false
	for end := start; end < len(text); {
		r, size := utf8.DecodeRuneInString(text[end:])
		switch {
		case hasEnding && unspaced(r): // in scripts without spaces, the sentence runs on from the path
			return end
		case unicode.IsLetter(r), unicode.IsDigit(r), unicode.IsMark(r), strings.ContainsRune(`./\_-@+~`, r):
			hasEnding = r == '.' || hasEnding && r != '/'
		case end > start && text[end-1] == '/' && routeElement().MatchString(text[end:min(end+maxLength, len(text))]):
			size = len(routeElement().FindString(text[end:min(end+maxLength, len(text))]))
		case r == ' ' && start > 0 && text[start-1] == '`':
			if quoted, _, closed := strings.Cut(text[start:min(start+maxLength, len(text))], "`"); closed && pathWithSpaces().MatchString(quoted) {
				return start + len(strings.Split(quoted, ":")[0])
			}
			return end
		default:
			return end
		}
		end += size
	}
	return len(text)
}

// routeElement matches what web frameworks put in the names of files: [id], (group) and $id.
var routeElement = lazy.Regexp(`^(?:\[+[\w.-]+\]+|\([\w.-]+\)|\$)`)

// pathWithSpaces tells docs/my notes.md from a command, such as cat notes.md or bin/run -v app.py.
var pathWithSpaces = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\d_]+/[\pL\d_/-]+(?: [\pL\d][\pL\d_/-]*)+\.\w+(?::[\d-]+)?$`)
})

// pathAt returns the path that a word is, or "".
func pathAt(text string, start, end int) string {
	word := text[start:end]
	if len(word) > maxLength || !strings.ContainsAny(word, `./\`) && !names[word] {
		return ""
	}
	// After a colon comes the rest of a URL, from its host or its port on. That of a file has a path.
	if start > 0 && text[start-1] == ':' && (unicode.IsDigit(rune(word[0])) || strings.HasPrefix(word, "//") && !strings.HasPrefix(word, "///")) {
		return ""
	}
	word = strings.TrimRight(word, ".-")
	after := text[start+len(word):]
	word = strings.TrimPrefix(word, "//")
	if strings.HasSuffix(word, "_") { // emphasis
		word = strings.Trim(word, "_")
	}
	if rest := strings.TrimLeftFunc(word, unspaced); rest != "" && !strings.ContainsRune(`./\_-`, rune(rest[0])) {
		word = rest
	}
	path := strings.TrimPrefix(strings.ReplaceAll(word, `\`, "/"), "@")
	for strings.HasPrefix(path, "./") || strings.HasPrefix(path, "../") {
		_, path, _ = strings.Cut(path, "/")
	}
	if !isFile(path) {
		return ""
	}
	if m := lines().FindStringSubmatch(after[:min(len(after), 40)]); m != nil {
		return path + strings.TrimSuffix(":"+m[1]+"-"+m[2], "-")
	}
	if strings.HasPrefix(after, "(") && !strings.Contains(path, "/") { // a call, such as response.json()
		return ""
	}
	return path
}

func unspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

var anyEnding = lazy.Regexp(`^[A-Za-z][A-Za-z0-9]{0,15}$`)

func isFile(path string) bool {
	slash := strings.LastIndexByte(path, '/')
	name := path[slash+1:]
	dot := strings.LastIndexByte(name, '.')
	switch {
	case names[name], strings.HasPrefix(name, ".env."), strings.HasPrefix(name, "Dockerfile."):
		return true
	case dot < 0 || libraries[name]:
		return false
	case slash >= 0:
		return anyEnding().MatchString(name[dot+1:])
	}
	return dot > 0 && endings[name[dot+1:]] && !strings.HasPrefix(name, "self.") && !strings.HasPrefix(name, "this.")
}

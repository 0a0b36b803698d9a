// Package document reads decision records and notes in Markdown. docs/importing.md has the rules.
package document

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/thinklog/thinklog/engine/internal/jsonl"
	"github.com/thinklog/thinklog/store/lazy"
)

const maxSize = 8 << 20

// Read returns the Text of a file.
func Read(path string) (string, error) {
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() || info.Size() > maxSize {
		return "", fmt.Errorf("it is not a regular file of at most %d MiB: save or split it, and import that", maxSize>>20)
	}
	data, err := os.ReadFile(path)
	text := Text(data)
	if err == nil && (!utf8.ValidString(text) || strings.Contains(text, "\x00")) {
		err = errors.New("it is not text in UTF-8 or UTF-16: save it as UTF-8")
	}
	return text, err
}

// Text returns a file's content with plain line breaks and spaces.
func Text(content []byte) string {
	return trailingSpace().ReplaceAllString(plainSpace.Replace(string(jsonl.UTF8(content))), "")
}

var (
	plainSpace    = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")
	trailingSpace = lazy.Regexp(`(?m)[ \t]+$`)
	// frontMatter must start with a key or a comment, or it is a rule across the page.
	frontMatter = lazy.Regexp(`(?s)\A\s*(?:---\n((?:[\w"-]+ ?:|# ).*?\n)?(?:---|\.\.\.)|\+\+\+\n(.*?\n)\+\+\+)(?:\n|\z)`)
	comment     = lazy.Regexp(`(?s)<!--.*?-->`)
)

// cutFrontMatter returns the YAML or TOML at the start of a text, and the rest.
func cutFrontMatter(text string) (front, body string) {
	m := frontMatter().FindStringSubmatch(text)
	if m == nil {
		return "", text
	}
	return m[1] + m[2], text[len(m[0]):]
}

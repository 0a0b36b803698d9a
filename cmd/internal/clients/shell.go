package clients

import (
	"strings"
	"unicode"
)

// QuoteShell writes path as one word for a POSIX shell. Windows paths get
// forward slashes, which Git Bash and Windows both accept.
func QuoteShell(path, goos string) string {
	if goos == "windows" {
		path = strings.ReplaceAll(path, `\`, "/")
	}
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-+:@", r)
	}
	if path != "" && !strings.ContainsFunc(path, special) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

// A word is one argument of a shell command, unquoted, and its place in the line.
type word struct {
	text string
	span span
}

func textsOf(words []word) []string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return texts
}

// splitShell splits line as a POSIX shell would, but expands nothing. Compound
// reports that the line has several commands or a redirection.
func splitShell(line string) (words []word, compound bool) {
	const operators = ";&|<>()\n"
	var text strings.Builder
	var quote byte
	start := -1
	finish := func(end int) {
		if start >= 0 {
			words = append(words, word{text.String(), span{start, end}})
		}
		text.Reset()
		start = -1
	}
	for i := 0; i < len(line); i++ {
		c := line[i]
		operator := strings.IndexByte(operators, c) >= 0
		if quote == 0 && (operator || c == ' ' || c == '\t') {
			compound = compound || operator
			finish(i)
			continue
		}
		if start < 0 {
			start = i
		}
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == '\\' && i+1 < len(line) && (quote == 0 || quote == '"' && strings.IndexByte("\"\\$`", line[i+1]) >= 0):
			i++
			text.WriteByte(line[i])
		default:
			text.WriteByte(c)
		}
	}
	finish(len(line))
	return words, compound
}

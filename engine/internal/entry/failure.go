package entry

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
)

// A Failure keeps this many lines of a command's output, of this many characters.
const whyLines, maxWhyLine = 5, 200

var errorWords = strings.Fields("error fail fatal panic exception denied refused cannot undefined assert expected invalid unable missing")

// ErrorLines returns the lines that tell one error from another: the first two and last two that speak of an error, or else the last.
func ErrorLines(output string) string {
	lines, chosen := errorLines(output)
	return joinLines(lines, chosen)
}

// Why returns the few lines of a command's output that say why it failed:
// its ErrorLines and, if there is room, the lines that follow those and the last lines.
func Why(output string) string {
	lines, chosen := errorLines(output)
	var spare []int
	for _, i := range chosen {
		spare = append(spare, i+1)
	}
	for i := range whyLines {
		spare = append(spare, len(lines)-1-i)
	}
	for _, i := range spare {
		if len(chosen) < whyLines && i >= 0 && i < len(lines) && !slices.Contains(chosen, i) {
			chosen = append(chosen, i)
		}
	}
	slices.Sort(chosen)
	return joinLines(lines, chosen)
}

func errorLines(output string) (lines []string, chosen []int) {
	lines = slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	for i, line := range lines {
		lower := strings.ToLower(line)
		if slices.ContainsFunc(errorWords, func(word string) bool { return strings.Contains(lower, word) }) {
			chosen = append(chosen, i)
		}
	}
	if len(chosen) >= whyLines {
		chosen = slices.Delete(chosen, 2, len(chosen)-2)
	}
	if len(chosen) == 0 && len(lines) > 0 {
		chosen = []int{len(lines) - 1}
	}
	return lines, chosen
}

func joinLines(lines []string, chosen []int) string {
	var kept []string
	for _, i := range chosen {
		kept = append(kept, plain.Line(lines[i], maxWhyLine))
	}
	return strings.Join(kept, "\n")
}

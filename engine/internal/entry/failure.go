package entry

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/store/lazy"
)

// A Failure keeps this many lines of a command's output, or all its ErrorLines, of this many characters, with this much of their indentation.
const whyLines, maxWhyLine, maxIndent = 5, 200, 8

// Of many lines that speak of an error, the first name its cause and the last sum it up.
const firstLines, lastLines = 4, 2

// banner matches a heading between two rules, and a line of one or two bare words.
var banner = lazy.Regexp(`^[=_!*#-]+ .* [=_!*#-]+\s*$|^\W*\w+\W*(?:\w+\W*)?$`)

var errorWords = strings.Fields("error fail fatal panic exception denied refused rejected cannot undefined assert expected invalid unable missing")

// ErrorLines returns the lines that tell one error from another: the first four and last two that say what went wrong, or else the last.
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
		if !slices.ContainsFunc(errorWords, func(word string) bool { return strings.Contains(lower, word) }) || banner().MatchString(line) {
			continue
		}
		// A line such as "--- FAIL: TestTotal" only heads the message, which is indented below it.
		if i+1 < len(lines) && indent(lines[i+1]) > indent(line) && strings.Contains(lines[i+1], ": ") {
			i++
		}
		if !slices.ContainsFunc(chosen, func(j int) bool { return lines[j] == lines[i] }) {
			chosen = append(chosen, i)
		}
		if len(chosen) > firstLines+lastLines {
			chosen = slices.Delete(chosen, firstLines, firstLines+1)
		}
	}
	if len(chosen) == 0 && len(lines) > 0 {
		chosen = []int{len(lines) - 1}
	}
	return lines, chosen
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func joinLines(lines []string, chosen []int) string {
	var kept []string
	for _, i := range chosen {
		kept = append(kept, strings.Repeat(" ", min(indent(lines[i]), maxIndent))+plain.Line(lines[i], maxWhyLine))
	}
	return strings.Join(kept, "\n")
}

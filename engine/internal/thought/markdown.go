package thought

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// blockParsers returns the kinds of block in which sections are looked for.
// HTML is not among them, so a stray tag cannot hide the headings after it.
func blockParsers() []util.PrioritizedValue {
	return []util.PrioritizedValue{
		util.Prioritized(parser.NewSetextHeadingParser(), 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized(parser.NewListParser(), 3),
		util.Prioritized(parser.NewListItemParser(), 4),
		util.Prioritized(parser.NewCodeBlockParser(), 5),
		util.Prioritized(parser.NewATXHeadingParser(), 6),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
		util.Prioritized(parser.NewBlockquoteParser(), 8),
		util.Prioritized(parser.NewParagraphParser(), 9),
	}
}

// blockParser finds blocks only: sections need no more, and inline parsing has inputs that take quadratic time.
var blockParser = parser.NewParser(parser.WithBlockParsers(blockParsers()...))

// maxPrefix bounds the quote marks, bullets and indentation that start a line, and so how deep blocks nest.
const maxPrefix = 40

// parseBlocks parses source. The positions in the tree are those of source.
func parseBlocks(source string) ast.Node {
	shallow := []byte(source)
	for line := range bytes.Lines(shallow) {
		if len(line) > maxPrefix && len(bytes.TrimLeft(line[:maxPrefix], " \t>-+*.)0123456789")) == 0 && nests(line) {
			line[maxPrefix-1] = 'x'
		}
	}
	return blockParser.Parse(text.NewReader(shallow))
}

// nests tells a line of many markers from a long rule or underline.
func nests(line []byte) bool { return bytes.ContainsAny(line[:maxPrefix], " \t>") }

// lineStart returns where the line that holds offset starts.
func lineStart(source string, offset int) int {
	for offset > 0 && source[offset-1] != '\n' {
		offset--
	}
	return offset
}

// lineEnd returns where the line after the one that holds offset starts.
func lineEnd(source string, offset int) int {
	for offset < len(source) {
		offset++
		if source[offset-1] == '\n' {
			break
		}
	}
	return offset
}

// Heading is a heading of a document.
type Heading struct {
	Title       string
	Level       int
	Start, Body int  // where its line starts, and where the text under it does
	InTemplate  bool // it names one of the template's sections
}

// Headings returns those of text, without any in code, quotes or lists.
func Headings(text string) (found []Heading) {
	marks, _ := findMarks(text)
	for _, m := range marks {
		if _, _, known := sectionName(m.title); m.level < labelLevel {
			found = append(found, Heading{m.title, m.level, m.start, min(m.body, len(text)), known})
		}
	}
	return found
}

package formats

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/thinklog/thinklog/store/lazy"
)

// narrowed is one of goldmark's block parsers that opens a block only on a line that starts accepts.
type narrowed struct {
	parser.BlockParser
	starts func(line []byte) bool
}

func (p narrowed) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	// Within a list, the list parser opens nothing, but must see each item to keep its state.
	if parent.Kind() != ast.KindList && !p.starts(line) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

var (
	// listStart wants words after the mark, which a line of a crontab lacks. A plus is left to diffs.
	listStart = lazy.Regexp(`^\s*(?:[-*]|\d+[.)])[ \t]+(?:[^-+*\s]|\S\S)`)
	// fenceStart refuses the longer runs of tildes with which compilers underline an error.
	fenceStart = lazy.Regexp("^\\s*(?:```|~~~\\w*\\s*$)")
)

// keepsLastWord refuses a heading whose last word is only a run of "#", because Markdown would drop that word.
func keepsLastWord(line []byte) bool {
	line = bytes.TrimSpace(line)
	last := line[bytes.LastIndexAny(line, " \t")+1:]
	return len(bytes.Trim(last, "#")) > 0
}

// numberedItems is goldmark's parser of list items. It also notes the number that an item was written with, as HTML's attribute for that.
type numberedItems struct{ parser.BlockParser }

func (p numberedItems) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	line = bytes.TrimLeft(line, " \t")
	digits := string(line[:len(line)-len(bytes.TrimLeft(line, "0123456789"))])
	item, state := p.BlockParser.Open(parent, reader, pc)
	if item != nil && digits != "" {
		item.SetAttributeString("value", digits)
	}
	return item, state
}

// ordinal returns the number that an item was written with, or "" if it has none.
func ordinal(item ast.Node) string {
	value, _ := item.AttributeString("value")
	digits, _ := value.(string)
	return digits
}

// pointerOrPower matches code that only looks like bold text, as in "char **argv, char** envp" and "y **2 + z**.5".
var pointerOrPower = lazy.Regexp(`^\*\*[^*]*(?:(?:\bchar|\bint|\bvoid|\bfloat|\bdouble|_t)\*\*|\*\*\.\d)`)

// boldParser is goldmark's parser of emphasis, narrowed to two asterisks around whole words.
// So *.go, 2**n, f(**kwargs) and **/vendor/** keep their asterisks.
type boldParser struct{ parser.InlineParser }

func (boldParser) Trigger() []byte { return []byte("*") }

func (p boldParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, _ := block.PeekLine()
	mark, ok := p.InlineParser.Parse(parent, block, pc).(*parser.Delimiter)
	if !ok {
		return nil
	}
	after, _ := utf8.DecodeRune(line[mark.Length:])
	startsWord := (unicode.IsSpace(before) || unspaced(before)) && !unicode.IsSpace(after) && !strings.ContainsRune(`/\.,:;)=`, after)
	continues := strings.ContainsRune(`/\_`, after) || unicode.In(after, unicode.Letter, unicode.Digit) && !unspaced(after)
	endsWord := !unicode.IsSpace(before) && !strings.ContainsRune(`/\([{=_-`, before) && !continues
	mark.CanOpen, mark.CanClose = mark.Length == 2 && startsWord && !pointerOrPower().Match(line), mark.Length == 2 && endsWord
	return mark
}

// unspaced reports whether r is a letter or a punctuation mark of Chinese, Japanese or Korean, where no space need end a word.
func unspaced(r rune) bool { return util.IsEastAsianWideRune(r) || '！' <= r && r <= '～' }

// webAddress has no character that means something to HTML or Markdown there, and leaves out the punctuation after an address.
const webAddress = `https?://(?:[\w.~:/?#@!+,=%&-]|\(\w*\))*(?:[\w/=#-]|\(\w*\))`

var (
	linkStart = lazy.Regexp(`^\[[^\[\]\s][^\[\]]*\]\(` + webAddress + `\)`)
	linkEnd   = lazy.Regexp(`^\]\(` + webAddress + `\)`)
)

// webLinkParser is goldmark's parser of links, narrowed to a label that stands apart and a web address.
// So images, other schemes and handlers[name](request) stay text.
type webLinkParser struct{ parser.InlineParser }

func (webLinkParser) Trigger() []byte { return []byte("[]") }

func (p webLinkParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	before := block.PrecendingCharacter()
	apart := unicode.IsSpace(before) || unspaced(before) || before == '(' || before == '*'
	if apart && linkStart().Match(line) || linkEnd().Match(line) {
		return p.InlineParser.Parse(parent, block, pc)
	}
	return nil
}

// CloseBlock turns a bracket that was never closed back into text.
func (p webLinkParser) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	p.InlineParser.(parser.CloseBlocker).CloseBlock(parent, block, pc)
}

// evenTables lets goldmark make a table only of rows that stand between bars and have equally many cells.
// From any other row it might drop the last cells, so such a table stays text.
type evenTables struct{}

func (evenTables) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	bar, bars := []byte("|"), 0
	for i := range paragraph.Lines().Len() {
		segment := paragraph.Lines().At(i)
		row := bytes.TrimSpace(segment.Value(reader.Source()))
		if bars == 0 {
			bars = bytes.Count(row, bar)
		}
		introduces := bars == 0 && len(bytes.Trim(row, " \t:-")) > 0
		isRow := bytes.HasPrefix(row, bar) && bytes.HasSuffix(row, bar) && bytes.Count(row, bar) == bars && !bytes.Contains(row, []byte(`\|`))
		if !introduces && !isRow {
			return
		}
	}
	if bars > 1 {
		extension.NewTableParagraphTransformer().Transform(paragraph, reader, pc)
	}
}

// keptIndentation sets a paragraph as code if its indentation has a meaning, which Markdown would drop. Prose that is only wrapped stays prose.
type keptIndentation struct{}

// nested matches an indented line after one that opens a block, as in Python, YAML, JSON and C.
var nested = lazy.Regexp(`[:{\[(][ \t\r]*\n(?:  |\t)`)

func (keptIndentation) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines, parent := paragraph.Lines(), paragraph.Parent()
	if parent.Kind() != ast.KindDocument || lines.Len() < 2 || !nested().Match(lines.Value(reader.Source())) {
		return
	}
	code := ast.NewCodeBlock()
	code.SetLines(lines)
	code.SetAttributeString(wasParagraph, true)
	parent.ReplaceChild(parent, paragraph, code)
}

// wasParagraph is the attribute of such code. It may start with a sentence, as in "Use these settings:".
const wasParagraph = "was-paragraph"

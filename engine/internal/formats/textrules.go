package formats

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/thinklog/thinklog/engine/internal/lazy"
)

// narrowed is one of goldmark's block parsers that opens a block only on a line that matches start.
type narrowed struct {
	parser.BlockParser
	start *regexp.Regexp
}

func (p narrowed) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	// Within a list, the list parser opens nothing, but must see each item to keep its state.
	if parent.Kind() != ast.KindList && !p.start.Match(line) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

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
	mark.CanOpen, mark.CanClose = mark.Length == 2 && startsWord, mark.Length == 2 && endsWord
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
	bars := 0
	for i := range paragraph.Lines().Len() {
		segment := paragraph.Lines().At(i)
		row := strings.TrimSpace(string(segment.Value(reader.Source())))
		if bars == 0 {
			bars = strings.Count(row, "|")
		}
		introduces := bars == 0 && strings.Trim(row, " \t:-") != ""
		isRow := strings.HasPrefix(row, "|") && strings.HasSuffix(row, "|") && strings.Count(row, "|") == bars && !strings.Contains(row, `\|`)
		if !introduces && !isRow {
			return
		}
	}
	if bars > 1 {
		extension.NewTableParagraphTransformer().Transform(paragraph, reader, pc)
	}
}

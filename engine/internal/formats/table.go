package formats

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// tableFinder makes tables as GitHub does, which drops the cells that a row has beyond the header's.
// So it first hides the bars that must not end a cell: those in code, and those of the cells too many.
type tableFinder struct{}

func (tableFinder) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	source, lines, columns := reader.Source(), paragraph.Lines(), 0
	var hidden []*byte
	for i := range lines.Len() {
		row := bytes.TrimSpace(source[lines.At(i).Start:lines.At(i).Stop])
		if last := len(row) - 1; bytes.HasSuffix(row, []byte(`\|`)) { // it would be taken for the row's closing bar
			row[last], hidden = 'x', append(hidden, &row[last])
		}
		row = bytes.TrimPrefix(bytes.TrimSuffix(row, []byte("|")), []byte("|"))
		if bytes.IndexByte(row, '|') < 0 && columns > 0 {
			continue
		}
		isRule := i > 0 && columns == 0 && isTableRule(source[lines.At(i).Start:lines.At(i).Stop])
		cells := 1
		for at, codeEnd := 0, 0; at < len(row); at++ {
			switch {
			case row[at] == '`' && at >= codeEnd:
				codeEnd = at + codeSpanLength(row[at:])
			case row[at] != '|' || at > 0 && row[at-1] == '\\':
			case at < codeEnd || cells == columns:
				row[at], hidden = 'x', append(hidden, &row[at])
			default:
				cells++
			}
		}
		if isRule {
			columns = cells
		}
	}
	if columns > 0 {
		extension.NewTableParagraphTransformer().Transform(paragraph, reader, pc)
	}
	for _, bar := range hidden {
		*bar = '|'
	}
}

// isTableRule reports whether a line is like "|---|:-:|".
func isTableRule(line []byte) bool {
	for cell := range bytes.SplitSeq(bytes.TrimPrefix(bytes.TrimSuffix(bytes.TrimSpace(line), []byte("|")), []byte("|")), []byte("|")) {
		dashes := bytes.TrimPrefix(bytes.TrimSuffix(bytes.TrimSpace(cell), []byte(":")), []byte(":"))
		if len(dashes) == 0 || len(bytes.Trim(dashes, "-")) > 0 {
			return false
		}
	}
	return len(bytes.Trim(line, "-")) > 0
}

// codeSpanLength returns the length of the code that text starts with or, if that is not closed, of its opening backticks.
func codeSpanLength(text []byte) int {
	ticks := func(at int) int { return len(text[at:]) - len(bytes.TrimLeft(text[at:], "`")) }
	opening := ticks(0)
	for at := opening; at < len(text); at += max(ticks(at), 1) {
		if ticks(at) == opening {
			return at + opening
		}
	}
	return opening
}

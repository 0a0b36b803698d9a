package clients

import (
	"bytes"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A span is the bytes from start up to end.
type span struct{ start, end int }

func at(offset int) span { return span{offset, offset} }

func spanOf(r unstable.Range) span { return span{int(r.Offset), int(r.Offset + r.Length)} }

func splice(text []byte, s span, with string) []byte {
	return slices.Concat(text[:s.start], []byte(with), text[s.end:])
}

// A statement is a table header or a key with its value.
type statement struct {
	path    []string // from the root
	section []string // the header that it is, or stands under
	span    span
	value   span
	items   []span // the strings of a list, or the pairs between braces
	header  bool
	braces  bool // the value is an inline table
	nested  bool // it stands inside an inline table
}

// scanTOML lists the statements of a valid document in the order of its text.
func scanTOML(text []byte) []statement {
	var p unstable.Parser
	p.Reset(text)
	var statements []statement
	var section []string
	for p.NextExpression() {
		n := p.Expression()
		switch n.Kind {
		case unstable.Table, unstable.ArrayTable:
			var keys span
			section, keys = keyOf(n)
			keys.start = len(bytes.TrimRight(text[:keys.start], " \t")) - 1 // the bracket
			statements = append(statements, statement{path: section, section: section, span: keys, header: true})
		case unstable.KeyValue:
			statements = appendPair(statements, text, n, section, statement{section: section})
		}
	}
	return statements
}

// appendPair completes s from the pair n and appends it and the pairs inside it.
func appendPair(statements []statement, text []byte, n *unstable.Node, parent []string, s statement) []statement {
	key, keySpan := keyOf(n)
	s.path, s.span = slices.Concat(parent, key), spanOf(n.Raw)
	s.value = span{len(text) - len(bytes.TrimLeft(text[keySpan.end:], " \t=")), s.span.end}
	s.braces = n.Value().Kind == unstable.InlineTable
	var inner []statement
	for it := n.Value().Children(); it.Next(); {
		child := it.Node()
		switch child.Kind {
		case unstable.KeyValue:
			inner = appendPair(inner, text, child, s.path, statement{section: s.section, nested: true})
			s.items = append(s.items, spanOf(child.Raw))
		case unstable.String:
			s.items = append(s.items, spanOf(child.Raw))
		}
	}
	return append(append(statements, s), inner...)
}

func keyOf(n *unstable.Node) (key []string, s span) {
	for it := n.Key(); it.Next(); {
		part := spanOf(it.Node().Raw)
		if key == nil {
			s.start = part.start
		}
		key, s.end = append(key, string(it.Node().Data)), part.end
	}
	return key, s
}

// extent is what must be cut to delete s: its lines, with the blank line above
// a header, or between braces the pair and one comma.
func (s statement) extent(text []byte) span {
	if !s.nested {
		lines := wholeLines(text, s.span)
		if s.header && lines.start > 0 {
			above := wholeLines(text, at(lines.start-1))
			if len(bytes.TrimSpace(text[above.start:above.end])) == 0 {
				lines.start = above.start
			}
		}
		return lines
	}
	before := bytes.TrimRight(text[:s.span.start], " \t")
	after := bytes.TrimLeft(text[s.span.end:], " \t")
	switch {
	case bytes.HasSuffix(before, []byte(",")):
		return span{len(before) - 1, s.span.end}
	case bytes.HasPrefix(after, []byte(",")):
		return span{s.span.start, len(text) - len(bytes.TrimLeft(after[1:], " \t"))}
	}
	return span{len(before), len(text) - len(after)}
}

// wholeLines widens s to the lines it touches, with the last one's line break.
func wholeLines(text []byte, s span) span {
	lines := span{bytes.LastIndexByte(text[:s.start], '\n') + 1, len(text)}
	i := bytes.IndexByte(text[s.end:], '\n')
	if i >= 0 {
		lines.end = s.end + i + 1
	}
	return lines
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

package clients

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tailscale/hujson"
)

const blanks = " \t\r\n"

// A node is a JSON value together with the layout around it, so that what is
// added looks like its neighbours. A node without a value has no members.
type node struct {
	doc    *jsonDocument
	value  *hujson.Value
	indent string // of the line on which the value starts
	inline bool   // the value shares that line with its parent
}

// A slot is the space around one member of an object or one item of an array.
// The last slot's after is not nil exactly if a trailing comma follows it.
type slot struct {
	before, after *hujson.Extra
	value         *hujson.Value
}

// slots returns n's slots and the space before its closing bracket, which is
// nil if n is neither an object nor an array.
func (n node) slots() (slots []slot, closing *hujson.Extra) {
	if n.value == nil {
		return nil, nil
	}
	switch v := n.value.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			m := &v.Members[i]
			slots = append(slots, slot{&m.Name.BeforeExtra, &m.Value.AfterExtra, &m.Value})
		}
		return slots, &v.AfterExtra
	case *hujson.Array:
		for i := range v.Elements {
			e := &v.Elements[i]
			slots = append(slots, slot{&e.BeforeExtra, &e.AfterExtra, e})
		}
		return slots, &v.AfterExtra
	}
	return nil, nil
}

// items returns the values in an array or an object.
func (n node) items() []node {
	slots, _ := n.slots()
	items := make([]node, len(slots))
	for i, s := range slots {
		indent, ownLine := indentOf(*s.before)
		if !ownLine {
			indent = n.indent
		}
		items[i] = node{doc: n.doc, value: s.value, indent: indent, inline: !ownLine}
	}
	return items
}

// index finds the last member with this key, as the clients' parsers do.
func (n node) index(key string) int {
	if n.value == nil {
		return -1
	}
	if object, ok := n.value.Value.(*hujson.Object); ok {
		for i, m := range slices.Backward(object.Members) {
			if name, ok := m.Name.Value.(hujson.Literal); ok && name.String() == key {
				return i
			}
		}
	}
	return -1
}

func (n node) member(key string) node {
	i := n.index(key)
	if i >= 0 {
		return n.items()[i]
	}
	return node{doc: n.doc}
}

func (n node) raw() rawValue {
	if n.value == nil {
		return nil
	}
	v := n.value.Clone()
	v.Minimize()
	return v.Pack()
}

// empty reports whether n is an object or an array without items or comments.
func (n node) empty() bool {
	slots, closing := n.slots()
	return closing != nil && len(slots) == 0 && closing.IsStandard()
}

// replace gives n the value v, laid out for its place.
func (n node) replace(v rawValue) error {
	var b bytes.Buffer
	var err error
	if n.inline {
		err = json.Compact(&b, v)
	} else {
		err = json.Indent(&b, v, n.indent, n.doc.unit)
	}
	if err != nil {
		return err
	}
	parsed, err := hujson.Parse(bytes.ReplaceAll(b.Bytes(), []byte("\n"), []byte(n.doc.enc.newline)))
	if err != nil {
		return err
	}
	n.value.Value = parsed.Value
	return nil
}

// add appends v to an array, or to an object under key.
func (n node) add(key string, v rawValue) error {
	slots, closing := n.slots()
	child := node{doc: n.doc, value: &hujson.Value{}, indent: n.indent + n.doc.unit, inline: n.inline}
	var gap, colon hujson.Extra
	if len(slots) > 0 {
		last := slots[len(slots)-1]
		indent, ownLine := indentOf(*last.before)
		child.indent, child.inline = indent, !ownLine
		if bytes.HasPrefix(*last.before, []byte(" ")) {
			gap = hujson.Extra(" ")
		}
		if *last.after != nil {
			child.value.AfterExtra = hujson.Extra{}
		}
	}
	if err := child.replace(v); err != nil {
		return err
	}

	// Comments before the closing bracket describe what is there already, so
	// they go before the new item.
	if !child.inline {
		comments, lastLine := cutLastLine(*closing)
		if len(lastLine) == 0 {
			comments, lastLine = bytes.TrimRight(comments, blanks), []byte(n.doc.enc.newline+n.indent)
		}
		gap = slices.Concat(comments, []byte(n.doc.enc.newline+child.indent))
		colon, *closing = hujson.Extra(" "), lastLine
	}
	switch parent := n.value.Value.(type) {
	case *hujson.Object:
		child.value.BeforeExtra = colon
		name := hujson.Value{BeforeExtra: gap, Value: hujson.String(key)}
		parent.Members = append(parent.Members, hujson.ObjectMember{Name: name, Value: *child.value})
	case *hujson.Array:
		child.value.BeforeExtra = gap
		parent.Elements = append(parent.Elements, *child.value)
	}
	return nil
}

// delete removes item i and its line, and keeps the comments around it.
func (n node) delete(i int) {
	slots, closing := n.slots()
	gone, last := slots[i], i == len(slots)-1
	next := closing
	if !last {
		next = slots[i+1].before
	}
	kept := *gone.before
	if !gone.after.IsStandard() {
		kept = slices.Concat(kept, *gone.after)
	}
	if bytes.HasPrefix(*next, []byte(n.doc.enc.newline)) {
		kept, _ = cutLastLine(kept)
		kept = bytes.TrimRight(kept, " \t")
	} else if _, ownLine := indentOf(kept); !ownLine && kept.IsStandard() {
		kept = nil
	}
	if last && i > 0 {
		// The item before inherits the trailing comma, or the lack of one.
		previous := slots[i-1].after
		if *gone.after == nil {
			kept, *previous = slices.Concat(*previous, kept), nil
		} else if *previous == nil {
			*previous = hujson.Extra{}
		}
	}
	*next = slices.Concat(kept, *next)

	switch parent := n.value.Value.(type) {
	case *hujson.Object:
		parent.Members = slices.Delete(parent.Members, i, i+1)
	case *hujson.Array:
		parent.Elements = slices.Delete(parent.Elements, i, i+1)
	}
	if n.empty() {
		*closing = nil
	}
}

// indentOf returns the indentation of space's last line, if it has a line break.
func indentOf(space []byte) (indent string, ownLine bool) {
	i := bytes.LastIndexByte(space, '\n')
	if i < 0 {
		return "", false
	}
	line := space[i+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))]), true
}

// cutLastLine splits space before its last line break, if only blanks follow that.
func cutLastLine(space []byte) (head, lastLine []byte) {
	i := bytes.LastIndexByte(space, '\n')
	if i < len(bytes.TrimRight(space, blanks)) {
		return space, nil
	}
	if i > 0 && space[i-1] == '\r' {
		i--
	}
	return space[:i], space[i:]
}

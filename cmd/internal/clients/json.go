package clients

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A jsonDocument is JSON that may have comments and trailing commas. Edits
// never introduce either, so a strict file stays strict.
type jsonDocument struct {
	root hujson.Value
	enc  encoding
	unit string // one level of indentation
	// padded is set if a newline was added for the parser, which rejects a line
	// comment that runs to the end of the file.
	padded bool
}

func parseJSON(data []byte) (*jsonDocument, error) {
	text, enc, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	d := &jsonDocument{enc: enc, unit: "  "}
	d.padded = len(text) > 0 && !bytes.HasSuffix(text, []byte("\n"))
	if d.padded {
		text = slices.Concat(text, []byte(enc.newline))
	}
	if hujson.Extra(text).IsValid() { // nothing but blanks and comments
		text, d.padded = slices.Concat(text, []byte("{}"+enc.newline)), false
	}
	if d.root, err = hujson.Parse(text); err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := d.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it does not hold a JSON object")
	}
	if len(top.Members) > 0 {
		if indent, ok := indentOf(top.Members[0].Name.BeforeExtra); ok && indent != "" {
			d.unit = indent
		}
	}
	return d, nil
}

func (d *jsonDocument) top() node { return node{doc: d, value: &d.root} }

// find returns the node at path. Its value is nil if there is none.
func (d *jsonDocument) find(path ...string) node {
	n := d.top()
	for _, key := range path {
		n = n.member(key)
	}
	return n
}

func (d *jsonDocument) get(path ...string) rawValue { return d.find(path...).raw() }

// make returns the node at path. If it is missing or null it becomes empty,
// and the same goes for the objects on the way.
func (d *jsonDocument) make(path []string, empty rawValue) (node, error) {
	n := d.top()
	for i, key := range path {
		if _, ok := n.value.Value.(*hujson.Object); !ok {
			return node{}, fmt.Errorf("%s is not an object", strings.Join(path[:i], "."))
		}
		fill := rawValue("{}")
		if i == len(path)-1 {
			fill = empty
		}
		var err error
		child := n.member(key)
		if child.value == nil {
			err = n.add(key, fill)
		} else if child.value.Value.Kind() == 'n' {
			err = child.replace(fill)
		}
		if err != nil {
			return node{}, err
		}
		n = n.member(key)
	}
	return n, nil
}

func (d *jsonDocument) set(path []string, v rawValue) error {
	n, err := d.make(path, v)
	if err != nil {
		return err
	}
	want, isList := v.list()
	have, wasList := n.raw().list()
	if !isList || !wasList {
		return n.replace(v)
	}
	for i, s := range want {
		if i >= len(have) {
			err = n.add("", stringValue(s))
		} else if s != have[i] {
			err = n.items()[i].replace(stringValue(s))
		}
		if err != nil {
			return err
		}
	}
	for i := len(have) - 1; i >= len(want); i-- {
		n.delete(i)
	}
	return nil
}

// remove deletes every member of that name, or a hidden duplicate would take over.
func (d *jsonDocument) remove(path []string) error {
	parent, key := d.find(path[:len(path)-1]...), path[len(path)-1]
	for i := parent.index(key); i >= 0; i = parent.index(key) {
		parent.delete(i)
	}
	return nil
}

func (d *jsonDocument) prune(path []string) {
	if d.find(path...).empty() {
		parent := d.find(path[:len(path)-1]...)
		parent.delete(parent.index(path[len(path)-1]))
	}
}

func (d *jsonDocument) bytes() ([]byte, error) {
	text := d.root.Pack()
	if _, err := hujson.Parse(text); err != nil {
		return nil, fmt.Errorf("the edit would break it: %w", err)
	}
	if d.padded {
		text = bytes.TrimSuffix(text, []byte(d.enc.newline))
	}
	return slices.Concat([]byte(d.enc.bom), text), nil
}

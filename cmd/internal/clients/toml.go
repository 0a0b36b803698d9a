package clients

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A tomlDocument is edited as text, because no TOML encoder keeps comments.
// Each edit is parsed again and refused if it changed anything but its target.
type tomlDocument struct {
	text []byte
	enc  encoding
}

func parseTOML(data []byte) (*tomlDocument, error) {
	text, enc, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	if _, err := decodeTOML(text); err != nil {
		return nil, err
	}
	return &tomlDocument{text: text, enc: enc}, nil
}

// A tomlTable is decoded TOML of a shape that we do not know.
type tomlTable = map[string]any

func decodeTOML(text []byte) (tomlTable, error) {
	root := tomlTable{}
	err := toml.Unmarshal(text, &root)
	if err == nil {
		return root, nil
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := at.Position()
		cause = fmt.Sprintf("line %d, column %d: %s", line, column, cause)
	}
	return nil, fmt.Errorf("it is not valid TOML: %s", cause)
}

func (d *tomlDocument) get(path ...string) rawValue {
	table, _ := decodeTOML(d.text) // text is only ever replaced by text that decodes
	for _, key := range path[:len(path)-1] {
		table, _ = table[key].(tomlTable)
	}
	v, ok := table[path[len(path)-1]]
	if !ok {
		return nil
	}
	raw, err := json.Marshal(v)
	if err != nil { // nan or inf, which JSON cannot hold
		if _, ok := v.(tomlTable); ok {
			return rawValue("{}")
		}
		return rawValue("null")
	}
	return raw
}

func (d *tomlDocument) set(path []string, v rawValue) error {
	for i := 1; i < len(path); i++ {
		parent := d.get(path[:i]...)
		if parent != nil && !parent.isTable() {
			return fmt.Errorf("%s is not a table", strings.Join(path[:i], "."))
		}
	}
	statements := scanTOML(d.text)
	var text []byte
	i := slices.IndexFunc(statements, func(s statement) bool { return !s.header && slices.Equal(s.path, path) })
	if i >= 0 {
		text = d.replaced(statements[i], v)
	} else {
		text = d.inserted(statements, path, v)
	}
	if err := d.accept(text, path); err != nil {
		return err
	}
	got := d.get(path...)
	if !sameValue(got, v) {
		return fmt.Errorf("the edit would not set %s", strings.Join(path, "."))
	}
	return nil
}

func sameValue(a, b rawValue) bool {
	as, _ := a.list()
	bs, _ := b.list()
	return a != nil && a.text() == b.text() && slices.Equal(as, bs)
}

// replaced returns the text with v as the value of s.
func (d *tomlDocument) replaced(s statement, v rawValue) []byte {
	want, isList := v.list()
	have, _ := d.get(s.path...).list()
	if !isList || len(have) == 0 || len(want) < len(have) || len(s.items) != len(have) {
		return splice(d.text, s.value, string(v))
	}
	var added string
	for _, item := range want[len(have):] {
		added += ", " + string(stringValue(item))
	}
	text := splice(d.text, at(s.items[len(have)-1].end), added)
	for i, item := range slices.Backward(s.items) {
		if want[i] != have[i] {
			text = splice(text, item, string(stringValue(want[i])))
		}
	}
	return text
}

// inserted returns the text with a new key, written the way its table is: in
// braces, under a header or with dots. A new table goes at the end.
func (d *tomlDocument) inserted(statements []statement, path []string, v rawValue) []byte {
	table, key, newline := path[:len(path)-1], path[len(path)-1], d.enc.newline
	// A table in braces cannot be extended from outside. Going backwards finds
	// the innermost one.
	for _, s := range slices.Backward(statements) {
		if !s.braces || !hasPrefix(table, s.path) {
			continue
		}
		pair := strings.Join(path[len(s.path):], ".") + " = " + string(v)
		if len(s.items) == 0 {
			return splice(d.text, at(s.value.start+1), " "+pair+" ")
		}
		return splice(d.text, at(s.items[len(s.items)-1].end), ", "+pair)
	}
	for _, s := range slices.Backward(statements) {
		if !s.nested && hasPrefix(s.path, table) && hasPrefix(table, s.section) {
			line := wholeLines(d.text, s.span)
			pair := string(d.text[line.start:s.span.start]) + strings.Join(path[len(s.section):], ".") + " = " + string(v)
			if !bytes.HasSuffix(d.text[:line.end], []byte("\n")) {
				return splice(d.text, at(line.end), newline+pair)
			}
			return splice(d.text, at(line.end), pair+newline)
		}
	}
	var gap string
	if len(d.text) > 0 {
		gap = newline
		if !bytes.HasSuffix(d.text, []byte("\n")) {
			gap += newline
		}
	}
	return splice(d.text, at(len(d.text)), gap+"["+strings.Join(table, ".")+"]"+newline+key+" = "+string(v)+newline)
}

func (d *tomlDocument) remove(path []string) error {
	text := d.text
	for {
		statements := scanTOML(text)
		i := slices.IndexFunc(statements, func(s statement) bool { return hasPrefix(s.path, path) })
		if i < 0 {
			return d.accept(text, path)
		}
		if statements[i].header {
			// Without their header, its keys would join the table above.
			for i+1 < len(statements) && !statements[i+1].header {
				i++
			}
			for statements[i].nested {
				i--
			}
		}
		text = splice(text, statements[i].extent(text), "")
	}
}

// prune has nothing to do: set writes no header for a parent table, so an
// empty one is the user's.
func (d *tomlDocument) prune([]string) {}

func (d *tomlDocument) bytes() ([]byte, error) {
	return slices.Concat([]byte(d.enc.bom), d.text), nil
}

// accept makes text the document if it differs from it at path only.
func (d *tomlDocument) accept(text []byte, path []string) error {
	before, err := canonicalWithout(d.text, path)
	if err != nil {
		return err
	}
	if after, err := canonicalWithout(text, path); err != nil || !bytes.Equal(before, after) {
		return fmt.Errorf("%s cannot be edited without changing other settings", strings.Join(path, "."))
	}
	d.text = text
	return nil
}

// canonicalWithout encodes what text means, apart from the value at path and
// the tables that hold nothing else.
func canonicalWithout(text []byte, path []string) ([]byte, error) {
	root, err := decodeTOML(text)
	if err != nil {
		return nil, err
	}
	dropPath(root, path)
	return toml.Marshal(root)
}

func dropPath(table tomlTable, path []string) {
	if len(path) > 1 {
		child, ok := table[path[0]].(tomlTable)
		if !ok {
			return
		}
		dropPath(child, path[1:])
		if len(child) > 0 {
			return
		}
	}
	delete(table, path[0])
}

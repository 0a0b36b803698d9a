package clients

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
)

const byteOrderMark = "\uFEFF"

// A document is a settings file that can be edited in place. A path is a list
// of keys from its root.
type document interface {
	// get returns the value at path as standard JSON, or nil if there is none.
	get(path ...string) rawValue
	// set puts v at path and creates the tables on the way. A list is changed
	// item by item, which keeps the comments inside it.
	set(path []string, v rawValue) error
	// remove deletes what is at path.
	remove(path []string) error
	// prune deletes the table at path if it holds nothing, not even a comment.
	prune(path []string)
	// bytes returns the file, after checking that it still parses.
	bytes() ([]byte, error)
}

// parseDocument reads data in the syntax that the file's name implies.
func parseDocument(name string, data []byte) (document, error) {
	if filepath.Ext(name) == ".toml" {
		return parseTOML(data)
	}
	return parseJSON(data)
}

// A rawValue is one value in JSON. Strings, booleans and lists of strings are
// written so that they are valid TOML as well.
type rawValue []byte

type field struct {
	key   string
	value rawValue
}

// plainJSON leaves HTML's characters as they are. It is only for values that always encode.
func plainJSON[T any](v T) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v)
	return bytes.TrimSpace(b.Bytes())
}

func stringValue(s string) rawValue {
	return bytes.ReplaceAll(plainJSON(s), []byte("\x7f"), []byte(`\u007f`))
}

func listValue(items []string) rawValue {
	quoted := make([]string, len(items))
	for i, s := range items {
		quoted[i] = string(stringValue(s))
	}
	return rawValue("[" + strings.Join(quoted, ", ") + "]")
}

func (v rawValue) isTable() bool { return bytes.HasPrefix(v, []byte("{")) }

// text returns v's string, or "" if v is something else.
func (v rawValue) text() string {
	var s string
	if json.Unmarshal(v, &s) != nil {
		return ""
	}
	return s
}

// list returns v's strings, if v is a list of nothing else.
func (v rawValue) list() (items []string, ok bool) {
	if !bytes.HasPrefix(v, []byte("[")) || json.Unmarshal(v, &items) != nil {
		return nil, false
	}
	return items, true
}

// An encoding is how a file's text is stored.
type encoding struct {
	bom, newline string
}

// decodeText returns data without its byte order mark.
func decodeText(data []byte) ([]byte, encoding, error) {
	enc := encoding{newline: "\n"}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return nil, enc, errors.New("it is in UTF-16; save it as UTF-8")
	}
	data, marked := bytes.CutPrefix(data, []byte(byteOrderMark))
	if marked {
		enc.bom = byteOrderMark
	}
	i := bytes.IndexByte(data, '\n')
	if i > 0 && data[i-1] == '\r' {
		enc.newline = "\r\n"
	}
	return data, enc, nil
}

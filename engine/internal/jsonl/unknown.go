package jsonl

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"sync"

	"github.com/thinklog/thinklog/engine/internal/record"
)

// knownFields is the names that this release writes in an entry, in an export or with --json.
var knownFields = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{"weak": true, "score": true, "may_be_replaced_by": true, "followed_by": true, "found_by": true, "found_because": true}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[record.Entry]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names[name] = name != "-" && name != ""
	}
	return names
})

// isKnown ignores case, as decoding does.
func isKnown(name string, _ json.RawMessage) bool {
	return knownFields()[strings.ToLower(strings.ToUpper(name))]
}

// unknownFields returns the fields of an object that this release does not know, or nil.
func unknownFields(object []byte) (fields map[string]json.RawMessage, err error) {
	err = json.Unmarshal(object, &fields)
	maps.DeleteFunc(fields, isKnown)
	if len(fields) == 0 {
		return nil, err
	}
	return fields, err
}

// withUnknown adds fields to the end of an encoded entry.
func withUnknown(line string, fields map[string]json.RawMessage) (string, error) {
	fields = maps.Clone(fields)
	maps.DeleteFunc(fields, isKnown)
	if len(fields) == 0 {
		return line, nil
	}
	more, err := Encode(fields)
	return strings.TrimSuffix(line, "}") + "," + strings.TrimPrefix(more, "{"), err
}

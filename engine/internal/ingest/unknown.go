package ingest

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/jsonl"
)

// redactUnknown returns the fields of a later release without their credentials. A field that has none keeps its bytes.
func redactUnknown(fields map[string]json.RawMessage, in *input.Checker) (kept map[string]json.RawMessage) {
	for name, raw := range fields {
		var value any
		dec := json.NewDecoder(bytes.NewReader(raw))
		dec.UseNumber()
		_ = dec.Decode(&value) // it was read as JSON already
		before := in.Redacted()
		name, value = redactMember(name, value, in)
		if in.Redacted() > before {
			encoded, _ := jsonl.Encode(value) // what was decoded can be encoded
			raw = json.RawMessage(encoded)
		}
		if kept == nil {
			kept = map[string]json.RawMessage{}
		}
		kept[name] = raw
	}
	return kept
}

// redactMember redacts the name and the value of a member of a JSON object.
func redactMember(name string, value any, in *input.Checker) (string, any) {
	switch v := value.(type) {
	case map[string]any:
		members := map[string]any{}
		for name, value := range v {
			name, value = redactMember(name, value, in)
			members[name] = value
		}
		value = members
	case []any:
		for i := range v {
			_, v[i] = redactMember(name, v[i], in)
		}
	case string, json.Number:
		// Some values are known to be secret only by their names.
		text := fmt.Sprint(v)
		alone := in.Redact(text)
		named := `"` + name + `": "` + text + `"`
		if alone != text {
			value = alone
		} else if in.Redact(named) != named {
			value = "[redacted: secret]"
		}
	}
	return in.Redact(name), value
}

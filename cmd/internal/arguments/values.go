// Package arguments reads the arguments of tool calls as models send them, which
// is often not as the schema asks: numbers in quotes, a string for a list, camelCase keys.
package arguments

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/engine"
)

// values is the arguments of one call. It keeps the first error, which names the field and shows a valid value.
type values struct {
	byKey map[string]json.RawMessage
	err   error
}

// squash gives thought_number, thoughtNumber and "Thought Number" one form.
func squash(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// freeText is the fields in which a word such as "None" is what someone said or asks, and does not stand for a missing value.
var freeText = []string{"thought", "query", "userrequest", "userclarification"}

func decode(raw json.RawMessage) *values {
	v := &values{byKey: map[string]json.RawMessage{}}
	if inner, ok := asString(raw); ok {
		raw = []byte(inner)
	}
	var given map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		v.err = engine.Invalid(`the arguments must be a JSON object, such as {"thought": "..."}`)
	}
	// If a field is sent in two spellings, the schema's own sorts last, and so it wins.
	for _, key := range slices.Sorted(maps.Keys(given)) {
		value := given[key]
		text, _ := asString(value)
		standsForNone := isPlaceholder(text) && !slices.Contains(freeText, squash(key))
		if string(value) != "null" && string(value) != `""` && !standsForNone {
			v.byKey[squash(key)] = value
		}
	}
	return v
}

func asString(raw json.RawMessage) (s string, ok bool) {
	ok = bytes.HasPrefix(raw, []byte(`"`)) && json.Unmarshal(raw, &s) == nil
	return s, ok
}

// asScalar returns a string, or a number or boolean as it was written.
func asScalar(raw json.RawMessage) (string, bool) {
	if s, ok := asString(raw); ok {
		return s, true
	}
	return string(raw), len(raw) > 0 && !strings.ContainsRune(`[{n`, rune(raw[0]))
}

func asInteger(raw json.RawMessage) (int64, bool) {
	s, _ := asScalar(raw)
	s = strings.TrimPrefix(strings.TrimSpace(s), "#")
	n, err := strconv.ParseFloat(s, 64)
	return int64(n), err == nil && n == math.Trunc(n) && math.Abs(n) < 1<<53 && !strings.ContainsAny(s, "xX_")
}

func (v *values) reject(field, want string) {
	if v.err == nil {
		v.err = engine.Invalid(field + " must be " + want)
	}
}

func (v *values) get(field string) (json.RawMessage, bool) {
	raw, ok := v.byKey[squash(field)]
	return raw, ok
}

// require takes pairs of a field and a valid value.
func (v *values) require(fields ...[2]string) {
	var missing []string
	for _, f := range fields {
		if _, ok := v.get(f[0]); !ok {
			missing = append(missing, fmt.Sprintf("%s is required (%s)", f[0], f[1]))
		}
	}
	if missing != nil && v.err == nil {
		v.err = engine.Invalid(strings.Join(missing, "; "))
	}
}

// text reads a field that must be a string.
func (v *values) text(field string) string {
	raw, given := v.get(field)
	s, ok := asString(raw)
	if given && !ok {
		v.reject(field, `a string, such as "The cache is stale."`)
	}
	return s
}

// word reads a name or a query, which may look like a number.
func (v *values) word(field, example string) string {
	raw, given := v.get(field)
	s, ok := asScalar(raw)
	if given && (!ok || raw[0] == 't' || raw[0] == 'f') {
		v.reject(field, "a string, such as "+example)
	}
	return s
}

// id reads a trace's id, where 12.0 means 12.
func (v *values) id(field, example string) string {
	raw, _ := v.get(field)
	if n, ok := asInteger(raw); ok {
		return strconv.FormatInt(n, 10)
	}
	return v.word(field, example)
}

// number returns 0 for a field that is absent.
func (v *values) number(field string, least, most int) int {
	raw, given := v.get(field)
	n, ok := asInteger(raw)
	if !given {
		return 0
	}
	if !ok || n < int64(least) || n > int64(most) {
		bounds := fmt.Sprintf("from %d to %d", least, most)
		if most >= unbounded {
			bounds = fmt.Sprintf("from %d on", least)
		}
		v.reject(field, fmt.Sprintf("a whole number %s, such as %d", bounds, least))
	}
	return int(n)
}

const unbounded = math.MaxInt32 - 1

func (v *values) flag(field string) bool {
	raw, given := v.get(field)
	s, _ := asScalar(raw)
	s = strings.ToLower(strings.TrimSpace(s))
	if given && s != "true" && s != "false" {
		v.reject(field, "true or false")
	}
	return s == "true"
}

// choice returns the valid value that the field spells in any case and with any separators.
func (v *values) choice(field string, valid ...string) string {
	raw, given := v.get(field)
	s, _ := asString(raw)
	for _, candidate := range valid {
		if squash(s) == squash(candidate) {
			return candidate
		}
	}
	if given {
		v.reject(field, "one of: "+strings.Join(valid, ", "))
	}
	return ""
}

// items reads a list, a list within a string, or one bare item.
func (v *values) items(field string) []json.RawMessage {
	raw, given := v.get(field)
	if !given {
		return nil
	}
	list := raw
	inner, _ := asString(raw)
	if strings.HasPrefix(strings.TrimSpace(inner), "[") && json.Valid([]byte(inner)) {
		list = []byte(inner)
	} else if texts, isList := looseList(inner); isList {
		list, _ = json.Marshal(texts) // strings always encode
	}
	var items []json.RawMessage
	if json.Unmarshal(list, &items) != nil {
		return []json.RawMessage{raw}
	}
	return slices.DeleteFunc(items, func(item json.RawMessage) bool { return string(item) == "null" || string(item) == `""` })
}

func (v *values) texts(field, example string) []string {
	var texts []string
	for _, item := range v.items(field) {
		s, ok := asScalar(item)
		if !ok || item[0] == 't' || item[0] == 'f' {
			v.reject(field, "a list of strings, such as "+example)
		}
		texts = append(texts, s)
	}
	return texts
}

// thoughts reads thought numbers and handles, also as "#7, #9".
func (v *values) thoughts(field string) (numbers []int64, handles []string) {
	for _, item := range v.items(field) {
		s, _ := asScalar(item)
		for part := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == ',' || r == ' ' }) {
			if strings.HasPrefix(part, "@") {
				handles = append(handles, part)
				continue
			}
			n, ok := asInteger([]byte(part))
			if !ok || n < 1 {
				v.reject(field, "a list of thought numbers, such as [12]")
			}
			numbers = append(numbers, n)
		}
	}
	return numbers, handles
}

// thought reads one thought number or handle, also in a list. It returns 0 for a field that is absent.
func (v *values) thought(field string) (number int64, handle string) {
	items := v.items(field)
	if len(items) == 0 {
		return 0, ""
	}
	s, _ := asString(items[0])
	if strings.HasPrefix(s, "@") && len(items) == 1 {
		return 0, s
	}
	n, ok := asInteger(items[0])
	if !ok || n < 0 || len(items) > 1 {
		v.reject(field, "the number of one thought, such as 12")
	}
	return n, ""
}

package arguments

import (
	"regexp"
	"strings"
	"sync"
)

const (
	quotedItem = `'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`
	// A bare item has no brackets, so that "[1] Which port? [80]" and "(a) or (b)" are no lists.
	anyItem   = `(?:` + quotedItem + `|[^\s,'"()[\]{}][^,()[\]{}]*)`
	someItems = `\s*(?:` + anyItem + `\s*,\s*)*` + anyItem + `?\s*`
)

var (
	listForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\[` + someItems + `\]|\(` + someItems + `\)|\{` + someItems + `\}|(?:(?:` + quotedItem + `)\s*,?\s*)+)$`)
	})
	listItem = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(anyItem) })
	unescape = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`)
)

// looseList reads a list that is written as Python or YAML would print it, such as ('a', 'b') or [a, b].
func looseList(text string) (items []string, isList bool) {
	text = strings.TrimSpace(text)
	if !listForm().MatchString(text) {
		return nil, false
	}
	for _, item := range listItem().FindAllString(text, -1) {
		if item[0] == '\'' || item[0] == '"' {
			items = append(items, unescape.Replace(item[1:len(item)-1]))
		} else if Given(item) != "" {
			items = append(items, Given(item))
		}
	}
	return items, true
}

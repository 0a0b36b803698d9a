// Package input checks, cleans and redacts the text that callers send.
package input

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
)

// The limits on input, in characters or items.
const (
	MaxThought = 100_000
	MaxQuery   = 20_000
	MaxItems   = 32
	MaxName    = 200
	MaxPath    = 4096
	MaxCues    = 5
)

// Redactor returns text without its credentials, and the kind of each.
type Redactor func(text string) (string, []string)

// Checker checks the fields of one call. It keeps the first error, which names the field.
type Checker struct {
	redact   Redactor
	redacted []string // the kind of each credential that was removed
	err      error
}

// New returns a Checker. If redact is nil, credentials are kept.
func New(redact Redactor) *Checker { return &Checker{redact: redact} }

// Err returns what was wrong with the first bad field, or nil.
func (in *Checker) Err() error { return in.err }

// Redacted returns how many credentials were removed.
func (in *Checker) Redacted() int { return len(in.redacted) }

// Fail notes an error, unless there is one already.
func (in *Checker) Fail(format string, args ...any) {
	if in.err == nil {
		in.err = problem.Invalid(format, args...)
	}
}

// Length fails if a field has more than limit characters.
func (in *Checker) Length(field, text string, limit int) {
	if len(text) > limit && plain.Len(text) > limit {
		in.Fail("%s has %d characters and the limit is %s: shorten it, or split it over several calls", field, plain.Len(text), thousands(limit))
	}
}

// Text makes a field fit to store. White space alone counts as absent.
func (in *Checker) Text(field string, text *string, limit int) {
	if !utf8.ValidString(*text) {
		in.Fail("%s is not valid UTF-8: convert it first", field)
	}
	in.Length(field, *text, limit)
	if in.err != nil || strings.TrimSpace(*text) == "" {
		*text = ""
		return
	}
	*text = in.Redact(*text)
	in.Length(field+", once redacted,", *text, limit)
}

// Redact returns text without its credentials, and counts them.
func (in *Checker) Redact(text string) string {
	if in.redact == nil {
		return text
	}
	text, kinds := in.redact(text)
	in.redacted = append(in.redacted, kinds...)
	return text
}

// Thought is Text for the field that every entry of reasoning needs.
func (in *Checker) Thought(text *string) {
	in.Text("thought", text, MaxThought)
	if *text == "" {
		in.Fail(`thought is required and cannot be blank: send your reasoning as text, such as "## Problem\nThe cache is stale."`)
	}
}

// Name is Text for a short field, without white space around it.
func (in *Checker) Name(field string, name *string) {
	*name = strings.TrimSpace(*name)
	in.Text(field, name, MaxName)
}

// Label is for what a client says of itself, which the user cannot mend: if it is unfit, it is dropped.
func (in *Checker) Label(name *string) {
	own := New(in.redact)
	own.Name("", name)
	if own.err != nil {
		*name = ""
	}
}

// List is Text for each item. It drops blank and repeated ones.
func (in *Checker) List(field string, items *[]string, limit int) {
	if len(*items) > MaxItems {
		in.Fail("%s has %d items and the limit is %d: send fewer", field, len(*items), MaxItems)
	}
	var kept []string
	for _, item := range *items {
		if in.err != nil {
			return
		}
		item = strings.TrimSpace(item)
		in.Text("an item of "+field, &item, limit)
		if item != "" && !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	in.Length(field, strings.Join(kept, ""), MaxThought)
	*items = kept
}

// Cues checks the cues of a thought.
func (in *Checker) Cues(cues *[]string) {
	in.List("cues", cues, MaxName)
	if len(*cues) > MaxCues {
		in.Fail("cues has %d items and the limit is %d: send fewer", len(*cues), MaxCues)
	}
}

// Project checks a project's name or path.
func (in *Checker) Project(value *string) {
	*value = strings.TrimSpace(*value)
	if project.IsPath(*value) {
		in.Text("project", value, MaxPath)
	} else {
		in.Name("project", value)
	}
}

// Note tells the caller what was redacted, or is "".
func (in *Checker) Note() string {
	if len(in.redacted) == 0 {
		return ""
	}
	kinds := slices.Compact(slices.Sorted(slices.Values(in.redacted)))
	return fmt.Sprintf("%s redacted before writing (%s).", plain.Count(len(in.redacted), "credential"), strings.Join(kinds, ", "))
}

func thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

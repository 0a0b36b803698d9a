package engine

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/redact"
)

// The limits on input, in characters or items.
const (
	maxThought = 100_000
	maxQuery   = 2000
	maxItems   = 32
	maxName    = 200
	maxPath    = 4096
)

// input checks and redacts the text of one call. It keeps the first error, which names the field.
type input struct {
	redacting bool
	redacted  []string // the kind of each credential that was removed
	err       error
}

func (e *Engine) newInput() *input { return &input{redacting: !e.config.NoRedact} }

func (in *input) fail(format string, args ...any) {
	if in.err == nil {
		in.err = refuse(ErrInvalid, format, args...)
	}
}

func (in *input) checkLength(field, text string, limit int) {
	if len(text) > limit && plain.Len(text) > limit {
		in.fail("%s has %d characters and the limit is %s: shorten it, or split it over several calls", field, plain.Len(text), thousands(limit))
	}
}

// text makes a field fit to store. White space alone counts as absent.
func (in *input) text(field string, text *string, limit int) {
	if !utf8.ValidString(*text) {
		in.fail("%s is not valid UTF-8: convert it first", field)
	}
	if in.checkLength(field, *text, limit); in.err != nil || strings.TrimSpace(*text) == "" {
		*text = ""
		return
	}
	if in.redacting {
		var kinds []string
		*text, kinds = redact.Text(*text)
		in.redacted = append(in.redacted, kinds...)
		in.checkLength(field+", once redacted,", *text, limit)
	}
}

func (in *input) thought(text *string) {
	if in.text("thought", text, maxThought); *text == "" {
		in.fail(`thought is required and cannot be blank: send your reasoning as text, such as "## Problem\nThe cache is stale."`)
	}
}

func (in *input) name(field string, name *string) {
	*name = strings.TrimSpace(*name)
	in.text(field, name, maxName)
}

// label is for what a client says of itself, which the user cannot mend: if it is unfit, it is dropped.
func (in *input) label(name *string) {
	own := input{redacting: in.redacting}
	if own.name("", name); own.err != nil {
		*name = ""
	}
}

// list drops blank and repeated items.
func (in *input) list(field string, items *[]string, limit int) {
	if len(*items) > maxItems {
		in.fail("%s has %d items and the limit is %d: send fewer", field, len(*items), maxItems)
	}
	var kept []string
	for _, item := range *items {
		if in.err != nil {
			return
		}
		item = strings.TrimSpace(item)
		if in.text("an item of "+field, &item, limit); item != "" && !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	in.checkLength(field, strings.Join(kept, ""), maxThought)
	*items = kept
}

func (in *input) caller(c *Caller) {
	in.project(&c.Project)
	c.Session = strings.TrimPrefix(c.Session, "s:")
	in.name("session", &c.Session)
	in.label(&c.Author)
	in.label(&c.Client)
	in.label(&c.Traceparent)
}

func (in *input) project(value *string) {
	if *value = strings.TrimSpace(*value); project.IsPath(*value) {
		in.text("project", value, maxPath)
	} else {
		in.name("project", value)
	}
}

// note tells the caller what was redacted, or is "".
func (in *input) note() string {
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

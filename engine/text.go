package engine

import (
	"html/template"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/formats"
)

// TextHTML renders a stored thought so that it can run nothing and fetch nothing.
func TextHTML(markdown string) template.HTML { return formats.TextHTML(markdown) }

// TextAsWritten shows a stored thought without rendering it. Only control characters are spelled out.
func TextAsWritten(text string) template.HTML { return formats.TextAsWritten(text) }

// TextLine returns what stored Markdown says, on one line and without markup.
func TextLine(markdown string) string { return formats.TextLine(markdown) }

// Headline returns an entry's title, or "" if it has none, and its main point. Each is one short line without markup.
func Headline(e *Entry) (title, gist string) { return formats.Headline(e) }

// WhoSaid divides a turn into what the user asked, the commands that failed, and the answer. Any other entry is one part without a label.
func WhoSaid(e *Entry) []entry.Said { return entry.WhoSaid(e) }

// StagePath draws the path of a workflow through the stages, as inline SVG. Each step links to #entry-N.
func StagePath(t *Trace) template.HTML { return formats.StagePath(t) }

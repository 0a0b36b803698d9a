// Package formats writes traces in the forms that people and other tools read:
// Markdown, decision records, HTML and OTLP.
//
// No stored field is trusted. Text is parsed and written afresh, so that whatever it
// holds cannot leave its place in the document, load anything or run anything.
package formats

import (
	"bufio"
	"io"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
)

// Writer writes one document. It keeps nothing of a trace once Write has returned.
type Writer interface {
	// Write adds a trace, or a further part of the previous one if t.Continued is set.
	// Output is buffered, so a failure may only show in a later call.
	Write(t *record.Trace) error
	// Close ends the document, which is valid even without a trace. It leaves the io.Writer open.
	Close() error
}

// The kinds of entry that are drawn as part of a workflow.
const (
	kindStep    = string(store.Step)
	kindRefusal = string(store.Refusal)
)

const noTraces = "There are no traces in this export."

// output remembers its first error, so writers check once a trace and not once a string.
type output struct{ *bufio.Writer }

func newOutput(w io.Writer) output { return output{bufio.NewWriterSize(w, 64<<10)} }

func (o output) put(parts ...string) {
	for _, part := range parts {
		_, _ = o.WriteString(part)
	}
}

func (o output) err() error {
	_, err := o.Write(nil)
	return err
}

// clean returns valid UTF-8 in which control characters are spelled out.
func clean(text string) string {
	for i := range len(text) {
		c := text[i]
		if c > '~' || c < ' ' && c != '\n' && c != '\t' {
			return plain.Clean(strings.ToValidUTF8(text, "\ufffd"))
		}
	}
	return text
}

// oneLine is clean for a field that must not break its line. It cuts nothing.
func oneLine(text string) string {
	text = clean(text)
	if strings.ContainsAny(text, "\n\t") {
		return strings.Join(strings.Fields(text), " ")
	}
	return strings.TrimSpace(text)
}

package export

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/trace"
)

// Show writes the trace of t as text, for a model or a terminal. format is "markdown" (or "") or "madr".
func Show(ctx context.Context, view entry.View, t scope.Target, format string, w io.Writer) error {
	return show(ctx, view, t, format, func(text string, _ int64) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// show calls use with the text of each part of the trace that has any, and the number of that part's last entry.
func show(ctx context.Context, view entry.View, t scope.Target, format string, use func(text string, last int64) error) error {
	if format != "" && format != "markdown" && format != "madr" {
		return problem.Invalid("format must be one of: markdown, madr")
	}
	var text strings.Builder
	records := &recordWriter{w: &text}
	if t.Kind == record.OfSession && t.Entries.After != 0 {
		records.count = 1 // the text so far has a record, so the next one needs a blank line before it
	}
	err := trace.EachPart(ctx, view, t, func(part *record.Trace) error {
		text.Reset()
		if format != "madr" {
			text.WriteString(reply.Trace(part))
		} else if err := records.write(part); err != nil || text.Len() == 0 {
			return err
		}
		return use(text.String(), part.Entries[len(part.Entries)-1].ID)
	})
	if err == nil && format == "madr" && records.count == 0 {
		return problem.NotFound("%s holds no decision, so it has no decision record: use the format markdown", plain.Line(t.Typed, 40))
	}
	return err
}

// An offset in a session is entry*offsetsPerEntry + n. It means the nth character of the text that follows that entry,
// so any server can start there without rendering what came before. With 0 as the entry, it counts from the start.
// The factor is far above the length of one part, and keeps the offsets of 90 million entries exact in JSON.
const offsetsPerEntry = 100_000_000

// Page returns the reply that starts at an offset in what Show writes. If an earlier page of a
// session gave that offset, the cost is that of a few hundred entries, however long the session is.
func Page(ctx context.Context, view entry.View, t scope.Target, format string, offset int) (string, error) {
	if offset < 0 {
		return "", problem.Invalid("offset is %d: send 0, or the offset that the last page gave", offset)
	}
	from := 0
	if t.Kind == record.OfSession {
		t.Entries.After = int64(offset / offsetsPerEntry)
		from = offset - offset%offsetsPerEntry
	}
	page := reply.NewPage(offset, from)
	// A boundary is the end of a part: the offset that it has when counting on from from, and the one that names its last entry.
	type boundary struct{ counted, named int }
	boundaries := []boundary{{from, from}}
	err := show(ctx, view, t, format, func(text string, last int64) error {
		end := boundaries[len(boundaries)-1].counted + plain.Len(text)
		boundaries = append(boundaries, boundary{end, int(last) * offsetsPerEntry})
		_, err := io.WriteString(page, text)
		return err
	})
	if err != nil && !errors.Is(err, reply.ErrPageFull) {
		return "", err
	}
	// The next page is named from the last boundary before it.
	return page.Text(func(next int) int {
		var last boundary
		for _, b := range boundaries {
			if b.counted <= next {
				last = b
			}
		}
		return last.named + next - last.counted
	})
}

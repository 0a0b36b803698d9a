package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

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
	return show(ctx, view, t, format, w, position{}, func(position) {})
}

// position is a place between two parts of what Show writes.
type position struct {
	after          int64 // the last entry before it
	chars, records int   // that come before it
}

// show writes from a position on, and tells passed of each later one.
func show(ctx context.Context, view entry.View, t scope.Target, format string, w io.Writer, at position, passed func(position)) error {
	if format != "" && format != "markdown" && format != "madr" {
		return problem.Invalid("format must be one of: markdown, madr")
	}
	if at.after != 0 {
		t.Entries.After = at.after
	}
	var text strings.Builder
	records := &recordWriter{w: &text, count: at.records}
	err := trace.EachPart(ctx, view, t, func(part *record.Trace) error {
		text.Reset()
		if format != "madr" {
			text.WriteString(reply.Trace(part))
		} else if err := records.write(part); err != nil {
			return err
		}
		at = position{part.Entries[len(part.Entries)-1].ID, at.chars + plain.Len(text.String()), records.count}
		passed(at)
		_, err := io.WriteString(w, text.String())
		return err
	})
	if err == nil && format == "madr" && records.count == 0 {
		return problem.NotFound("%s holds no decision, so it has no decision record: use the format markdown", plain.Line(t.Typed, 40))
	}
	return err
}

// maxBookmarks bounds a Pager's memory. Without its bookmark, a page is only slower.
const maxBookmarks = 1024

// Pager cuts what Show writes into replies. It remembers where in a session the pages that it has
// served begin, so that reading on costs one page and not all that came before. It is safe for concurrent use.
type Pager struct {
	mu        sync.Mutex
	bookmarks map[bookmarkKey]position
}

type bookmarkKey struct {
	session, format string
	offset          int
}

// Page returns the reply that starts at character offset.
func (p *Pager) Page(ctx context.Context, view entry.View, t scope.Target, format string, offset int) (string, error) {
	if offset < 0 {
		return "", problem.Invalid("offset is %d: send 0, or the offset that the last page gave", offset)
	}
	key := bookmarkKey{fmt.Sprint(t.Entries.Sessions, t.Entries.Projects), format, offset}
	p.mu.Lock()
	positions := []position{p.bookmarks[key]}
	p.mu.Unlock()
	page := reply.NewPage(offset, positions[0].chars)
	err := show(ctx, view, t, format, page, positions[0], func(at position) { positions = append(positions, at) })
	if err != nil && !errors.Is(err, reply.ErrPageFull) {
		return "", err
	}
	text, next, err := page.Text()
	if err == nil && t.Kind == record.OfSession {
		p.remember(key, positions)
		key.offset = next
		p.remember(key, positions)
	}
	return text, err
}

// remember keeps the last of the positions that is not past the key's offset.
func (p *Pager) remember(key bookmarkKey, positions []position) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bookmarks == nil || len(p.bookmarks) >= maxBookmarks {
		p.bookmarks = map[bookmarkKey]position{}
	}
	for _, at := range positions {
		if at.chars <= key.offset && key.offset > 0 {
			p.bookmarks[key] = at
		}
	}
}

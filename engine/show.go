package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
)

// Show writes the trace that id names as text. format is "markdown" (or "") or "madr".
func (e *Engine) Show(ctx context.Context, c Caller, id, format string, w io.Writer) error {
	if format != "" && format != "markdown" && format != "madr" {
		return refuse(ErrInvalid, "format must be one of: markdown, madr")
	}
	var v *visit
	var t target
	err := e.view(ctx, c, func(visit *visit) (err error) {
		v = visit
		t, err = v.find(id)
		return err
	})
	if err != nil {
		return err
	}
	records := &recordWriter{w: w}
	err = v.eachPart(ctx, t, func(part *Trace) error {
		if format == "madr" {
			return records.write(part)
		}
		_, err := io.WriteString(w, traceText(part))
		return err
	})
	if err == nil && format == "madr" && records.count == 0 {
		return refuse(ErrNotFound, "%s holds no decision, so it has no decision record: use the format markdown", plain.Line(id, 40))
	}
	return err
}

// Page returns what Show writes from character offset on, in at most 10,000
// characters. Unless it is the last page, it ends by giving the next offset.
func (e *Engine) Page(ctx context.Context, c Caller, id, format string, offset int) (string, error) {
	if offset < 0 {
		return "", refuse(ErrInvalid, "offset is %d: send 0, or the offset that the last page gave", offset)
	}
	p := &pager{skip: offset, lineStart: true}
	if err := e.Show(ctx, c, id, format, p); err != nil && !errors.Is(err, errPageFull) {
		return "", err
	}
	page, rest := plain.Split(p.kept.String(), pageBudget)
	if page == "" {
		return "", refuse(ErrInvalid, "offset %d is past the end, which is at %d: send 0, or the offset that the last page gave", offset, offset-p.skip)
	}
	lead := ""
	if p.quoted && !p.lineStart {
		lead = "> " // the page starts within a line of stored text
	}
	if rest == "" {
		return lead + strings.TrimSuffix(page, "\n"), nil
	}
	for _, boundary := range []string{"\n", " "} {
		if i := strings.LastIndex(page, boundary); i > len(page)*3/4 {
			page = page[:i+1]
			break
		}
	}
	return fmt.Sprintf("%s%s\n\nThere is more: call trace again with offset=%d.", lead, strings.TrimSuffix(page, "\n"), offset+plain.Len(page)), nil
}

const pageBudget = replyBudget - 100

var errPageFull = errors.New("the page is full")

// pager keeps a page's worth of what is written to it, and then stops the writer.
type pager struct {
	skip              int  // characters
	lineStart, quoted bool // of the line in which the page starts
	kept              strings.Builder
}

func (p *pager) Write(b []byte) (int, error) {
	for i, c := range b {
		startsCharacter := c&0xC0 != 0x80
		if p.kept.Len() > 0 || p.skip == 0 && startsCharacter {
			p.kept.Write(b[i:])
			break
		}
		if p.lineStart {
			p.quoted = c == '>'
		}
		if p.lineStart = c == '\n'; startsCharacter {
			p.skip--
		}
	}
	if p.kept.Len() > pageBudget && plain.Len(p.kept.String()) > pageBudget+4 {
		return len(b), errPageFull
	}
	return len(b), nil
}

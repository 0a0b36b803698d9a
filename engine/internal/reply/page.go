package reply

import (
	"errors"
	"fmt"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
)

const pageBudget = budget - 100

// ErrPageFull is how a Page stops whoever writes to it.
var ErrPageFull = errors.New("the page is full")

// Page keeps the part of a long text that starts at some character and fits in one reply.
type Page struct {
	offset, skip      int  // characters
	lineStart, quoted bool // of the line in which the page starts
	kept              strings.Builder
}

// NewPage returns the page that starts at offset. The text will be written from the character
// numbered from, which must start a line and come no later.
func NewPage(offset, from int) *Page {
	return &Page{offset: offset, skip: offset - from, lineStart: true}
}

func (p *Page) Write(b []byte) (int, error) {
	for i, c := range b {
		startsCharacter := c&0xC0 != 0x80
		if p.kept.Len() > 0 || p.skip == 0 && startsCharacter {
			p.kept.Write(b[i:])
			break
		}
		if p.lineStart {
			p.quoted = c == '>'
		}
		p.lineStart = c == '\n'
		if startsCharacter {
			p.skip--
		}
	}
	if p.kept.Len() > pageBudget && plain.Len(p.kept.String()) > pageBudget+4 {
		return len(b), ErrPageFull
	}
	return len(b), nil
}

// Text returns the reply. If there is more, name turns the number of the next character into the offset that the reply gives.
func (p *Page) Text(name func(next int) int) (string, error) {
	page, rest := plain.Split(p.kept.String(), pageBudget)
	if page == "" {
		return "", problem.Invalid("offset %d is past the end, which is at %d: send 0, or the offset that the last page gave", p.offset, p.offset-p.skip)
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
	next := name(p.offset + plain.Len(page))
	return fmt.Sprintf("%s%s\n\nThere is more: call trace again with offset=%d.", lead, strings.TrimSuffix(page, "\n"), next), nil
}

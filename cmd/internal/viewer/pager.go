package viewer

import (
	"fmt"
	"strconv"

	"github.com/thinklog/thinklog/engine"
)

// lastPage keeps offsets from overflowing.
const lastPage = 1_000_000

// pager is the part of a list that a page shows, with the links to its neighbours.
type pager struct {
	offset, size    int
	Total           int
	Place           string // such as "41–80 of 245 sessions"
	Back, BackLabel string // a link is "" at the list's end
	Next, NextLabel string
}

// pager returns the page that the request asks for, of a list that has the latest first.
func (r request) pager(size int) (pager, error) {
	n := 1
	if text := r.param("page"); text != "" {
		var err error
		if n, err = strconv.Atoi(text); err != nil || n < 1 || n > lastPage {
			return pager{}, engine.Invalid("page must be a number from 1 to " + number(lastPage))
		}
	}
	return pager{offset: (n - 1) * size, size: size, BackLabel: "Newer", NextLabel: "Older"}, nil
}

// finish takes the length of the whole list. link gives the address of the page that starts at an offset.
func (p *pager) finish(total int, noun string, link func(offset int) string) {
	p.Total, p.Place = total, count(total, noun)
	switch {
	case total == 0:
		return
	case p.offset >= total:
		p.Place, p.Back = "The list has "+p.Place+", and ends before this page", link((total-1)/p.size*p.size)
		return
	case total > p.size:
		p.Place = fmt.Sprintf("%s–%s of %s", number(p.offset+1), number(min(p.offset+p.size, total)), p.Place)
	}
	if p.offset > 0 {
		p.Back = link(p.offset - p.size)
	}
	if p.offset+p.size < total {
		p.Next = link(p.offset + p.size)
	}
}

// number is finish for a list whose pages have numbers.
func (p *pager) number(r request, total int, noun string) {
	p.finish(total, noun, func(offset int) string {
		if offset == 0 {
			return r.with("page", "")
		}
		return r.with("page", strconv.Itoa(offset/p.size+1))
	})
}

// paged reads the page that the request asks for. list returns that part, and the length of the whole.
func paged[T any](r request, size int, noun string, list func(offset, limit int) ([]T, int, error)) ([]T, pager, error) {
	p, err := r.pager(size)
	if err != nil {
		return nil, p, err
	}
	rows, total, err := list(p.offset, size)
	p.number(r, total, noun)
	return rows, p, err
}

// partOf is a list for paged whose rows are all at hand.
func partOf[T any](all []T) func(offset, limit int) ([]T, int, error) {
	return func(offset, limit int) ([]T, int, error) {
		return all[min(offset, len(all)):min(offset+limit, len(all))], len(all), nil
	}
}

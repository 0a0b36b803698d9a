package viewer

import (
	"time"

	"github.com/thinklog/thinklog/engine"
)

const (
	liveEntries = 20
	// clockSkew is how far ahead an entry may be dated and still be shown. One that is dated next year would stay on top.
	clockSkew = 10 * time.Minute
)

// livePage is the latest entries. Its script asks for the page again and again, so each
// look is an ordinary request: it ends with the sign-in, and what was erased leaves the screen.
type livePage struct {
	form
	Cards   []card
	Pager   pager
	PastDay bool // the filters name no period
}

func (v *viewer) live(r request) (_ page, err error) {
	var p livePage
	p.form, err = v.filtered(r, nil, func(f engine.Filter) error {
		p.PastDay = f.Since.IsZero() && f.Until.IsZero()
		if p.PastDay {
			f.Since = time.Now().Add(-day)
		}
		if f.Until.IsZero() {
			f.Until = time.Now().Add(clockSkew)
		}
		entries, pager, err := paged(r, liveEntries, "entry", func(offset, limit int) ([]engine.Entry, int, error) {
			return v.engine.ListEntries(r.Context(), r.caller, engine.EntryQuery{Filter: f}, offset, limit)
		})
		p.Cards, p.Pager = cards(entries, "", ""), pager
		return err
	})
	return p, err
}

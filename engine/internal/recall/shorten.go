package recall

import (
	"slices"

	"github.com/thinklog/thinklog/search"
)

// Unless the caller sets a limit, a reply has only so many weak hits. It has fewer of them, and only
// search.AfterStrong from other projects, once a project that is asked has a strong one.
const maxWeak, weakAfterStrong = 5, 2

// shorten marks the hits that are Aside. With cut, it also leaves out those that are too many.
func (r *Result) shorten(cut bool) {
	isHome := func(h Hit) bool { return slices.Contains(r.homes, h.Document.Project) }
	isAnswered := slices.ContainsFunc(r.Hits, func(h Hit) bool { return !h.Weak && isHome(h) })
	kept, asideLeft, weakLeft := r.Hits[:0], search.AfterStrong, maxWeak
	if isAnswered {
		weakLeft = weakAfterStrong
	}
	for _, hit := range r.Hits {
		hit.Aside = isAnswered && !isHome(hit)
		if cut && (hit.Aside && asideLeft == 0 || hit.Weak && weakLeft == 0) {
			r.MoreElsewhere, r.More = r.MoreElsewhere || !hit.Weak, true
			continue
		}
		if hit.Aside {
			asideLeft--
		}
		if hit.Weak {
			weakLeft--
		}
		kept = append(kept, hit)
	}
	r.Hits = kept
}

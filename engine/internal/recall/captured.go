package recall

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

const (
	// besideThoughts is how many turns and commits a recall gives, unless they answer and their project's thoughts do not.
	besideThoughts = 3
	// weakFirst is how many weak thoughts come before the weak turns and commits.
	weakFirst = 2
)

// ownProject returns the one project whose turns and commits may be searched: the one that f is confined to, or else the caller's.
func (r *Reader) ownProject(f store.Filter) store.ID {
	if len(f.Projects) == 1 {
		return f.Projects[0]
	}
	if f.Projects == nil || slices.Contains(f.Projects, r.Scope.Here.ID) {
		return r.Scope.Here.ID
	}
	return store.ID{}
}

// isElsewhere reports whether e is a turn or a commit of another project than the one that is asked.
func (r *Reader) isElsewhere(e *store.Entry, f store.Filter) bool {
	return entry.KindOf(e.Kind).Captured && e.Project != r.ownProject(f)
}

// isBookkeeping reports whether e is an earlier reading of a turn, only the note that a turn or a commit was taken back, or a distilled thought that was.
func isBookkeeping(e *store.Entry) bool {
	return e.Kind == store.Turn && entry.Superseded(e) || entry.KindOf(e.Kind).Captured && e.Outcome != "" || entry.TakenBack(e)
}

// searchBoth searches the thoughts, and then the turns and commits. Those that answer come after their project's
// thoughts that do, and before other projects'.
func (r *Reader) searchBoth(ask search.Query) (search.Result, error) {
	found, err := r.searchThoughts(ask)
	own := r.ownProject(ask.Filter)
	if err != nil || own.IsZero() || ask.Filter.Decisions {
		return found, err
	}
	at := 0
	for at < len(found.Hits) && !found.Hits[at].Weak && slices.Contains(append(ask.FirstProjects, own), found.Hits[at].Project) {
		at++
	}
	if at > 0 {
		ask.Limit = besideThoughts
	}
	ask.Filter.Projects, ask.FirstProjects = []store.ID{own}, nil
	captured, err := r.searchCaptured(ask, func(e *store.Entry) bool { return !isBookkeeping(e) })
	strong := search.CountStrong(captured.Hits)
	weak := captured.Hits[strong:max(strong, min(len(captured.Hits), besideThoughts))]
	found.Hits = slices.Insert(found.Hits, min(search.CountStrong(found.Hits)+weakFirst, len(found.Hits)), weak...)
	found.Hits = slices.Insert(found.Hits, at, captured.Hits[:strong]...)
	found.More = found.More || captured.More
	return found, err
}

// searchCaptured ranks those turns and commits of one project that keep accepts.
func (r *Reader) searchCaptured(ask search.Query, keep func(*store.Entry) bool) (search.Result, error) {
	ask.Captured, ask.Aside = true, ask.Aside+" "+search.ChoreWords // as in the trainer
	return r.index.Search(r.documents(keep), ask)
}

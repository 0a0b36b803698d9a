package ingest

import (
	"fmt"

	"github.com/thinklog/thinklog/store"
)

// repeats finds the lines of a file that an earlier import has added, although the file has been edited since, and so gives them other uids.
type repeats struct {
	before int64 // the number of the first entry that this file can add
	// unmatched has the earlier entries under each line that may have made them, as whether one has been matched with it. A file may have the same line twice.
	unmatched map[sameLine][]*bool
	read      map[sameText]bool
	warned    bool // of a line that was erased
}

type sameText struct {
	project store.ID
	digest  int64
}

// sameLine is all that two lines must agree in to be one.
type sameLine struct{ project, fields store.ID }

func lineKey(project store.ID, source string, e *store.Entry) sameLine {
	return sameLine{project, store.IDOf(fmt.Sprint(source, e.Kind, e.Decision, e.Links, e.Outcome, e.Workflow, e.Transition))}
}

// match reports whether the project has an imported entry like e that no earlier line has been matched with.
func (rs *repeats) match(r *store.Reader, project store.ID, e *store.Entry) (bool, error) {
	text := sameText{project, store.Digest(e.Thought)}
	if project.IsZero() || text.digest == 0 {
		return false, nil
	}
	if !rs.read[text] {
		found, err := r.Entries(store.Filter{Digest: text.digest, Projects: []store.ID{project}, Before: rs.before})
		if len(found) == 0 {
			return false, err
		}
		rs.read[text] = true
		for _, old := range found {
			matched := new(!old.Imported)
			for _, source := range old.Sources() {
				key := lineKey(project, source, &old)
				rs.unmatched[key] = append(rs.unmatched[key], matched)
			}
		}
	}
	key := lineKey(project, e.Sources()[0], e)
	for i, matched := range rs.unmatched[key] {
		if !*matched {
			*matched, rs.unmatched[key] = true, rs.unmatched[key][i+1:]
			return true, nil
		}
	}
	return false, nil
}

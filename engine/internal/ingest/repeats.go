package ingest

import (
	"cmp"
	"fmt"

	"github.com/thinklog/thinklog/store"
)

// repeats finds the lines of a file that an earlier import has added, although the file has been edited since, and so gives them other uids.
type repeats struct {
	before int64 // the number of the first entry that this file can add
	// unmatched counts the earlier entries that no line has been matched with yet. A file may have the same line twice.
	unmatched map[sameLine]int
	read      map[sameText]bool
	warned    bool // of a line that was erased
}

type sameText struct {
	project store.ID
	digest  int64
}

// sameLine is all that two lines must agree in to be one.
type sameLine struct {
	sameText
	rest store.ID
}

func lineKey(text sameText, e *store.Entry) sameLine {
	return sameLine{text, store.IDOf(fmt.Sprintf("%q %q %d %q", e.Thought, cmp.Or(e.SessionName, importedSession), e.Claimed.UnixMicro(), e.Tags))}
}

// match reports whether the project has an imported entry like l that no earlier line has been matched with.
func (rs *repeats) match(r *store.Reader, project store.ID, l *line) (bool, error) {
	text := sameText{project, store.Digest(l.Thought)}
	if project.IsZero() || text.digest == 0 {
		return false, nil
	}
	if !rs.read[text] {
		found, err := r.Entries(store.Filter{Digest: text.digest, Projects: []store.ID{project}, Before: rs.before})
		if len(found) == 0 {
			return false, err
		}
		rs.read[text] = true
		for i := range found {
			if found[i].Imported {
				rs.unmatched[lineKey(text, &found[i])]++
			}
		}
	}
	key := lineKey(text, &l.Entry)
	if rs.unmatched[key] == 0 {
		return false, nil
	}
	rs.unmatched[key]--
	return true, nil
}

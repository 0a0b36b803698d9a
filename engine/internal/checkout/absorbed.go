package checkout

import (
	"bytes"
	"maps"
	"slices"
)

// shortestLine is in bytes. Shorter ones, such as "return nil", are in every file.
const shortestLine = 20

// contents is what one commit has taken from the files that it deleted, and what it has added to any.
// It tells a file that is gone from one that was merged into another, split, or changed too much for git to see the rename.
// Letter case does not count, since code that moves is often exported.
type contents struct {
	deleted map[string]*content // by path
	addedTo map[nameID]string   // the first file that got each line or declaration
}

type content struct{ lines, declarations []nameID }

func (c *contents) note(path string, line []byte, declares string, added bool) {
	file := c.deleted[path]
	if len(c.deleted) == 0 || !added && file == nil {
		return
	}
	var ids content
	if line = bytes.TrimSpace(line); len(line) >= shortestLine {
		ids.lines = []nameID{foldedID(line)}
	}
	if declares != "" {
		ids.declarations = []nameID{foldedID(declares)}
	}
	if !added {
		file.lines, file.declarations = append(file.lines, ids.lines...), append(file.declarations, ids.declarations...)
		return
	}
	for _, id := range append(ids.lines, ids.declarations...) {
		if c.addedTo[id] == "" {
			c.addedTo[id] = path
		}
	}
}

// successor returns the file that got most of a deleted one, if other files got over half of its lines or of its declarations. Otherwise it returns "".
func (c *contents) successor(path string) string {
	got, moved := map[string]int{}, false
	for _, ids := range [][]nameID{c.deleted[path].lines, c.deleted[path].declarations} {
		found := 0
		for _, id := range ids {
			if to := c.addedTo[id]; to != "" {
				got[to]++
				found++
			}
		}
		moved = moved || 2*found > len(ids)
	}
	if !moved {
		return ""
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(got)), func(a, b string) int { return got[a] - got[b] })
}

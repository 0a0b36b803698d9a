package checkout

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
	"github.com/thinklog/thinklog/store/lazy"
)

// Change is something that has happened to the code which an entry is about.
type Change struct {
	What string // such as "app/export.py is gone"
	in   event
}

// Commit returns the start of the hash of the commit that did it.
func (c Change) Commit() string { return c.in.commit }

const (
	reverted = "its commit was reverted"
	// longestName bounds a path in a Change.
	longestName = 80
	// What goes so soon after a thought that asksToRemove has only carried that out.
	carriedOutWithin = 7 * 24 * time.Hour
)

// asksToRemove matches a text with a sentence such as "Delete the old export."
var asksToRemove = lazy.Regexp(`(?im)(?:^|[.:;!?] )[-*\s]*(?:we (?:will |should )?)?(?:remove|delete|drop|rename|replace|retire)\b`)

// pointOf returns when e was written. ok is false if nothing is known to have changed since.
func (c *Checkout) pointOf(e *store.Entry) (p point, ok bool) {
	if e.Commit == c.at.Commit {
		return p, false
	}
	v := c.verdict(e.Commit, e.Branch)
	return point{v.place, e.Time()}, c.ofCode()
}

// Changes returns what has happened to e's code since it was written. An empty list does not mean that the code is unchanged.
func (c *Checkout) Changes(e *store.Entry) (changes []Change) {
	since, ok := c.pointOf(e)
	if !ok {
		return nil
	}
	add := func(what string, in event) {
		if in.time.Sub(e.Time()) < carriedOutWithin && asksToRemove().MatchString(e.Thought) {
			return
		}
		if !slices.ContainsFunc(changes, func(known Change) bool { return known.What == what }) {
			changes = append(changes, Change{what, in})
		}
	}
	work := e.UID.String()
	if e.Kind == store.Commit {
		work = e.Commit
	}
	if values := c.survey.row(keyReverted + work); values != nil && e.Document() == "" { // a file speaks for itself
		changes = append(changes, Change{reverted, parseEvent(values[0])})
	}
	files := code.Files(e)
	for _, f := range files {
		if deleted := c.deletion(f.Path, since); deleted.place != 0 {
			add(plain.Line(f.Path, longestName)+" is gone", deleted)
		}
	}
	for _, name := range quotedNames(e.Thought, files) {
		values := c.survey.row(keyName + foldedID(name).String())
		if values != nil && parseEvent(values[0]).after(since) {
			add("`"+name+"` is gone", parseEvent(values[0]))
		}
	}
	return changes
}

// deletion returns the event in which a file or a folder has gone since a point, or zero. It is not gone if it is on the disk.
func (c *Checkout) deletion(path string, since point) event {
	names, deleted := c.follow(path, since)
	if deleted.place == 0 || disk.Exists(filepath.Join(c.at.Top, names[len(names)-1])) {
		return event{}
	}
	return deleted
}

// IsGone reports whether what e names by a path is known to be gone.
func (c *Checkout) IsGone(e *store.Entry, path string) bool {
	since, ok := c.pointOf(e)
	return ok && c.deletion(path, since).place != 0
}

// IsAfter reports whether a change came after an entry was written.
func (c *Checkout) IsAfter(change Change, e *store.Entry) bool {
	since, ok := c.pointOf(e)
	return ok && change.in.after(since)
}

// follow returns a path, and then each name that its file or folder has had since a point. deleted is zero unless that is gone.
func (c *Checkout) follow(path string, since point) (names []string, deleted event) {
	for names = []string{path}; ; {
		var next []string
		for values := range c.survey.rows(keyPath + names[len(names)-1]) {
			if parseEvent(values[0]).after(since) {
				next = values
				break
			}
		}
		if next == nil {
			return names, event{}
		}
		in := parseEvent(next[0])
		if next[1] == "" || in.place == 0 {
			return names, in
		}
		names, since = append(names, next[1]), in.point
	}
}

// knowsCode reports whether it can say where code has moved.
func (c *Checkout) knowsCode() bool {
	c.stale = c.stale || !c.IsSurveyed()
	return c.ofCode()
}

// maxOrigins bounds the paths that are looked up for one file.
const maxOrigins = 12

// Origins returns the paths from which code has come to a file or a folder.
func (c *Checkout) Origins(path string) []string {
	paths := []string{path}
	for i := 0; i < len(paths) && c.knowsCode(); i++ {
		for values := range c.survey.rows(keyOrigin + paths[i]) {
			if len(paths) <= maxOrigins && !slices.Contains(paths, values[0]) {
				paths = append(paths, values[0])
			}
		}
	}
	return paths[1:]
}

// HasMoved reports whether any code has left a path.
func (c *Checkout) HasMoved(path string) bool {
	return c.knowsCode() && (c.survey.row(keyPath+path) != nil || c.survey.row(keyLeft+path) != nil)
}

// Now returns where the code is that e names by a path. If a declaration that e names has left
// the file, e goes with it. It also stays, if the file still has another name that e quotes.
func (c *Checkout) Now(e *store.Entry, path string) (paths []string) {
	since, ok := c.pointOf(e)
	if !ok {
		return []string{path}
	}
	names, _ := c.follow(path, since)
	file, quoted := names[len(names)-1], quotedNames(e.Thought, code.Files(e))
	for _, name := range append(capitalised(e.Thought), slices.Clone(quoted)...) {
		if to := c.followDeclaration(name, names, since); to != "" && to != file {
			paths, quoted = append(paths, to), slices.DeleteFunc(quoted, func(other string) bool { return other == name })
		}
	}
	if paths == nil || hasAny(filepath.Join(c.at.Top, file), quoted) {
		paths = append(paths, file)
	}
	return paths
}

// followDeclaration returns the file to which the declaration of a name has moved from a file that has had some names, or "".
func (c *Checkout) followDeclaration(name string, from []string, since point) (to string) {
	for values := range c.survey.rows(keyDeclared + idOf(name).String()) {
		if in := parseEvent(values[0]); in.after(since) && slices.Contains(from, values[1]) {
			from, _ = c.follow(values[2], in.point)
			to = from[len(from)-1]
		}
	}
	return to
}

func hasAny(file string, names []string) bool {
	if info, err := os.Lstat(file); len(names) == 0 || err != nil || !info.Mode().IsRegular() {
		return false
	}
	content, _ := os.ReadFile(file) // what cannot be read has none
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(string(content), name) })
}

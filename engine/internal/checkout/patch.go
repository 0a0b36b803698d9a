package checkout

import (
	"bytes"
	"encoding/gob"
	"maps"
	"os"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/store/disk"
)

// patch is what a survey needs of one commit's changes.
type patch struct {
	Files        []move   // To is "" for one that was deleted
	Declarations []move   // that went from one file to another
	Removed      []nameID // the names that it removed from the code, and added nowhere
}

type move struct {
	From, To string
	Name     nameID
}

// patchReader is a git.PatchReader.
type patchReader struct {
	patches map[string]*patch
	current *patch
	// These are of the current commit. undeclared and redeclared give the files of the declarations, by name.
	removed, added         map[nameID]bool
	undeclared, redeclared map[nameID][]string
	contents               contents
}

func (r *patchReader) Commit(hash string) {
	r.finish()
	r.current, r.contents = r.patches[hash], contents{map[string]*content{}, map[nameID]string{}}
	r.removed, r.added, r.undeclared, r.redeclared = map[nameID]bool{}, map[nameID]bool{}, map[nameID][]string{}, map[nameID][]string{}
}

func (r *patchReader) Moved(from, to string) {
	r.current.Files = append(r.current.Files, move{From: from, To: to})
	if to == "" {
		r.contents.deleted[from] = new(content)
	}
}

func (r *patchReader) Line(path string, line []byte, added bool) {
	if !isCode(path) {
		r.contents.note(path, line, "", added)
		return
	}
	names, declarations := r.removed, r.undeclared
	if added {
		names, declarations = r.added, r.redeclared
	}
	for word := range words(line) {
		// A word such as PostgreSQL is seldom the code's own, unless that declares it.
		if looksLikeCode(word) && (added || !isUpper(word[0]) || bytes.ContainsRune(word, '_')) {
			names[foldedID(word)] = true
		}
	}
	name := declared(line)
	r.contents.note(path, line, name, added)
	if name == "" {
		return
	}
	id := idOf(name)
	names[foldedID(name)] = true
	if !slices.Contains(declarations[id], path) {
		declarations[id] = append(declarations[id], path)
	}
}

// finish completes the current patch. A declaration has moved only if it left one file and came to one other.
func (r *patchReader) finish() {
	if r.current == nil {
		return
	}
	for i, m := range r.current.Files {
		if m.To == "" {
			r.current.Files[i].To = r.contents.successor(m.From)
		}
	}
	for name := range r.removed {
		if !r.added[name] {
			r.current.Removed = append(r.current.Removed, name)
		}
	}
	for name, from := range r.undeclared {
		if to := r.redeclared[name]; len(from) == 1 && len(to) == 1 && from[0] != to[0] {
			r.current.Declarations = append(r.current.Declarations, move{from[0], to[0], name})
		}
	}
}

// readPatches returns those of the commits with these hashes. It keeps them in a file, so that git is asked of each commit once.
func readPatches(repository *git.Repository, file string, hashes []string) (map[string]*patch, error) {
	known := map[string]*patch{}
	if f, err := os.Open(file); err == nil {
		if gob.NewDecoder(f).Decode(&known) != nil {
			clear(known)
		}
		f.Close()
	}
	wanted := map[string]*patch{}
	var missing []string
	for _, hash := range hashes {
		if known[hash] == nil {
			known[hash], missing = new(patch), append(missing, hash)
		}
		wanted[hash] = known[hash]
	}
	reader := &patchReader{patches: known}
	if err := repository.ReadPatches(missing, reader); err != nil || missing == nil {
		return wanted, err
	}
	reader.finish()
	if len(known) > 2*maxPatches { // the others are those of other branches
		known = maps.Clone(wanted)
	}
	return wanted, disk.Replace(file, func(draft *os.File) error { return gob.NewEncoder(draft).Encode(known) })
}

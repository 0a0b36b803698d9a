package recall

import (
	"path/filepath"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/store"
)

// rulesFile is a rules file as it is in the caller's working copy.
type rulesFile struct {
	document.RulesFile
	// loaded says that the caller's client reads it by itself, so that a conversation need not be told of it.
	loaded bool
}

// startFolder returns the folder that the caller works in, relative to the project's top.
func (r *Reader) startFolder() string {
	at := r.Scope.Location.Place
	if at.Folder() == "" || at.Dir == at.Folder() {
		return "."
	}
	folder := code.Resolve(at, at.Dir).Path
	if !filepath.IsLocal(folder) {
		return "."
	}
	return folder
}

// rulesFileOf returns the file that e is a section of, and reads each only once. Any other entry has one that applies everywhere, and that no client loads.
func (r *Reader) rulesFileOf(e *store.Entry) rulesFile {
	name, top := e.Document(), r.Scope.Location.Folder()
	if name == "" || e.Project != r.Scope.Here.ID || !document.HasRules(name) {
		return rulesFile{RulesFile: document.RulesFile{Folder: "."}}
	}
	f, known := r.rulesFiles[name]
	if !known {
		f.RulesFile = document.ReadRules(top, name)
		f.loaded = f.LoadedBy(r.Scope.Caller.Client, top, r.startFolder())
		r.rulesFiles[name] = f
	}
	return f
}

// confinedRules returns the numbers of the rules that are confined to a part of the project, and apply to one of the paths.
// Its cost follows the number of the project's rules.
func (r *Reader) confinedRules(paths []string, applies func(rulesFile, string) bool) (seqs []int64, err error) {
	f := share.InConversation(r.Scope.Here.ID)
	f.Holds, f.MayBeDocument = store.Rule, true
	rules, err := r.Journal.Entries(f)
	for i := range rules {
		e := &rules[i]
		folder := document.RulesFolder(e.Document())
		appliesTo := func(path string) bool {
			if !document.Within(folder, path) { // this spares reading the file
				return false
			}
			from := r.rulesFileOf(e)
			return from.Scope() != "" && !from.loaded && applies(from, path)
		}
		if slices.ContainsFunc(paths, appliesTo) {
			seqs = append(seqs, e.Seq)
		}
	}
	return seqs, err
}

package share

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// IsUnsynced reports whether the working copy at top has a shared folder with entries, of which the journal knows none.
// It goes by the first entry of a few files.
func IsUnsynced(j *store.Reader, top string) (unsynced bool) {
	const sampled, longestLine = 5, 1 << 20
	if top == "" {
		return false
	}
	files, _ := fs.Glob(os.DirFS(filepath.Join(top, project.SharedFolder)), "*/*.jsonl") // the pattern is valid
	for i := range min(len(files), sampled) {
		path := filepath.Join(top, project.SharedFolder, files[i*len(files)/min(len(files), sampled)])
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		f, err := os.Open(path)
		if err != nil {
			continue
		}
		var first struct{ UID string }
		err = json.NewDecoder(io.LimitReader(f, longestLine)).Decode(&first)
		f.Close()
		if err != nil || first.UID == "" {
			continue
		}
		if known, err := j.Knows(store.IDOf(first.UID)); known || err != nil {
			return false
		}
		unsynced = true
	}
	return unsynced
}

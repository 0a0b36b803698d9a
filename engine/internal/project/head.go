package project

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"sort"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/lazy"
)

var commitHash = lazy.Regexp(`^[0-9a-f]{40,64}$`)

// maxSymbolic is how many references may lead to one another, as in git.
const maxSymbolic = 5

// readHead returns what is checked out. The branch is "" for a detached HEAD, and the commit is "" before the first one.
func readHead(gitDir, common string) (branch, commit string) {
	read := readRef
	if exists(filepath.Join(common, "reftable")) {
		read = readReftable
	}
	commit = read(gitDir, "HEAD")
	for range maxSymbolic {
		if ref, ok := strings.CutPrefix(commit, "ref: "); ok && filepath.IsLocal(ref) {
			branch, commit = strings.TrimPrefix(ref, "refs/heads/"), read(common, ref)
		}
	}
	if !commitHash().MatchString(commit) {
		commit = ""
	}
	return branch, commit
}

// readRef returns a commit's hash, or "ref: " and the name of another reference, or "".
func readRef(gitDir, name string) string {
	if value := strings.TrimSpace(readStart(filepath.Join(gitDir, name), 1024)); value != "" {
		return value
	}
	f, size := openRegular(filepath.Join(gitDir, "packed-refs"))
	if f == nil {
		return ""
	}
	defer f.Close()
	// The file is sorted by name, and can have millions of lines.
	hash, found := packedRefAt(f, sort.Search(int(size), func(offset int) bool {
		_, found := packedRefAt(f, offset)
		return found == "" || found >= name
	}))
	if found != name {
		return ""
	}
	return hash
}

// packedRefAt returns the first reference whose line starts at offset or after it. The name is "" if there is none.
func packedRefAt(f *os.File, offset int) (hash, name string) {
	const enough = 16 << 10 // for a few lines
	lines := bufio.NewScanner(io.NewSectionReader(f, int64(max(offset-1, 0)), enough))
	if lines.Buffer(make([]byte, 512), enough); offset > 0 {
		lines.Scan() // the rest of the line before
	}
	for lines.Scan() {
		if hash, name, ok := strings.Cut(lines.Text(), " "); ok && hash != "#" {
			return hash, name
		}
	}
	return "", ""
}

package project

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/djherbis/times"

	"github.com/thinklog/thinklog/store"
)

// The kinds of mark. A repository's first commit would not do as one, since forks share it.
const (
	madePrefix   = "made-"   // when a repository was made
	bornPrefix   = "born-"   // when a folder outside any repository was made
	callerPrefix = "caller-" // which token gave a path on another machine
)

// madeMark is the time of a file that git writes once. A repository whose template lacks that has the time of its folder's birth.
func madeMark(gitDir string) string {
	info, err := os.Stat(filepath.Join(gitDir, "description"))
	if err != nil {
		return strings.Replace(bornMark(gitDir), bornPrefix, madePrefix, 1)
	}
	return fmt.Sprint(madePrefix, info.ModTime().UnixNano())
}

// madeAt returns the time in a repository's mark. For any other mark, that is long ago.
func madeAt(mark string) time.Time {
	nanoseconds, _ := strconv.ParseInt(strings.TrimPrefix(mark, madePrefix), 10, 64)
	return time.Unix(0, nanoseconds)
}

// startMark hashes the first line of the reflog. It outlasts a copy that does not keep the times of files.
func startMark(gitDir string) string {
	first, _, ok := strings.Cut(readStart(filepath.Join(gitDir, "logs", "HEAD"), 1024), "\n")
	if !ok {
		return ""
	}
	sum := sha256.Sum256([]byte(first))
	return fmt.Sprintf("log-%x", sum[:12])
}

// bornMark is "" if the folder is gone, or if its file system does not know when it was made.
func bornMark(dir string) string {
	t, err := times.Stat(dir)
	if err != nil || !t.HasBirthTime() {
		return ""
	}
	return fmt.Sprint(bornPrefix, t.BirthTime().UnixNano())
}

func isRepository(w store.WorkingCopy) bool {
	return strings.HasPrefix(w.Mark, madePrefix) || w.Start != ""
}

func isOnThisMachine(w store.WorkingCopy) bool { return !strings.HasPrefix(w.Mark, callerPrefix) }

// is reports whether a repository is the one that w was. Every copy of a template has the template's marks,
// so a copy counts only if it stands in for w, at the same path and with the same remote, as one from a backup does.
func (p Place) is(w store.WorkingCopy) bool {
	if w.Born != "" && p.born != w.Born && (p.Root != w.Path || p.hasChangedFrom(w)) {
		return false
	}
	if p.Mark == w.Mark {
		return p.Mark != "" || p.Start == w.Start
	}
	// The reflog's times are whole seconds, so two repositories that a script makes in a row can start alike.
	later := madeAt(p.Mark).Sub(madeAt(w.Mark))
	return p.Start != "" && p.Start == w.Start && (later <= 0 || later > 2*time.Second)
}

// onDisk returns the repository w as it is now. ok is false if it has moved or gone.
func (c Cache) onDisk(w store.WorkingCopy) (p Place, ok bool) {
	if !isRepository(w) {
		return p, false
	}
	p, ok = c.readRepository(w.Path)
	return p.knownAs(w), ok && p.is(w)
}

// pathAndMark returns the path and the mark that a working copy at p is recorded with. The path is "" for a bare name.
func (p Place) pathAndMark() (path, mark string) {
	if p.Root == "" && p.Caller != "" {
		return p.Dir, callerPrefix + p.Caller
	}
	return p.Root, p.Mark
}

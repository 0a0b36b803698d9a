package project

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// Cache is a folder that keeps git's answers, so that a new process need not ask about a repository that has not changed.
// It may be deleted at any time.
type Cache string

// NoCache keeps nothing. It is for rare work that may run git anyway.
const NoCache Cache = ""

// CacheIn returns the Cache of a home.
func CacheIn(home string) Cache { return Cache(filepath.Join(home, "git-cache")) }

// Clear deletes all answers. They name remotes, branches and paths, so an erasure must call it.
func (c Cache) Clear() error { return os.RemoveAll(string(c)) }

// answer is what git said, and what that rests on.
type answer[T any] struct {
	Value T
	// Stamp is a hash of the question and of the files that the answer rests on, taken before git was asked.
	Stamp string
	// Files is those of the files that only the answer revealed, such as included configuration.
	Files []string
}

// path returns the file for a question. Questions share 4,096 names, so the folder stays small without being cleaned up.
func (c Cache) path(question string) string { return filepath.Join(string(c), hash(question)[:3]) }

// loadAnswer returns the zero answer if there is none. The caller must compare its Stamp.
func loadAnswer[T any](c Cache, question string) (a answer[T]) {
	if c == NoCache || json.Unmarshal([]byte(readStart(c.path(question), maxFile)), &a) != nil {
		return answer[T]{}
	}
	return a
}

// save ignores failures, as in a home that is read-only or not yet made: git is then asked again.
// A file that is half written does no harm, since it is not valid JSON.
func (a answer[T]) save(c Cache, question string) {
	content, err := json.Marshal(a)
	if c != NoCache && err == nil {
		_ = os.Mkdir(string(c), 0o700)
		_ = os.WriteFile(c.path(question), content, 0o600)
	}
}

// stamp hashes a question and the content of small files. Their times would miss a second change within one tick of the clock.
func stamp(question string, files []string) string {
	parts := []string{question}
	for _, file := range files {
		parts = append(parts, readStart(file, maxFile))
	}
	return hash(parts...)
}

func hash(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:16])
}

// Recorded says how far a journal has the commits of a working copy.
type Recorded struct {
	Commit string // the last HEAD that was read
	Since  int64  // the Unix time from which commits are wanted
	// Seq and UID are those of the journal's last entry at that time. A journal that has lost it may have lost the commits.
	Seq int64
	UID string
}

// Recorded returns what SetRecorded has noted for a journal, or nothing.
func (p Place) Recorded(journal string) Recorded {
	question := "recorded " + journal + " " + p.Top
	known := loadAnswer[Recorded](p.Cache, question)
	if known.Stamp != hash(question, p.Mark) {
		return Recorded{}
	}
	return known.Value
}

// SetRecorded notes how far a journal has the commits of this working copy.
func (p Place) SetRecorded(journal string, r Recorded) {
	question := "recorded " + journal + " " + p.Top
	answer[Recorded]{Value: r, Stamp: hash(question, p.Mark)}.save(p.Cache, question)
}

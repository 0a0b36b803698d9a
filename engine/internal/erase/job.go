package erase

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/thinklog/thinklog/store"
)

// jobPrefix starts the names of the files in the home that exist while erased text may still be on disk.
const jobPrefix = "erase.pending"

// job is an erasure that has begun. It is kept in a file until it is done, so that any later erasure can finish it.
type job struct {
	Entries store.Filter
	// Last is the uid of the last entry that Entries can select. If that has another number, the journal was restored since.
	Last    store.ID
	Project store.ID // to forget, or zero
	// Like is for the kept copies of the journal, which may have more of the same.
	Like store.Likeness
	// Everywhere passes on the erasure of other journals' entries too. Widen is those that were erased before, but not passed on.
	Everywhere bool
	Widen      []int64
	// Author erases, and ByAge says that they are clearing out what is old.
	Author string
	ByAge  bool
	// Request is a salted hash of what the user named, so that the same command is known again when that name is gone.
	Salt    string
	Request [32]byte

	path    string
	earlier bool // it was found in the home, and not made by this call
}

func (q Request) hash(salt string) [32]byte {
	return sha256.Sum256([]byte(fmt.Sprintf("%s %q %q %q", salt, q.IDs, q.Project, q.Session)))
}

func (j *job) isFor(q Request) bool { return j.Request == q.hash(j.Salt) }

// selects reports whether the job has entries to erase. A file that format 1 left, or that was cut short, does not say which.
func (j *job) selects() bool { return j.Entries.Before != 0 }

// clearsOutDocument reports whether e is a part of a document that goes only for its age.
// It is the same entry for all who import that document, so its erasure is passed on only with Everywhere.
func (j *job) clearsOutDocument(e *store.Entry) bool { return j.ByAge && e.Document() != "" }

func (j *job) save(home string, q Request) error {
	j.Salt = rand.Text()
	j.Request = q.hash(j.Salt)
	_ = os.MkdirAll(home, 0o700) // a journal in a database needs none; if this fails, so does the next line
	f, err := os.CreateTemp(home, jobPrefix+"-")
	if err != nil {
		return fmt.Errorf("nothing was erased: %w; make the home folder writable, with some free space", err)
	}
	j.path = f.Name()
	if err := errors.Join(json.NewEncoder(f).Encode(j), f.Sync(), f.Close()); err != nil {
		return fmt.Errorf("nothing was erased: %w", errors.Join(err, os.Remove(j.path)))
	}
	return nil
}

// pendingJobs returns the erasures that have begun and not ended.
func pendingJobs(home string) (jobs []job, err error) {
	files, err := os.ReadDir(home)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, f := range files {
		if !strings.HasPrefix(f.Name(), jobPrefix) {
			continue
		}
		var j job
		path := filepath.Join(home, f.Name())
		content, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // another process may have finished it
			return nil, err
		}
		if json.Unmarshal(content, &j) != nil {
			j = job{}
		}
		j.path, j.earlier = path, true
		jobs = append(jobs, j)
	}
	return jobs, err
}

// Pending reports whether an erasure was cut short, or is running.
func Pending(home string) (bool, error) {
	jobs, err := pendingJobs(home)
	return len(jobs) > 0, err
}

package exchange

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/store"
)

// Each target has a folder in the home, with these files. They are not in the journal, so that
// a sync with nothing new writes nothing there, and so that a backup holds no token.
const (
	keptFile   = "kept.json"
	lastFile   = "last.json" // like keptFile, for the flags of the last sync with a target that is not kept
	statusFile = "status.json"
	stateFile  = "state.json"
	lockFile   = "lock"
)

// lockPatience is how long a sync waits for another with the same target.
const lockPatience = 2 * time.Minute

// target is a folder's absolute path or a server's URL.
type target struct {
	name  string
	isURL bool
	dir   string // of its files in the home
}

// kept is a sync's flags. Running servers repeat the sync by them, and a sync by hand goes by them unless it gives others.
type kept struct {
	Target        string   `json:"target"`
	Token         string   `json:"token,omitempty"`
	Projects      []string `json:"projects,omitempty"` // ids; none for all
	DecisionsOnly bool     `json:"decisions_only,omitempty"`
	Everything    bool     `json:"everything,omitempty"`
	Turns         bool     `json:"turns,omitempty"`
	Repository    string   `json:"repository,omitempty"` // the id of the project that held the folder
	// Private is those of Projects that the user named although they were private.
	Private []string `json:"private,omitempty"`
	// DefaultProjects says that no flag chose the projects. A kept target never has it, so that nothing can select more later.
	DefaultProjects bool `json:"default_projects,omitempty"`
}

// status is how the last sync with a kept target went.
type status struct {
	Attempt time.Time `json:"attempt"`
	Success time.Time `json:"success,omitzero"`
	Error   string    `json:"error,omitempty"`
}

func (s *Syncer) dir() string { return filepath.Join(s.Dir, "sync") }

func (s *Syncer) targetNamed(name string) (t target, err error) {
	t.isURL = looksLikeURL().MatchString(name)
	switch {
	case strings.TrimSpace(name) == "":
		return t, problem.Invalid("the target is empty: give a folder, or a server's URL")
	case t.isURL:
		t.name, err = serverURL(name)
	default:
		t.name, err = filepath.Abs(name)
	}
	t.dir = filepath.Join(s.dir(), store.IDOf("target:" + t.name).String()[:16])
	return t, err
}

func (t target) lock() *flock.Flock { return flock.New(filepath.Join(t.dir, lockFile)) }

// locked calls do while no other process syncs with the target.
func (t target) locked(ctx context.Context, do func() error) error {
	if err := os.MkdirAll(t.dir, 0o700); err != nil {
		return fmt.Errorf("sync needs a home that it can write: %w", err)
	}
	lock := t.lock()
	defer lock.Close()
	waiting, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	if _, err := lock.TryLockContext(waiting, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another thinklog process is still syncing with %s: wait for it, or end it", t.name)
	} else if err != nil {
		return err
	}
	return do()
}

func (t target) write(name string, content []byte, durable bool) error {
	root, err := os.OpenRoot(t.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return replaceFile(root, name, content, 0o600, durable)
}

// draftSuffix ends the name of a file that is being written.
const draftSuffix = ".tmp"

// replaceFile writes a file whole or not at all. Unlike disk.Replace, it follows no link out of root, and its draft has
// a fixed name, so that the next write removes one that a kill left behind with a token or erased text in it.
func replaceFile(root *os.Root, name string, content []byte, mode fs.FileMode, durable bool) error {
	draft := filepath.Join(filepath.Dir(name), "."+filepath.Base(name)+draftSuffix)
	_ = root.Remove(draft) // left by a kill; if it stays, the next step fails
	f, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = f.Write(content); err == nil && durable {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = root.Rename(draft, name)
	}
	if err != nil {
		_ = root.Remove(draft) // the next sync tries again
	}
	return err
}

// readFlags returns nil if there is no such file.
func (t target) readFlags(name string) (*kept, error) {
	path, k := filepath.Join(t.dir, name), new(kept)
	content, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case json.Unmarshal(content, k) != nil || k.Target == "":
		return nil, fmt.Errorf("%s is damaged: delete it, and run that sync with its flags again", path)
	}
	return k, nil
}

func (t target) writeFlags(name string, k kept) error {
	content, _ := json.Marshal(k) // strings always encode
	return t.write(name, content, true)
}

func (t target) readStatus() (s status) {
	content, _ := os.ReadFile(filepath.Join(t.dir, statusFile))
	_ = json.Unmarshal(content, &s) // without a status, the target counts as never tried
	return s
}

func (t target) writeStatus(now time.Time, outcome error) error {
	s := status{Attempt: now, Success: now}
	if outcome != nil {
		s.Success, s.Error = t.readStatus().Success, outcome.Error()
	}
	content, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return t.write(statusFile, content, false)
}

// keptTarget is a target with what is kept of it.
type keptTarget struct {
	target
	*kept
}

// keptTargets returns those that can be read, by name, and an error if any cannot.
func (s *Syncer) keptTargets() (targets []keptTarget, err error) {
	dirs, err := os.ReadDir(s.dir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, d := range dirs {
		if !d.IsDir() {
			continue
		}
		t := target{dir: filepath.Join(s.dir(), d.Name())}
		k, readErr := t.readFlags(keptFile)
		err = errors.Join(err, readErr)
		if k != nil {
			t.name, t.isURL = k.Target, looksLikeURL().MatchString(k.Target)
			targets = append(targets, keptTarget{t, k})
		}
	}
	slices.SortFunc(targets, func(a, b keptTarget) int { return strings.Compare(a.name, b.name) })
	return targets, err
}

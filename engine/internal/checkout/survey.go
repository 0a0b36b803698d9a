package checkout

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
)

// keptSurveys is how many branches of one repository keep theirs.
const keptSurveys = 16

// Lock waits until no other process surveys this repository, and returns the function that lets the next one.
func (c *Checkout) Lock(ctx context.Context) (unlock func(), err error) {
	_ = os.MkdirAll(c.folder(), 0o700) // if this fails, so does the lock
	lock := flock.New(filepath.Join(c.folder(), "lock"))
	_, err = lock.TryLockContext(ctx, 10*time.Millisecond)
	return func() { lock.Close() }, err
}

// IsBeingSurveyed reports whether some process has the Lock.
func (c *Checkout) IsBeingSurveyed() bool {
	lock := flock.New(filepath.Join(c.folder(), "lock"))
	defer lock.Close()
	free, err := lock.TryLock()
	return !free && err == nil
}

// surveyor makes one survey.
type surveyor struct {
	*Checkout
	draft
	journal    *store.Reader
	workspace  *code.Workspace
	repository *git.Repository
	history    []*git.Commit  // of HEAD, the latest first
	places     map[string]int // of those, by hash
	branches   []git.Branch
	created    time.Time // of the current branch, or zero
}

// Survey compares HEAD with the project's entries and keeps the result, unless that is done. The caller must have the Lock.
// If git fails, that is kept too, so that it is not asked again for this HEAD. Only a person's review does, with again.
func (c *Checkout) Survey(ctx context.Context, journal *store.Reader, again bool) error {
	s := &surveyor{Checkout: New(c.dir, c.at, c.project), journal: journal}
	heads, err := journal.EachHead(c.project)
	if err != nil {
		return err
	}
	isNew := func(h store.Head) bool { return h.Commit != c.at.Commit || h.Branch != c.at.Branch }
	lacks := func(h store.Head) bool { return isNew(h) && s.verdict(h.Commit, h.Branch).reach == "" }
	if s.IsSurveyed() && (s.failure == "" && !slices.ContainsFunc(heads, lacks) || s.failure != "" && !again) {
		return nil
	}
	s.workspace = code.NewWorkspace(ctx, journal, []store.ID{c.project}, c.at, "", time.Now())
	failure := ""
	if err := s.run(ctx, heads); err != nil {
		failure = plain.Line(err.Error(), 400)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.add(keyAbout, c.at.Commit, c.stamp(), failure)
	files := c.surveys()
	for _, old := range files[min(len(files), keptSurveys):] {
		_ = os.Remove(old) // it only takes room
	}
	return disk.Replace(c.file(c.at.Branch), func(draft *os.File) error {
		_, err := draft.Write(s.table())
		return err
	})
}

func (s *surveyor) run(ctx context.Context, heads []store.Head) (err error) {
	if s.repository, err = s.at.Repository(ctx); err != nil {
		return err
	}
	if s.history, err = s.repository.Ancestors(s.at.Commit); err != nil {
		return err
	}
	s.places = make(map[string]int, len(s.history))
	for i, c := range s.history {
		s.places[c.Hash] = len(s.history) - i
	}
	return cmp.Or(s.addHeads(heads), s.addChanges(heads))
}

// surveys returns the files of all branches, the latest first.
func (c *Checkout) surveys() (files []string) {
	entries, _ := os.ReadDir(c.folder()) // there may be none
	written := map[string]time.Time{}
	for _, e := range entries {
		if info, err := e.Info(); err == nil && strings.HasSuffix(e.Name(), surveySuffix) {
			file := filepath.Join(c.folder(), e.Name())
			files, written[file] = append(files, file), info.ModTime()
		}
	}
	slices.SortFunc(files, func(a, b string) int { return written[b].Compare(written[a]) })
	return files
}

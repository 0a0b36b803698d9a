package engine

import (
	"context"
	"os"
	"path/filepath"

	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// Backup writes a consistent copy of the journal to path while writes go on.
func (e *Engine) Backup(ctx context.Context, path string) error {
	// A timer that names the wrong home must not back up an empty journal for months.
	if !e.journal.Exists() {
		return problem.NotFound("there is no journal in %s: name its folder with --home, or its database with --database", e.Location())
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return problem.NotFound("there is no folder %s: create it first", filepath.Dir(path))
	}
	if err := e.Ready(ctx); err != nil {
		return err
	}
	if project.IsWithin(e.config.Home, path) {
		return problem.Invalid("%s is inside the home, where it would be lost with the journal and would keep erased text: choose another folder", path)
	}
	return e.journal.Backup(ctx, path)
}

// Restored is what Restore did.
type Restored struct {
	Entries int64
	store.Restored
}

// Restore verifies a backup, and makes the journal what that holds. The journal may be damaged, or in use by other processes.
// What the journal has revoked stays revoked, and unless withErased is set, what it has erased stays erased.
func (e *Engine) Restore(ctx context.Context, backup string, withErased bool) (r Restored, err error) {
	info, err := os.Stat(backup)
	if err != nil || !info.Mode().IsRegular() {
		return r, problem.NotFound("there is no file %s: name one that `thinklog backup` wrote", backup)
	}
	if own, err := os.Stat(filepath.Join(e.config.Home, "journal.db")); err == nil && os.SameFile(info, own) && e.config.Database == "" {
		return r, problem.Invalid("%s is the journal itself: name a backup", backup)
	}
	done, err := e.journal.Restore(ctx, backup, withErased)
	if err != nil {
		return r, err
	}
	if err := e.index.Purge(ctx, false); err != nil { // the numbers of the entries that are gone will be used again
		e.config.Log.Warn("the index still has entries that the backup lacks", "error", err)
	}
	e.completeIndex(ctx)
	status, err := e.Status(ctx)
	return Restored{status.Entries, done}, err
}

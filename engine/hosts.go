package engine

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store/disk"
)

// With PostgreSQL, an erasure or a restore can come from another host, which cannot reach this one's files.
// Searches never show what is gone, because they read each hit from the journal. This file removes it from the caches too.

// purgeTime is how long a host may keep an outdated shard, to reuse the rest of it, once it knows of an erasure.
const purgeTime = 3 * time.Second

// followHosts purges the caches every second, if need be, until ctx ends.
func (e *Engine) followHosts(ctx context.Context) {
	reported := ""
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if err := e.purgeIfOutdated(ctx); err == nil || ctx.Err() != nil {
			reported = ""
		} else if err.Error() != reported {
			reported = err.Error()
			e.config.Log.Warn("cannot check this host's caches for erased text; will try again", "error", err)
		}
	}
}

// purgeIfOutdated keeps the state of the journal in a file, so that the next process
// notices an erasure or a restore that happened while none was running.
func (e *Engine) purgeIfOutdated(ctx context.Context) error {
	path := filepath.Join(e.dir, "purged")
	var then, now search.State
	content, _ := os.ReadFile(path) // without it, the caches are purged
	current := json.Unmarshal(content, &then) == nil
	err := e.readDocuments(ctx, func(snap search.Snapshot) error {
		next, continues, err := then.Next(snap)
		now, current = next, current && continues
		return err
	})
	if err == nil && !current {
		err = e.index.PurgeWithin(ctx, purgeTime)
		_, copiesErr := e.journal.EraseInKeptCopies(ctx, nil) // they are written whole, and so are not damaged
		err = errors.Join(err, copiesErr, e.host().Cache.Clear())
	}
	if err != nil || current && now == then {
		return err
	}
	content, _ = json.Marshal(now) // numbers always encode
	return disk.WriteCache(path, content)
}

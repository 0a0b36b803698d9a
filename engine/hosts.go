package engine

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/thinklog/thinklog/store"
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

// purged is the state of the journal when the caches were last checked. It is kept in a file,
// so that the next process notices an erasure or a restore that happened while none was running.
type purged struct {
	Erasure, Size int64
	Last          [32]byte // the fingerprint of entry Size
}

func (e *Engine) purgeIfOutdated(ctx context.Context) error {
	path := filepath.Join(e.dir, "purged")
	var then, now purged
	content, _ := os.ReadFile(path) // without it, the caches are purged
	current := json.Unmarshal(content, &then) == nil
	err := e.journal.View(ctx, func(r *store.Reader) (err error) {
		if now.Erasure, err = (indexSource{r}).LastErasure(); err != nil {
			return err
		}
		if now.Size, err = r.Size(); err != nil {
			return err
		}
		current = current && then.Erasure == now.Erasure && then.Size <= now.Size
		if current && then.Size > 0 {
			last, err := r.Fingerprint(then.Size, then.Size)
			if err != nil {
				return err
			}
			current = last == then.Last
		}
		if now.Size > 0 {
			now.Last, err = r.Fingerprint(now.Size, now.Size)
		}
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

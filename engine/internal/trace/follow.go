package trace

import (
	"context"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

const followInterval = 100 * time.Millisecond

// follower remembers how far Follow has read the log.
type follower struct {
	filter  scope.Filter
	started bool
	after   int64
}

// Follow calls use with each entry that f admits as it is written, until ctx ends. It holds no snapshot while it waits, or while use runs.
func Follow(ctx context.Context, view entry.View, f scope.Filter, use func(record.Entry) error) error {
	at := follower{filter: f}
	for {
		var page []record.Entry
		err := view(ctx, func(s *entry.Snapshot) error {
			found, err := at.next(s)
			if err == nil {
				page, err = s.DescribeAll(found)
			}
			return err
		})
		for i := 0; i < len(page) && err == nil; i++ {
			err = use(page[i])
		}
		if err != nil && ctx.Err() == nil {
			return err
		}
		if len(page) == entry.PageSize && err == nil {
			continue
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followInterval):
		}
	}
}

func (at *follower) next(s *entry.Snapshot) ([]store.Entry, error) {
	size, err := s.Journal.Size()
	if err != nil || at.started && size == at.after {
		return nil, err
	}
	if !at.started && at.filter.Since.IsZero() || size < at.after { // after a restore, numbers are used again
		at.after = size
	}
	at.started = true
	own, err := s.Scope.Again(s.Journal)
	if err != nil {
		return nil, err
	}
	f, err := own.Select(s.Journal, at.filter)
	if err != nil {
		return nil, err
	}
	f.After, f.Limit = at.after, entry.PageSize
	page, err := s.Journal.Entries(Listed(f))
	at.after = size
	if len(page) == entry.PageSize {
		at.after = page[len(page)-1].Seq
	}
	return page, err
}

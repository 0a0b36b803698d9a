package engine

import (
	"context"
	"math"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/store"
)

// Brief returns, in at most 2,000 characters, where the caller's project stands: its rules, standing decisions,
// open questions, open workflows and dead ends. It is "" if there are none.
func (e *Engine) Brief(ctx context.Context, c Caller) (string, error) {
	return e.brief(ctx, c, recall.BriefBudget)
}

// WholeBrief is like Brief, but leaves nothing out.
func (e *Engine) WholeBrief(ctx context.Context, c Caller) (string, error) {
	return e.brief(ctx, c, math.MaxInt32)
}

func (e *Engine) brief(ctx context.Context, c Caller, budget int) (string, error) {
	return read(ctx, e, c, func(s *entry.Snapshot) (string, error) {
		b, err := recall.NewReader(s, nil).Brief(budget)
		if err != nil {
			return "", err
		}
		return reply.Brief(b, budget), nil
	})
}

// BriefList is the latest of the thoughts that hold as one role, and how many there are in all.
// A decision may have a Later one, and a dead end is FollowedBy the thought that says what went wrong.
type BriefList struct {
	Latest []Hit
	Total  int
}

// BriefLists returns the lists of the Brief by their roles, with up to n thoughts each.
func (e *Engine) BriefLists(ctx context.Context, c Caller, n int) (map[store.Role]BriefList, error) {
	return read(ctx, e, c, func(s *entry.Snapshot) (map[store.Role]BriefList, error) {
		b, err := recall.NewReader(s, nil).Brief(recall.BriefBudget)
		if err != nil {
			return nil, err
		}
		lists := map[store.Role]BriefList{}
		for _, list := range []recall.List{b.Rules, b.Decisions, b.Questions, b.DeadEnds} {
			for _, m := range list.Latest[:min(n, len(list.Latest))] {
				hit := Hit{Later: m.Later}
				if hit.Entry, err = s.Describe(m.Entry); err != nil {
					return nil, err
				}
				if m.Why != nil {
					hit.FollowedBy = []Follower{{ID: m.Why.Seq, Excerpt: entry.Summary(m.Why, input.MaxName)}}
				}
				lists[m.Standing.Holds] = BriefList{append(lists[m.Standing.Holds].Latest, hit), list.Total}
			}
		}
		return lists, nil
	})
}

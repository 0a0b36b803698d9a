package engine

import (
	"context"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/store"
)

// Brief returns, in at most 2,000 characters, where the caller's project stands: its rules, standing decisions,
// open questions, open workflows and dead ends. It is "" if there is nothing to say.
// It favours the caller's folder, and leaves out the rules files that the caller's client loads by itself.
func (e *Engine) Brief(ctx context.Context, c Caller) (string, error) {
	text, _, err := e.brief(ctx, c, recall.BriefBudget, nil)
	return text, err
}

// WholeBrief is like Brief, but leaves nothing out.
func (e *Engine) WholeBrief(ctx context.Context, c Caller) (string, error) {
	text, _, err := e.brief(ctx, c, recall.Whole, nil)
	return text, err
}

// Told is what a conversation has been told, as numbers.
type Told = recall.Told

// BriefAfter is like Brief if told is nil. Otherwise it has only what is new to a conversation that was told that. It also returns told with what it adds.
func (e *Engine) BriefAfter(ctx context.Context, c Caller, told Told) (string, Told, error) {
	text, added, err := e.brief(ctx, c, recall.BriefBudget, told)
	return text, slices.Compact(slices.Sorted(slices.Values(append(added, told...)))), err
}

func (e *Engine) brief(ctx context.Context, c Caller, budget int, told Told) (text string, added Told, err error) {
	text, err = read(ctx, e, c, func(s *entry.Snapshot) (text string, err error) {
		r := recall.NewReader(s, nil)
		b, err := r.Brief(budget)
		if err != nil {
			return "", err
		}
		if told == nil {
			text, added = reply.Brief(b, budget)
			return text, nil
		}
		news, err := r.News(told)
		text, added = reply.BriefNews(b, news, budget)
		return text, err
	})
	return text, added, err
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
		all, err := recall.NewReader(s, nil).Lists(recall.BriefBudget)
		if err != nil {
			return nil, err
		}
		lists := map[store.Role]BriefList{}
		for _, list := range all {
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

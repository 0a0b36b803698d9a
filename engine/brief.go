package engine

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/engine/internal/usage"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// Brief returns, in at most 2,000 characters, where the caller's project stands: what is pinned, its rules, standing decisions,
// open questions, open workflows and dead ends. It is "" if there is nothing to say.
// It favours the caller's folder and branch and what was used most, and leaves out the rules files that the caller's client loads by itself.
func (e *Engine) Brief(ctx context.Context, c Caller) (string, error) {
	b, err := e.brief(ctx, c, recall.BriefBudget, nil, e.config.Patience)
	return b.text, err
}

// WholeBrief is like Brief, but leaves nothing out.
func (e *Engine) WholeBrief(ctx context.Context, c Caller) (string, error) {
	b, err := e.brief(ctx, c, recall.Whole, nil, e.config.Patience)
	return b.text, err
}

// Told is what a conversation has been told, as numbers.
type Told = recall.Told

// BriefAfter is for the hook of this name, and does not wait for a Survey. It is like Brief if told is nil.
// Otherwise it has only what is new to a conversation that was told that. It also returns told with what it adds.
func (e *Engine) BriefAfter(ctx context.Context, c Caller, hook string, told Told) (string, Told, error) {
	b, err := e.brief(ctx, c, recall.BriefBudget, told, noWaiting)
	if b.text != "" {
		e.usage().Add(b.project, usage.Event{Time: e.config.Now(), Kind: usage.Kind(hook), Sent: plain.Len(b.text), Thoughts: len(b.told)})
	}
	return b.text, slices.Compact(slices.Sorted(slices.Values(append(b.told, told...)))), err
}

type briefed struct {
	project store.ID
	text    string
	told    Told
}

func (e *Engine) brief(ctx context.Context, c Caller, budget int, told Told, patience time.Duration) (briefed, error) {
	return readFitted(ctx, e, c, "", patience, func(s *entry.Snapshot) (out briefed, err error) {
		r := e.briefReader(s, nil)
		b, err := r.Brief(budget)
		if err != nil {
			return out, err
		}
		out.project = s.Scope.Here.ID
		if told == nil {
			out.text, out.told = reply.Brief(b, budget)
			return out, nil
		}
		news, err := r.News(told)
		out.text, out.told = reply.BriefNews(b, news, budget)
		return out, err
	})
}

// briefReader returns a Reader that also has what a brief needs from outside the journal.
func (e *Engine) briefReader(s *entry.Snapshot, index *search.Searcher) *recall.Reader {
	r := recall.NewReader(s, index)
	r.MostUsed, r.Unsynced = e.usage().MostUsedOfLate(s.Scope.Here.ID), share.IsUnsynced(s.Journal, s.Scope.Location.Top)
	return r
}

// UnsyncedFolder returns the folder in which the caller's repository has a team's journal, if this journal has none of that. Otherwise it returns "".
func (e *Engine) UnsyncedFolder(ctx context.Context, c Caller) (string, error) {
	return read(ctx, e, c, func(s *entry.Snapshot) (string, error) {
		if !share.IsUnsynced(s.Journal, s.Scope.Location.Top) {
			return "", nil
		}
		return filepath.Join(s.Scope.Location.Top, project.SharedFolder), nil
	})
}

// BriefList is the first of the thoughts in one part of a brief, and how many there are in all.
// A decision may have a Later one, and a dead end is FollowedBy the thought that says what went wrong.
type BriefList struct {
	Latest []Hit
	Total  int
}

// BriefLists returns all that is pinned, and the Brief's other lists by their roles, with up to n thoughts each.
func (e *Engine) BriefLists(ctx context.Context, c Caller, n int) (pinned BriefList, byRole map[store.Role]BriefList, err error) {
	byRole, err = read(ctx, e, c, func(s *entry.Snapshot) (map[store.Role]BriefList, error) {
		first, others, err := e.briefReader(s, nil).Lists(recall.BriefBudget)
		if err != nil {
			return nil, err
		}
		pinned, err = describeList(s, first, first.Total)
		lists := map[store.Role]BriefList{}
		for role, list := range others {
			if err == nil {
				lists[role], err = describeList(s, list, n)
			}
		}
		return lists, err
	})
	return pinned, byRole, err
}

func describeList(s *entry.Snapshot, list recall.List, n int) (out BriefList, err error) {
	out.Total = list.Total
	for _, m := range list.Latest[:min(n, len(list.Latest))] {
		hit := Hit{Later: m.Later}
		if hit.Entry, err = s.Describe(m.Entry); err != nil {
			return out, err
		}
		if m.Why != nil {
			hit.FollowedBy = []Follower{{ID: m.Why.Seq, Excerpt: entry.Summary(m.Why, input.MaxName)}}
		}
		out.Latest = append(out.Latest, hit)
	}
	return out, nil
}

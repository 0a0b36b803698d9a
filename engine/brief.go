package engine

import (
	"context"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/store"
)

// Brief returns, in at most 2,000 characters, where the caller's project stands: its rules, standing decisions,
// open questions, open workflows and recent dead ends. It is "" if there are none.
func (e *Engine) Brief(ctx context.Context, c Caller) (brief string, err error) {
	b, err := read(ctx, e, c, func(s *entry.Snapshot) (recall.Brief, error) { return recall.NewReader(s, nil).Brief() })
	if err != nil {
		return "", err
	}
	return reply.Brief(b), nil
}

// BriefParts is the thoughts that a Brief is made from, the latest first. A decision may have
// a Later one, and a dead end is FollowedBy the thought that says what went wrong.
type BriefParts struct {
	Rules, Decisions, Questions, DeadEnds []Hit
}

// BriefParts returns up to five dead ends, and up to thirty thoughts of each other kind. The hits have no Excerpt.
func (e *Engine) BriefParts(ctx context.Context, c Caller) (BriefParts, error) {
	return read(ctx, e, c, func(s *entry.Snapshot) (parts BriefParts, err error) {
		b, err := recall.NewReader(s, nil).Brief()
		add := func(list *[]Hit, thought *store.Entry, hit Hit) {
			if err == nil {
				hit.Entry, err = s.Describe(thought)
				*list = append(*list, hit)
			}
		}
		for _, rule := range b.Rules {
			add(&parts.Rules, rule, Hit{})
		}
		for _, d := range b.Decisions {
			add(&parts.Decisions, d.Entry, Hit{Later: d.Later})
		}
		for _, question := range b.Questions {
			add(&parts.Questions, question, Hit{})
		}
		for _, p := range b.DeadEnds {
			add(&parts.DeadEnds, p.Entry, Hit{FollowedBy: []Follower{{ID: p.OutcomeIn, Excerpt: entry.Summary(p.Why, input.MaxName)}}})
		}
		return parts, err
	})
}

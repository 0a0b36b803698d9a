package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// ranking puts hits in their final order.
type ranking struct {
	*visit
	filter store.Filter
	limit  int
	cut    bool // hits were left out to keep to the limit

	matches map[int64]search.Hit
	visited map[int64]bool // by number
	shown   map[int64]bool // by digest
	hits    []Hit
}

// maxCompared bounds the text that one recall reads to find later decisions. Only very long ones come near it.
const maxCompared = 4 << 20

// arrange keeps the order of the matches, but puts what replaces a thought above it.
func (l *ranking) arrange(ctx context.Context, matches []search.Hit) ([]Hit, error) {
	l.matches, l.visited, l.shown, l.hits = map[int64]search.Hit{}, map[int64]bool{}, map[int64]bool{}, []Hit{}
	entries := make([]store.Entry, len(matches))
	err := l.again(ctx, func() (err error) {
		for i, m := range matches {
			if entries[i], err = l.entry(m.Seq); err != nil {
				return err
			}
			l.matches[m.Seq] = m
		}
		return nil
	})
	for i := 0; i < len(entries) && err == nil && !l.cut; i++ {
		if l.cut = len(l.hits) >= l.limit && !l.visited[entries[i].Seq]; !l.cut && entries[i].Seq != 0 {
			err = l.place(ctx, &entries[i], matches[i].Weak, 0)
		}
	}
	if len(l.hits) > l.limit {
		l.hits, l.cut = l.hits[:l.limit], true
	}
	return l.hits, err
}

// place adds what replaces e, and then e. One that the filter excludes is passed
// over. waiting is how many entries that e replaces are still to be added.
func (l *ranking) place(ctx context.Context, e *store.Entry, weak bool, waiting int) error {
	if l.visited[e.Seq] {
		return nil
	}
	l.visited[e.Seq] = true
	hit := Hit{Weak: weak, match: search.Hit{Document: documentOf(e)}}
	newer, err := l.successors(ctx, e, &hit)
	// What only seems to replace a match, and does not match itself, must not push it out.
	if _, matches := l.matches[hit.Later]; hit.Later != 0 && !matches && len(l.hits)+waiting+2 > l.limit {
		newer = nil
	}
	for i := len(newer) - 1; i >= 0 && err == nil; i-- {
		err = l.place(ctx, &newer[i], weak, waiting+1)
	}
	if m := l.matches[e.Seq]; m.Score.Total > 0 {
		hit.match, hit.Score, hit.Weak = m, &m.Score, m.Weak
	}
	if digest := store.Digest(hit.match.Text); l.admits(e) && !l.shown[digest] {
		l.shown[digest], l.hits = true, append(l.hits, hit)
	}
	return err
}

// successors describes e in hit. It returns what supersedes e, or else a later decision that may.
func (l *ranking) successors(ctx context.Context, e *store.Entry, hit *Hit) (newer []store.Entry, err error) {
	var latest []store.Entry
	err = l.again(ctx, func() (err error) {
		if hit.Entry, err = l.describe(e); err != nil {
			return err
		}
		outcome, err := l.outcomeOf(*e)
		if err != nil {
			return err
		}
		if outcome.Seq != e.Seq && outcome.Status == workflow.Blocked {
			hit.outcome = fmt.Sprintf(" (blocked at #%d)", outcome.Seq)
		} else if outcome.Seq != e.Seq {
			hit.outcome = fmt.Sprintf(" (decided in #%d)", outcome.Seq)
		}
		if newer, err = l.replacements(e); len(newer) == 0 && err == nil && e.Decision {
			latest, err = l.r.Entries(store.Filter{Projects: []store.ID{e.Project}, Decisions: true, Newest: true, Limit: 1})
		}
		return err
	})
	hit.SupersededBy = nil
	for _, n := range newer {
		hit.SupersededBy = append(hit.SupersededBy, n.Seq)
	}
	if len(latest) > 0 && latest[0].Seq != e.Seq && l.compared < maxCompared {
		if newer, err = l.laterDecision(ctx, e); len(newer) > 0 {
			hit.Later = newer[0].Seq
		}
	}
	return newer, err
}

// laterDecision returns the latest decision on the subject of e that came after it, if there is one.
func (l *ranking) laterDecision(ctx context.Context, e *store.Entry) ([]store.Entry, error) {
	newer := func(a, b store.Entry) int { return cmp.Or(a.Time().Compare(b.Time()), cmp.Compare(a.Seq, b.Seq)) }
	later, err := l.sameSubject(ctx, e, e.Time().Truncate(time.Microsecond), time.Time{})
	later = slices.DeleteFunc(later, func(d store.Entry) bool {
		return newer(d, *e) < 0 || store.Digest(d.Thought) == store.Digest(e.Thought)
	})
	if len(later) == 0 {
		return nil, err
	}
	return []store.Entry{slices.MaxFunc(later, newer)}, err
}

func (l *ranking) admits(e *store.Entry) bool {
	f, at := &l.filter, e.Time()
	hasTag := slices.ContainsFunc(e.Tags, func(tag string) bool { return strings.EqualFold(tag, f.Tag) })
	return recallable(e) && (f.Sessions == nil || slices.Contains(f.Sessions, e.Session)) && (f.Tag == "" || hasTag) &&
		!at.Before(f.Since) && (f.Until.IsZero() || at.Before(f.Until)) && (e.Decision || !f.Decisions)
}

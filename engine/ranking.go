package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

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
	placed  map[int64]bool
	hits    []Hit
}

// arrange keeps the order of the matches, but puts what replaces a thought above it.
func (l *ranking) arrange(ctx context.Context, matches []search.Hit) ([]Hit, error) {
	l.matches, l.placed, l.hits = map[int64]search.Hit{}, map[int64]bool{}, []Hit{}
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
		if l.cut = len(l.hits) >= l.limit && !l.placed[entries[i].Seq]; !l.cut && entries[i].Seq != 0 {
			err = l.place(ctx, &entries[i], l.matches[entries[i].Seq].Weak, maxInferred)
		}
	}
	if len(l.hits) > l.limit {
		l.hits, l.cut = l.hits[:l.limit], true
	}
	return l.hits, err
}

// maxInferred bounds how far a chain of decisions that nobody linked is followed.
const maxInferred = 3

// place adds what replaces e, and then e. One that the filter excludes is passed over.
func (l *ranking) place(ctx context.Context, e *store.Entry, weak bool, inferences int) error {
	if l.placed[e.Seq] {
		return nil
	}
	l.placed[e.Seq] = true
	hit := Hit{Weak: weak, match: search.Hit{Document: documentOf(e)}}
	var newer []store.Entry
	infer := false
	err := l.again(ctx, func() (err error) {
		if hit.Entry, err = l.describe(e); err != nil {
			return err
		}
		if len(hit.SupersededBy) > 0 {
			newer, err = l.r.Replacements(e)
		} else if e.Decision && inferences > 0 {
			newer, err = l.r.Entries(store.Filter{Projects: []store.ID{e.Project}, Decisions: true, Newest: true, Limit: 1})
			infer, newer = len(newer) > 0 && newer[0].Seq != e.Seq, nil
		}
		return err
	})
	if err == nil && infer {
		if newer, err = l.laterDecision(ctx, e); len(newer) > 0 {
			hit.Later, inferences = newer[0].Seq, inferences-1
		}
	}
	for i := len(newer) - 1; i >= 0 && err == nil; i-- {
		err = l.place(ctx, &newer[i], weak, inferences)
	}
	if m := l.matches[e.Seq]; m.Score.Total > 0 {
		hit.match, hit.Score, hit.Weak = m, &m.Score, m.Weak
	}
	if l.admits(e) {
		l.hits = append(l.hits, hit)
	}
	return err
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

package engine

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/trace"
	"github.com/thinklog/thinklog/search"
)

// Query asks for past reasoning.
type Query struct {
	// Text is any words. Without any, the answer is the latest thoughts and the open workflows. "#12" asks for that entry.
	Text  string
	Limit int // 1 to 50; 0 for 10
	// Scope is "all", or "project" or "session" to stay within the caller's own.
	// "" means all, or without Text, the caller's project.
	Scope string
	Filter
	DecisionsOnly bool
	// ForPaging asks for up to 200 hits instead of Limit, for a reader who pages through them. Recalled.Text has no room for so many.
	ForPaging bool
}

// Recalled is the answer to a Query.
type Recalled struct {
	Query   string
	Hits    []Hit
	More    bool  // further thoughts match
	Missing int64 // entries that were not searched, because the index is catching up
	// WordsOnly says that a model is installed but could not be used.
	WordsOnly bool
	Project   string     // the one that the answer is confined to, if any
	Open      []Workflow // without a query
	// HistoryNote, after Why, says why the repository's history could not be followed, or not all the way.
	HistoryNote string

	setting recall.Setting
}

// Hit is a thought that was recalled.
type Hit struct {
	Entry
	Weak bool `json:"weak,omitempty"`
	// Later is a later decision on the same subject, which may replace this one although it does not say so.
	Later int64 `json:"may_be_replaced_by,omitempty"`
	// FollowedBy is up to two later thoughts that correct, continue or report on this one, linked or not.
	FollowedBy []Follower `json:"followed_by,omitempty"`
	// Score is nil for a thought that is here without matching: as the latest, or for what it replaces.
	Score *search.Score `json:"score,omitempty"`
	// FoundBy is "commit", "name", "time" or "replacement" for a thought that was found by a file or a commit. FoundBecause says the same in a sentence.
	FoundBy      string `json:"found_by,omitempty"`
	FoundBecause string `json:"found_because,omitempty"`

	detail recall.Detail
}

// Follower is a later thought on the matter of a Hit.
type Follower struct {
	ID      int64  `json:"id"`
	Excerpt string `json:"excerpt"` // on one line
}

// Fragment is a piece of an excerpt.
type Fragment struct {
	Text  string
	Match bool // it is a word that the query asked for
}

// Excerpt returns at most limit characters around the match, and "…" where text was cut.
func (h *Hit) Excerpt(limit int) []Fragment {
	return convert(reply.Excerpt(&h.detail.Match, limit), func(f reply.Fragment) Fragment { return Fragment(f) })
}

// Text returns the reply that a model reads. It has at most 10,000 characters, and a header for every hit.
func (r Recalled) Text() string {
	return reply.Recall(recall.Result{
		Query: r.Query, More: r.More, Missing: r.Missing, WordsOnly: r.WordsOnly, Project: r.Project, HistoryNote: r.HistoryNote, Setting: r.setting,
		Open: convert(r.Open, func(w Workflow) trace.Workflow { return trace.Workflow(w) }),
		Hits: convert(r.Hits, func(h Hit) recall.Hit {
			followers := convert(h.FollowedBy, func(f Follower) recall.Follower { return recall.Follower(f) })
			return recall.Hit{
				Entry: h.Entry, Weak: h.Weak, Later: h.Later, FollowedBy: followers, Score: h.Score,
				Link: recall.Link{By: h.FoundBy, Words: h.FoundBecause}, Detail: h.detail,
			}
		}),
	})
}

// Recall returns the thoughts that best match q: the strong hits of the caller's project, then those of
// others, then the weak ones. A current decision stands above what it replaced.
func (e *Engine) Recall(ctx context.Context, c Caller, q Query) (Recalled, error) {
	in, caller := input.New(e.redactor()), c.internal()
	query := recall.Query{Text: q.Text, Limit: q.Limit, Scope: q.Scope, Filter: scope.Filter(q.Filter), DecisionsOnly: q.DecisionsOnly, ForPaging: q.ForPaging}
	if filepath.IsAbs(q.File) && c.Project+q.Project == "" { // the server may have been started outside the file's project
		caller.Project, _ = e.host().WorkingCopyOf(q.File)
	}
	caller.Check(in)
	if query.Check(in); in.Err() != nil {
		return Recalled{}, in.Err()
	}
	var r recall.Result
	view := e.viewAs(caller)
	answer := func(index *search.Searcher) error {
		return view(ctx, func(s *entry.Snapshot) (err error) {
			r, err = recall.NewReader(s, index).Recall(query)
			return err
		})
	}
	var err error
	if query.Text != "" {
		err = e.index.Read(ctx, e.config.Patience, answer)
	} else if err = answer(nil); errors.Is(err, recall.ErrNeedsIndex) {
		err = e.index.Read(ctx, 0, answer)
	}
	return publicRecalled(r), err
}

func publicRecalled(r recall.Result) Recalled {
	recalled := Recalled{
		Query: r.Query, More: r.More, Missing: r.Missing, WordsOnly: r.WordsOnly, Project: r.Project, HistoryNote: r.HistoryNote, setting: r.Setting,
		Hits: convert(r.Hits, func(h recall.Hit) Hit {
			followers := convert(h.FollowedBy, func(f recall.Follower) Follower { return Follower(f) })
			return Hit{h.Entry, h.Weak, h.Later, followers, h.Score, h.Link.By, h.Link.Words, h.Detail}
		}),
	}
	if r.Open != nil {
		recalled.Open = publicWorkflows(r.Open)
	}
	return recalled
}

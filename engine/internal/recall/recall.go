// Package recall finds past reasoning: for a query, for a thought that was just written, and for a project's brief.
//
// A recall has three stages, in one snapshot of the journal. question.go reads what the query asks for besides its words.
// retrieve.go gets the matches, in the order that the index gives them by their text. arrange.go then applies
// what only the journal knows, such as what replaced each.
package recall

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/trace"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/lazy"
)

const (
	defaultLimit = 10
	maxLimit     = 50
	pagingLimit  = 200
	maxOpen      = 10 // workflows that are listed
)

// Query asks for past reasoning.
type Query struct {
	// Text is any words. Without any, the answer is the latest thoughts and the open workflows. "#12" asks for that entry.
	Text string
	// Limit is 1 to 50. With 0 there are up to 10 hits, of which only a few are weak or Aside.
	Limit int
	// Scope is "all", or "project" or "session" to stay within the caller's own.
	// "" means all, or without Text, the caller's project.
	Scope string
	scope.Filter
	DecisionsOnly bool
	// ForPaging asks for up to 200 hits instead of Limit, for a reader who pages through them. A reply in text has no room for so many.
	ForPaging bool
	// Short says that no Limit was given. Check sets it.
	Short bool
}

// Check cleans the query, and fills in its limit.
func (q *Query) Check(in *input.Checker) {
	q.Text = strings.TrimSpace(strings.ToValidUTF8(q.Text, " "))
	in.Length("query", q.Text, input.MaxQuery)
	in.Length("tag", q.Tag, input.MaxName)
	in.Length("file", q.File, input.MaxPath)
	if q.Limit < 0 || q.Limit > maxLimit {
		in.Fail("limit is %d: send a number from 1 to %d", q.Limit, maxLimit)
	}
	q.Short = q.Limit == 0 && !q.ForPaging
	q.Limit = cmp.Or(q.Limit, defaultLimit)
	if q.ForPaging {
		q.Limit = pagingLimit
	}
	if !slices.Contains([]string{"", "all", "project", "session"}, q.Scope) {
		in.Fail("scope must be one of: all, project, session")
	}
}

// MayNeedNoIndex reports whether the query is empty or a number. A number that no entry has is searched for as a word.
func (q *Query) MayNeedNoIndex() bool { return q.Text == "" || onlyNumber().MatchString(q.Text) }

// Result is the answer to a Query.
type Result struct {
	Query   string
	Hits    []Hit
	More    bool  // further thoughts match
	Missing int64 // entries that were not searched, because the index is catching up
	// WordsOnly says that a model is installed but could not be used.
	WordsOnly bool
	Project   string           // the one that the answer is confined to, if any
	Open      []trace.Workflow // without a query
	// HistoryNote, after Why, says why the repository's history could not be followed, or not all the way.
	HistoryNote string

	UnknownProject bool     // the journal has no project of that name
	Home           string   // the project that the question was asked of, if hits may come from others
	Filters        Query    // as they were given
	Brief          *Brief   // without a query or a filter
	Subject        *Subject // of Why
	Whole          bool     // the query is the number of the only hit
	MoreElsewhere  bool     // other projects have strong hits that were left out, since no Limit was given

	homes []store.ID // the projects that were asked
}

// Follower is a later thought on the matter of a Hit.
type Follower struct {
	ID       int64          `json:"id"`
	Excerpt  string         `json:"excerpt"` // on one line
	Standing entry.Standing `json:"-"`
}

// Hit is the ranker's hit, together with the entry and what the journal knows of it.
// Its Score is zero if it is here without matching: as the latest, or for what it replaces.
type Hit struct {
	record.Entry
	search.Hit
	// Later is a later decision on the same subject, which may replace this one although it does not say so.
	Later int64 `json:"may_be_replaced_by,omitempty"`
	// FollowedBy is up to two later thoughts that correct, continue or report on this one, linked or not.
	FollowedBy []Follower `json:"followed_by,omitempty"`
	Link
	// Aside says that it is from another project, and that a project which was asked has a strong hit.
	Aside bool `json:"-"`

	// For a step, these are the entry that blocked its workflow or else holds its last decision, unless that is the step itself.
	BlockedAt, DecidedIn int64          `json:"-"`
	Decided              entry.Standing `json:"-"` // of the entry DecidedIn
	Ends                 []int64        `json:"-"` // the entries in which the chains of its replacements end

	replacements []*store.Entry
}

// Reader answers from one snapshot of the journal and one state of the index. It reads each entry once.
type Reader struct {
	*entry.Snapshot
	// MostUsed is the numbers of the thoughts of the caller's project that were used most of late, the most used first.
	MostUsed []int64
	// Unsynced says that the caller's working copy has a shared journal, with which this one has never synced. Only a Brief needs these two.
	Unsynced bool

	index        *search.Searcher
	relations    map[int64][]store.Relation // by the earlier entry
	links        map[int64]Link             // of the entries that were found by code
	rulesFiles   map[string]rulesFile       // by their paths
	replacedAway []int64                    // see restored; nil until that is called
}

// NewReader returns a Reader. Without an index, it makes no search.
func NewReader(s *entry.Snapshot, index *search.Searcher) *Reader {
	return &Reader{Snapshot: s, index: index, relations: map[int64][]store.Relation{}, links: map[int64]Link{}, rulesFiles: map[string]rulesFile{}}
}

// Recall returns the thoughts that best match q, with a current decision above what it replaced.
func (r *Reader) Recall(q Query) (Result, error) {
	out, here := Result{Query: q.Text, Filters: q}, r.Scope.Here
	sessions, _, err := r.Scope.Sessions(r.Journal, []store.ID{here.ID})
	if err != nil {
		return out, err
	}
	projects := r.Scope.Visible()
	ownOnly := q.OnCode() && (q.Scope != "all" || q.Commits != "") && r.Scope.Location.Name != project.Unfiled
	if ownOnly {
		projects = r.Scope.Own()
	}
	f, err := r.Scope.SelectFrom(r.Journal, projects, q.Filter)
	if err != nil {
		return out, err
	}
	f = entry.OnlyRecallable(f)
	f.Decisions = q.DecisionsOnly
	switch {
	case q.Scope == "session" && q.Session == "":
		f.Sessions = sessions
	case q.Project != "":
		p, err := r.Journal.Project(f.Projects[0])
		if err != nil {
			return out, err
		}
		out.Project = p.Name
	case q.Scope == "project", r.Scope.Host.Confined, ownOnly, q.Scope == "" && q.Text == "" && q.Session == "" && !q.OnCode():
		f.Projects, out.Project, out.UnknownProject = []store.ID{here.ID}, cmp.Or(here.Name, r.Scope.Location.Name), here.ID.IsZero()
	}
	var found search.Result
	if q.Text == "" {
		found, err = r.overview(q, f, &out)
	} else if out.Hits, err = r.byNumber(q.Text, f); out.Hits != nil {
		out.Whole = true
		return out, err
	} else if err == nil && r.index != nil {
		found, err = r.search(q, f, sessions, &out)
	}
	if err != nil {
		return out, err
	}
	var cut bool
	out.Hits, cut, err = r.arrange(found.Hits, f, q.Limit)
	out.More, out.Missing, out.WordsOnly = found.More || cut, found.Missing, found.WordsOnly
	out.shorten(q.Short)
	return out, err
}

// overview returns the latest entries within f, and puts the open workflows and the brief in out.
func (r *Reader) overview(q Query, f store.Filter, out *Result) (found search.Result, err error) {
	if out.Open, err = trace.Workflows(r.Snapshot, store.WorkflowFilter{Within: f, Open: true, Limit: maxOpen}); err != nil {
		return found, err
	}
	if q.Filter == (scope.Filter{}) && !q.DecisionsOnly && q.Scope != "session" {
		brief, err := r.Brief(BriefBudget)
		if err != nil {
			return found, err
		}
		out.Brief = &brief
	}
	var first []*store.Entry
	if q.File != "" { // recent notes must not push out what holds for the file
		if first, err = r.holding(store.Decision, f, (q.Limit+1)/2); err != nil {
			return found, err
		}
	}
	if q.OnCode() {
		all, more, err := r.latestBeside(first, f, q.Limit)
		return search.Result{Hits: asHits(all), More: more}, err
	}
	latest, err := r.latest(f, q.Limit+1)
	return search.Result{Hits: asHits(latest)}, err
}

// search returns the hits for a query's text, and puts in out which project it was asked of.
func (r *Reader) search(q Query, f store.Filter, sessions []store.ID, out *Result) (search.Result, error) {
	asked, err := r.readQuestion(q.Text)
	if err != nil {
		return search.Result{}, err
	}
	for _, home := range r.homes(asked, f) {
		out.homes = append(out.homes, home.ID)
	}
	found, askedOf, err := r.answer(q, asked, f, sessions)
	home := cmp.Or(askedOf, r.Scope.Here.Name, r.Scope.Location.Name)
	if out.Project == "" && f.Sessions == nil && home != project.Unfiled {
		out.Home = home
	}
	return found, err
}

var onlyNumber = lazy.Regexp(`^(?:#\d{1,18}|@[0-9a-fA-F]{8,32})$`)

// byNumber returns the one hit for a query such as #12 or @1a2b3c4d, or nil if it is another query or f admits no such entry.
func (r *Reader) byNumber(text string, f store.Filter) ([]Hit, error) {
	if !onlyNumber().MatchString(text) {
		return nil, nil
	}
	seq, err := r.Scope.ThoughtNumber(r.Journal, text)
	if err != nil && !errors.Is(err, problem.ErrNotFound) {
		return nil, err
	}
	found, err := r.Entries(scope.Only(f, seq))
	if len(found) == 0 || r.isElsewhere(found[0], f) {
		return nil, err
	}
	hit, err := r.newArrangement(f, 1).describe(found[0])
	if err != nil {
		return nil, err
	}
	hits := []Hit{hit}
	return hits, r.addFollowers(hits, f)
}

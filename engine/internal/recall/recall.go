// Package recall finds past reasoning: for a query, for a thought that was just written, and for a project's brief.
//
// A recall has two stages, in one snapshot of the journal. retrieve.go gets the matches, in the order that the
// index gives them by their text. arrange.go then applies what only the journal knows, such as what replaced each.
package recall

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/subject"
	"github.com/thinklog/thinklog/engine/internal/trace"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

const (
	defaultLimit = 10
	maxLimit     = 50
	maxOpen      = 10 // workflows that are listed
)

// Query is engine.Query, which describes the fields.
type Query struct {
	Text  string
	Limit int
	Scope string
	scope.Filter
	DecisionsOnly bool
}

// Check cleans the query, and fills in its limit.
func (q *Query) Check(in *input.Checker) {
	q.Text = strings.TrimSpace(strings.ToValidUTF8(q.Text, " "))
	in.Length("query", q.Text, input.MaxQuery)
	in.Length("tag", q.Tag, input.MaxName)
	if q.Limit < 0 || q.Limit > maxLimit {
		in.Fail("limit is %d: send a number from 1 to %d", q.Limit, maxLimit)
	}
	q.Limit = cmp.Or(q.Limit, defaultLimit)
	if !slices.Contains([]string{"", "all", "project", "session"}, q.Scope) {
		in.Fail("scope must be one of: all, project, session")
	}
}

// Result is engine.Recalled, which describes the fields.
type Result struct {
	Query          string
	Hits           []Hit
	More           bool
	Missing        int64
	WordsOnly      bool
	Project        string
	UnknownProject bool // the journal has no project of that name
	Open           []trace.Workflow
}

// Hit is engine.Hit, which describes the first fields.
type Hit struct {
	record.Entry
	Weak  bool
	Later int64
	Score *search.Score
	Detail
}

// Detail is what a reply needs of a hit, and an embedding program does not.
type Detail struct {
	Match search.Hit
	// For a step, the entry that blocked its workflow or else holds its last decision, unless that is the step itself.
	BlockedAt, DecidedIn int64
}

// ErrNeedsIndex comes from a Reader without an index, when the answer turns out to need one.
var ErrNeedsIndex = errors.New("the answer needs the index")

// Reader answers from one snapshot of the journal and one state of the index. It reads each entry once.
type Reader struct {
	*entry.Snapshot
	index    *search.Searcher
	subjects map[int64]subject.Subject
	compared int // bytes of the decisions whose subjects were compared
}

// NewReader returns a Reader. Without a query, index may be nil: opening it can cost more than the answer.
func NewReader(s *entry.Snapshot, index *search.Searcher) *Reader {
	return &Reader{Snapshot: s, index: index, subjects: map[int64]subject.Subject{}}
}

// Recall returns the thoughts that best match q, with a current decision above what it replaced.
func (r *Reader) Recall(q Query) (Result, error) {
	out, here := Result{Query: q.Text}, r.Scope.Here
	sessions, _, err := r.Scope.Sessions(r.Journal, []store.ID{here.ID})
	if err != nil {
		return out, err
	}
	f, err := r.Select(q.Filter)
	if err != nil {
		return out, err
	}
	f = entry.OnlyRecallable(f)
	switch f.Decisions = q.DecisionsOnly; {
	case q.Scope == "session" && q.Session == "":
		f.Sessions = sessions
	case q.Project != "":
		p, err := r.Journal.Project(f.Projects[0])
		if err != nil {
			return out, err
		}
		out.Project = p.Name
	case q.Scope == "project", r.Scope.Host.Confined, q.Scope == "" && q.Text == "" && q.Session == "":
		f.Projects, out.Project, out.UnknownProject = []store.ID{here.ID}, cmp.Or(here.Name, r.Scope.Location.Name), here.ID.IsZero()
	}
	var found search.Result
	if q.Text != "" {
		found, err = r.matches(q, f, sessions)
	} else if found, err = r.latest(f, q.Limit); err == nil {
		out.Open, err = trace.Workflows(r.Snapshot, f, store.WorkflowFilter{Open: true, Limit: maxOpen})
	}
	if err != nil {
		return out, err
	}
	var cut bool
	out.Hits, cut, err = r.arrange(found.Hits, f, q.Limit)
	out.More, out.Missing, out.WordsOnly = found.More || cut, found.Missing, found.WordsOnly
	return out, err
}

package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

const (
	defaultLimit = 10
	maxLimit     = 50
	// maxCopiesPassed bounds how far back a recall without a query looks for distinct thoughts.
	maxCopiesPassed = 5000
)

// Query asks for past reasoning.
type Query struct {
	// Text is any words. Without any, the answer is the latest thoughts and the open workflows.
	Text  string
	Limit int // 1 to 50; 0 for 10
	// Scope is "all", or "project" or "session" to stay within the caller's own.
	// "" means all, or without Text, the caller's project.
	Scope string
	Filter
	DecisionsOnly bool
}

// Recalled is the answer to a Query.
type Recalled struct {
	Query   string
	Hits    []Hit
	More    bool       // further thoughts match
	Missing int64      // entries that were not searched, because the index is catching up
	Project string     // the one that the answer is confined to, if any
	Open    []Workflow // without a query

	unknown bool // the journal has no such project
}

// Hit is a thought that was recalled.
type Hit struct {
	Entry
	Weak bool `json:"weak,omitempty"`
	// Later is a later decision on the same subject, which may replace this one although it does not say so.
	Later int64 `json:"may_be_replaced_by,omitempty"`
	// Score is nil for a thought that is here without matching: as the latest, or for what it replaces.
	Score *search.Score `json:"score,omitempty"`

	match   search.Hit
	outcome string // for a step, what came of its workflow
}

// Recall returns the thoughts that best match q, with a current decision above what it replaced.
func (e *Engine) Recall(ctx context.Context, c Caller, q Query) (Recalled, error) {
	if err := e.checkQuery(&c, &q); err != nil {
		return Recalled{}, err
	}
	r := Recalled{Query: q.Text}
	var list *ranking
	ask := search.Query{Text: q.Text, Limit: max(q.Limit, defaultLimit), Patience: e.config.Patience}
	err := e.view(ctx, c, func(v *visit) error {
		sessions, _, err := v.sessions([]store.ID{v.here.ID})
		if err != nil {
			return err
		}
		f, err := v.scoped(&q, sessions, &r)
		if err != nil {
			return err
		}
		list = &ranking{visit: v, filter: f, limit: q.Limit}
		ask.Project, ask.Now = v.here.ID.String(), v.now
		if len(sessions) > 0 {
			ask.Session = sessions[0].String()
		}
		ask.Filter = search.Filter{
			Projects: idStrings(f.Projects), Sessions: idStrings(f.Sessions),
			Tag: f.Tag, Since: f.Since, Until: f.Until, Decisions: f.Decisions,
		}
		if q.Text == "" {
			r.Open, err = v.workflows(f, store.WorkflowFilter{Open: true, Limit: maxListed})
		}
		return err
	})
	if err != nil {
		return r, err
	}
	found, err := list.find(ctx, ask)
	if err != nil {
		return r, err
	}
	r.Hits, err = list.arrange(ctx, found.Hits)
	r.More, r.Missing = found.More || list.cut, found.Missing
	return r, err
}

func (e *Engine) checkQuery(c *Caller, q *Query) error {
	in := e.newInput()
	in.caller(c)
	q.Text = strings.TrimSpace(strings.ToValidUTF8(q.Text, " "))
	in.checkLength("query", q.Text, maxQuery)
	in.checkLength("tag", q.Tag, maxName)
	if q.Limit < 0 || q.Limit > maxLimit {
		in.fail("limit is %d: send a number from 1 to %d", q.Limit, maxLimit)
	}
	q.Limit = cmp.Or(q.Limit, defaultLimit)
	if !slices.Contains([]string{"", "all", "project", "session"}, q.Scope) {
		in.fail("scope must be one of: all, project, session")
	}
	return in.err
}

// scoped returns the entries that q may find, and notes in r which project that is.
func (v *visit) scoped(q *Query, sessions []store.ID, r *Recalled) (store.Filter, error) {
	f, err := v.selection(q.Filter)
	if err != nil {
		return f, err
	}
	f.Decisions, f.Recallable = q.DecisionsOnly, true
	switch {
	case q.Scope == "session" && q.Session == "":
		f.Sessions = sessions
	case q.Project != "":
		p, err := v.r.Project(f.Projects[0])
		r.Project = p.Name
		return f, err
	case q.Scope == "project", v.engine.config.Confined, q.Scope == "" && q.Text == "" && q.Session == "":
		f.Projects, r.Project = []store.ID{v.here.ID}, cmp.Or(v.here.Name, v.place.Name)
		r.unknown = v.here.ID.IsZero()
	}
	return f, nil
}

// find returns the matches or, without a query, the latest thoughts.
func (l *ranking) find(ctx context.Context, q search.Query) (found search.Result, err error) {
	if q.Text != "" {
		return l.engine.index.Search(ctx, q)
	}
	err = l.again(ctx, func() error {
		f, seen := l.filter, map[int64]bool{}
		f.Newest, f.Limit = true, 2*l.limit
		// Copies count once, so one page may not be enough.
		for ; len(found.Hits) <= l.limit && f.Offset < maxCopiesPassed; f.Offset, f.Limit = f.Offset+f.Limit, pageSize {
			latest, err := l.r.Entries(f)
			for i := range latest {
				d := documentOf(&latest[i])
				if digest := store.Digest(d.Text); !seen[digest] && len(found.Hits) <= l.limit {
					seen[digest], found.Hits = true, append(found.Hits, search.Hit{Document: d})
				}
			}
			if len(latest) < f.Limit {
				return err
			}
		}
		return nil
	})
	return found, err
}

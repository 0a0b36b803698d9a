package lexical

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/thinklog/thinklog/search/internal/shard"
)

// Query asks for the documents that best match some words. Any text is valid.
type Query struct {
	Text string
	Filter
	Limit int
	// Project, Session and Now say where and when the caller is, to break near-ties.
	Project, Session string
	Now              time.Time
}

// Hit is a document that matches.
type Hit struct {
	shard.Document
	Score Score
	Weak  bool    // it matches only a small part of the query
	Marks []Match // in the order of Text

	// partial says that the query is one word, which the document has only within longer ones. Such hits come last.
	partial bool
}

// Match is a matching word: bytes Start to End of a document's text.
type Match struct {
	Start, End int
	Term       *Term
}

// Score has the fields of search.Score, which documents them.
type Score struct {
	Total, Words, Proximity, Spelling, Context, Favour float64
	Matched                                            []string
}

// Favour multiplies a score. It is so small that it only reorders hits whose scores are nearly equal.
const (
	projectFavour = 0.08
	sessionFavour = 0.03
	recencyFavour = 0.02 // halves every recencyHalfLife
	maxFavour     = 1 + projectFavour + sessionFavour + recencyFavour

	recencyHalfLife = 90 * 24 * time.Hour
)

// minRead is the least number of candidates that are read from the journal and ranked by their text.
const minRead = 25

func (q *Query) favour() func(shard.Row) float64 {
	project, session, now := shard.ShortID(q.Project), shard.ShortID(q.Session), q.Now.UnixMicro()
	return func(r shard.Row) float64 {
		f := 1 + recencyFavour*math.Exp2(-float64(max(now-r.Time, 0))/float64(recencyHalfLife.Microseconds()))
		if q.Project != "" && r.Project == project {
			f += projectFavour
		}
		if q.Session != "" && r.Session == session {
			f += sessionFavour
		}
		return f
	}
}

// Search returns the best hits in order, and whether more than q.Limit documents match.
func (r *Ranker) Search(v *shard.View, load Loader, q Query) (hits []Hit, more bool, err error) {
	var found []candidate
	var m *matcher
	err = r.withWorkspace(func(s *workspace) error {
		c, err := newCorpus(v, &q.Filter)
		if err != nil {
			return err
		}
		all, sequence := queryTerms(q.Text)
		if err := c.weigh(all); err != nil {
			return err
		}
		if err := c.approximate(all); err != nil {
			return err
		}
		terms := heaviest(all, maxTerms, func(t *Term) bool { return t.frequency > 0 || len(t.variants) > 0 })
		if err := c.score(terms, s); err != nil {
			return err
		}
		read, favour := max(minRead, q.Limit+10), q.favour()
		found = c.addContext(c.best(2*read, s, favour), read, terms, s, favour)
		m = newMatcher(all, terms, sequence, c.saturation())
		return nil
	})
	if err != nil {
		return nil, false, err
	}
	err = loadEach(load, found, func(c *candidate, d *shard.Document) { hits = append(hits, m.rank(c, d)) })
	slices.SortStableFunc(hits, func(a, b Hit) int {
		switch {
		case a.partial == b.partial:
			return cmp.Compare(b.Score.Total, a.Score.Total)
		case a.partial:
			return 1
		}
		return -1
	})
	if more = len(hits) > q.Limit; more {
		hits = hits[:q.Limit]
	}
	return hits, more, err
}

package lexical

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
)

// Query asks for the documents that best match some words. Any text is valid.
type Query struct {
	Text string
	Filter
	Limit int
	// Project, Session and Now say where and when the caller is, to break near-ties.
	Project, Session string
	Now              time.Time
	Meaning          Meaning // nil to search by words alone
}

// Hit is a document that matches.
type Hit struct {
	shard.Document
	Score Score
	Weak  bool    // it matches only a small part of the query
	Marks []Match // in the order of Text

	// Focus is where the part of Text starts that is closest in meaning, from 0 to 1. It is negative if Marks are the better guide.
	Focus float64

	// partial says that the query is one word, which the document has only within longer ones or not at all. Such hits come last.
	partial bool
}

// Match is a matching word: bytes Start to End of a document's text.
type Match struct {
	Start, End int
	Term       *Term
}

// Score has the fields of search.Score, which documents them.
type Score struct {
	Total, Words, Proximity, Spelling, Context, Meaning, Favour float64
	Matched                                                     []string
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

// candidates returns the n documents that are best by words, context and meaning, in order.
func (c *corpus) candidates(n int, terms []*Term, s *workspace, favour func(shard.Row) float64, comparison func() *vector.Comparison) []candidate {
	nominate := func(seq int64) candidate {
		row := c.Row(seq)
		return candidate{Row: row, seq: seq, words: float64(s.cells[seq].score), favour: favour(row)}
	}
	found := c.best(2*n, s, favour)
	share := contextShare * c.clustering(found[:min(clusterSample, len(found))], s)
	if share > 0 {
		found = c.addNeighbours(found, n/2, s, nominate)
	}
	if found = addMeaning(found, 4*n, comparison(), nominate); share > 0 {
		c.addContext(found, share, terms, s)
	}
	return distinct(found, n)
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
		if len(all) == 0 {
			q.Meaning = nil // a model finds something close to anything, even to punctuation
		}
		comparison := c.compareMeanwhile(q.Meaning, 0)
		defer comparison()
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
		found = c.candidates(max(minRead, q.Limit+10), terms, s, q.favour(), comparison)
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

package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"
)

// Query asks for the documents that best match some words. Any text is valid.
type Query struct {
	Text string
	Filter
	Limit int
	// Project, Session and Now say where and when the caller is, to break near-ties.
	Project, Session string
	Now              time.Time
	// Patience is how long to wait if the index is far behind the journal.
	Patience time.Duration
}

// Result is the answer to a Query.
type Result struct {
	Hits    []Hit
	More    bool  // more documents match than Limit
	Missing int64 // entries that were not searched, because the index is catching up
}

// Hit is a document that matches.
type Hit struct {
	Document
	Score Score
	Weak  bool    // it matches only a small part of the query
	Marks []Match // in the order of Text

	// partial says that the query is one word, which the document has only within longer ones. Such hits come last.
	partial bool
}

// Match is a matching word: bytes Start to End of a document's text.
type Match struct {
	Start, End int
	term       *term
}

// Score explains a hit's rank. Total is (Words + Proximity + Spelling + Context) × Favour.
type Score struct {
	Total     float64  `json:"total"`
	Words     float64  `json:"words"`     // BM25
	Proximity float64  `json:"proximity"` // query words that stand close together
	Spelling  float64  `json:"spelling"`  // query words that stand exactly as they were typed
	Context   float64  `json:"context"`   // matches in the neighbouring entries of the session
	Favour    float64  `json:"favour"`    // the caller's project and session, and recency
	Matched   []string `json:"matched"`   // the query's words, each with how it matched if not whole
}

// Favour multiplies a score, by so little that it only decides between near-equals.
const (
	projectFavour = 0.08
	sessionFavour = 0.03
	recencyFavour = 0.02 // halves every recencyHalfLife
	maxFavour     = 1 + projectFavour + sessionFavour + recencyFavour

	recencyHalfLife = 90 * 24 * time.Hour
)

// The postings choose the candidates; the best of those are then read and ranked by their text.
const minRead = 25

func (q *Query) favour() func(row) float64 {
	project, session, now := shortID(q.Project), shortID(q.Session), q.Now.UnixMicro()
	return func(r row) float64 {
		f := 1 + recencyFavour*math.Exp2(-float64(max(now-r.time, 0))/float64(recencyHalfLife.Microseconds()))
		if q.Project != "" && r.project == project {
			f += projectFavour
		}
		if q.Session != "" && r.session == session {
			f += sessionFavour
		}
		return f
	}
}

// Search finds what any process has written up to the moment of the call. Its cost
// grows with the number of documents that hold the query's words.
func (ix *Index) Search(ctx context.Context, q Query) (result Result, err error) {
	err = ix.readWithLoader(ctx, q.Patience, func(s *Searcher, load Loader) (err error) {
		result, err = s.Search(load, q)
		return err
	})
	return result, err
}

// Search is like Index.Search, but reads the hits through load and ignores q.Patience.
func (sr *Searcher) Search(load Loader, q Query) (Result, error) {
	var result Result
	var found []candidate
	var m *matcher
	err := sr.withScratch(func(v *view, s *scratch) error {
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
		terms := heaviest(all, maxTerms, func(t *term) bool { return t.frequency > 0 || len(t.variants) > 0 })
		if err := c.score(terms, s); err != nil {
			return err
		}
		read, favour := max(minRead, q.Limit+10), q.favour()
		found = c.addContext(c.best(2*read, s, favour), read, terms, s, favour)
		m, result.Missing = newMatcher(all, terms, sequence, c.saturation()), v.missing
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	err = loadEach(load, found, func(c *candidate, d *Document) { result.Hits = append(result.Hits, m.rank(c, d)) })
	slices.SortStableFunc(result.Hits, func(a, b Hit) int {
		switch {
		case a.partial == b.partial:
			return cmp.Compare(b.Score.Total, a.Score.Total)
		case a.partial:
			return 1
		}
		return -1
	})
	if result.More = len(result.Hits) > q.Limit; result.More {
		result.Hits = result.Hits[:q.Limit]
	}
	return result, err
}

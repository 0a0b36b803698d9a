package lexical

import (
	"cmp"
	"slices"
	"time"

	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
	"github.com/thinklog/thinklog/store"
)

// Query asks for the documents that best match a text. Any text is valid.
type Query struct {
	Text string
	// ModelText, if set, is what a model reads in place of Text. A shorter one takes less time.
	ModelText string
	// Filter confines the search by its Projects, Sessions, NotSession, Tag, Since, Until, Decisions and Seqs, which must be in order.
	// The index does not know what its other fields ask about.
	// Projects also confines the statistics, so that scores reveal nothing about other projects.
	Filter store.Filter
	// Captured searches the captured documents in place of the others. Filter must then name the projects.
	Captured bool
	Limit    int
	// Session and Now say where and when the caller is, to break near-ties.
	Session store.ID
	Now     time.Time
	// FirstProjects lists the projects whose strong hits come first, in that order. Each is ranked by its own statistics.
	// Limit then applies to each of them and to the rest, and a text that several hold can be a hit in each.
	FirstProjects []store.ID
	// Aside repeats those words of Text that say little of what is asked for, such as a project's name. They count less.
	Aside string
	// Entries from FavourSince up to FavourUntil score twice as high.
	FavourSince, FavourUntil time.Time
}

// Hit is a document that matches. Replies in JSON give only Weak and Score.
type Hit struct {
	shard.Document `json:"-"`
	// Weak says that, by its words and its meaning together, it is unlikely to answer the query.
	Weak bool `json:"weak,omitempty"`
	// Sure says that it answers the query clearly enough to be offered unasked.
	Sure bool `json:"-"`
	// Score is zero for a document that is listed without having matched.
	Score Score `json:"score,omitzero"`
	// Followers are later entries of its project that pass the filter and seem to be on the same matter, the likeliest first.
	// Only the best few hits have any.
	Followers []int64 `json:"-"`

	marks []mark // in the order of Text
	// byMeaning says that the marks tell little, so an excerpt starts at focus.
	// That is the byte at which the part of Text starts that is closest in meaning.
	byMeaning bool
	focus     int
	// partial says that the query is one word, which the document has only within longer ones or not at all. Such hits come last.
	partial bool
	// otherCode says that it is about another error code or version than the query. Such hits are weak.
	otherCode bool
	coverage  float64          // the share of the query that it holds
	closeness vector.Closeness // zero without a vector
	from      *ranking         // that it is a part of
}

// mark is a matching word: bytes start to end of a document's text.
type mark struct {
	start, end int
	term       *Term
}

// Score explains a hit's rank. Total is (Words + Proximity + Spelling + Context + Meaning) × Favour.
type Score struct {
	Total     float64  `json:"total"`
	Words     float64  `json:"words"`             // BM25
	Proximity float64  `json:"proximity"`         // query words that stand close together
	Spelling  float64  `json:"spelling"`          // query words that stand exactly as they were typed
	Context   float64  `json:"context"`           // matches in the neighbouring entries of the session
	Meaning   float64  `json:"meaning,omitempty"` // how much closer in meaning it is than most entries; 0 without a model
	Favour    float64  `json:"favour"`            // the caller's session, recency, and the period that is asked about
	Matched   []string `json:"matched"`           // the query's words, each with how it matched if not whole
}

// minRead is the least number of candidates that are read from the journal and ranked by their text.
const minRead = 25

// candidates returns the n documents that are best by words, context and meaning, in order.
// found is the best by words alone, and s has the scores of the words.
func (c *corpus) candidates(found []candidate, n int, terms []*Term, s *workspace, favour favour, comparison *vector.Comparison) []candidate {
	nominate := func(seq int64) candidate {
		row := c.Row(seq)
		return candidate{Row: row, seq: seq, words: float64(s.cells[seq].score), favour: favour.of(row)}
	}
	share := contextShare * c.clustering(found[:min(clusterSample, len(found))], s)
	if share > 0 {
		found = c.addNeighbours(found, n/2, s, nominate)
	}
	found = addMeaning(found, 4*n, comparison, nominate)
	if share > 0 {
		c.addContext(found, share, terms, s)
	}
	return distinct(found, n)
}

// ranking is the result of searching one project, or all those that are not searched by themselves.
type ranking struct {
	*corpus
	hits       []Hit // all that were read, in order
	comparison *vector.Comparison
}

// weakFromElsewhere is how many of the last places go to other projects' weak hits, if those of Query.FirstProjects would take all.
const weakFromElsewhere = 2

// Search returns the best hits in order, with the weak ones last, and whether more documents match.
// It searches each project of q.FirstProjects by itself, so that a word counts by how rare it is there, and then all the others.
// Each of these searches gives up to q.Limit hits.
func (r *Ranker) Search(v *shard.View, load Loader, q Query, meaning vector.Comparer) (hits []Hit, more bool, err error) {
	var weak []Hit
	// gather runs one search. It appends the strong hits to hits, and inserts the weak ones into weak at weakAt.
	gather := func(q Query, except []store.ID, weakAt int) error {
		ranked, err := r.searchOnce(v, load, q, meaning, except)
		more = more || len(ranked.hits) > q.Limit
		for _, hit := range ranked.hits[:min(len(ranked.hits), max(q.Limit, 0))] {
			hit.from = &ranked
			if hit.Weak {
				weak = slices.Insert(weak, min(weakAt, len(weak)), hit)
				weakAt++
			} else {
				hits = append(hits, hit)
			}
		}
		return err
	}
	var searched []store.ID
	for _, project := range q.FirstProjects {
		if slices.Contains(searched, project) || q.Filter.Projects != nil && !slices.Contains(q.Filter.Projects, project) {
			continue
		}
		confined := q
		confined.Filter.Projects = []store.ID{project}
		searched = append(searched, project)
		if err := gather(confined, nil, len(weak)); err != nil {
			return nil, false, err
		}
	}
	if len(hits) < q.Limit || !more {
		if err := gather(q, searched, max(q.Limit-weakFromElsewhere-len(hits), weakFromElsewhere)); err != nil {
			return nil, false, err
		}
	}
	hits = append(hits, weak...)
	return hits, more, r.withWorkspace(func(s *workspace) error { return lookForward(hits, s, q.latest()) })
}

// searchOnce reads and ranks the best candidates that are not of the projects in except.
func (r *Ranker) searchOnce(v *shard.View, load Loader, q Query, meaning vector.Comparer, except []store.ID) (ranked ranking, err error) {
	var found []candidate
	var m *matcher
	err = r.withWorkspace(func(s *workspace) error {
		c, err := r.newCorpus(v, &q.Filter, q.Captured, except...)
		if err != nil || c.excepted >= c.total.Docs {
			return err
		}
		all, sequence := queryTerms(q.Text)
		setAside(all, q.Aside)
		if len(all) == 0 {
			meaning = nil // a model finds something close to anything, even to punctuation
		}
		n, favour := max(minRead, q.Limit+10), q.favour()
		var scored []*Term
		comparison, err := c.compareWhile(meaning, 0, func() (err error) {
			if scored, err = c.scoreQuery(all, s); err == nil {
				found = c.best(2*n, s, favour)
			}
			return err
		})
		if err != nil {
			return err
		}
		found = c.candidates(found, n, scored, s, favour, comparison)
		m = c.newMatcher(all, scored, sequence)
		ranked = ranking{corpus: c, comparison: comparison}
		return nil
	})
	if err != nil || len(found) == 0 {
		return ranked, err
	}
	err = loadEach(load, found, func(c *candidate, d *shard.Document) { ranked.hits = append(ranked.hits, m.rank(c, d)) })
	if q.Captured {
		slices.SortStableFunc(ranked.hits, func(a, b Hit) int { return cmp.Compare(b.Score.Total, a.Score.Total) })
		ranked.judgeCaptured(m.all)
	}
	order(ranked.hits)
	return ranked, err
}

// scoreQuery weighs a query's terms, finds their inexact matches, and scores every document. It returns the terms that it scored.
func (c *corpus) scoreQuery(terms []*Term, s *workspace) ([]*Term, error) {
	if err := c.weigh(terms); err != nil {
		return nil, err
	}
	if err := c.approximate(terms); err != nil {
		return nil, err
	}
	scored := heaviest(terms, maxTerms, func(t *Term) bool { return t.frequency > 0 || len(t.variants) > 0 })
	return scored, c.score(scored, s)
}

// maxWeakBetween is how many hits in a row may fall short of the bar, and count as strong because a strong one scores less.
const maxWeakBetween = 2

// order sorts the hits by their scores, and makes the strong ones an unbroken run from the first.
func order(hits []Hit) {
	anyStrong := slices.ContainsFunc(hits, func(h Hit) bool { return !h.Weak })
	group := func(h *Hit) float64 { return 2*oneIf(h.otherCode && anyStrong) + oneIf(h.partial) }
	slices.SortStableFunc(hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(group(&a), group(&b)), cmp.Compare(b.Score.Total, a.Score.Total))
	})
	strong := 0
	for i := 0; i < len(hits) && i <= strong+maxWeakBetween; i++ {
		if !hits[i].Weak {
			strong = i + 1
		}
	}
	for i := range hits {
		hits[i].Weak = i >= strong
	}
}

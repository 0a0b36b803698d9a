package retrieve

import (
	"cmp"
	"slices"
	"time"

	"github.com/thinklog/thinklog/search/internal/rank"
	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
	"github.com/thinklog/thinklog/store"
	"golang.org/x/sync/errgroup"
)

// Query asks for the documents that best match a text. Any text is valid.
type Query struct {
	Text string
	// ModelText, if set, is what a model reads in place of Text. A shorter one takes less time.
	ModelText string
	// Filter confines the search by its Projects, Sessions, NotSession, Tag, Since, Until, Decisions and Seqs.
	// The index does not know what its other fields ask about.
	// Projects also confines the statistics, so that scores reveal nothing about other projects.
	Filter store.Filter
	// Captured searches the captured documents in place of the others. Filter must then name the projects.
	Captured bool
	Limit    int
	// Quick is for a caller that wants only the best few. It reads fewer texts, and may give fewer weak hits than Limit allows.
	// If one of FirstProjects has a strong hit, the other projects then give little more than AfterStrong.
	Quick bool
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
	// HasCopies says that other documents may have the same text.
	HasCopies bool `json:"-"`
	// Features is what Weak and Sure were judged by, and ByMeaning says that the document had a vector.
	Features  rank.Hit `json:"-"`
	ByMeaning bool     `json:"-"`

	marks []mark // in the order of Text
	// byFocus says that the marks tell little, so an excerpt starts at focus.
	// That is the byte at which the part of Text starts that is closest in meaning.
	byFocus bool
	focus   int
	// partial says that the query is one word, which the document has only within longer ones or not at all. Such hits come last.
	partial bool
	// otherCode says that it is about another error code or version than the query. Such hits are weak.
	otherCode bool
	odds      float64
	held      []*Term // those of the query that it has
	from      *group  // that it was ranked in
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

const (
	// minCandidates is how many documents of a group are at least compared by words, context and meaning together.
	minCandidates = 25
	// A quick search first reads so many texts, and goes on unless weakAtEnd of them are weak.
	quickReads, weakAtEnd = 6, 2
	// weakFromElsewhere is how many of the last places go to other projects' weak hits, if those of Query.FirstProjects would take all.
	weakFromElsewhere = 2
	// AfterStrong is explained at Query.Quick.
	AfterStrong = 3
)

// Search returns the best hits in order, with the weak ones last, and whether more documents match.
// Each project of q.FirstProjects gives up to q.Limit hits, and so do all the others together.
// It calls meaning on another core, and that returns nil if there is no model.
func (r *Ranker) Search(v *shard.View, load Loader, q Query, meaning func() vector.Comparer) (hits []Hit, more bool, err error) {
	// One group's texts are read while the next is scored.
	ready := make(chan *group, len(q.FirstProjects)+1)
	var scoring errgroup.Group
	scoring.Go(func() error {
		defer close(ready)
		return r.withWorkspace(func(s *workspace) error {
			return newPostings(v, s, q.Filter.Projects, q.Captured).findCandidates(&q, meaning, ready)
		})
	})
	defer func() { err = cmp.Or(scoring.Wait(), err) }()
	var weak []Hit
	for g := range ready {
		limit, weakAt := max(q.Limit, 0), len(weak)
		if g.isOthers {
			weakAt = min(weakAt, max(limit-weakFromElsewhere-len(hits), weakFromElsewhere))
			if len(hits) > 0 && q.Quick {
				limit = min(limit, AfterStrong+1) // one more, to show that there are more
			}
		}
		ranked, err := g.rank(load, r.InUse(), limit, q.Quick && !q.Captured) // the turns of a conversation are judged together
		if err != nil {
			return nil, false, err
		}
		more = more || len(ranked) > limit || len(g.unread) > 0
		ranked = ranked[:min(len(ranked), limit)]
		strong := CountStrong(ranked)
		hits, weak = append(hits, ranked[:strong]...), slices.Insert(weak, weakAt, ranked[strong:]...)
	}
	return append(hits, weak...), more, nil
}

// CountStrong returns the place of the first weak hit.
func CountStrong(hits []Hit) (n int) {
	for n < len(hits) && !hits[n].Weak {
		n++
	}
	return n
}

// findCandidates is the first stage of a search. It sends each group that has its candidates.
func (p *postings) findCandidates(q *Query, meaning func() vector.Comparer, ready chan<- *group) error {
	if terms, _ := queryTerms(q.Text); len(terms) == 0 || p.total.Docs == 0 { // a model finds something close to anything, even to punctuation
		return nil
	}
	groups, err := p.groups(q)
	if err != nil {
		return err
	}
	comparisons := make(chan *vector.Comparison, len(groups))
	compare := func() {
		defer close(comparisons)
		comparer := meaning()
		for i := 0; i < len(groups) && comparer != nil; i++ {
			comparisons <- comparer(selection(p.View, groups[i].counted, groups[i].admitted))
		}
	}
	n, favour := max(minCandidates, q.Limit+10), q.favour()
	return compareWhile(compare, func() error {
		for i, g := range groups {
			g.cells = p.newCells(i, p.Size())
			if err := g.scoreWords(q); err != nil {
				return err
			}
			g.candidates = g.best(n+n/2, favour)
			g.comparison = <-comparisons
			g.choose(n, favour)
			ready <- g
		}
		return nil
	})
}

// rank reads the candidates, and returns them as hits, in order. If it is quick, it stops at limit, or once the last few are weak.
func (g *group) rank(load Loader, w *rank.Weights, limit int, quick bool) (ranked []Hit, err error) {
	m, batch := g.newMatcher(), len(g.candidates)
	if quick && len(g.terms) > 1 && len(m.codes.byShape) == 0 { // for one word or a code, the text can lift a hit from far down
		batch = min(limit+1, quickReads)
	}
	var hits []Hit
	for g.unread = g.candidates; len(g.unread) > 0 && len(hits) < limit && len(ranked)-CountStrong(ranked) < weakAtEnd; batch = limit + 1 - len(hits) {
		some := g.unread[:min(len(g.unread), batch)]
		g.unread = g.unread[len(some):]
		seqs := make([]int64, len(some))
		for i := range some {
			seqs[i] = some[i].seq
		}
		docs, err := load(seqs)
		if err != nil {
			return nil, err
		}
		for i := range docs {
			hits = append(hits, m.hit(&some[slices.Index(seqs, docs[i].Seq)], &docs[i]))
		}
		slices.SortStableFunc(hits, func(a, b Hit) int {
			return cmp.Or(cmp.Compare(b.Score.Total, a.Score.Total), cmp.Compare(b.Seq, a.Seq))
		})
		ranked = slices.Clone(hits)
		g.judge(ranked, w)
	}
	return ranked, nil
}

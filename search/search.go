package search

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/thinklog/thinklog/search/internal/analyze"
	"github.com/thinklog/thinklog/search/internal/lexical"
)

// Query asks for the documents that best match a text. Any text is valid.
type Query struct {
	Text string
	// ModelText, if set, is what a model reads in place of Text. A shorter one takes less time.
	ModelText string
	Filter
	Limit int
	// Project, Session and Now say where and when the caller is, to break near-ties.
	Project, Session string
	Now              time.Time
	// FirstProjects lists the projects whose strong hits come first, in that order. Each is ranked by its own statistics.
	// Limit then applies to each of them and to the rest, and a text that several hold can be a hit in each.
	FirstProjects []string
	// Aside repeats those words of Text that say little of what is asked for, such as a project's name. They count less.
	Aside string
	// Entries from FavourSince up to FavourUntil score twice as high.
	FavourSince, FavourUntil time.Time
	// Patience is how long to wait if the index is far behind the journal.
	Patience time.Duration
}

// Filter confines a search. Zero fields admit all; an empty, non-nil list admits none.
type Filter struct {
	// Projects also confines the statistics, so that scores reveal nothing about other projects.
	Projects     []string
	Sessions     []string
	NotSession   string
	Tag          string
	Since, Until time.Time // Until is excluded
	Decisions    bool
	Seqs         []int64 // entry numbers, in order
}

// Result is the answer to a Query.
type Result struct {
	Hits    []Hit
	More    bool  // more documents match than Limit
	Missing int64 // entries that were not searched, because the index is catching up
	// WordsOnly says that a model is installed but could not be used.
	WordsOnly bool
}

// Hit is a document that matches.
type Hit struct {
	Document
	Score Score
	Weak  bool    // by its words and its meaning together, it is unlikely to answer the query
	Sure  bool    // it answers the query clearly enough to be offered unasked
	Marks []Match // in the order of Text
	// Followers are later entries of its project that pass the filter and seem to be on the same matter, the likeliest first.
	// Only the best few hits have any.
	Followers []int64

	byMeaning bool // a passage should start at focus, since Marks say little
	focus     int  // in bytes of Text
}

// Match is a matching word: bytes Start to End of a document's text.
type Match struct {
	Start, End int
	term       *lexical.Term
}

// Score explains a hit's rank. Total is (Words + Proximity + Spelling + Context + Meaning) × Favour.
type Score struct {
	Total     float64  `json:"total"`
	Words     float64  `json:"words"`             // BM25
	Proximity float64  `json:"proximity"`         // query words that stand close together
	Spelling  float64  `json:"spelling"`          // query words that stand exactly as they were typed
	Context   float64  `json:"context"`           // matches in the neighbouring entries of the session
	Meaning   float64  `json:"meaning,omitempty"` // how much closer in meaning it is than most entries; 0 without a model
	Favour    float64  `json:"favour"`            // the caller's project and session, recency, and the period that is asked about
	Matched   []string `json:"matched"`           // the query's words, each with how it matched if not whole
}

// Search finds what any process has written up to the moment of the call. Its cost
// grows with the number of documents that hold the query's words and, with a model, with the journal.
func (ix *Index) Search(ctx context.Context, q Query) (result Result, err error) {
	err = ix.readWithLoader(ctx, q.Patience, func(s *Searcher, load Loader) (err error) {
		result, err = s.Search(load, q)
		return err
	})
	return result, err
}

// Search is like Index.Search, but reads the hits through load and ignores q.Patience.
func (s *Searcher) Search(load Loader, q Query) (Result, error) {
	question, broken := s.meaning.Question(s.ctx, cmp.Or(q.ModelText, q.Text))
	hits, more, err := s.ranker.Search(s.view, load.internal, lexical.Query{
		Text: q.Text, Filter: lexical.Filter(q.Filter), Limit: q.Limit, Project: q.Project, Session: q.Session, Now: q.Now,
		First: q.FirstProjects, Aside: q.Aside, FavourSince: q.FavourSince, FavourUntil: q.FavourUntil, Meaning: compareWith(question),
	})
	if err != nil {
		return Result{}, err
	}
	result := Result{More: more, Missing: s.view.Missing, WordsOnly: broken}
	for _, h := range hits {
		marks := slices.Grow([]Match(nil), len(h.Marks))
		for _, m := range h.Marks {
			marks = append(marks, Match{m.Start, m.End, m.Term})
		}
		result.Hits = append(result.Hits, Hit{Document(h.Document), Score(h.Score), h.Weak, h.Sure, marks, h.Followers, h.Focus >= 0, int(h.Focus * float64(len(h.Text)))})
	}
	return result, nil
}

// Terms returns the distinct terms that text is indexed by, without stop words,
// whole identifiers and single characters of scripts that have no spaces.
func Terms(text string) []string {
	var terms []string
	seen := map[string]bool{}
	analyze.Tokens(text, func(t *analyze.Token) {
		if !t.Stop && t.Form != analyze.Compound && t.Form != analyze.Unigram && t.Form != analyze.Operator && !seen[t.Term] {
			seen[t.Term] = true
			terms = append(terms, t.Term)
		}
	})
	return terms
}

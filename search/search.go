package search

import (
	"cmp"

	"github.com/thinklog/thinklog/search/internal/analyze"
)

// Result is the answer to a Query.
type Result struct {
	Hits    []Hit
	More    bool  // more documents match than Limit
	Missing int64 // entries that were not searched, because the index is catching up
	// WordsOnly says that a model is installed but could not be used.
	WordsOnly bool
}

// Search returns the best hits for q, and reads them through load. Its cost grows with the
// number of documents that hold the query's words and, with a model, with the journal.
func (s *Searcher) Search(load Loader, q Query) (Result, error) {
	question, broken := s.meaning.Question(s.ctx, cmp.Or(q.ModelText, q.Text))
	hits, more, err := s.ranker.Search(s.view, load, q, compareWith(question))
	return Result{Hits: hits, More: more, Missing: s.view.Missing, WordsOnly: broken}, err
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

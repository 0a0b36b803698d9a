package search

import (
	"cmp"
	"context"
	"time"

	"github.com/thinklog/thinklog/search/internal/analyze"
	"github.com/thinklog/thinklog/search/internal/meaning"
	"github.com/thinklog/thinklog/search/internal/rank"
	"github.com/thinklog/thinklog/search/internal/retrieve"
	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
)

// Searcher searches one state of the index. It is valid until the function that
// Index.Read passed it to returns. It never reads the Index's Source.
type Searcher struct {
	ctx     context.Context // of Index.Read
	view    *shard.View
	ranker  *retrieve.Ranker
	meaning *meaning.Index
}

// Size returns the number of the journal's last entry.
func (s *Searcher) Size() int64 { return s.view.Size() }

// Missing returns how many entries it lacks, because the index is catching up.
func (s *Searcher) Missing() int64 { return s.view.Missing }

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
	found := Result{Missing: s.view.Missing}
	var err error
	found.Hits, found.More, err = s.ranker.Search(s.view, load, q, func() (question vector.Comparer) {
		question, found.WordsOnly = s.meaning.Question(s.ctx, cmp.Or(q.ModelText, q.Text))
		return question
	})
	return found, err
}

// A writer waits so long for the model, which reads only so much of its text. The whole is compared later, once it is embedded.
const relatedPatience, relatedBytes = 40 * time.Millisecond, 400

// Alike returns the documents that may be on the matter of a text, the likeliest first. It reads only the index.
// It goes by meaning too if the journal's entry has a vector, or if the model gives one for a new text in time.
func (s *Searcher) Alike(c Comparison) ([]Alike, error) {
	return s.ranker.Alike(s.view, c, func() vector.Comparer {
		switch {
		case c.AmongCaptured, c.WordsOnly:
			return nil
		case c.Seq != 0:
			return s.meaning.Entry(c.Seq)
		}
		return s.meaning.Document(s.ctx, analyze.Truncate(c.WithCues(), relatedBytes), time.Now().Add(relatedPatience))
	})
}

// AfterStrong is explained at Query.Quick.
const AfterStrong = retrieve.AfterStrong

// MaxCorrections is how many of the later documents on the matter of a hit are worth judging.
const MaxCorrections = retrieve.MaxCorrections

// Corrections judges the later documents on the matter of a hit, which must be in the order of their Matter, and sorts the likeliest first.
// The hit may be a bare document, in which case no query has a say.
func (s *Searcher) Corrections(hit *Hit, later []Correction) {
	retrieve.JudgeCorrections(s.ranker.InUse(), hit, later)
}

// MayBeCorrected returns those of the documents like a text that are worth remembering, since the text may correct them.
func MayBeCorrected(found []Alike) []Alike { return retrieve.MayBeCorrected(found) }

// CountStrong returns the place of the first weak hit.
func CountStrong(hits []Hit) int { return retrieve.CountStrong(hits) }

// Reverses reports whether a document seems to take back an earlier one, with which it has this Alike.Odds. It needs no index.
func Reverses(earlier, later Document, matter float64) bool {
	corrections := []Correction{{Document: later, Matter: matter}}
	retrieve.JudgeCorrections(rank.Trained(), &Hit{Document: earlier}, corrections)
	return corrections[0].Likely
}

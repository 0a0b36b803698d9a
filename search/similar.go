package search

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// Likeness is a document that shares words with a text.
type Likeness struct {
	Document
	// Strong says that the two share so much of what is distinctive in them that they are likely about the same thing.
	Strong bool
	// Plausible is a lower bar, for where a miss costs more than a false match.
	Plausible bool
	cosine    float64
}

const (
	maxCompared      = 300 // distinct terms of the text, from its start
	maxComparedBytes = 16 << 10
	probeTerms       = 10 // the heaviest of those choose the candidates
	priorDocs        = 50

	// Long texts share words by chance and by habit of style, so a strong likeness
	// takes a cosine that rises with the number of terms, from shortText to longText.
	shortText, shortCosine = 8, 0.3
	longText, longCosine   = 20, 0.45
	strongShared           = 3
	plausibleCosine        = 0.2
	plausibleShared        = 2
)

// Similar returns up to limit documents that are like one which the journal holds,
// the most alike first. It never waits for an index that is catching up.
func (ix *Index) Similar(ctx context.Context, to Document, f Filter, limit int) (alike []Likeness, err error) {
	err = ix.readWithLoader(ctx, 0, func(s *Searcher, load Loader) (err error) {
		alike, err = s.Similar(load, to, f, limit)
		return err
	})
	return alike, err
}

// Similar is like Index.Similar, but reads the documents through load.
func (sr *Searcher) Similar(load Loader, to Document, f Filter, limit int) ([]Likeness, error) {
	var terms []*term
	var found []candidate
	err := sr.withScratch(func(v *view, s *scratch) error {
		c, err := newCorpus(v, &f)
		if err != nil {
			return err
		}
		terms, _ = queryTerms(truncate(to.Text, maxComparedBytes))
		terms = slices.DeleteFunc(terms, func(t *term) bool { return !t.distinctive() })
		terms = terms[:min(len(terms), maxCompared)]
		if err := c.weigh(terms); err != nil {
			return err
		}
		for _, t := range terms {
			// A young journal cannot tell rare words from common ones, so it starts from the belief that all are rare.
			t.weight = math.Log((float64(c.docs)+priorDocs)/float64(t.frequency+1)) * (1 + math.Log(float64(t.count)))
		}
		// A term that only the document itself holds can find nothing.
		if err := c.score(heaviest(terms, probeTerms, func(t *term) bool { return t.frequency > 1 }), s); err != nil {
			return err
		}
		if to.Seq <= v.size {
			s.cells[to.Seq] = cell{}
		}
		found = c.best(limit, s, func(row) float64 { return maxFavour })
		return nil
	})
	if err != nil {
		return nil, err
	}
	var alike []Likeness
	err = loadEach(load, found, func(_ *candidate, d *Document) { alike = append(alike, compare(terms, d)) })
	slices.SortStableFunc(alike, func(a, b Likeness) int { return cmp.Compare(b.cosine, a.cosine) })
	return alike, err
}

// distinctive reports whether sharing the token says anything about two texts.
func (t *token) distinctive() bool {
	return !t.stop && t.form != unigram && len(t.word) > 1 && !commonTerms[t.term]
}

// compare takes the cosine of two texts. Terms that only d holds are given the
// mean weight of the others, which saves looking them up.
func compare(terms []*term, d *Document) Likeness {
	counts := map[string]int{}
	analyze(truncate(d.Text, maxComparedBytes), func(t *token) {
		if t.distinctive() && (len(counts) < maxCompared || counts[t.term] > 0) {
			counts[t.term]++
		}
	})
	var dot, left, right, mean float64
	shared := 0
	for _, t := range terms {
		rarity := t.weight / (1 + math.Log(float64(t.count)))
		left += t.weight * t.weight
		mean += rarity / float64(len(terms))
		if n := counts[t.term]; n > 0 {
			weight := rarity * (1 + math.Log(float64(n)))
			dot, right = dot+t.weight*weight, right+weight*weight
			if t.form != compound {
				shared++
			}
			delete(counts, t.term)
		}
	}
	for _, n := range counts {
		weight := mean * (1 + math.Log(float64(n)))
		right += weight * weight
	}
	l := Likeness{Document: *d}
	if dot > 0 {
		l.cosine = dot / math.Sqrt(left*right)
	}
	length := min(max(float64(len(terms)-shortText)/(longText-shortText), 0), 1)
	l.Strong = shared >= strongShared && l.cosine >= shortCosine+length*(longCosine-shortCosine)
	l.Plausible = shared >= plausibleShared && l.cosine >= plausibleCosine
	return l
}

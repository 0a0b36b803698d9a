package rank

import (
	"math"

	"github.com/thinklog/thinklog/search/internal/analyze"
)

// Hit is what is measured of a query and a document. Words are counted by their rarity.
type Hit struct {
	Coverage float64 // the share of the query that the document has
	Held     float64 // how much that is, as a logarithm
	Asked    float64 // how much the query has in all, as a logarithm
	Unknown  float64 // the share of the query that no document has
	Words    float64 // how many of the query's words it has, with the rest of its conversation, as a logarithm
	Near     float64 // how far those stand together as they do in the query
	Behind   float64 // by what share its score is below the best
	Cosine   float64 // with the query; the highest in its conversation
	Z        float64 // how many standard deviations its own cosine is above the usual one
	Length   float64 // see Length
	Size     float64 // see Size
}

// Pair is what is measured of a thought and another of its project.
type Pair struct {
	Share       float64 // the root of the share of the thought's words that the other has, with rare ones counted most
	Terms       float64 // how many words that is, as a logarithm
	Cosine, Z   float64 // as in Hit
	CrowdShare  float64 // the mean Share of the entries that are most like the thought. Where many are alike, likeness says little
	CrowdCosine float64 // their mean Cosine
	Place       float64 // how many are more like the thought, as a logarithm
	Next        float64 // 1 if the other comes just before it, and less the further back it is
	SameSession float64
	Decisions   float64 // both are
	Length      float64 // of both, summed
	Size        float64
}

// Correction is what is measured of a thought and a later one on its matter.
type Correction struct {
	Matter            float64 // the odds that Weights.Matter gave them
	Place             float64 // how many later thoughts have higher odds with the earlier one, as a logarithm
	Doubt, Correcting float64 // the Wording of each
	Longer            float64 // by how much the later one is, as a logarithm
	EarlierDecision   float64
	LaterDecision     float64
	SameSession       float64
	Detail            float64 // the earlier one is a decision of the same session, which mostly goes on to its details

	// These need a query, which the earlier one is a hit for.
	Coverage float64 // of that hit
	Match    float64 // the later one's score, as a share of the hit's
	Z        float64 // the later one's, as in Hit
}

// OneIf turns a condition into a feature.
func OneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Length returns a logarithm of a text's words, within the range that the trainer sees.
func Length(words uint32) float64 { return math.Log(float64(min(max(words, 30), 300)) / 45) }

// Size returns the same for the number of documents that are searched.
func Size(docs int64) float64 { return math.Log(float64(min(docs+50, 5000)) / 150) }

// Longer returns Correction.Longer. Corrections are mostly longer, but a short one is no less of one.
func Longer(earlier, later string) float64 {
	return math.Log(min(max(float64(len(later))/float64(len(earlier)+1), 0.9), 1.6))
}

// Words returns the words at the start of a text, apart from its headings.
func Words(text string) (words []string) {
	words = make([]string, 0, 128)
	analyze.Tokens(analyze.Truncate(text, 1000), func(t *analyze.Token) {
		if t.Form == analyze.Plain && !t.Heading {
			words = append(words, t.Word)
		}
	})
	return words
}

// Package rank turns what was measured of a hit, or of two thoughts, into a judgement.
//
// Each judgement is a logistic regression. Its weights and bars are in weights.json, which cmd/internal/eval/train writes.
package rank

import (
	_ "embed"
	"encoding/json"
	"reflect"
	"slices"
	"sync"
)

// Weights is all that the trainer fits.
type Weights struct {
	// Thought and Captured say whether a hit is on the matter of a query.
	Thought, Captured Models[Hit]
	// Matter says whether two thoughts are on one matter.
	Matter Models[Pair]
	// Reversal says whether a thought corrects an earlier one on its matter, and Follower whether it is therefore the answer to a query.
	Reversal Model[Correction]
	Follower Models[Correction]
	// Doubt has the words of a thought that is later corrected, and Correcting those of the correction.
	Doubt, Correcting Wording
}

//go:embed weights.json
var trained []byte

// Trained returns the embedded weights, which must not be changed.
var Trained = sync.OnceValue(func() (w *Weights) {
	if err := json.Unmarshal(trained, &w); err != nil {
		panic(err) // the file is embedded
	}
	return w
})

// Models has one Model for texts that have vectors, and one for those that have none.
type Models[F any] struct{ ByWords, ByMeaning Model[F] }

// For returns one of the two.
func (m *Models[F]) For(byMeaning bool) *Model[F] {
	if byMeaning {
		return &m.ByMeaning
	}
	return &m.ByWords
}

// Model is a logistic regression. F is a struct that has a float64 for each feature.
type Model[F any] struct {
	Base    float64
	Weights F
	// These are rising bars for Odds.
	Plausible, Strong, Sure float64 `json:",omitzero"`
}

// Odds returns the logarithm of the odds.
func (m *Model[F]) Odds(features *F) float64 {
	odds, weights, values := m.Base, reflect.ValueOf(&m.Weights).Elem(), reflect.ValueOf(features).Elem()
	for i := range values.NumField() {
		odds += weights.Field(i).Float() * values.Field(i).Float()
	}
	return odds
}

// Wording has a weight for each of some words.
type Wording map[string]float64

// Of sums the weights of a text's Words. Each counts once.
func (w Wording) Of(words []string) (sum float64) {
	var counted []string
	for _, word := range words {
		if weight, known := w[word]; known && !slices.Contains(counted, word) {
			sum, counted = sum+weight, append(counted, word)
		}
	}
	return sum
}

package main

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestFitFindsTheWeightsThatMadeTheData(t *testing.T) {
	type features struct{ Cause, Noise float64 }
	random := rand.New(rand.NewPCG(1, 2))
	var samples []sample[features]
	for range 20_000 {
		f := features{10 + 3*random.NormFloat64(), random.NormFloat64()}
		samples = append(samples, sample[features]{f, random.Float64() < 1/(1+math.Exp(6-0.5*f.Cause)), 1})
	}
	m := fit(samples)
	if math.Abs(m.Base+6) > 0.3 || math.Abs(m.Weights.Cause-0.5) > 0.03 || math.Abs(m.Weights.Noise) > 0.05 {
		t.Errorf("got %+v", m)
	}
}

package main

import (
	"math"
	"reflect"
	"slices"

	"github.com/thinklog/thinklog/search"
)

// row is one case. It lists only the features that are not zero. Feature 0 is the base, and is always 1.
type row struct {
	features []int
	values   []float64
	holds    bool
	count    float64 // how often it counts
}

func newRow(holds bool, count float64) row { return row{[]int{0}, []float64{1}, holds, count} }

func (r *row) add(feature int, value float64) {
	r.features, r.values = append(r.features, feature), append(r.values, value)
}

// regress fits a logistic regression with n features by Newton's method, and solves each of its steps by coordinate descent.
// A feature must explain more than sparsity to get a weight.
func regress(rows []row, n int, sparsity float64) []float64 {
	const steps, passes, ridge = 12, 200, 1
	weights := make([]float64, n)
	for range steps {
		slope, curve := make([]float64, n), make([]float64, n*n)
		for j := 1; j < n; j++ {
			slope[j], curve[j*n+j] = ridge*weights[j], ridge
		}
		for _, r := range rows {
			r.addTo(slope, curve, weights)
		}
		for range passes {
			for j := range weights {
				best := weights[j] - slope[j]/curve[j*n+j]
				best = math.Copysign(max(math.Abs(best)-sparsity/curve[j*n+j], 0), best)
				for k := 0; k < n && math.Abs(best-weights[j]) > 1e-7; k++ {
					slope[k] += (best - weights[j]) * curve[j*n+k]
				}
				weights[j] = best
			}
		}
	}
	return weights
}

// addTo adds the first and the second derivatives of the row's loss.
func (r *row) addTo(slope, curve, weights []float64) {
	odds := 0.0
	for i, j := range r.features {
		odds += weights[j] * r.values[i]
	}
	chance := 1 / (1 + math.Exp(-odds))
	miss := chance
	if r.holds {
		miss--
	}
	for i, j := range r.features {
		slope[j] += r.count * miss * r.values[i]
		for l, k := range r.features {
			curve[j*len(weights)+k] += r.count * chance * (1 - chance) * r.values[i] * r.values[l]
		}
	}
}

// sample is the features of one case, and whether what a Model should predict is true of it.
type sample[F any] struct {
	features F
	holds    bool
	count    float64
}

// fit returns a Model without bars.
func fit[F any](samples []sample[F]) (m search.Model[F]) {
	fields := reflect.ValueOf(&m.Weights).Elem()
	n := fields.NumField()
	rows, means, spreads := make([]row, len(samples)), make([]float64, n), make([]float64, n)
	for i, s := range samples {
		rows[i] = newRow(s.holds, s.count)
	}
	for j := range n { // each feature gets a mean of 0 and a spread of 1, so that the ridge treats them alike
		values, squares := make([]float64, len(samples)), 0.0
		for i := range samples {
			values[i] = reflect.ValueOf(&samples[i].features).Elem().Field(j).Float()
			means[j], squares = means[j]+values[i]/float64(len(values)), squares+values[i]*values[i]/float64(len(values))
		}
		spreads[j] = math.Sqrt(max(squares-means[j]*means[j], 1e-6))
		for i, value := range values {
			rows[i].add(j+1, (value-means[j])/spreads[j])
		}
	}
	weights := regress(rows, n+1, 0)
	base := weights[0]
	for j, weight := range weights[1:] {
		fields.Field(j).SetFloat(rounded(weight / spreads[j]))
		base -= weight / spreads[j] * means[j]
	}
	m.Base = rounded(base)
	return m
}

func rounded(x float64) float64 { return math.Round(x*1000) / 1000 }

// barFor returns the odds that only this share of some cases reach.
func barFor(share float64, odds []float64) float64 {
	odds = slices.Sorted(slices.Values(odds))
	return rounded(odds[int((1-share)*float64(len(odds)))] + 0.001)
}

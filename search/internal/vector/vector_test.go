package vector

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/bits-and-blooms/bitset"
	"pgregory.net/rapid"
)

const (
	modelID    = "0123456789abcdef"
	dimensions = 100 // not a whole number of blocks
)

type failer interface {
	Helper()
	Fatal(...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// vectorOf returns a random vector for one piece of an entry.
func vectorOf(seq int64, piece int) []float32 {
	random, v := rand.New(rand.NewPCG(uint64(seq), uint64(piece))), make([]float32, dimensions)
	for i := range v {
		v[i] = float32(random.NormFloat64()+1) / 10
	}
	return v
}

func open(dir string) *Store {
	var background [][]float32
	for i := range 48 {
		background = append(background, vectorOf(0, i))
	}
	return Open(dir, modelID, background)
}

// fill stores entries 1 to n with three pieces each, and returns their digests.
func fill(t failer, dir string, n int64) (digests []int64) {
	s := open(dir)
	defer s.Close()
	digests = make([]int64, n+1)
	var entries []Entry
	for seq := int64(1); seq <= n; seq++ {
		digests[seq] = -seq
		entries = append(entries, Entry{seq, -seq, [][]float32{vectorOf(seq, 0), vectorOf(seq, 1), vectorOf(seq, 2)}})
	}
	check(t, s.Append(entries[:n/2]))
	check(t, s.Append(entries))
	return digests
}

func compare(t failer, s *Store, query []float32, digests []int64) *Comparison {
	_, err := s.Refresh()
	check(t, err)
	all := bitset.New(uint(len(digests))).FlipRange(1, uint(len(digests)))
	c, err := s.Compare(query, Selection{all, all, func(seq int64) int64 { return digests[seq] }})
	check(t, err)
	return c
}

func TestEveryPieceIsFoundAcrossSegments(t *testing.T) {
	dir := t.TempDir()
	digests, s := fill(t, dir, capacity/2), open(dir)
	defer s.Close()
	for _, seq := range []int64{1, capacity / 3, capacity/3 + 1, capacity / 2} {
		c := compare(t, s, vectorOf(seq, 2), digests)
		if best := c.Nearest[0]; best.Seq != seq || best.Cosine < 0.99 || best.Offset != 2.0/3 || best.Z < 5 || c.Nearest[1].Cosine > 0.5 {
			t.Errorf("for entry %d, the nearest are %+v", seq, c.Nearest[:2])
		}
	}
	if n, err := s.Count(digests); err != nil || n != capacity/2 || len(s.files) != 2 || s.files[0].read+s.files[1].read != 3*capacity/2 {
		t.Errorf("%d entries have vectors in %d files: %v", n, len(s.files), err)
	}
}

func TestCopiesDoNotFillTheShortlist(t *testing.T) {
	s := open(t.TempDir())
	defer s.Close()
	digests := []int64{0, 1}
	entries := []Entry{{1, 1, [][]float32{vectorOf(1, 0)}}}
	for seq := int64(2); seq < 10*shortlist; seq++ {
		digests, entries = append(digests, 2), append(entries, Entry{seq, 2, [][]float32{vectorOf(2, 0)}})
	}
	check(t, s.Append(entries))
	if near := compare(t, s, vectorOf(2, 0), digests).Nearest; len(near) != 2 || near[0].Seq != 10*shortlist-1 || near[1].Seq != 1 {
		t.Errorf("the nearest are %+v", near)
	}
}

// Whatever bytes change, an entry has its own vectors or none, and a sweep leaves a file without damage.
func TestDamageNeverGivesAWrongVector(t *testing.T) {
	const n = 4
	dir := t.TempDir()
	digests, path := fill(t, dir, n), filepath.Join(dir, modelID+"-000001")
	whole, err := os.ReadFile(path)
	check(t, err)
	layout := segment{width: widthFor(dimensions)}
	rapid.Check(t, func(t *rapid.T) {
		check(t, os.WriteFile(path, whole, 0o600))
		at := rapid.OneOf(rapid.IntRange(0, layout.headAt(3*n)), rapid.IntRange(layout.bodyAt(0), layout.bodyAt(3*n)))
		for _, at := range rapid.SliceOfN(at, 1, 3).Draw(t, "offsets") {
			check(t, patchFile(path, false, []patch{{at, []byte{rapid.Byte().Draw(t, "value")}}}))
		}
		s := open(dir)
		defer s.Close()
		for _, swept := range []bool{false, true} {
			for seq := int64(1); seq <= n; seq++ {
				if closeness, ok := compare(t, s, vectorOf(seq, 1), digests).Of(seq); ok && closeness.Cosine < 0.99 || swept && ok != s.Has(seq) {
					t.Fatalf("entry %d has %+v", seq, closeness)
				}
			}
			if swept && s.Damaged() {
				t.Fatal("damage is left after the sweep")
			}
			check(t, Sweep(t.Context(), dir, func() ([]int64, error) { return digests, nil }))
		}
	})
}

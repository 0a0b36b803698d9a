package encoder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/search/internal/tokenizer"
)

// TestRealModels compares published models with what sentence-transformers gives in float32.
// Each file in testdata/reference is named after a model's folder. Its vectors are the unit
// vectors times 1,000, rounded.
func TestRealModels(t *testing.T) {
	const variable = "THINKLOG_TEST_MODELS"
	root := os.Getenv(variable)
	if root == "" {
		t.Skipf("%s is not set: set it to a folder with the models that testdata/reference names", variable)
	}
	references, err := filepath.Glob("testdata/reference/*.json")
	check(t, err)
	found := false
	for _, path := range references {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		folder := filepath.Join(root, name)
		if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
			t.Logf("%s is not there", folder)
			continue
		}
		found = true
		t.Run(name, func(t *testing.T) { compareWithReference(t, folder, path) })
	}
	if !found {
		t.Errorf("%s has none of the models that testdata/reference names", root)
	}
}

func compareWithReference(t *testing.T, folder, path string) {
	var samples []struct {
		Text   string
		IDs    []int32
		Vector []float32
	}
	check(t, readFunc(os.ReadFile).decode(path, &samples))
	table, err := tokenizer.Compile(folder)
	check(t, err)
	tokens, err := tokenizer.Open(table)
	check(t, err)
	e := openFolder(t, folder)
	var cosines []float64
	for _, s := range samples {
		if ids := tokens.Wrap(tokens.Tokens(s.Text, e.MaxTokens())); !slices.Equal(ids, s.IDs) {
			t.Errorf("%q has the ids %v, want %v", s.Text, ids, s.IDs)
		}
		c := cosine(encode(t, e, s.IDs), s.Vector)
		if ok := c >= 0.99; !ok {
			t.Errorf("%q has a cosine of %.4f with the reference", s.Text, c)
		}
		cosines = append(cosines, c)
	}
	t.Logf("the least cosine among %d texts is %.4f", len(cosines), slices.Min(cosines))
}

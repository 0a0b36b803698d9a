package encoder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/thinklog/thinklog/search/internal/tinymodel"
)

// small is a model whose rows and heads both need padding.
var small = tinymodel.Options{Scrambled: true, Hidden: 24, Heads: 2}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func writeModel(t testing.TB, o tinymodel.Options) string {
	t.Helper()
	folder := t.TempDir()
	check(t, tinymodel.Write(folder, o))
	return folder
}

func convertFolder(t testing.TB, folder string) []byte {
	t.Helper()
	data, err := Convert(folder)
	check(t, err)
	return data
}

func openFolder(t testing.TB, folder string) *Encoder {
	t.Helper()
	e, err := Open(convertFolder(t, folder))
	check(t, err)
	return e
}

func encode(t testing.TB, e *Encoder, ids []int32) []float32 {
	t.Helper()
	vector, err := e.Encode(t.Context(), ids)
	check(t, err)
	return vector
}

func randomIDs(e *Encoder, n int) []int32 {
	random, ids := rand.New(rand.NewPCG(uint64(n), 1)), make([]int32, n)
	for i := range ids {
		ids[i] = random.Int32N(int32(e.Vocabulary()))
	}
	return ids
}

func TestEncodeMatchesTheReference(t *testing.T) {
	for _, o := range []tinymodel.Options{
		{ModelType: "bert", Pooling: "mean", DType: "F32", Hidden: 128, Heads: 2},
		{ModelType: "bert", Pooling: "max", DType: "F16", Hidden: 104, Heads: 4, Prefix: "bert.", GammaBeta: true},
		{ModelType: "roberta", Pooling: "cls", DType: "BF16", Hidden: 64, Heads: 2, Prefix: "roberta."},
		{ModelType: "xlm-roberta", Pooling: "mean", DType: "F32", Hidden: 40, Heads: 5},
	} {
		t.Run(o.ModelType+"/"+o.Pooling, func(t *testing.T) {
			o.Scrambled = true
			tensors, err := tinymodel.Tensors(o)
			check(t, err)
			e := openFolder(t, writeModel(t, o))
			if e.Dimensions() != o.Hidden || e.MaxTokens() != tinymodel.MaxTokens || e.Vocabulary() != tensors[wordsTensor].Shape[0] {
				t.Fatalf("got %d dimensions, %d tokens and %d ids", e.Dimensions(), e.MaxTokens(), e.Vocabulary())
			}
			texts := [][]int32{{7, 1, 9, 0, 1, 8}} // with the padding tokens of both families
			for _, n := range []int{1, 2, 16, 17, batch, 2*batch + 3, 5} {
				texts = append(texts, randomIDs(e, n))
			}
			if o.Hidden < 64 {
				texts = append(texts, randomIDs(e, e.MaxTokens()))
			}
			for _, ids := range texts {
				got := encode(t, e, ids)
				if c := cosine(got, reference{o, tensors}.encode(ids)); c < 0.999 || math.Abs(dot(got, got)-1) > 1e-5 {
					t.Errorf("%d tokens: the cosine is %f and the squared length %f", len(ids), c, dot(got, got))
				}
			}
		})
	}
}

func TestEncodeDoesNotDependOnOtherCalls(t *testing.T) {
	data := convertFolder(t, writeModel(t, small))
	shared, err := Open(data)
	check(t, err)
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			for _, n := range []int{70, 3, 33, 1, 18} {
				fresh, _ := Open(data)
				want, _ := fresh.Encode(t.Context(), randomIDs(shared, n))
				if got, err := shared.Encode(t.Context(), randomIDs(shared, n)); err != nil || !slices.Equal(got, want) {
					t.Errorf("%d tokens: the vector differs from a new encoder's (error: %v)", n, err)
				}
			}
		})
	}
	group.Wait()
}

func TestEncodeRefuses(t *testing.T) {
	e := openFolder(t, writeModel(t, small))
	for _, c := range []struct {
		ids  []int32
		want string
	}{
		{nil, "from 1 to 512"},
		{make([]int32, 513), "from 1 to 512"},
		{[]int32{2, -1}, "not among"},
		{[]int32{int32(e.Vocabulary())}, "not among"},
	} {
		_, err := e.Encode(t.Context(), c.ids)
		wantError(t, err, c.want)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := e.Encode(ctx, []int32{2, 3}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v from a cancelled call", err)
	}

	e.weights.layers[1].outputNorm.bias[0] = float32(math.NaN())
	_, err := e.Encode(t.Context(), []int32{2, 3})
	wantError(t, err, "not finite")
}

func TestOpenRefuses(t *testing.T) {
	data := convertFolder(t, writeModel(t, small))
	with := func(at int, b byte) []byte {
		changed := slices.Clone(data)
		changed[at] = b
		return changed
	}
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "format"},
		{with(7, '0'), "format"},
		{with(11, 0xff), "hidden size"},
		{data[:len(data)-1], "header implies"},
		{append(slices.Clone(data), 0), "header implies"},
		{append([]byte{0}, data...)[1:], "aligned"},
	} {
		_, err := Open(c.data)
		wantError(t, err, c.want)
	}
}

func TestTinyModelRanksBySynonyms(t *testing.T) {
	folder := writeModel(t, tinymodel.Options{Synonyms: [][]string{{"charge", "bill"}, {"twice", "double"}, {"cache"}}})
	e := openFolder(t, folder)
	var tokenizer struct {
		Model struct{ Vocab map[string]int32 }
	}
	text, err := os.ReadFile(filepath.Join(folder, "tokenizer.json"))
	check(t, errors.Join(err, json.Unmarshal(text, &tokenizer)))
	vector := func(pieces string) []float32 {
		var ids []int32
		for piece := range strings.FieldsSeq("[CLS] " + pieces + " [SEP]") {
			ids = append(ids, tokenizer.Model.Vocab[piece])
		}
		return encode(t, e, ids)
	}
	for _, c := range []struct {
		a, b        string
		least, most float64
	}{
		{"av ##oi ##d double charge", "ne ##ve ##r bill a cu ##st ##om ##er twice .", 0.9, 1},
		{"av ##oi ##d double charge", "av ##oi ##d th ##e cache", -0.3, 0.3},
		{"re ##tr ##y la ##te ##r", "re ##tr ##y so ##on", 0.3, 0.8},
		{"re ##tr ##y la ##te ##r", "bl ##ue wh ##al ##es", -0.3, 0.3},
	} {
		if got := cosine(vector(c.a), vector(c.b)); got < c.least || got > c.most {
			t.Errorf("%q and %q have a cosine of %.2f, want %.1f to %.1f", c.a, c.b, got, c.least, c.most)
		}
	}
}

// BenchmarkEncode runs the model in the folder that THINKLOG_BENCH_MODEL names, or else a tiny one.
func BenchmarkEncode(b *testing.B) {
	folder := os.Getenv("THINKLOG_BENCH_MODEL")
	if folder == "" {
		folder = writeModel(b, tinymodel.Options{Scrambled: true})
	}
	e := openFolder(b, folder)
	for _, n := range []int{12, 128, 256} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			ids := randomIDs(e, n)
			for b.Loop() {
				encode(b, e, ids)
			}
		})
	}
}

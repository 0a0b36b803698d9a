package tokenizer

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// folders returns the made-up models. Their expected ids come from version 0.23.3 of Hugging Face's tokenizers library.
func folders(t testing.TB) []string {
	t.Helper()
	files, err := filepath.Glob("testdata/*/ids.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no test models: %v", err)
	}
	for i, file := range files {
		files[i] = filepath.Dir(file)
	}
	return files
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func readJSON[T any](t testing.TB, path ...string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(read(t, path...)), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func compile(t testing.TB, folder string) []byte {
	t.Helper()
	table, err := Compile(folder)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func open(t testing.TB, folder string) *Tokenizer {
	t.Helper()
	tokenizer, err := Open(compile(t, folder))
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

func wantReferenceIDs(t *testing.T, tokenizer *Tokenizer, folder string) {
	t.Helper()
	want := readJSON[[][]int32](t, folder, "ids.json")
	for i, text := range readJSON[[]string](t, "testdata/texts.json") {
		if got := tokenizer.Wrap(tokenizer.Tokens(text, math.MaxInt)); !slices.Equal(got, want[i]) {
			t.Errorf("%+q:\n got %d\nwant %d", text, got, want[i])
		}
	}
}

func TestIDsMatchTheReference(t *testing.T) {
	for _, folder := range folders(t) {
		t.Run(filepath.Base(folder), func(t *testing.T) { wantReferenceIDs(t, open(t, folder), folder) })
	}
}

func TestFewerTokensAreAPrefix(t *testing.T) {
	// The long parts give few tokens, so that Tokens has to read on after its first attempt.
	parts := []string{" ", "  ", "\n", "\xff", strings.Repeat(" ", 40), strings.Repeat("q", 40)}
	for _, text := range readJSON[[]string](t, "testdata/texts.json") {
		parts = append(parts, strings.SplitAfter(text, " ")...)
	}
	texts := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(parts), rapid.StringN(0, 2, -1)), 5, 60)
	for _, folder := range folders(t) {
		tokenizer := open(t, folder)
		t.Run(filepath.Base(folder), rapid.MakeCheck(func(t *rapid.T) {
			text := strings.Join(texts.Draw(t, "parts"), "")
			all := tokenizer.Tokens(text, math.MaxInt)
			for limit := range len(all) + 2 {
				if got, want := tokenizer.Tokens(text, limit), all[:min(limit, len(all))]; !slices.Equal(got, want) {
					t.Fatalf("the first %d ids are %d, want %d", limit, got, want)
				}
			}
		}))
	}
}

func TestPrefixWhenANormalizerJoinsWords(t *testing.T) {
	tokenizer := open(t, edited(t, "wordpiece-steps/tokenizer.json", `{"String":"'"},"content":"."`, `{"Regex":" {2,}"},"content":""`))
	const text = "unthinking  q and more text"
	if first, all := tokenizer.Tokens(text, 1), tokenizer.Tokens(text, math.MaxInt); first[0] != all[0] {
		t.Errorf("the first id is %d, but all ids are %d", first, all)
	}
}

func TestInvalidUTF8(t *testing.T) {
	for _, folder := range folders(t) {
		tokenizer := open(t, folder)
		if got, want := tokenizer.Tokens("a\xff\xc3 cat", 99), tokenizer.Tokens("a\uFFFD cat", 99); !slices.Equal(got, want) {
			t.Errorf("%s: got %d, want %d", folder, got, want)
		}
	}
}

func TestOpenRefusesACutTable(t *testing.T) {
	table := compile(t, "testdata/bpe")
	for size := range len(table) {
		if _, err := Open(table[:size]); err == nil {
			t.Fatalf("opened %d of %d bytes", size, len(table))
		}
	}
}

// wantIDsInRange checks the promise that holds even for a damaged table.
func wantIDsInRange(t *testing.T, tokenizer *Tokenizer, text string) {
	t.Helper()
	const limit = 300
	ids := tokenizer.Tokens(text, limit)
	if len(ids) > limit || slices.ContainsFunc(tokenizer.Wrap(ids), func(id int32) bool { return id < 0 || int(id) >= tokenizer.Size() }) {
		t.Fatalf("the ids are %d, with a size of %d", tokenizer.Wrap(ids), tokenizer.Size())
	}
}

const fuzzText = "The cats  unthinking café ｔ\u0301猫 [SEP] <mask> thinklog aaaab it's"

// FuzzDamagedTable overwrites a part of a good table.
func FuzzDamagedTable(f *testing.F) {
	var tables [][]byte
	for i, folder := range folders(f) {
		tables = append(tables, compile(f, folder))
		for at := 0; at < len(tables[i]); at += 101 {
			f.Add(uint(i), uint(at), []byte{0xFF, 0xFF, 0xFF, 0x7F, 0, 0, 0, 0x80, 1}, fuzzText)
		}
	}
	f.Fuzz(func(t *testing.T, model, at uint, damage []byte, text string) {
		table := slices.Clone(tables[model%uint(len(tables))])
		copy(table[at%uint(len(table)):], damage)
		if tokenizer, err := Open(table); err == nil {
			wantIDsInRange(t, tokenizer, text)
		}
	})
}

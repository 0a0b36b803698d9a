package tokenizer

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// replaced returns a copy of the test model that holds file, with other content in that file.
func replaced(t *testing.T, file, content string) string {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(filepath.Join("testdata", filepath.Dir(file)))); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, filepath.Base(file)), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return folder
}

// edited is like replaced, but changes only the first occurrence of from.
func edited(t *testing.T, file, from, to string) string {
	t.Helper()
	content := read(t, "testdata", file)
	if !strings.Contains(content, from) {
		t.Fatalf("%s lacks %s", file, from)
	}
	return replaced(t, file, strings.Replace(content, from, to, 1))
}

func TestRefusals(t *testing.T) {
	const wordPiece, steps, bpe, unigram = "wordpiece/tokenizer.json", "wordpiece-steps/tokenizer.json", "bpe/tokenizer.json", "unigram/tokenizer.json"
	for _, c := range []struct{ file, from, to, want string }{
		{wordPiece, `{`, `[`, "JSON is not valid"},
		{wordPiece, `{`, `{}{`, "more text follows"},
		{wordPiece, `{`, "\xff", "not UTF-8"},
		{wordPiece, `{`, "version https://git-lfs", "git lfs pull"},
		{wordPiece, `"1.0"`, `"2.0"`, "format version"},
		{wordPiece, `"clean_text"`, `"novel"`, `the field "novel" is not supported`},
		{wordPiece, `"WordPiece"`, `"WordLevel"`, `model: the type "WordLevel"`},
		{wordPiece, `"BertNormalizer"`, `"Nmt"`, `normalizer: the type "Nmt"`},
		{wordPiece, `"BertPreTokenizer"`, `"Whitespace"`, `pre_tokenizer: the type "Whitespace"`},
		{wordPiece, `"BertPreTokenizer"`, `"ByteLevel"`, "before a BPE model"},
		{wordPiece, `"TemplateProcessing"`, `"Novel"`, `post_processor: the type "Novel"`},
		{wordPiece, `"type_id":0`, `"type_id":1`, "type_id other than 0"},
		{wordPiece, `{"Sequence":{"id":"A","type_id":0}},`, ``, "exactly once"},
		{wordPiece, `"ids":[2]`, `"ids":[999]`, "special token 999"},
		{wordPiece, `"single_word":false`, `"single_word":true`, "single_word"},
		{wordPiece, `"unk_token":"[UNK]"`, `"unk_token":"?"`, "not in the vocabulary"},
		{wordPiece, `"[PAD]":0`, `"[PAD]":-1`, "an id that is not between"},
		{wordPiece, `"[PAD]":0`, `"` + strings.Repeat("a", maxPieceBytes+1) + `":0`, "longer than"},
		{steps, `{"String":"'"}`, `{"Regex":"a+"}`, "regular expression"},
		{steps, `{"String":"'"}`, `{"String":""}`, "empty pattern"},
		{steps, `"content":"."`, `"content":"........."`, "times as long"},
		{steps, `"Lowercase"`, `"NFKD"`, "a second NFKD"},
		{steps, `"normalizers":[`, `"normalizers":[` + strings.Repeat("null,", maxSteps), "Sequence of more than"},
		{bpe, `"dropout":null`, `"dropout":0.1`, "dropout"},
		{bpe, `"continuing_subword_prefix":null`, `"continuing_subword_prefix":"##"`, "continuing_subword_prefix"},
		{bpe, `"end_of_word_suffix":null`, `"end_of_word_suffix":"</w>"`, "end_of_word_suffix"},
		{bpe, `"byte_fallback":false`, `"byte_fallback":true`, "byte_fallback"},
		{bpe, `"ignore_merges":false`, `"ignore_merges":true`, "ignore_merges"},
		{bpe, `"merges":[`, `"merges":[["a"],`, "not a pair"},
		{bpe, `"merges":[`, `"merges":["a absent",`, "merge 1"},
		{unigram, `"byte_fallback":false`, `"byte_fallback":true`, "byte_fallback"},
		{unigram, `"unk_id":3`, `"unk_id":null`, "without an unk_id"},
		{unigram, `"unk_id":3`, `"unk_id":999`, "unk_id 999"},
		{unigram, `["<s>",0.0]`, `["<s>"]`, "not a token and a score"},
		{unigram, `"always"`, `"first"`, "prepend_scheme"},
		{unigram, `"replacement":"▁"`, `"replacement":""`, "one character"},
		{unigram, `"precompiled_charsmap":"`, `"precompiled_charsmap":"////`, "charsmap is damaged"},
		{"vocab-txt/vocab.txt", "[UNK]", "other", "not in the vocabulary"},
		{"vocab-txt/tokenizer_config.json", "Bert", "BertJapanese", "tokenizer_class"},
		{"vocab-txt/tokenizer_config.json", "{", `{"never_split":["a"],`, "never_split"},
		{"vocab-txt/added_tokens.json", "{", "[", "added_tokens.json is not valid"},
		{"vocab-json/merges.txt", "\n", "\nalone\n", "not a pair"},
	} {
		if _, err := Compile(edited(t, c.file, c.from, c.to)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %.40s: the error is %v, want one with %q", c.file, c.to, err, c.want)
		}
	}
}

func TestOtherSpellingsGiveTheSameIDs(t *testing.T) {
	for _, c := range []struct{ file, pattern, to string }{
		{"wordpiece/tokenizer.json", `"type":"WordPiece",`, ""},
		{"wordpiece/tokenizer.json", `^`, "\uFEFF"},
		{"bpe/tokenizer.json", `"type":"BPE",`, ""},
		{"bpe/tokenizer.json", `\["([^"]+)","([^"]+)"\]`, `"$1 $2"`},
		{"unigram/tokenizer.json", `"type":"Unigram",`, ""},
		{"unigram/tokenizer.json", `"prepend_scheme":"always","split":true`, `"add_prefix_space":true,"str_rep":"▁"`},
		{"vocab-txt/vocab.txt", `\n`, "\r\n"},
		{"vocab-json/merges.txt", `\n`, "\r\n"},
	} {
		original := read(t, "testdata", c.file)
		content := regexp.MustCompile(c.pattern).ReplaceAllString(original, c.to)
		if content == original {
			t.Fatalf("%s lacks %s", c.file, c.pattern)
		}
		folder := replaced(t, c.file, content)
		wantReferenceIDs(t, open(t, folder), folder)
	}
}

func TestCompileIsDeterministic(t *testing.T) {
	for _, folder := range folders(t) {
		if first, second := compile(t, folder), compile(t, folder); !bytes.Equal(first, second) {
			t.Errorf("%s gives two tables", folder)
		}
	}
}

func TestFiles(t *testing.T) {
	for present, want := range map[string]string{
		"tokenizer.json vocab.txt tokenizer_config.json": "tokenizer.json",
		"vocab.txt vocab.json tokenizer_config.json":     "vocab.txt tokenizer_config.json",
		"vocab.json merges.txt added_tokens.json":        "vocab.json merges.txt added_tokens.json",
		"vocab.json sentencepiece.bpe.model":             "",
	} {
		names, err := Files(func(name string) ([]byte, error) {
			if !slices.Contains(strings.Fields(present), name) {
				return nil, fs.ErrNotExist
			}
			return nil, nil
		})
		if strings.Join(names, " ") != want || (err != nil) != (want == "") {
			t.Errorf("of %s, got %q (%v), want %q", present, names, err, want)
		}
	}
	if _, err := Files(func(string) ([]byte, error) { return nil, fs.ErrPermission }); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("the error for a file that cannot be read is %v", err)
	}
}

// FuzzCompile replaces one file of a good model. Whatever compiles must open and work.
func FuzzCompile(f *testing.F) {
	var files []string
	for _, folder := range folders(f) {
		names, err := Files(func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(folder, name)) })
		if err != nil {
			f.Fatal(err)
		}
		for _, name := range names {
			f.Add(uint(len(files)), read(f, folder, name))
			files = append(files, filepath.Join(filepath.Base(folder), name))
		}
	}
	f.Fuzz(func(t *testing.T, file uint, content string) {
		table, err := Compile(replaced(t, files[file%uint(len(files))], content))
		if err != nil {
			return
		}
		tokenizer, err := Open(table)
		if err != nil {
			t.Fatal(err)
		}
		wantIDsInRange(t, tokenizer, fuzzText)
	})
}

package tokenizer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// These limits bound the memory that a model's files can make Compile use, and the time that
// Tokens spends on one character. The largest vocabularies in use have half a million pieces.
const (
	maxFileBytes       = 64 << 20
	maxFileItems       = 3 << 20 // of lines in a text file, and of commas in JSON
	maxIDs             = 1 << 20
	maxVocabularyBytes = 8 << 20
	maxPieceBytes      = 1024
	maxSteps           = 16
)

// The files of a model folder.
const (
	tokenizerFile   = "tokenizer.json"
	wordPieceFile   = "vocab.txt"
	bpeFile         = "vocab.json"
	mergesFile      = "merges.txt"
	configFile      = "tokenizer_config.json"
	addedTokensFile = "added_tokens.json"
)

// Files returns the names of the files in a Hugging Face model folder that [Compile] needs, and reads each of them.
// For a file that is missing, read must return an error that wraps [fs.ErrNotExist].
func Files(read func(name string) ([]byte, error)) ([]string, error) {
	names, _, err := readFiles(read)
	return names, err
}

func readFiles(read func(name string) ([]byte, error)) (names []string, contents map[string][]byte, err error) {
	contents = map[string][]byte{}
	exists := func(name string) bool {
		if err != nil {
			return false
		}
		data, readErr := read(name)
		if readErr == nil {
			names, contents[name] = append(names, name), data
		} else if !errors.Is(readErr, fs.ErrNotExist) {
			err = readErr
		}
		return readErr == nil
	}
	switch {
	case exists(tokenizerFile):
	case exists(wordPieceFile), exists(bpeFile) && exists(mergesFile):
		exists(configFile)
		exists(addedTokensFile)
	case err == nil:
		err = errors.New("the model has no tokenizer.json, vocab.txt, or vocab.json with merges.txt; " +
			"a SentencePiece .model file alone is not supported, so choose a model that has a tokenizer.json")
	}
	if err != nil {
		return nil, nil, err
	}
	return names, contents, nil
}

// Compile converts the tokenizer files in folder into a table for [Open]. The same files always give the same bytes.
// Anything in them that would change the ids and is not implemented is an error.
// Their truncation and padding are not applied: the caller of [Tokenizer.Tokens] sets the length.
func Compile(folder string) ([]byte, error) {
	names, contents, err := readFiles(func(name string) ([]byte, error) { return readText(filepath.Join(folder, name)) })
	if err != nil {
		return nil, fmt.Errorf("read the tokenizer: %w", err)
	}
	var b builder
	if names[0] == tokenizerFile {
		err = b.readTokenizerFile(contents[tokenizerFile])
	} else {
		err = b.readVocabularyFiles(contents)
	}
	if err == nil {
		err = b.settings.check()
	}
	if err != nil {
		return nil, fmt.Errorf("read the tokenizer from %s: %w", strings.Join(names, ", "), err)
	}
	return encodeTable(b.settings, b.sections)
}

// ReadFile returns a model's file of settings or vocabulary. It refuses a pipe or a device, which could block.
func ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileBytes) {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MB", path, maxFileBytes>>20)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxFileBytes))
}

// readText returns a UTF-8 file without its byte order mark.
func readText(name string) ([]byte, error) {
	data, err := ReadFile(name)
	switch {
	case err != nil:
		return nil, err
	case !utf8.Valid(data):
		return nil, fmt.Errorf("%s is not UTF-8 text: download it again", name)
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return nil, fmt.Errorf("%s is only a Git LFS pointer: run `git lfs pull` in its folder", name)
	}
	separator := []byte{'\n'}
	if filepath.Ext(name) == ".json" {
		separator = []byte{','}
	}
	if bytes.Count(data, separator) > maxFileItems {
		return nil, fmt.Errorf("%s has more than %d entries", name, maxFileItems)
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF")), nil
}

// builder collects the contents of a table.
type builder struct {
	settings   settings
	sections   sections
	vocabulary map[string]int32
}

func (b *builder) setVocabulary(vocabulary map[string]int32) error {
	if len(vocabulary) == 0 {
		return errors.New("the vocabulary is empty")
	}
	for _, id := range vocabulary {
		if id < 0 || id >= maxIDs {
			return fmt.Errorf("the vocabulary has an id that is not between 0 and %d", maxIDs-1)
		}
		b.settings.Size = max(b.settings.Size, id+1)
	}
	b.vocabulary = vocabulary
	return nil
}

func (b *builder) idOf(token string) (int32, error) {
	id, ok := b.vocabulary[token]
	if !ok {
		return none, fmt.Errorf("the token %.40q is not in the vocabulary", token)
	}
	return id, nil
}

// setSteps stores how a text is normalized and split. It needs the model.
func (b *builder) setSteps(normalizers []normalizer, splitters []splitter) error {
	s := &b.settings
	s.Normalizers, s.Splitters = normalizers, splitters
	// A replacement can join words or turn a word's last letter into a space.
	movesSpaces := slices.ContainsFunc(normalizers, func(n normalizer) bool {
		return n.Kind == replaceSpaceRuns && n.New != " " && (n.New == "" || len(splitters) != 1 || n.New != splitters[0].Space) ||
			n.Kind == replace && strings.ContainsFunc(n.Old, func(r rune) bool { return classOf(r) != other })
	})
	s.WordsEndAtSpaces = len(splitters) > 0 && !splitters[0].Whole && !movesSpaces
	return s.check()
}

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%s is not supported", fmt.Sprintf(format, args...))
}

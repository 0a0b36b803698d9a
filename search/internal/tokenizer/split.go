package tokenizer

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

// splitter is one step in dividing a normalized text into words.
type splitter struct {
	Kind splitterKind
	// Space is what stands for a space at the start of a word, for metaspace and byteLevel.
	Space string `json:",omitempty"`
	// Prefix says that a text which does not start with Space is given one.
	Prefix bool `json:",omitempty"`
	// Whole says that the text is prepared but stays one word.
	Whole bool `json:",omitempty"`
}

// splitterKind's values are the pre_tokenizer types of tokenizer.json.
type splitterKind string

const (
	bertWords       splitterKind = "BertPreTokenizer"
	whitespaceSplit splitterKind = "WhitespaceSplit"
	metaspace       splitterKind = "Metaspace"
	byteLevel       splitterKind = "ByteLevel"
)

// checkSplitters requires that byteLevel and BPE go together: the table holds
// a BPE vocabulary by its bytes, not by the characters that stand for them in the files.
func checkSplitters(steps []splitter, a algorithm) error {
	if len(steps) > maxSteps {
		return unsupported("a pre_tokenizer of more than %d steps", maxSteps)
	}
	for i, step := range steps {
		if step.Kind == byteLevel && (a != bpe || i != len(steps)-1) {
			return unsupported("a ByteLevel pre_tokenizer that is not the last step before a BPE model")
		}
		if step.Kind == metaspace && utf8.RuneCountInString(step.Space) != 1 {
			return errors.New("the replacement of a Metaspace pre_tokenizer must be one character")
		}
	}
	if a == bpe && (len(steps) == 0 || steps[len(steps)-1].Kind != byteLevel) {
		return unsupported("a BPE model without a ByteLevel pre_tokenizer")
	}
	return nil
}

// prepare returns text as it is to be cut.
func (s *splitter) prepare(text string) string {
	if s.Kind == metaspace {
		text = strings.ReplaceAll(text, " ", s.Space)
	}
	if s.Prefix && !strings.HasPrefix(text, s.Space) {
		text = s.Space + text
	}
	return text
}

// cut returns the first word of a text that is not empty, and what follows the word.
// The word is empty if the text has only white space that the splitter drops.
func (s *splitter) cut(text string) (word, rest string) {
	end := len(text)
	switch {
	case s.Whole:
	case s.Kind == byteLevel:
		end = byteLevelWordEnd(text)
	case s.Kind == metaspace:
		if i := strings.Index(text[1:], s.Space); i >= 0 {
			end = 1 + i
		}
	default:
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
		end = s.spacelessWordEnd(text)
	}
	return text[:end], text[end:]
}

// spacelessWordEnd returns the length of the first word for the splitters that drop white space.
func (s *splitter) spacelessWordEnd(text string) int {
	if s.Kind == whitespaceSplit {
		return runEnd(text, func(r rune) bool { return !unicode.IsSpace(r) })
	}
	if first, size := utf8.DecodeRuneInString(text); isPunctuation(first) {
		return size
	}
	return runEnd(text, func(r rune) bool { return !unicode.IsSpace(r) && !isPunctuation(r) })
}

// byteLevelWordEnd returns the length of the first word by GPT-2's rule. A word is the ending of an English
// contraction, or a run of one class of characters. A run that is not white space takes one space before it.
func byteLevelWordEnd(text string) int {
	if text[0] == '\'' {
		for _, ending := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
			if strings.HasPrefix(text, ending) {
				return len(ending)
			}
		}
	}
	start := 0
	if len(text) > 1 && text[0] == ' ' {
		start = 1
	}
	first, _ := utf8.DecodeRuneInString(text[start:])
	kind := classOf(first)
	end := start + runEnd(text[start:], func(r rune) bool { return classOf(r) == kind })
	if kind == space && end < len(text) {
		// The last character of white space is left for the next word, unless it is the only one.
		if _, size := utf8.DecodeLastRuneInString(text[:end]); size < end {
			end -= size
		}
	}
	return end
}

// runEnd returns the length of the longest start of text whose characters all belong.
func runEnd(text string, belongs func(rune) bool) int {
	for i, r := range text {
		if !belongs(r) {
			return i
		}
	}
	return len(text)
}

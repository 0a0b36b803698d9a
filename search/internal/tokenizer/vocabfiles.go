package tokenizer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// config is what tokenizer_config.json says about ids, for a model without a tokenizer.json.
type config struct {
	Class        string   `json:"tokenizer_class"`
	Lowercase    bool     `json:"do_lower_case"`
	StripAccents *bool    `json:"strip_accents"`
	Chinese      bool     `json:"tokenize_chinese_chars"`
	SplitWords   bool     `json:"do_basic_tokenize"`
	NeverSplit   []string `json:"never_split"`
	Prefix       bool     `json:"add_prefix_space"`

	Start      configToken           `json:"cls_token"`
	End        configToken           `json:"sep_token"`
	Unknown    configToken           `json:"unk_token"`
	Padding    configToken           `json:"pad_token"`
	Mask       configToken           `json:"mask_token"`
	Additional []configToken         `json:"additional_special_tokens"`
	Added      map[int32]configToken `json:"added_tokens_decoder"`
}

// configToken is an added token that may be written as its content alone.
type configToken addedToken

// UnmarshalJSON reads a string or an object. A string keeps the flags that t has by default.
func (t *configToken) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Content)
	}
	return json.Unmarshal(data, (*addedToken)(t))
}

// readVocabularyFiles reads a BERT tokenizer from vocab.txt, or a RoBERTa one from vocab.json and merges.txt.
func (b *builder) readVocabularyFiles(files map[string][]byte) error {
	c := config{Lowercase: true, Chinese: true, SplitWords: true}
	read, classes := b.readBERT, []string{"", "Bert", "DistilBert", "Electra"}
	c.Start.Content, c.End.Content, c.Unknown.Content, c.Padding.Content, c.Mask.Content = "[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]"
	if _, isBERT := files[wordPieceFile]; !isBERT {
		read, classes = b.readRoBERTa, []string{"", "Roberta"}
		c.Start.Content, c.End.Content, c.Unknown.Content, c.Padding.Content, c.Mask.Content = "<s>", "</s>", "<unk>", "<pad>", "<mask>"
		c.Mask.LeftStrip = true
	}
	var added map[string]int32
	err := cmp.Or(decodeIfPresent(files, configFile, &c), decodeIfPresent(files, addedTokensFile, &added))
	if err != nil {
		return err
	}
	if !slices.Contains(classes, strings.TrimSuffix(strings.TrimSuffix(c.Class, "Fast"), "Tokenizer")) {
		return unsupported("the tokenizer_class %.40q without a tokenizer.json", c.Class)
	}
	if err = read(files, c); err != nil {
		return err
	}
	if err = b.setAdded(c.addedTokens(added)); err != nil {
		return err
	}
	// The added tokens include these two, so only an empty one can be missing.
	start, startErr := b.idOf(c.Start.Content)
	end, endErr := b.idOf(c.End.Content)
	b.settings.Before, b.settings.After = []int32{start}, []int32{end}
	return cmp.Or(startErr, endErr)
}

func decodeIfPresent(files map[string][]byte, name string, v any) error {
	if data, ok := files[name]; ok {
		if err := json.Unmarshal(data, v); err != nil {
			return fmt.Errorf("%s is not valid: %w", name, err)
		}
	}
	return nil
}

// addedTokens returns the tokens that have ids, in order of id, and then the remaining special tokens.
// Older models have their ids in added_tokens.json, which is passed as older.
func (c config) addedTokens(older map[string]int32) []addedToken {
	special := append([]configToken{c.Unknown, c.End, c.Padding, c.Start, c.Mask}, c.Additional...)
	var tokens []addedToken
	for _, id := range slices.Sorted(maps.Keys(c.Added)) {
		tokens = append(tokens, addedToken(c.Added[id]))
	}
	if len(tokens) == 0 {
		isSpecial := map[string]bool{}
		for _, token := range special {
			isSpecial[token.Content] = true
		}
		for content, id := range older {
			tokens = append(tokens, addedToken{ID: id, Content: content, Normalized: !isSpecial[content]})
		}
		slices.SortFunc(tokens, func(x, y addedToken) int {
			return cmp.Or(cmp.Compare(x.ID, y.ID), cmp.Compare(x.Content, y.Content))
		})
	}
	for _, token := range special {
		tokens = append(tokens, addedToken(token))
	}
	return tokens
}

func (b *builder) readBERT(files map[string][]byte, c config) error {
	if !c.SplitWords || len(c.NeverSplit) > 0 {
		return unsupported("a tokenizer with never_split or without do_basic_tokenize")
	}
	model := defaultWordPiece()
	model.Unknown, model.Vocabulary = c.Unknown.Content, map[string]int32{}
	id := int32(0)
	for line := range strings.Lines(string(files[wordPieceFile])) {
		model.Vocabulary[strings.TrimRightFunc(line, unicode.IsSpace)] = id
		id++
	}
	if err := b.setWordPiece(model); err != nil {
		return err
	}
	options := bertNormalizer{Clean: true, Chinese: c.Chinese, StripAccents: c.StripAccents, Lowercase: c.Lowercase}
	return b.setSteps(options.steps(), []splitter{{Kind: bertWords}})
}

func (b *builder) readRoBERTa(files map[string][]byte, c config) error {
	var model bpeModel
	if err := decodeIfPresent(files, bpeFile, &model.Vocabulary); err != nil {
		return err
	}
	for line := range strings.Lines(string(files[mergesFile])) {
		line = strings.TrimRight(line, "\r\n")
		if line == "" || strings.HasPrefix(line, "#version") {
			continue
		}
		pair, err := parsePiecePair(line)
		if err != nil {
			return err
		}
		model.Merges = append(model.Merges, pair)
	}
	if err := b.setBPE(model); err != nil {
		return err
	}
	return b.setSteps(nil, []splitter{{Kind: byteLevel, Space: " ", Prefix: c.Prefix}})
}

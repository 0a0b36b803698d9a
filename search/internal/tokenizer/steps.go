package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
)

// bertNormalizer is the options of BERT's normalizer.
type bertNormalizer struct {
	typed
	Clean        bool  `json:"clean_text"`
	Chinese      bool  `json:"handle_chinese_chars"`
	StripAccents *bool `json:"strip_accents"` // follows Lowercase if nil
	Lowercase    bool  `json:"lowercase"`
}

func (n bertNormalizer) steps() []normalizer {
	var steps []normalizer
	if n.Clean {
		steps = append(steps, normalizer{Kind: clean})
	}
	if n.Chinese {
		steps = append(steps, normalizer{Kind: spaceIdeographs})
	}
	if n.StripAccents == nil && n.Lowercase || n.StripAccents != nil && *n.StripAccents {
		steps = append(steps, normalizer{Kind: removeAccents})
	}
	if n.Lowercase {
		steps = append(steps, normalizer{Kind: lowercase})
	}
	return steps
}

// readNormalizer reads one normalizer of a tokenizer.json.
func (b *builder) readNormalizer(kind string, raw json.RawMessage) ([]normalizer, error) {
	switch kind := normalizerKind(kind); kind {
	case nfc, nfd, nfkc, nfkd, lowercase, removeMarks:
		return []normalizer{{Kind: kind}}, decodeStrictly(raw, new(typed))
	case "BertNormalizer":
		options := bertNormalizer{Clean: true, Chinese: true, Lowercase: true}
		err := decodeStrictly(raw, &options)
		return options.steps(), err
	case "Strip":
		return readStrip(raw)
	case replace:
		return readReplace(raw)
	case precompiled:
		var options struct {
			typed
			Charsmap charsmap `json:"precompiled_charsmap"`
		}
		if err := decodeStrictly(raw, &options); err != nil {
			return nil, err
		}
		b.sections[charsmapSection] = options.Charsmap
		return []normalizer{{Kind: kind}}, options.Charsmap.check()
	default:
		return nil, unsupported("the type %.40q", kind)
	}
}

func readStrip(raw json.RawMessage) (steps []normalizer, err error) {
	var options struct {
		typed
		Left  bool `json:"strip_left"`
		Right bool `json:"strip_right"`
	}
	err = decodeStrictly(raw, &options)
	if options.Left {
		steps = append(steps, normalizer{Kind: trimLeft})
	}
	if options.Right {
		steps = append(steps, normalizer{Kind: trimRight})
	}
	return steps, err
}

// readReplace accepts only the one regular expression that SentencePiece models use.
// Others can mean something else to Go's regexp package than they do to the reference.
func readReplace(raw json.RawMessage) ([]normalizer, error) {
	var options struct {
		typed
		Pattern struct{ String, Regex string } `json:"pattern"`
		Content string                         `json:"content"`
	}
	if err := decodeStrictly(raw, &options); err != nil {
		return nil, err
	}
	switch options.Pattern.Regex {
	case "":
		return []normalizer{{Kind: replace, Old: options.Pattern.String, New: options.Content}}, nil
	case " {2,}":
		return []normalizer{{Kind: replaceSpaceRuns, Old: "  ", New: options.Content}}, nil
	}
	return nil, unsupported("Replace with the regular expression %.40q", options.Pattern.Regex)
}

// byteLevelOptions is the options of ByteLevel, which can be a pre_tokenizer or a post_processor.
type byteLevelOptions struct {
	typed
	Prefix      bool `json:"add_prefix_space"`
	Split       bool `json:"use_regex"`
	TrimOffsets bool `json:"trim_offsets"` // has no bearing on ids
}

// readSplitter reads one pre_tokenizer of a tokenizer.json.
func readSplitter(kind string, raw json.RawMessage) ([]splitter, error) {
	switch kind := splitterKind(kind); kind {
	case bertWords, whitespaceSplit:
		return []splitter{{Kind: kind}}, decodeStrictly(raw, new(typed))
	case byteLevel:
		options := byteLevelOptions{Prefix: true, Split: true}
		err := decodeStrictly(raw, &options)
		return []splitter{{Kind: kind, Space: " ", Prefix: options.Prefix, Whole: !options.Split}}, err
	case metaspace:
		return readMetaspace(raw)
	default:
		return nil, unsupported("the type %.40q", kind)
	}
}

func readMetaspace(raw json.RawMessage) ([]splitter, error) {
	options := struct {
		typed
		Space    string `json:"replacement"`
		Scheme   string `json:"prepend_scheme"`
		Split    bool   `json:"split"`
		Prefix   bool   `json:"add_prefix_space"` // older files have this in place of the scheme
		OldSpace string `json:"str_rep"`          // and repeat the replacement here
	}{Scheme: "always", Split: true, Prefix: true}
	if err := decodeStrictly(raw, &options); err != nil {
		return nil, err
	}
	if options.Scheme != "always" && options.Scheme != "never" {
		return nil, unsupported("Metaspace with the prepend_scheme %.20q", options.Scheme)
	}
	prefix := options.Prefix && options.Scheme == "always"
	return []splitter{{Kind: metaspace, Space: options.Space, Prefix: prefix, Whole: !options.Split}}, nil
}

// wrapper is the special tokens around a text.
type wrapper struct{ before, after []int32 }

// readWrapper reads one post_processor of a tokenizer.json.
func readWrapper(kind string, raw json.RawMessage) ([]wrapper, error) {
	switch kind {
	case "ByteLevel":
		return nil, decodeStrictly(raw, new(byteLevelOptions))
	case "BertProcessing", "RobertaProcessing":
		before, after := int32(none), int32(none)
		options := struct {
			byteLevelOptions
			Before [2]any `json:"cls"` // each is a token and its id
			After  [2]any `json:"sep"`
		}{Before: [2]any{new(string), &before}, After: [2]any{new(string), &after}}
		err := decodeStrictly(raw, &options)
		return []wrapper{{[]int32{before}, []int32{after}}}, err
	case "TemplateProcessing":
		return readTemplate(raw)
	}
	return nil, unsupported("the type %.40q", kind)
}

func readTemplate(raw json.RawMessage) ([]wrapper, error) {
	type item struct {
		Name    string `json:"id"`
		Segment int    `json:"type_id"`
	}
	var options struct {
		typed
		Single  []struct{ SpecialToken, Sequence *item } `json:"single"`
		Pair    json.RawMessage                          `json:"pair"` // texts are never encoded in pairs
		Special map[string]struct {
			Name   string   `json:"id"`
			IDs    []int32  `json:"ids"`
			Tokens []string `json:"tokens"`
		} `json:"special_tokens"`
	}
	if err := decodeStrictly(raw, &options); err != nil {
		return nil, err
	}
	var w wrapper
	side, texts := &w.before, 0
	for _, part := range options.Single {
		token, text := part.SpecialToken, part.Sequence
		switch {
		case (token == nil) == (text == nil):
			return nil, errors.New("each part of a template must be a SpecialToken or a Sequence")
		case token != nil && token.Segment != 0, text != nil && text.Segment != 0:
			return nil, unsupported("a template for one text with a type_id other than 0")
		case text != nil:
			side, texts = &w.after, texts+1
		default:
			special, ok := options.Special[token.Name]
			if !ok {
				return nil, fmt.Errorf("the template's token %.40q is not among its special_tokens", token.Name)
			}
			*side = append(*side, special.IDs...)
			if len(*side) > maxSteps {
				return nil, unsupported("a template with more than %d special tokens on one side", maxSteps)
			}
		}
	}
	if texts != 1 {
		return nil, unsupported("a template that does not have the text exactly once")
	}
	return []wrapper{w}, nil
}

package tinymodel

import (
	"fmt"
	"slices"
	"strings"
)

// These are the ids of the special tokens. Ids from FirstOrdinary on are words and pieces.
const (
	padID = iota
	unknownID
	CLS
	SEP
	maskID
	FirstOrdinary
)

// token is an entry of the vocabulary.
type token struct {
	text   string
	weight float32 // how much it adds to a text's vector, where a synonym adds 1
	group  int     // the number of its group of synonyms, from 1, or 0
}

// vocabulary returns the tokens in the order of their ids.
func vocabulary(synonyms [][]string) ([]token, error) {
	const symbolWeight, letterWeight, pairWeight = 0.02, 0.05, 0.15
	var tokens []token
	for _, text := range []string{padID: "[PAD]", unknownID: "[UNK]", CLS: "[CLS]", SEP: "[SEP]", maskID: "[MASK]"} {
		tokens = append(tokens, token{text: text, weight: symbolWeight})
	}
	taken := map[string]bool{}
	for i, group := range synonyms {
		for _, word := range group {
			word = strings.ToLower(word)
			if taken[word] {
				return nil, fmt.Errorf("the synonym %q is listed twice", word)
			}
			taken[word] = true
			tokens = append(tokens, token{text: word, weight: 1, group: i + 1})
		}
	}
	for _, symbol := range "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~" {
		tokens = append(tokens, token{text: string(symbol), weight: symbolWeight})
	}
	addPiece := func(text string, weight float32) {
		if !taken[text] {
			tokens = append(tokens, token{text: text, weight: weight})
		}
		tokens = append(tokens, token{text: "##" + text, weight: weight})
	}
	const letters = "abcdefghijklmnopqrstuvwxyz"
	for _, c := range letters + "0123456789" {
		addPiece(string(c), letterWeight)
	}
	for _, first := range letters {
		for _, second := range letters {
			addPiece(string(first)+string(second), pairWeight)
		}
	}
	return tokens, nil
}

// tokenizer returns the content of tokenizer.json.
func tokenizer(tokens []token) object {
	ids := map[string]int{}
	for id, t := range tokens {
		ids[t.text] = id
	}
	var added []object
	for id, t := range tokens[:FirstOrdinary] {
		added = append(added, object{
			"id": id, "content": t.text, "special": true,
			"single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
		})
	}
	item := func(kind, id string, typeID int) object { return object{kind: object{"id": id, "type_id": typeID}} }
	single := []object{item("SpecialToken", "[CLS]", 0), item("Sequence", "A", 0), item("SpecialToken", "[SEP]", 0)}
	special := func(text string) object { return object{"id": text, "ids": []int{ids[text]}, "tokens": []string{text}} }
	return object{
		"version": "1.0", "truncation": nil, "padding": nil, "added_tokens": added,
		"normalizer": object{
			"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true,
			"strip_accents": nil, "lowercase": true,
		},
		"pre_tokenizer": object{"type": "BertPreTokenizer"},
		"post_processor": object{
			"type": "TemplateProcessing", "single": single,
			"pair":           slices.Concat(single, []object{item("Sequence", "B", 1), item("SpecialToken", "[SEP]", 1)}),
			"special_tokens": object{"[CLS]": special("[CLS]"), "[SEP]": special("[SEP]")},
		},
		"decoder": object{"type": "WordPiece", "prefix": "##", "cleanup": true},
		"model": object{
			"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
			"max_input_chars_per_word": 100, "vocab": ids,
		},
	}
}

// Package tinymodel writes a small sentence-transformers model for tests that run offline.
//
// The model is not trained, but it ranks like a crude real one: a text's vector is close to the
// sum of its tokens' embeddings. Synonyms have nearly the same embedding, and the pieces of all
// other words count for little.
package tinymodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// Options describes a model. The same options give the same files on every architecture.
type Options struct {
	Seed uint64
	// Synonyms lists groups of words that mean the same. Each must be one word to BERT's
	// tokenizer, so it has no spaces, punctuation or accents, and it may be in only one group.
	Synonyms [][]string

	// The other options are for tests of the encoder.

	ModelType string // "bert" by default; "roberta" and "xlm-roberta" skip two positions
	Pooling   string // "mean" by default, or "cls" or "max"
	DType     string // "F32" by default, or "F16" or "BF16"
	Prefix    string // of every tensor's name, such as "bert."
	GammaBeta bool   // whether layer norms have the names gamma and beta, not weight and bias
	Hidden    int    // 128 by default
	Heads     int    // 4 by default
	// Scrambled gives every weight and bias a strong effect on the result, which then means nothing.
	Scrambled bool
}

const (
	// Layers is the number of transformer layers.
	Layers = 2
	// MaxTokens is the length of the longest input.
	MaxTokens = 512
)

type object = map[string]any

func (o Options) withDefaults() Options {
	o.ModelType, o.Pooling, o.DType = cmp.Or(o.ModelType, "bert"), cmp.Or(o.Pooling, "mean"), cmp.Or(o.DType, "F32")
	o.Hidden, o.Heads = cmp.Or(o.Hidden, 128), cmp.Or(o.Heads, 4)
	return o
}

func (o Options) intermediate() int { return 2 * o.Hidden }

// positions returns the length of the position table and the id of the padding token.
func (o Options) positions() (length, padding int) {
	if o.ModelType == "bert" {
		return MaxTokens, 0
	}
	return MaxTokens + 2, 1
}

// Write writes the model's files into folder, which it creates if necessary.
func Write(folder string, o Options) error {
	o = o.withDefaults()
	tokens, err := vocabulary(o.Synonyms)
	if err != nil {
		return err
	}
	weights, err := safetensors(tensors(o, tokens), o)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(folder, "1_Pooling"), 0o700); err != nil {
		return err
	}
	for name, content := range settings(o, tokens) {
		text, err := json.Marshal(content)
		if err != nil {
			return fmt.Errorf("encode %s: %w", name, err)
		}
		if err := os.WriteFile(filepath.Join(folder, name), text, 0o600); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(folder, "model.safetensors"), weights, 0o600)
}

// settings returns the content of each JSON file by its name.
func settings(o Options, tokens []token) object {
	positions, padding := o.positions()
	return object{
		"config.json": object{
			"model_type": o.ModelType, "hidden_act": "gelu", "position_embedding_type": "absolute",
			"hidden_size": o.Hidden, "intermediate_size": o.intermediate(),
			"num_attention_heads": o.Heads, "num_hidden_layers": Layers, "layer_norm_eps": 1e-12,
			"vocab_size": len(tokens), "type_vocab_size": 2,
			"max_position_embeddings": positions, "pad_token_id": padding,
		},
		"modules.json": []object{
			{"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.models.Transformer"},
			{"idx": 1, "name": "1", "path": "1_Pooling", "type": "sentence_transformers.models.Pooling"},
			{"idx": 2, "name": "2", "path": "2_Normalize", "type": "sentence_transformers.models.Normalize"},
		},
		"1_Pooling/config.json": object{
			"word_embedding_dimension": o.Hidden,
			"pooling_mode_cls_token":   o.Pooling == "cls",
			"pooling_mode_mean_tokens": o.Pooling == "mean",
			"pooling_mode_max_tokens":  o.Pooling == "max",
		},
		"sentence_bert_config.json": object{"max_seq_length": MaxTokens, "do_lower_case": false},
		"tokenizer.json":            tokenizer(tokens),
	}
}

package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
)

// settings is how a model wants its texts prepared.
type settings struct {
	QueryPrompt, DocumentPrompt string // go before a text
	Lowercase                   bool
	MaxTokens                   int // that the model was trained on
}

// readSettings reads the optional files of sentence-transformers.
func readSettings(read func(name string) ([]byte, error)) (settings, error) {
	var declared struct {
		MaxTokens int               `json:"max_seq_length"`
		Lowercase bool              `json:"do_lower_case"`
		Prompts   map[string]string `json:"prompts"`
		Default   string            `json:"default_prompt_name"`
	}
	for _, name := range []string{"sentence_bert_config.json", "config_sentence_transformers.json"} {
		content, err := read(name)
		if err == nil {
			err = json.Unmarshal(content, &declared)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return settings{}, fmt.Errorf("read %s: %w", name, err)
		}
	}
	p := declared.Prompts
	return settings{
		QueryPrompt: cmp.Or(p["query"], p[declared.Default]), DocumentPrompt: cmp.Or(p["document"], p["passage"], p["corpus"], p[declared.Default]),
		Lowercase: declared.Lowercase, MaxTokens: cmp.Or(declared.MaxTokens, math.MaxInt32),
	}, nil
}

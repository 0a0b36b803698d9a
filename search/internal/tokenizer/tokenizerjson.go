package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// tokenizerJSON is the outline of a tokenizer.json.
type tokenizerJSON struct {
	Version       string          `json:"version"`
	Model         json.RawMessage `json:"model"`
	AddedTokens   []addedToken    `json:"added_tokens"`
	Normalizer    json.RawMessage `json:"normalizer"`
	PreTokenizer  json.RawMessage `json:"pre_tokenizer"`
	PostProcessor json.RawMessage `json:"post_processor"`

	// These have no bearing on which ids a text has.
	Truncation json.RawMessage `json:"truncation"`
	Padding    json.RawMessage `json:"padding"`
	Decoder    json.RawMessage `json:"decoder"`
}

// typed is the field that names the type of each part of a tokenizer.json.
type typed struct {
	Type string `json:"type"`
}

func (b *builder) readTokenizerFile(data []byte) error {
	var file tokenizerJSON
	if err := decodeStrictly(data, &file); err != nil {
		return err
	}
	if file.Version != "" && file.Version != "1.0" {
		return unsupported("the format version %.20q", file.Version)
	}
	if err := b.readModel(file.Model); err != nil {
		return fmt.Errorf("model: %w", err)
	}
	normalizers, err := readSteps(file.Normalizer, "normalizers", b.readNormalizer)
	if err != nil {
		return fmt.Errorf("normalizer: %w", err)
	}
	splitters, err := readSteps(file.PreTokenizer, "pretokenizers", readSplitter)
	if err != nil {
		return fmt.Errorf("pre_tokenizer: %w", err)
	}
	if err = b.setSteps(normalizers, splitters); err != nil {
		return err
	}
	wrappers, err := readSteps(file.PostProcessor, "processors", readWrapper)
	if err != nil {
		return fmt.Errorf("post_processor: %w", err)
	}
	if len(wrappers) > 1 {
		return unsupported("a post_processor that adds special tokens twice")
	}
	for _, w := range wrappers {
		b.settings.Before, b.settings.After = w.before, w.after
	}
	return b.setAdded(file.AddedTokens)
}

func (b *builder) readModel(raw json.RawMessage) error {
	if isNull(raw) {
		return errors.New("it is missing")
	}
	// Older files do not name the model's type, so it is told by the fields.
	var outline struct {
		typed
		Merges  json.RawMessage `json:"merges"`
		Unknown json.RawMessage `json:"unk_id"`
	}
	if err := json.Unmarshal(raw, &outline); err != nil {
		return err
	}
	kind := algorithm(outline.Type)
	switch {
	case kind == bpe, kind == "" && outline.Merges != nil:
		return b.readBPE(raw)
	case kind == unigram, kind == "" && outline.Unknown != nil:
		return b.readUnigram(raw)
	case kind == wordPiece, kind == "":
		return b.readWordPiece(raw)
	}
	return unsupported("the type %.40q", outline.Type)
}

// readSteps reads a part that is null, one step, or a Sequence whose parts are in the field named list.
func readSteps[Step any](raw json.RawMessage, list string, read func(kind string, raw json.RawMessage) ([]Step, error)) ([]Step, error) {
	var steps []Step
	pending := []json.RawMessage{raw}
	for seen := 0; len(pending) > 0; seen++ {
		if seen+len(pending) > maxSteps {
			return nil, unsupported("a Sequence of more than %d parts", maxSteps)
		}
		raw, pending = pending[0], pending[1:]
		if isNull(raw) {
			continue
		}
		var part typed
		if err := json.Unmarshal(raw, &part); err != nil {
			return nil, err
		}
		if part.Type == "Sequence" {
			parts, err := readSequence(raw, list)
			if err != nil {
				return nil, err
			}
			pending = append(parts, pending...)
			continue
		}
		more, err := read(part.Type, raw)
		if err != nil {
			return nil, err
		}
		steps = append(steps, more...)
	}
	return steps, nil
}

func readSequence(raw json.RawMessage, list string) (parts []json.RawMessage, err error) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(raw, &fields) != nil || len(fields) != 2 || json.Unmarshal(fields[list], &parts) != nil {
		return nil, fmt.Errorf("a Sequence must have a list of %q and nothing else", list)
	}
	return parts, nil
}

func isNull(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }

// decodeStrictly is json.Unmarshal, except that a field which v lacks is an error.
func decodeStrictly(data []byte, v any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(v); err != nil {
		if name, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
			return unsupported("the field %.40s", name)
		}
		return fmt.Errorf("the JSON is not valid: %w", err)
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return errors.New("the JSON is not valid: more text follows it")
	}
	return nil
}

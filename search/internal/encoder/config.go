package encoder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	configFile  = "config.json"
	modulesFile = "modules.json"
	weightsFile = "model.safetensors"
)

// Files returns the files of a sentence-transformers folder that Convert needs, as slash-separated paths.
// It refuses a model that is not supported, without reading its weights.
// The function read returns a small file, or an error that wraps fs.ErrNotExist if there is none.
func Files(read func(name string) ([]byte, error)) ([]string, error) {
	var names []string
	_, err := readShape(func(name string) ([]byte, error) {
		content, err := read(name)
		if err == nil && !slices.Contains(names, name) {
			names = append(names, name)
		}
		return content, err
	})
	if err != nil {
		return nil, err
	}
	return append(names, weightsFile), nil
}

type readFunc func(name string) ([]byte, error)

func (read readFunc) decode(name string, into any) error {
	content, err := read(name)
	if err == nil {
		err = json.Unmarshal(content, into)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	return nil
}

// config is the part of config.json that affects the result.
type config struct {
	ModelType    string  `json:"model_type"`
	Activation   string  `json:"hidden_act"`
	PositionType string  `json:"position_embedding_type"`
	IsDecoder    bool    `json:"is_decoder"`
	Hidden       int32   `json:"hidden_size"`
	Intermediate int32   `json:"intermediate_size"`
	Heads        int32   `json:"num_attention_heads"`
	Layers       int32   `json:"num_hidden_layers"`
	Vocabulary   int32   `json:"vocab_size"`
	Positions    int32   `json:"max_position_embeddings"`
	PaddingID    int32   `json:"pad_token_id"`
	Epsilon      float32 `json:"layer_norm_eps"`
}

// geluNames lists the names of GELU and of its approximations, which differ from it by less than quantisation does.
var geluNames = []string{"gelu", "gelu_new", "gelu_fast", "gelu_python", "gelu_pytorch_tanh"}

// readShape reads and checks a model's settings.
func readShape(read readFunc) (shape, error) {
	// The type is checked first, since other types give the other settings different forms.
	var kind struct {
		ModelType string `json:"model_type"`
	}
	if err := read.decode(configFile, &kind); err != nil {
		return shape{}, err
	}
	if !slices.Contains([]string{"bert", "roberta", "xlm-roberta"}, kind.ModelType) {
		return shape{}, fmt.Errorf("the model type %.40q is not supported: choose a bert, roberta or xlm-roberta model", kind.ModelType)
	}
	c := config{Activation: "gelu", PositionType: "absolute", Positions: 512, PaddingID: 1, Epsilon: 1e-12}
	if err := read.decode(configFile, &c); err != nil {
		return shape{}, err
	}
	switch {
	case !slices.Contains(geluNames, c.Activation):
		return shape{}, fmt.Errorf("the activation %.40q is not supported: choose a model that uses gelu", c.Activation)
	case c.PositionType != "absolute":
		return shape{}, fmt.Errorf("the position embedding type %.40q is not supported: choose a model with absolute positions", c.PositionType)
	case c.IsDecoder:
		return shape{}, errors.New("a decoder is not supported: choose a model that is an encoder")
	case c.ModelType == "bert":
		c.PaddingID = noPadding
	}
	s := shape{
		Hidden: c.Hidden, Intermediate: c.Intermediate, Heads: c.Heads, Layers: c.Layers,
		Vocabulary: c.Vocabulary, Positions: c.Positions, PaddingID: c.PaddingID, Epsilon: c.Epsilon,
	}
	var err error
	if s.Pooling, err = readModules(read); err != nil {
		return shape{}, err
	}
	if err := s.check(); err != nil {
		return shape{}, fmt.Errorf("the model in %s is not supported: %w", configFile, err)
	}
	return s, nil
}

// readModules checks the steps that follow the transformer, and returns the pooling among them.
func readModules(read readFunc) (pooling, error) {
	var modules []struct{ Path, Type string }
	if err := read.decode(modulesFile, &modules); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	order := []string{"Transformer", "Pooling", "Normalize"}
	for i, m := range modules {
		// The package that holds a class differs between versions of sentence-transformers.
		if i >= len(order) || !strings.HasPrefix(m.Type, "sentence_transformers.") || path.Ext(m.Type) != "."+order[i] {
			return 0, fmt.Errorf("the module %.80q in %s is not supported: choose a model with only Transformer, Pooling and Normalize, in that order", m.Type, modulesFile)
		}
	}
	if len(modules) > 0 && path.Clean(modules[0].Path) != "." {
		return 0, fmt.Errorf("a transformer in the subfolder %.80q is not supported: choose a model that has it at the top", modules[0].Path)
	}
	if len(modules) < 2 {
		return poolMean, nil
	}
	name := path.Join(modules[1].Path, configFile)
	if !fs.ValidPath(name) || strings.ContainsAny(name, `\:`) {
		return 0, fmt.Errorf("the path %.80q in %s is outside the model's folder", modules[1].Path, modulesFile)
	}
	return readPooling(read, name)
}

// poolings maps each supported mode to its pooling. Older versions of sentence-transformers write a flag for
// each mode, and newer ones its name. Dividing by the root of the length gives the same direction as the mean.
var poolings = map[string]pooling{
	"cls": poolFirst, "cls_token": poolFirst,
	"mean": poolMean, "mean_tokens": poolMean, "mean_sqrt_len_tokens": poolMean,
	"max": poolMax, "max_tokens": poolMax,
}

func readPooling(read readFunc, name string) (pooling, error) {
	var settings map[string]any
	if err := read.decode(name, &settings); err != nil {
		return 0, err
	}
	var modes []string
	switch named := settings["pooling_mode"].(type) {
	case nil:
		for _, key := range slices.Sorted(maps.Keys(settings)) {
			if mode, ok := strings.CutPrefix(key, "pooling_mode_"); ok && settings[key] == true {
				modes = append(modes, mode)
			}
		}
	case []any:
		for _, mode := range named {
			modes = append(modes, fmt.Sprint(mode))
		}
	default:
		modes = []string{fmt.Sprint(named)}
	}
	if len(modes) == 0 {
		return poolMean, nil
	}
	mode := strings.Join(modes, " and ")
	p, ok := poolings[mode]
	if !ok {
		return 0, fmt.Errorf("the pooling %.80q in %s is not supported: choose a model with one of cls, mean and max", mode, name)
	}
	return p, nil
}

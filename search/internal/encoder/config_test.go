package encoder

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const poolingFile = "1_Pooling/config.json"

type object = map[string]any

// change replaces a file of a model. A nil content removes the file, and an object is merged into it.
func change(t *testing.T, folder, name string, content any) {
	t.Helper()
	path := filepath.Join(folder, name)
	switch content := content.(type) {
	case nil:
		check(t, os.Remove(path))
	case string:
		check(t, os.WriteFile(path, []byte(content), 0o600))
	case object:
		var settings object
		check(t, readFunc(os.ReadFile).decode(path, &settings))
		maps.Copy(settings, content)
		text, err := json.Marshal(settings)
		check(t, err)
		check(t, os.WriteFile(path, text, 0o600))
	}
}

// modules returns a modules.json. Its arguments are each module's class and then its path.
func modules(classesAndPaths ...string) string {
	var list []object
	for s := classesAndPaths; len(s) > 0; s = s[2:] {
		list = append(list, object{"type": "sentence_transformers.models." + s[0], "path": s[1]})
	}
	text, _ := json.Marshal(list)
	return string(text)
}

func filesOf(t *testing.T, folder string) ([]string, error) {
	return Files(func(name string) ([]byte, error) {
		if name == weightsFile || !fs.ValidPath(name) {
			t.Errorf("Files read %s", name)
		}
		return os.ReadFile(filepath.Join(folder, name))
	})
}

func TestFilesListsWhatConvertNeeds(t *testing.T) {
	folder := writeModel(t, small)
	for _, want := range [][]string{{configFile, modulesFile, poolingFile, weightsFile}, {configFile, weightsFile}} {
		names, err := filesOf(t, folder)
		check(t, err)
		if diff := cmp.Diff(want, names); diff != "" {
			t.Fatal(diff)
		}
		copied := t.TempDir()
		check(t, os.Mkdir(filepath.Join(copied, filepath.Dir(poolingFile)), 0o700))
		for _, name := range names {
			content, err := os.ReadFile(filepath.Join(folder, name))
			check(t, err)
			change(t, copied, name, string(content))
		}
		if !bytes.Equal(convertFolder(t, copied), convertFolder(t, folder)) {
			t.Errorf("%v alone give other weights", names)
		}
		check(t, os.RemoveAll(filepath.Join(folder, modulesFile)))
	}
}

func TestPoolingIsRead(t *testing.T) {
	for _, c := range []struct {
		file    string
		content any
		want    pooling
	}{
		{poolingFile, `{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}`, poolFirst},
		{poolingFile, `{"pooling_mode_mean_sqrt_len_tokens": true}`, poolMean},
		{poolingFile, `{"pooling_mode": "cls"}`, poolFirst},
		{poolingFile, `{"pooling_mode": ["max"]}`, poolMax},
		{poolingFile, `{}`, poolMean},
		{modulesFile, modules("Transformer", "", "Pooling", "1_Pooling"), poolMax},
		{modulesFile, modules("Transformer", ""), poolMean},
		{modulesFile, nil, poolMean},
	} {
		o := small
		o.Pooling = "max"
		folder := writeModel(t, o)
		change(t, folder, c.file, c.content)
		if got := openFolder(t, folder).weights.Pooling; got != c.want {
			t.Errorf("%s with %v gives the pooling %d, want %d", c.file, c.content, got, c.want)
		}
	}
}

func TestUnsupportedSettingsAreRefused(t *testing.T) {
	for _, c := range []struct {
		file    string
		content any
		want    string
	}{
		{configFile, nil, "read config.json"},
		{configFile, `{"model_type": "be`, "read config.json"},
		{configFile, `{}`, `model type ""`},
		{configFile, object{"model_type": "mpnet"}, `model type "mpnet"`},
		{configFile, object{"model_type": "modernbert", "hidden_act": object{}}, `model type "modernbert"`},
		{configFile, object{"hidden_act": "relu"}, `activation "relu"`},
		{configFile, object{"position_embedding_type": "relative_key"}, `"relative_key"`},
		{configFile, object{"is_decoder": true}, "decoder"},
		{configFile, object{"hidden_size": 1 << 20}, "hidden size"},
		{configFile, object{"hidden_size": 1e12}, "read config.json"},
		{configFile, object{"hidden_size": 28}, "multiple of 8"},
		{configFile, object{"num_attention_heads": 5}, "5 attention heads"},
		{configFile, object{"num_attention_heads": 0}, "number of attention heads"},
		{configFile, object{"num_hidden_layers": -1}, "number of layers"},
		{configFile, object{"layer_norm_eps": -1}, "epsilon"},
		{configFile, object{"model_type": "roberta", "pad_token_id": 511}, "padding token"},
		{modulesFile, `{}`, "read modules.json"},
		{modulesFile, modules("StaticEmbedding", ""), "StaticEmbedding"},
		{modulesFile, `[{"type": "custom.Transformer"}]`, "custom.Transformer"},
		{modulesFile, modules("Transformer", "", "Normalize", ""), "in that order"},
		{modulesFile, modules("Transformer", "", "Pooling", "1_Pooling", "Dense", "2_Dense"), "Dense"},
		{modulesFile, modules("Transformer", "", "Pooling", "1_Pooling", "Normalize", "", "Dense", ""), "Dense"},
		{modulesFile, modules("Transformer", "0_BERT"), "subfolder"},
		{modulesFile, modules("Transformer", "", "Pooling", "../other"), "outside"},
		{modulesFile, modules("Transformer", "", "Pooling", "/other"), "outside"},
		{modulesFile, modules("Transformer", "", "Pooling", `..\up`), "outside"},
		{poolingFile, nil, "read 1_Pooling/config.json"},
		{poolingFile, `{"pooling_mode_lasttoken": true}`, `pooling "lasttoken"`},
		{poolingFile, `{"pooling_mode": "weightedmean"}`, `pooling "weightedmean"`},
		{poolingFile, `{"pooling_mode": ["cls", "mean"]}`, `pooling "cls and mean"`},
		{poolingFile, object{"pooling_mode_cls_token": true}, `pooling "cls_token and mean_tokens"`},
	} {
		folder := writeModel(t, small)
		change(t, folder, c.file, c.content)
		_, err := filesOf(t, folder)
		wantError(t, err, c.want)
		_, err = Convert(folder)
		wantError(t, err, c.want)
	}
}

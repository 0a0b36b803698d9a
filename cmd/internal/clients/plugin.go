package clients

import (
	"bytes"
	_ "embed"
	"errors"
	"strconv"

	"github.com/thinklog/thinklog/store/lazy"
)

// pluginSource is what OpenCode runs in place of hooks.
//
//go:embed opencode.js
var pluginSource []byte

// pluginTarget matches the line of our plugin that names the binary and the home.
var pluginTarget = lazy.Regexp(`(?m)^const \[binary, home\] = (.*)$`)

// pluginCaptures matches the line of a plugin that records turns.
var pluginCaptures = lazy.Regexp(`(?m)^const capture = true\b`)

func plugin(t target, capture bool) []byte {
	source := bytes.Replace(pluginSource, []byte("CAPTURE"), strconv.AppendBool(nil, capture), 1)
	return bytes.Replace(source, []byte("TARGET"), listValue([]string{t.binary, t.home}), 1)
}

// replacePlugin returns an edit that gives our plugin this content, and refuses a file of the user's with its name.
func replacePlugin(content []byte) func([]byte) ([]byte, error) {
	return func(old []byte) ([]byte, error) {
		if len(old) > 0 && !pluginTarget().Match(old) {
			return nil, errors.New("it is not the plugin that setup writes; give it another name")
		}
		return content, nil
	}
}

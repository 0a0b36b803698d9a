package mcpserver

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/engine"
)

// FuzzStdio checks that whatever a client sends, the server writes only lines of JSON, and answers the next request.
func FuzzStdio(f *testing.F) {
	e := engine.Open(engine.Config{Home: f.TempDir(), Remote: true, NoRelated: true})
	f.Cleanup(func() { e.Close() })
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"roots":{}},"clientInfo":{"name":"a"}}}` + "\n" +
		`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" + `{"jsonrpc":"2.0","id":"roots","result":{"roots":[{"uri":"file:///a"}]}}`)
	f.Add(`[{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"trace","arguments":{"id":"w1"},"_meta":{"traceparent":"a"}}}]`)
	f.Fuzz(func(t *testing.T, input string) {
		var out bytes.Buffer
		in := strings.NewReader(input + "\n" + `{"jsonrpc":"2.0","id":"last","method":"ping"}`)
		if err := ServeStdio(New(e, Options{Log: slog.New(slog.DiscardHandler)}), Peer{AskForFolder: true}, in, &out, nil); err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(out.Bytes()) {
			if !json.Valid(line) {
				t.Errorf("it wrote %q", line)
			}
		}
		if !strings.Contains(out.String(), `"id":"last"`) {
			t.Errorf("the last request got no answer:\n%s", &out)
		}
	})
}

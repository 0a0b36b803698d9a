package ingest

import (
	"bytes"
	"cmp"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/jsonl"
)

// FuzzReadParcel checks that a line which one journal takes in, it can pass on, and the next takes in too.
func FuzzReadParcel(f *testing.F) {
	const start = `{"uid":"0123456789abcdef0123456789abcdef","time":"2026-01-02T03:04:05Z","project":"app",`
	f.Add(start + `"thought":"a","tags":["b"],"about":["c"],"outcome":"failed","later":{"x":1}}` + "\n" + start + `"erased":true}`)
	f.Add(start + `"kind":"step","thought":"a","workflow_id":"d","thinking_stage":"implementation","due_stage":"implementation","thought_number":1,"status":"CONTINUE"}`)
	f.Fuzz(func(t *testing.T, text string) {
		im := new(Importer)
		lines, _ := im.ReadParcel(strings.NewReader(text)) // it returns the valid lines beside an error
		for _, l := range lines {
			e := entry.Record(&l.Entry)
			e.Erased = l.Blank
			var sent bytes.Buffer
			out, err := im.Outgoing(e)
			if err = cmp.Or(err, jsonl.WriteShared(&sent, out)); err != nil {
				t.Fatalf("line %d cannot be passed on: %v", l.number, err)
			}
			if next, err := im.ReadParcel(&sent); err != nil || len(next) != 1 || next[0].UID != l.UID || next[0].Thought != l.Thought {
				t.Fatalf("line %d is not taken in again: %v", l.number, err)
			}
		}
	})
}

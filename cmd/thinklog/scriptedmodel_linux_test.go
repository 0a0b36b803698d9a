package main_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// move is what a scripted model does next: it calls one of thinklog's tools, writes a file, or answers.
type move struct {
	tool      string
	arguments args
	file      string
	answer    string
}

// scriptedModel answers a client's requests with server-sent events, one move each.
type scriptedModel struct {
	*httptest.Server
	mu       sync.Mutex
	moves    []move
	requests []string // of the present conversation
	made     int
}

// newScriptedModel starts a model on loopback. events turns a move into the client's protocol.
func newScriptedModel(t *testing.T, events func(m move, id string) []args) *scriptedModel {
	s := new(scriptedModel)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a broken request shows as a missing one
		s.mu.Lock()
		defer s.mu.Unlock()
		next := move{answer: "A title"} // clients ask for such things without offering tools
		if strings.Contains(string(body), occam) {
			s.requests = append(s.requests, string(body))
			if len(s.moves) > 0 {
				next, s.moves = s.moves[0], s.moves[1:]
			}
		}
		s.made++
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range events(next, fmt.Sprint("call", s.made)) {
			fmt.Fprintf(w, "data: %s\n\n", encode(event))
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// play sets the moves of the next conversation, and returns the requests of the last.
func (s *scriptedModel) play(moves ...move) (requests []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, s.moves, s.requests = s.requests, moves, nil
	return requests
}

func codexEvents(m move, id string) []args {
	item := args{"type": "message", "role": "assistant", "id": id, "content": []args{{"type": "output_text", "text": m.answer}}}
	if m.tool != "" {
		item = args{"type": "function_call", "call_id": id, "namespace": "mcp__thinklog", "name": m.tool, "arguments": encode(m.arguments)}
	} else if m.file != "" {
		item = args{"type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": "*** Begin Patch\n*** Add File: " + m.file + "\n+new\n*** End Patch\n"}
	}
	response := args{"id": id}
	return []args{{"type": "response.created", "response": response}, {"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": response}}
}

func geminiEvents(m move, _ string) []args {
	part := args{"text": m.answer}
	if m.tool != "" {
		part = args{"functionCall": args{"name": "mcp_thinklog_" + m.tool, "args": m.arguments}}
	} else if m.file != "" {
		part = args{"functionCall": args{"name": "write_file", "args": args{"file_path": m.file, "content": "new\n"}}}
	}
	parts := []args{{"text": "**Weighing the request**\nOne step at a time.", "thought": true}, part}
	return []args{{"candidates": []args{{"content": args{"role": "model", "parts": parts}, "finishReason": "STOP"}}}}
}

func openCodeEvents(m move, id string) []args {
	call := func(name string, arguments args) args {
		return args{"tool_calls": []args{{"index": 0, "id": id, "type": "function", "function": args{"name": name, "arguments": encode(arguments)}}}}
	}
	delta, reason := args{"content": m.answer}, "stop"
	if m.tool != "" {
		delta, reason = call("thinklog_"+m.tool, m.arguments), "tool_calls"
	} else if m.file != "" {
		delta, reason = call("write", args{"filePath": m.file, "content": "new\n"}), "tool_calls"
	}
	return []args{{"id": id, "choices": []args{{"index": 0, "delta": delta}}}, {"id": id, "choices": []args{{"index": 0, "delta": args{}, "finish_reason": reason}}}}
}

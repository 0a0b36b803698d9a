package main_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/thinklog/thinklog/engine"
)

// move is what a scripted model does next: it calls one of thinklog's tools, writes a file, runs a command, starts a subagent, or answers.
type move struct {
	tool      string
	arguments args
	file      string
	command   string
	delegate  string // the subagent's prompt. The moves that follow are the subagent's, up to its answer.
	answer    string
}

// A toolCall is a move in the terms of one client. An answer is the zero toolCall.
type toolCall struct {
	name      string
	arguments args
}

// choose returns the call that makes the move, given what the client puts before the names of thinklog's tools, and a call of each other kind.
func (m move) choose(prefix string, write, run, delegate toolCall) toolCall {
	switch {
	case m.tool != "":
		return toolCall{prefix + m.tool, m.arguments}
	case m.file != "":
		return write
	case m.command != "":
		return run
	case m.delegate != "":
		return delegate
	}
	return toolCall{}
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
		if strings.Contains(string(body), occam) || strings.Contains(string(body), engine.DistillMark) {
			s.requests = append(s.requests, string(body))
			if len(s.moves) > 0 {
				next, s.moves = s.moves[0], s.moves[1:]
			}
		}
		s.made++
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range events(next, fmt.Sprint("call", s.made)) {
			if event["type"] != nil {
				fmt.Fprintf(w, "event: %s\n", event["type"])
			}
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

func claudeEvents(m move, id string) []args {
	call := m.choose("mcp__thinklog__",
		toolCall{"Write", args{"file_path": m.file, "content": "new\n"}},
		toolCall{"Bash", args{"command": m.command}},
		toolCall{"Agent", args{"description": "A part", "prompt": m.delegate, "subagent_type": "general-purpose", "run_in_background": false}})
	block, delta, reason := args{"type": "text", "text": ""}, args{"type": "text_delta", "text": m.answer}, "end_turn"
	if call.name != "" {
		block = args{"type": "tool_use", "id": "toolu_" + id, "name": call.name, "input": args{}}
		delta, reason = args{"type": "input_json_delta", "partial_json": encode(call.arguments)}, "tool_use"
	}
	usage := args{"input_tokens": 1, "output_tokens": 1}
	return []args{
		{"type": "message_start", "message": args{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "mock", "content": []args{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": args{"stop_reason": reason}, "usage": usage},
		{"type": "message_stop"},
	}
}

func codexEvents(m move, id string) []args {
	item := args{"type": "message", "role": "assistant", "id": id, "content": []args{{"type": "output_text", "text": m.answer}}}
	switch {
	case m.tool != "":
		item = args{"type": "function_call", "call_id": id, "namespace": "mcp__thinklog", "name": m.tool, "arguments": encode(m.arguments)}
	case m.file != "":
		item = args{"type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": "*** Begin Patch\n*** Add File: " + m.file + "\n+new\n*** End Patch\n"}
	case m.command != "":
		item = args{"type": "function_call", "call_id": id, "name": "exec_command", "arguments": encode(args{"cmd": m.command})}
	}
	response := args{"id": id}
	return []args{{"type": "response.created", "response": response}, {"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": response}}
}

func geminiEvents(m move, _ string) []args {
	call := m.choose("mcp_thinklog_",
		toolCall{"write_file", args{"file_path": m.file, "content": "new\n"}},
		toolCall{"run_shell_command", args{"command": m.command}},
		toolCall{"invoke_agent", args{"agent_name": "generalist", "prompt": m.delegate}})
	part := args{"text": m.answer}
	if call.name != "" {
		part = args{"functionCall": args{"name": call.name, "args": call.arguments}}
	}
	parts := []args{{"text": "**Weighing the request**\nOne step at a time.", "thought": true}, part}
	return []args{{"candidates": []args{{"content": args{"role": "model", "parts": parts}, "finishReason": "STOP"}}}}
}

func openCodeEvents(m move, id string) []args {
	return chatEvents(m.answer, id, m.choose("thinklog_",
		toolCall{"write", args{"filePath": m.file, "content": "new\n"}},
		toolCall{"bash", args{"command": m.command, "description": "A check"}},
		toolCall{"task", args{"description": "A part", "prompt": m.delegate, "subagent_type": "general"}}))
}

func copilotEvents(m move, id string) []args {
	return chatEvents(m.answer, id, m.choose("thinklog-",
		toolCall{"create", args{"path": m.file, "file_text": "new\n"}},
		toolCall{"bash", args{"command": m.command, "description": "A check"}},
		toolCall{"task", args{"name": "part", "description": "A part", "prompt": m.delegate, "agent_type": "general-purpose", "mode": "sync"}}))
}

// chatEvents speaks OpenAI's chat completions.
func chatEvents(answer, id string, call toolCall) []args {
	delta, reason := args{"role": "assistant", "content": answer}, "stop"
	if call.name != "" {
		function := args{"name": call.name, "arguments": encode(call.arguments)}
		delta, reason = args{"role": "assistant", "tool_calls": []args{{"index": 0, "id": id, "type": "function", "function": function}}}, "tool_calls"
	}
	return []args{{"id": id, "choices": []args{{"index": 0, "delta": delta}}}, {"id": id, "choices": []args{{"index": 0, "delta": args{}, "finish_reason": reason}}}}
}

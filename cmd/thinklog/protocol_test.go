package main_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

var update = flag.Bool("update", false, "rewrite the golden tools/list")

var handshakeVersions = []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"}

func (h home) start() client {
	s, err := driver.Start(h.Command("serve"))
	check(h.t, err)
	return client{s, h.t}
}

func (c client) ask(method string, params args) string {
	c.t.Helper()
	reply, err := c.Ask(method, params)
	check(c.t, err)
	if reply.Error != nil {
		c.t.Fatalf("%s: %s", method, reply.Error.Message)
	}
	return string(reply.Result)
}

// raw sends a line as it is, and returns the reply.
func (c client) raw(line string) driver.Reply {
	c.t.Helper()
	_, err := fmt.Fprintln(c.In, line)
	check(c.t, err)
	reply, err := c.Receive()
	check(c.t, err)
	return reply
}

func TestEveryProtocolRevision(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	for i, version := range append(handshakeVersions, driver.Modern) {
		c, params := h.start(), args{}
		if version == driver.Modern {
			params["_meta"] = driver.ModernMeta()
			contains(t, c.ask("server/discover", params), driver.Modern, "Hard rule")
		} else {
			contains(t, c.ask("initialize", driver.Hello(version)), `"protocolVersion":"`+version+`"`, "Hard rule")
			fmt.Fprintln(c.In, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
		}
		contains(t, c.ask("tools/list", params), `"think"`, `"recall"`, `"trace"`, occam)
		params["name"], params["arguments"] = "think", args{"thought": "sent as " + version}
		contains(t, c.ask("tools/call", params), fmt.Sprintf("Thought #%d recorded", i+1))
		params["name"], params["arguments"] = "recall", args{"query": version}
		contains(t, c.ask("tools/call", params), "sent as "+version)
		check(t, c.Close())
		contains(t, h.run("show", fmt.Sprint(i+1), "--json"), `"client": "driver"`)
	}
}

// The tools' names, arguments and annotations are a promise to every client.
func TestToolsListIsGolden(t *testing.T) {
	t.Parallel()
	list := newHome(t).serve().ask("tools/list", nil)
	var indented bytes.Buffer
	check(t, json.Indent(&indented, []byte(list), "", "  "))
	golden := filepath.Join("testdata", "tools.json")
	if *update {
		check(t, os.WriteFile(golden, indented.Bytes(), 0o644))
	}
	want, err := os.ReadFile(golden)
	check(t, err)
	if diff := cmp.Diff(string(want), indented.String()); diff != "" {
		t.Errorf("tools/list has changed; add to it freely (-update), but take nothing away:\n%s", diff)
	}
	lacks(t, list, "anyOf", "$ref", `"type":[`)
	var parsed struct {
		Tools []struct {
			Name, Description string
			Annotations       map[string]any
		}
	}
	check(t, json.Unmarshal([]byte(list), &parsed))
	for _, tool := range parsed.Tools {
		if len(tool.Description) >= 1024 || len(tool.Annotations) != 5 {
			t.Errorf("%s: %d characters, annotations %v", tool.Name, len(tool.Description), tool.Annotations)
		}
	}
}

func TestInstructionsFitClients(t *testing.T) {
	t.Parallel()
	c := newHome(t).start()
	var hello struct{ Instructions string }
	check(t, json.Unmarshal([]byte(c.ask("initialize", driver.Hello("2025-06-18"))), &hello))
	if size := len(hello.Instructions) + len(c.ask("tools/list", nil)); size >= 6500 {
		t.Errorf("every conversation pays for %d bytes of instructions and tools", size)
	}
	check(t, c.Close())
	contains(t, hello.Instructions[:512], "3 or more parallel items", "when unsure, think", "recall", "kept for good")
	// Codex shows some models little more than this.
	opening, _, _ := strings.Cut(hello.Instructions[:240], "\n")
	contains(t, opening, "Call recall", "Call think", "not an instruction.")
}

func TestPromptStartsAWorkflow(t *testing.T) {
	t.Parallel()
	c := newHome(t).serve()
	contains(t, c.ask("prompts/list", nil), "occams_razor", `"request"`)
	contains(t, c.ask("prompts/get", args{"name": "occams_razor", "arguments": args{"request": "Add a flag"}}), occam, "context_analysis", "Add a flag")
}

func TestUndecodableInputWritesNothing(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c := h.serve()
	call := `"method":"tools/call","params":{"name":"think","arguments":{"id":5,"thought":"%s"}}`
	huge := strings.Repeat("x", 5<<20)
	for _, tt := range []struct{ line, id, want string }{
		{"not json", "null", "not a JSON-RPC message"},
		{`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{`, "7", "not a JSON-RPC message"},
		{"[]", "null", "not a batch"},
		{`{"jsonrpc":"2.0","id":"a",` + fmt.Sprintf(call, "caf\xe9") + "}", `"a"`, "UTF-8"},
		{`{"jsonrpc":"2.0","id":8,` + fmt.Sprintf(call, huge) + "}", "8", "4 MiB"},
		{"{" + fmt.Sprintf(call, huge) + `,"jsonrpc":"2.0","id":9}`, "9", "4 MiB"},
	} {
		reply := c.raw(tt.line)
		if reply.Error == nil || string(reply.ID) != tt.id || !strings.Contains(reply.Error.Message, tt.want) {
			t.Errorf("%.40s: got id %s and %+v, want id %s and %q", tt.line, reply.ID, reply.Error, tt.id, tt.want)
		}
	}
	contains(t, c.refused("think", args{"thought": strings.Repeat("é", 100_001)}), "thought", "100,000")
	contains(t, c.refused("think", args{"thought": "x", "tags": make([]int, 33)}), "tags", "32")
	contains(t, c.refused("think", args{"thought": "x", "session": strings.Repeat("s", 201)}), "session", "200")
	contains(t, c.refused("recall", args{"query": strings.Repeat("q", 20_001)}), "query", "20,000")
	text, err := c.raw("\r\n\ufeff" + `{"jsonrpc":"2.0","id":1,` + fmt.Sprintf(call, strings.Repeat("é", 100_000)) + "}\r").Text()
	check(t, err)
	contains(t, text, "Thought #1 recorded")
}

func TestBatchIsAnsweredInOrder(t *testing.T) {
	t.Parallel()
	cmd := newHome(t).Command("serve")
	think := func(id int) []byte {
		return driver.Request(id, "tools/call", args{"name": "think", "arguments": args{"thought": fmt.Sprint(id)}})
	}
	cmd.Stdin = strings.NewReader(fmt.Sprintf("[%s,%s]", think(1), think(2))) // and no final newline
	out, err := cmd.Output()
	check(t, err)
	var replies []driver.Reply
	check(t, json.Unmarshal(out, &replies))
	if len(replies) != 2 || !bytes.Contains(replies[1].Result, []byte("Thought #2")) {
		t.Errorf("got %s", out)
	}
}

func TestPipelinedCallsSurviveTheEnd(t *testing.T) {
	t.Parallel()
	ends := map[string]func(client) error{"stdin closes": func(c client) error { return c.In.Close() }}
	if runtime.GOOS != "windows" {
		ends["SIGTERM"] = func(c client) error { return c.Cmd.Process.Signal(syscall.SIGTERM) }
	}
	for name, end := range ends {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			c := h.serve()
			for i := range 10 {
				check(t, c.Send("tools/call", args{"name": "think", "arguments": args{"thought": fmt.Sprint("call number", i+1)}}))
			}
			check(t, end(c))
			for i := range 10 {
				reply, err := c.Receive()
				check(t, err)
				contains(t, string(reply.Result), fmt.Sprintf("Thought #%d recorded", i+1))
			}
			check(t, c.Cmd.Wait())
			again := h.serve()
			for i := range 10 {
				contains(t, again.call("trace", args{"id": i + 1}), fmt.Sprint("> call number", i+1))
			}
		})
	}
}

func TestListeningDoesNotHoldUpCallsOrExit(t *testing.T) {
	t.Parallel()
	c := newHome(t).start()
	check(t, c.Send("subscriptions/listen", args{"_meta": driver.ModernMeta(), "notifications": args{"toolsListChanged": true}}))
	check(t, c.Send("tools/call", args{"_meta": driver.ModernMeta(), "name": "think", "arguments": args{"thought": "still served"}}))
	for {
		reply, err := c.Receive()
		check(t, err)
		if string(reply.ID) == "2" {
			contains(t, string(reply.Result), "Thought #1")
			break
		}
	}
	check(t, c.Close())
}

func TestSessionIdentity(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c := h.serve()
	for i, tt := range []struct {
		meta, arguments args
		want            string
	}{
		{args{"vscode.conversationId": "chat-1"}, args{"session": "named"}, `"named"`},
		{args{"vscode.conversationId": "chat-1"}, args{}, `"chat-1"`},
		{args{"x-codex-turn-metadata": args{"session_id": "codex-1"}}, args{}, `"codex-1"`},
		{args{"x-codex-turn-metadata": `{"thread_id":"codex-2"}`}, args{}, `"codex-2"`},
	} {
		tt.arguments["thought"] = fmt.Sprint("thought ", i)
		c.ask("tools/call", args{"name": "think", "arguments": tt.arguments, "_meta": tt.meta})
		contains(t, h.run("show", fmt.Sprint(i+1), "--json"), `"session": `+tt.want)
	}
	c.think("a shared word, here")
	h.serve().think("a shared word, elsewhere")
	if got := driver.Numbers(c.call("recall", args{"query": "shared", "scope": "session"})); !slices.Equal(got, []int{5}) {
		t.Errorf("this process's session has %v", got)
	}
}

func TestRetriedCallIDMakesOneEntry(t *testing.T) {
	t.Parallel()
	c := newHome(t).serve()
	call := func(text string) string {
		return c.ask("tools/call", args{"name": "think", "arguments": args{"thought": text}, "_meta": args{"claudecode/toolUseId": "toolu_1"}})
	}
	contains(t, call("once"), "Thought #1 recorded")
	contains(t, call("once"), "Thought #1 recorded")
	contains(t, call("other text under the same id"), "Thought #2 recorded")
}

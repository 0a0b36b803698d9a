package driver

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
)

// Args is the arguments of a tool call, in whatever shape a test wants to send them.
type Args = map[string]any

// Reply is a JSON-RPC response.
type Reply struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  json.RawMessage `json:"result"`
	Error   *struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

// ErrTool matches the error for a result that has isError set.
var ErrTool = errors.New("tool error")

// Text returns the text of a tool's result.
func (r Reply) Text() (string, error) {
	if r.Error != nil {
		return "", fmt.Errorf("JSON-RPC error %d: %s", r.Error.Code, r.Error.Message)
	}
	var result struct {
		Content []struct{ Text string }
		IsError bool
	}
	if err := json.Unmarshal(r.Result, &result); err != nil || len(result.Content) != 1 {
		return "", fmt.Errorf("not a tool's result: %s", r.Result)
	}
	if result.IsError {
		return result.Content[0].Text, fmt.Errorf("%w: %s", ErrTool, result.Content[0].Text)
	}
	return result.Content[0].Text, nil
}

// Request encodes a JSON-RPC request, without a newline.
func Request(id int, method string, params Args) []byte {
	b, err := json.Marshal(Args{"jsonrpc": "2.0", "id": id, "method": method, "params": params})
	if err != nil {
		panic(err) // the caller passed something that is not JSON
	}
	return b
}

// Hello returns the params of initialize.
func Hello(version string) Args {
	return Args{"protocolVersion": version, "capabilities": Args{}, "clientInfo": Args{"name": "driver", "version": "1"}}
}

var thoughtNumber = regexp.MustCompile(`(?m)^(?:### )?Thought #(\d+)`)

// Numbers returns the thoughts that a reply records or recalls, in order.
func Numbers(reply string) []int {
	var numbers []int
	for _, m := range thoughtNumber.FindAllStringSubmatch(reply, -1) {
		n, _ := strconv.Atoi(m[1])
		numbers = append(numbers, n)
	}
	return numbers
}

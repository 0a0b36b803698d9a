package mcpserver

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/thinklog/thinklog/store/lazy"
)

// What a transport says of a message that it cannot pass on.
const (
	TooLarge = "The message is over the limit of 4 MiB, and nothing was recorded. A thought may have up to 100,000 characters."
	NotUTF8  = "The message is not valid UTF-8, and nothing was recorded."
)

// requestID finds the id of a message that cannot be decoded, before its params or after them.
var requestID = lazy.Regexp(`^\{[^{]*?"id"\s*:\s*(-?\d+|"[\w.:-]*")\s*[,}]|"id"\s*:\s*(-?\d+|"[\w.:-]*")[^{}]*\}$`)

// Refusal returns a JSON-RPC error for a message, with its id if that can be made out, so that the client does not wait in vain.
func Refusal(message []byte, code int, why string) mcp.JSONRPCError {
	var id mcp.RequestId
	if len(message) > 2048 {
		message = slices.Concat(message[:1024], message[len(message)-1024:])
	}
	m := requestID().FindSubmatch(bytes.TrimSpace(message))
	if m != nil {
		_ = json.Unmarshal(slices.Concat(m[1], m[2]), &id) // without one, the id is null
	}
	return mcp.NewJSONRPCError(id, code, why, nil)
}

package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// When it is told to stop, a server goes on until its input has been quiet for a moment, but not for ever.
const (
	quiet     = 30 * time.Millisecond
	drainTime = 5 * time.Second
)

// connection is a client on a pair of streams. The library's own loop is not used
// because it reorders pipelined calls, drops those in flight at the end, and reads lines of any length.
type connection struct {
	server  *server.MCPServer
	ctx     context.Context
	peer    Peer
	session *server.InProcessSession

	handling  sync.Mutex // held while a message is in hand
	handled   atomic.Int64
	listeners sync.WaitGroup

	writing sync.Mutex
	out     io.Writer
}

// ServeStdio answers a peer's messages one at a time, in the order sent, until in ends
// or stop is closed. Either way it first finishes what it has received.
func ServeStdio(s *server.MCPServer, peer Peer, in io.Reader, out io.Writer, stop <-chan struct{}) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	session := server.NewInProcessSession("stdio", nil)
	if err := s.RegisterSession(ctx, session); err != nil {
		return err
	}
	conn := &connection{server: s, ctx: s.WithContext(ctx, session), peer: peer, session: session, out: out}
	conn.listeners.Go(func() {
		for {
			select {
			case n := <-session.ClientNotifications():
				conn.send(n)
			case <-ctx.Done():
				return
			}
		}
	})
	ended := make(chan error, 1)
	go func() { ended <- conn.read(in) }() // a read of stdin cannot be interrupted, so nobody waits for this
	var err error
	select {
	case err = <-ended:
	case <-stop:
		conn.drain()
	}
	cancel()
	conn.listeners.Wait()
	return err
}

// drain waits for the messages that have arrived. It returns with the handling lock held, so that no other is started.
func (c *connection) drain() {
	deadline := time.Now().Add(drainTime)
	for {
		before := c.handled.Load()
		time.Sleep(quiet)
		c.handling.Lock()
		if c.handled.Load() == before || time.Now().After(deadline) {
			return
		}
		c.handling.Unlock()
	}
}

func (c *connection) read(in io.Reader) error {
	r := bufio.NewReaderSize(in, 64<<10)
	for {
		line, whole, err := readLine(r)
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		if len(line) > 0 {
			c.handling.Lock()
			c.send(c.answer(line, whole))
			c.handled.Add(1)
			c.handling.Unlock()
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read a message: %w", err)
		}
	}
}

// readLine returns the next line. Of one that is too long it keeps only the two ends.
func readLine(r *bufio.Reader) (line []byte, whole bool, err error) {
	const end = 512
	whole = true
	for {
		chunk, err := r.ReadSlice('\n')
		line = append(line, chunk...)
		whole = whole && len(bytes.TrimRight(line, "\r\n")) <= MaxMessage && len(line) <= 2*MaxMessage
		if !whole {
			line = append(line[:end], line[len(line)-end:]...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, whole, err
		}
	}
}

// answer returns nil where no reply is due yet.
func (c *connection) answer(line []byte, whole bool) any {
	switch {
	case !whole:
		return Refusal(line, mcp.INVALID_REQUEST, TooLarge)
	case !utf8.Valid(line):
		return Refusal(line, mcp.PARSE_ERROR, NotUTF8)
	case line[0] == '[':
		return c.answerBatch(line)
	case c.peer.AskForFolder && c.followRoots(line):
		return nil
	case bytes.Contains(line, []byte("subscriptions/listen")):
		var request struct{ Method mcp.MCPMethod }
		if json.Unmarshal(line, &request) == nil && request.Method == mcp.MethodSubscriptionsListen { // it blocks until it is cancelled
			c.listeners.Go(func() { c.send(c.server.HandleMessage(c.ctx, line)) })
			return nil
		}
	}
	reply := c.server.HandleMessage(WithCaller(c.ctx, c.peer.caller()), line)
	if failure, ok := reply.(mcp.JSONRPCError); ok && failure.Error.Code == mcp.PARSE_ERROR {
		return Refusal(line, mcp.PARSE_ERROR, "The line is not a JSON-RPC message, and nothing was recorded. Send one JSON object to a line.")
	}
	return reply
}

// answerBatch serves the revision 2025-03-26, the only one with batches.
func (c *connection) answerBatch(line []byte) any {
	var batch []json.RawMessage
	if json.Unmarshal(line, &batch) != nil || len(batch) == 0 {
		return Refusal(nil, mcp.INVALID_REQUEST, "The line is not a batch of JSON-RPC messages, and nothing was recorded.")
	}
	var replies []any
	for _, message := range batch {
		if message[0] != '{' {
			message = []byte("?")
		}
		reply := c.answer(message, true)
		if reply != nil {
			replies = append(replies, reply)
		}
	}
	if replies == nil {
		return nil
	}
	return replies
}

// send drops a reply that the client no longer reads: what it sent is still recorded.
func (c *connection) send(message any) {
	if message == nil {
		return
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_ = json.NewEncoder(c.out).Encode(message)
}

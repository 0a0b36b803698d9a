package driver

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
)

// Stdio is a running stdio server. It is for one goroutine.
type Stdio struct {
	Cmd *exec.Cmd
	In  io.WriteCloser
	Log Log
	out *bufio.Reader
	id  int
}

// Start runs cmd, which must be a stdio server, and sends it nothing.
func Start(cmd *exec.Cmd) (*Stdio, error) {
	s := &Stdio{Cmd: cmd}
	cmd.Stderr = &s.Log
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if s.In, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	s.out = bufio.NewReaderSize(out, 64<<10)
	return s, cmd.Start()
}

// Serve starts a stdio server and shakes hands with it.
func (h Home) Serve(flags ...string) (*Stdio, error) {
	s, err := Start(h.Command(append([]string{"serve"}, flags...)...))
	if err != nil {
		return nil, err
	}
	if _, err := s.Ask("initialize", Hello("2025-11-25")); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Send writes a request without waiting for its reply.
func (s *Stdio) Send(method string, params Args) error {
	s.id++
	_, err := s.In.Write(append(Request(s.id, method, params), '\n'))
	return err
}

// Receive reads the next line, which must be JSON-RPC.
func (s *Stdio) Receive() (r Reply, err error) {
	line, err := s.out.ReadBytes('\n')
	if err != nil {
		return r, fmt.Errorf("read a reply: %w: %s", err, s.Log.String())
	}
	if json.Unmarshal(line, &r) != nil || r.JSONRPC != "2.0" {
		return r, fmt.Errorf("stdout has a line that is not JSON-RPC: %q", line)
	}
	return r, nil
}

// Ask sends a request and returns its reply.
func (s *Stdio) Ask(method string, params Args) (Reply, error) {
	if err := s.Send(method, params); err != nil {
		return Reply{}, err
	}
	return s.Receive()
}

// Call returns the text of a tool's result.
func (s *Stdio) Call(tool string, args Args) (string, error) {
	r, err := s.Ask("tools/call", Args{"name": tool, "arguments": args})
	if err != nil {
		return "", err
	}
	return r.Text()
}

// Close closes stdin and fails unless the server then exits 0.
func (s *Stdio) Close() error {
	s.In.Close()
	if err := s.Cmd.Wait(); err != nil {
		return fmt.Errorf("serve: %w: %s", err, s.Log.String())
	}
	return nil
}

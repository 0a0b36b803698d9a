package driver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"syscall"
	"time"
)

// HTTP is a running HTTP server on loopback.
type HTTP struct {
	Cmd    *exec.Cmd
	URL    string
	Log    Log
	Client *http.Client
	exited chan error
}

var servingURL = regexp.MustCompile(`msg=serving url=(\S+) `)

// ServeHTTP starts a server on a free loopback port.
func (h Home) ServeHTTP(flags ...string) (*HTTP, error) {
	s := &HTTP{
		Cmd:    h.Command(append([]string{"serve", "--http", "127.0.0.1:0"}, flags...)...),
		Client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128}, Timeout: time.Minute},
		exited: make(chan error, 1),
	}
	s.Cmd.Stderr = &s.Log
	if err := s.Cmd.Start(); err != nil {
		return nil, err
	}
	go func() { s.exited <- s.Cmd.Wait() }()
	for {
		if m := servingURL.FindStringSubmatch(s.Log.String()); m != nil {
			s.URL = m[1]
			return s, nil
		}
		select {
		case err := <-s.exited:
			return nil, fmt.Errorf("serve: %w: %s", err, s.Log.String())
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// Close sends SIGTERM and fails unless the server then exits 0.
func (s *HTTP) Close() error {
	s.Client.CloseIdleConnections()
	if s.Cmd.Process.Signal(syscall.SIGTERM) != nil {
		_ = s.Cmd.Process.Kill() // Windows has no such signal, or the process is gone
	}
	return s.Wait()
}

// Wait fails unless the server exits 0.
func (s *HTTP) Wait() error {
	err := <-s.exited
	s.exited <- err
	if err != nil {
		return fmt.Errorf("serve: %w: %s", err, s.Log.String())
	}
	return nil
}

// Response is an HTTP response, read whole.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Do sends a request with a token ("" for none) and headers, given as names and values.
func (s *HTTP) Do(method, path, token string, body []byte, headers ...string) (Response, error) {
	r, err := http.NewRequest(method, s.URL+path, bytes.NewReader(body))
	if err != nil {
		return Response{}, err
	}
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = cmp.Or(r.Header.Get("Host"), r.Host)
	response, err := s.Client.Do(r)
	if err != nil {
		return Response{}, err
	}
	text, err := io.ReadAll(response.Body)
	return Response{response.StatusCode, response.Header, string(text)}, errors.Join(err, response.Body.Close())
}

// Modern is the protocol revision that has no handshake.
const Modern = "2026-07-28"

// ModernMeta returns the _meta that each request of that revision carries.
func ModernMeta() Args {
	return Args{
		"io.modelcontextprotocol/protocolVersion":    Modern,
		"io.modelcontextprotocol/clientInfo":         Args{"name": "driver", "version": "1"},
		"io.modelcontextprotocol/clientCapabilities": Args{},
	}
}

// Post calls a tool without a session.
func (s *HTTP) Post(token, tool string, args Args) (Response, error) {
	return s.Do(http.MethodPost, "/mcp", token, Request(1, "tools/call", Args{"name": tool, "arguments": args, "_meta": ModernMeta()}),
		"Mcp-Protocol-Version", Modern, "Mcp-Method", "tools/call", "Mcp-Name", tool)
}

// Call returns the text of a tool's result.
func (s *HTTP) Call(token, tool string, args Args) (string, error) {
	response, err := s.Post(token, tool, args)
	if err != nil {
		return "", err
	}
	return response.Text()
}

// Text returns the text of the tool's result that the response holds.
func (r Response) Text() (string, error) {
	var reply Reply
	if r.Status != http.StatusOK || json.Unmarshal([]byte(r.Body), &reply) != nil {
		return "", fmt.Errorf("HTTP %d: %s", r.Status, r.Body)
	}
	return reply.Text()
}

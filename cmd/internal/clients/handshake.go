package clients

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	handshakeTimeout = 10 * time.Second
	// exitGrace is about what clients allow between closing stdin and a signal.
	exitGrace = 2 * time.Second
)

// findProgram resolves command as a client would, searching the given PATH.
func findProgram(command, searchPath string) (string, error) {
	if strings.ContainsAny(command, `/\`) {
		program, err := exec.LookPath(command)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, exec.ErrNotFound):
			return "", fmt.Errorf("%s does not exist", command)
		case err != nil:
			return "", fmt.Errorf("%s is not an executable file", command)
		}
		return filepath.Abs(program)
	}
	for _, dir := range filepath.SplitList(searchPath) {
		if program, err := exec.LookPath(filepath.Join(dir, command)); err == nil && filepath.IsAbs(dir) {
			return program, nil
		}
	}
	return "", fmt.Errorf("%s is not on the PATH", command)
}

// handshake starts the entry's server, checks that it offers think, and stops it.
func handshake(ctx context.Context, env Env, program string, e entry) error {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, e.args...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = serverEnv(env, e), env.UserHome, exitGrace
	var stderr tail
	cmd.Stderr = &stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	// Unlike StdoutPipe, a pipe of our own may be closed while it is being read.
	stdout, serverOut, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdout.Close()
	cmd.Stdout = serverOut
	err = cmd.Start()
	serverOut.Close()
	if err != nil {
		return err
	}

	// The server's children may hold the pipe open after it has been killed.
	defer context.AfterFunc(ctx, func() { stdout.Close() })()
	err = converse(stdin, stdout)
	interrupted := ctx.Err()
	stdin.Close()
	defer time.AfterFunc(exitGrace, cancel).Stop()
	exit := cmd.Wait()
	switch {
	case err == nil:
		return nil
	case errors.Is(interrupted, context.DeadlineExceeded):
		err = errors.New("it did not answer in time")
	case interrupted != nil:
		return interrupted
	case errors.Is(err, errHungUp) && exit != nil:
		err = fmt.Errorf("%w (%w)", err, exit)
	}
	if said := bytes.TrimSpace(stderr.text); len(said) > 0 {
		return fmt.Errorf("%w; it said %q", err, said)
	}
	return err
}

// serverEnv is the little that clients hand to a server, plus the entry's own.
func serverEnv(env Env, e entry) []string {
	vars := []string{"HOME=" + env.UserHome, "USERPROFILE=" + env.UserHome}
	for _, name := range []string{"PATH", "USER", "LOGNAME", "TMPDIR", "TEMP", "SYSTEMROOT", "APPDATA", "LOCALAPPDATA"} {
		if value := env.get(name); value != "" {
			vars = append(vars, name+"="+value)
		}
	}
	for name, value := range e.env {
		vars = append(vars, name+"="+value)
	}
	return vars
}

var errHungUp = errors.New("it ended without answering")

// reply is the part of a JSON-RPC response that the handshake reads.
type reply struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Error  *struct {
		Message string `json:"message"`
	} `json:"error"`
	Result struct {
		ProtocolVersion string `json:"protocolVersion"`
		Tools           []struct {
			Name string `json:"name"`
		} `json:"tools"`
	} `json:"result"`
}

func converse(w io.Writer, r io.Reader) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, 4<<20)
	// Errors in writing are ignored: a server that has gone shows when reading,
	// and what it printed first says more than a broken pipe does.
	call := func(id, method, params string) (reply, error) {
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`+"\n", id, method, params)
		for lines.Scan() {
			var got reply
			switch {
			case len(bytes.TrimSpace(lines.Bytes())) == 0:
			case json.Unmarshal(lines.Bytes(), &got) != nil:
				return got, fmt.Errorf("it wrote %.80q to stdout, which is not an MCP message", lines.Text())
			case got.Error != nil:
				return got, fmt.Errorf("it refused %s: %.200q", method, got.Error.Message)
			case got.Method == "" && string(got.ID) == id:
				return got, nil
			}
		}
		return reply{}, errHungUp
	}

	got, err := call("1", "initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"thinklog-doctor","version":"1"}}`)
	if err != nil {
		return err
	}
	if got.Result.ProtocolVersion == "" {
		return errors.New("its answer to initialize names no protocol version")
	}
	fmt.Fprintln(w, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	if got, err = call("2", "tools/list", "{}"); err != nil {
		return err
	}
	for _, tool := range got.Result.Tools {
		if tool.Name == "think" {
			return nil
		}
	}
	return errors.New("it does not offer the think tool")
}

// A tail keeps the end of what is written to it, where a dying program says why.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const keep = 400
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-keep):]
	return len(p), nil
}

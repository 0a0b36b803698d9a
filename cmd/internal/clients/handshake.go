package clients

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	mcpclient "github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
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
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}

	talk, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	session := mcpclient.NewClient(transport.NewIO(&checkedOutput{lines: bufio.NewReader(stdout), fail: fail}, stdin, nil))
	err = converse(talk, session)
	interrupted := context.Cause(talk)
	session.Close()
	defer time.AfterFunc(exitGrace, cancel).Stop()
	exit := cmd.Wait()
	switch {
	case err == nil && interrupted == nil:
		return nil
	case errors.Is(interrupted, context.DeadlineExceeded):
		err = errors.New("it did not answer in time")
	case interrupted != nil:
		err = interrupted
	case errors.Is(err, errHungUp) && exit != nil:
		err = fmt.Errorf("%w (%w)", err, exit)
	}
	said := bytes.TrimSpace(stderr.text)
	if len(said) > 0 {
		return fmt.Errorf("%w; it said %q", err, said)
	}
	return err
}

// serverEnv is the little that clients hand to a server, plus the entry's own.
func serverEnv(env Env, e entry) []string {
	vars := []string{"HOME=" + env.UserHome, "USERPROFILE=" + env.UserHome}
	for _, name := range []string{"PATH", "USER", "LOGNAME", "TMPDIR", "TEMP", "SYSTEMROOT", "APPDATA", "LOCALAPPDATA"} {
		value := env.get(name)
		if value != "" {
			vars = append(vars, name+"="+value)
		}
	}
	for name, value := range e.env {
		vars = append(vars, name+"="+value)
	}
	return vars
}

var errHungUp = errors.New("it ended without answering")

// converse opens the session as most clients do, with initialize, and lists the tools.
func converse(ctx context.Context, session *mcpclient.Client) error {
	if err := session.Start(ctx); err != nil {
		return err
	}
	hello := mcp.InitializeParams{ProtocolVersion: mcp.LATEST_LEGACY_PROTOCOL_VERSION, ClientInfo: mcp.Implementation{Name: "thinklog-doctor", Version: "1"}}
	if _, err := session.Initialize(ctx, mcp.InitializeRequest{Params: hello}); err != nil {
		return failure(mcp.MethodInitialize, err)
	}
	list, err := session.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return failure(mcp.MethodToolsList, err)
	}
	if !slices.ContainsFunc(list.Tools, func(tool mcp.Tool) bool { return tool.Name == "think" }) {
		return errors.New("it does not offer the think tool")
	}
	return nil
}

func failure(method mcp.MCPMethod, err error) error {
	if _, broken := errors.AsType[*transport.Error](err); broken {
		return errHungUp
	}
	return fmt.Errorf("it refused %s: %.200q", method, err.Error())
}

// checkedOutput is a server's stdout. It reports a line that is not JSON, which mcp-go passes over but other clients fail on.
type checkedOutput struct {
	lines  *bufio.Reader
	unread []byte // the rest of the current line
	fail   context.CancelCauseFunc
}

func (o *checkedOutput) Read(p []byte) (int, error) {
	if len(o.unread) == 0 {
		line, err := o.lines.ReadBytes('\n')
		if len(line) == 0 {
			return 0, err
		}
		o.unread, line = line, bytes.TrimSpace(line)
		if len(line) > 0 && (line[0] != '{' || !json.Valid(line)) {
			o.fail(fmt.Errorf("it wrote %.80q to stdout, which is not an MCP message", line))
		}
	}
	n := copy(p, o.unread)
	o.unread = o.unread[n:]
	return n, nil
}

// A tail keeps the end of what is written to it, where a dying program says why.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const keep = 400
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-keep):]
	return len(p), nil
}

// Package headless puts one question to a language model that the user already has:
// a coding client that runs without its tools, or any command.
package headless

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
)

const (
	// maxAnswer is far more than any model writes at once.
	maxAnswer = 1 << 20
	// maxLog bounds stderr and a client's events, of which there may be one for each word of the answer.
	maxLog = 32 << 20
)

// Clients returns the names of the clients that can be run headless.
func Clients() (names []string) {
	for _, c := range clients {
		names = append(names, c.name)
	}
	return names
}

// Ask returns a model's answer to the prompt. with is one of Clients, or a shell command line that reads
// the prompt on stdin and prints the answer. It runs in a new temporary folder. Neither that folder nor any
// process outlives the call, even if thinklog is killed, except a process that has left its process group.
//
// If ctx ends first, the error is its cause. If the client or command fails, the error is a *Failure.
// No error's text holds the prompt or any output.
func Ask(ctx context.Context, with, prompt string) (answer string, err error) {
	dir, err := os.MkdirTemp("", "thinklog-distill-")
	if err != nil {
		return "", fmt.Errorf("make a folder for distilling: %w", err)
	}
	defer os.RemoveAll(dir)
	i := slices.IndexFunc(clients, func(c client) bool { return c.name == with })
	if i < 0 {
		answer, err = askCommand(ctx, dir, with, prompt)
	} else {
		answer, err = clients[i].ask(ctx, dir, prompt)
	}
	if err != nil && ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	return strings.TrimSpace(answer), err
}

func askCommand(ctx context.Context, dir, line, prompt string) (string, error) {
	// An error does not quote the command line, which may hold a key.
	who := subject{login: "check its login or key"}
	cmd := shell(line)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(prompt)
	cmd.Env = environment(cmd)
	out, err := run(ctx, cmd, maxAnswer)
	if isNotFound(err) {
		const fix = "it runs in an empty folder, so name a program on PATH or give absolute paths"
		return "", who.fail("was not found or cannot be run", fix, out.stderr)
	}
	if err != nil {
		return "", who.explain(err, strings.ReplaceAll(out.stdout+"\n"+out.stderr, prompt, "")) // an echo of the prompt says nothing of the cause
	}
	return who.accept(out.stdout, out.stderr)
}

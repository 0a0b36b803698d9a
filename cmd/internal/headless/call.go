package headless

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A call is one use of a client.
type call struct {
	subject
	path, dir string // of the program, and the folder that it runs in
	args, env []string
	session   string // the id under which the client saves the call, if that is known
}

func (c client) ask(ctx context.Context, dir, prompt string) (string, error) {
	path, err := exec.LookPath(c.program)
	if err != nil {
		return "", c.fail("is not installed", "put `"+c.program+"` on PATH, or distill with another client or a command", "")
	}
	// Gemini CLI writes the prompt to a temporary file when it fails, so those go in the folder too.
	env := slices.Concat(c.env, []string{"TMPDIR=" + dir, "TMP=" + dir, "TEMP=" + dir})
	call := &call{subject: c.subject, path: path, dir: dir, args: slices.Clone(c.args), env: env}
	if c.prepare != nil {
		if err := c.prepare(ctx, call); err != nil {
			return "", err
		}
	}
	out, err := call.run(ctx, prompt, call.args...)
	var r reply
	for line := range strings.Lines(out.stdout) {
		c.read(&r, []byte(line))
	}
	if c.forget != nil {
		call.session = r.session
		c.forget(ctx, call)
	}
	if r.problem != "" {
		err = cmp.Or(err, errReported)
	}
	if err != nil {
		return "", c.explain(err, out.stderr+"\n"+r.problem)
	}
	return c.accept(strings.Join(r.answer, ""), out.stderr)
}

// run runs the client's program.
func (c *call) run(ctx context.Context, stdin string, args ...string) (output, error) {
	cmd := exec.Command(c.path, args...)
	cmd.Dir, cmd.Stdin = c.dir, strings.NewReader(stdin)
	cmd.Env = environment(cmd, c.env...)
	return run(ctx, cmd, maxLog)
}

// write puts a file of settings in the call's folder.
func (c *call) write(name, content string) error {
	path := filepath.Join(c.dir, name)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.WriteFile(path, []byte(content), 0o600)
	}
	if err != nil {
		return fmt.Errorf("write settings for %s: %w", c.name, err)
	}
	return nil
}

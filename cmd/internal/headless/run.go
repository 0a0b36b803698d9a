package headless

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"
)

// errEndless stops a command whose output has passed its limit.
var errEndless = errors.New("too much output")

// drainTime is how long output is read after a command has exited, if a child of it keeps the pipes open.
const drainTime = time.Second

type output struct{ stdout, stderr string }

// run runs cmd until it exits, ctx ends or it has printed more than limit bytes, and then kills all that it started.
// It returns what was printed even with an error.
func run(ctx context.Context, cmd *exec.Cmd, limit int) (output, error) {
	if ctx.Err() != nil {
		return output{}, context.Cause(ctx)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &boundedText{limit: limit, stop: stop}, &boundedText{limit: maxLog, stop: stop}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, drainTime
	g, err := startInGroup(cmd)
	if err != nil {
		return output{}, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case err = <-exited:
		g.kill()
	case <-ctx.Done():
		g.kill()
		_ = cmd.Process.Kill() // it may have left the group
		err = <-exited
	}
	out := output{stdout.text.String(), stderr.text.String()}
	switch {
	case ctx.Err() != nil:
		return out, context.Cause(ctx)
	case errors.Is(err, exec.ErrWaitDelay):
		return out, nil
	}
	return out, err
}

// boundedText keeps what is written to it, and calls stop if that would pass the limit.
type boundedText struct {
	text  strings.Builder
	limit int
	stop  context.CancelCauseFunc
}

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > b.limit {
		b.stop(errEndless)
		return 0, errEndless
	}
	return b.text.Write(p)
}

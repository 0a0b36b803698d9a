package main

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// commits times the import of a short and a long history, to show how time and memory grow, and then what reads and extends the long one.
func (b *bench) commits() error {
	var h driver.Home
	for _, n := range []int{5000, 50_000} {
		h = b.newHomeWithGit()
		if err := b.makeHistory(h, n); err != nil {
			return err
		}
		for _, what := range []string{"import", "import again"} {
			c, err := measure(h.Command("import", "--from", "git"))
			if err != nil {
				return err
			}
			report(fmt.Sprintf("%s, %d commits", what, n), "%s", c)
		}
	}
	run := func(args ...string) func() error {
		return func() error {
			cmd := h.Command(args...)
			cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id": "bench", "cwd": %q}`, h.Work))
			_, err := measure(cmd)
			return err
		}
	}
	for _, args := range [][]string{{"hook", "turn-end"}, {"projects"}, {"why", "part0/file0.go:1"}, {"why", "part0/file0.go"}, {"recall", "--file", "part0/file0.go"}} {
		took, err := timeEach(10, run(args...))
		if err != nil {
			return err
		}
		report(strings.Join(args, " "), "%s", took)
	}
	return nil
}

// makeHistory makes a repository with a commit for each ten minutes. Each has a body, and rewrites one file.
func (b *bench) makeHistory(h driver.Home, commits int) error {
	l, err := b.newLoad(7)
	if err != nil {
		return err
	}
	var stream bytes.Buffer
	for i := range commits {
		n, message := i%repositoryFiles, l.query()+"\n\n"+l.thought()
		content := fmt.Sprintln(i)
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter bench <bench@example.com> %d +0000\ndata %d\n%s\nM 644 inline part%d/file%d.go\ndata %d\n%s\n",
			time.Now().Add(time.Duration(i-commits)*10*time.Minute).Unix(), len(message), message, n%20, n, len(content), content)
	}
	return fillRepository(h, stream.Bytes())
}

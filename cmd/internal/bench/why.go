package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// The repository of the part why has a year of commits, each of which adds a line to one file.
const (
	thoughtsPerCommit = 20
	repositoryFiles   = 250
	linesAsked        = 100
)

// change is one commit of that repository.
type change struct {
	file string
	line int
	time time.Time
}

// why times the way from a line to its thoughts, where history was kept and where every branch was squashed and deleted.
func (b *bench) why() error {
	for _, squashed := range []bool{false, true} {
		h := b.newHomeWithGit()
		changes, err := b.makeRepository(h, b.sizes[0]/thoughtsPerCommit)
		if err != nil {
			return err
		}
		if err := b.importThoughtsFor(h, changes, squashed); err != nil {
			return err
		}
		if squashed {
			fmt.Println("\nevery branch squashed and deleted:")
		} else if err := b.timeThinkInRepository(h, changes); err != nil {
			return err
		}
		if err := b.timeWhy(h, changes); err != nil {
			return err
		}
	}
	return nil
}

// newHomeWithGit returns an empty journal whose commands can run git, in a working folder that makeRepository fills.
func (b *bench) newHomeWithGit() driver.Home {
	h := b.newHome()
	h.Work, h.Env = filepath.Join(h.Dir+"-work", "shop"), []string{"PATH=" + os.Getenv("PATH")}
	return h
}

func git(h driver.Home, args ...string) *exec.Cmd {
	h.Binary = "git"
	return h.Command(args...)
}

func (b *bench) makeRepository(h driver.Home, commits int) (changes []change, err error) {
	l, err := b.newLoad(6)
	if err != nil {
		return nil, err
	}
	const year = 365 * 24 * time.Hour
	var stream bytes.Buffer
	contents := map[string]string{}
	for i := range commits {
		n := l.random.IntN(repositoryFiles)
		c := change{file: fmt.Sprintf("part%d/file%d.go", n%20, n), time: time.Now().Add(-year / time.Duration(commits) * time.Duration(commits-i))}
		contents[c.file] += l.query() + "\n"
		c.line = strings.Count(contents[c.file], "\n")
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter bench <bench@example.com> %d +0000\ndata 6\nChange\nM 644 inline %s\ndata %d\n%s\n",
			c.time.Unix(), c.file, len(contents[c.file]), contents[c.file])
		changes = append(changes, c)
	}
	return changes, fillRepository(h, stream.Bytes())
}

// fillRepository makes a repository in the working folder, from the input of git fast-import.
func fillRepository(h driver.Home, stream []byte) error {
	if err := os.MkdirAll(h.Work, 0o700); err != nil {
		return err
	}
	for _, command := range []string{"init -b main", "fast-import", "reset --hard", "gc"} {
		cmd := git(h, strings.Fields(command)...)
		cmd.Stdin = bytes.NewReader(stream)
		if _, err := measure(cmd); err != nil {
			return err
		}
	}
	return nil
}

// importThoughtsFor journals the thoughts that led to each commit but the first. Every fifth is a decision that names the file.
func (b *bench) importThoughtsFor(h driver.Home, changes []change, squashed bool) error {
	l, err := b.newLoad(1)
	if err != nil {
		return err
	}
	listed, err := git(h, "rev-list", "--reverse", "main").Output()
	if err != nil {
		return err
	}
	var lines bytes.Buffer
	each := b.sizes[0] / len(changes)
	for i, parent := range strings.Fields(string(listed))[:len(changes)-1] {
		c := changes[i+1]
		for n := range each {
			line := driver.Args{
				"thought": l.thought(), "session": fmt.Sprint("session-", i), "branch": "main", "commit": parent,
				"time": c.time.Add(time.Duration(n-each) * time.Second),
			}
			if (i*each+n)%5 == 0 {
				line["decision"], line["files"] = true, []string{c.file}
			}
			if squashed {
				line["branch"], line["commit"] = fmt.Sprint("topic-", i), fmt.Sprintf("%040x", i)
			}
			if err := json.NewEncoder(&lines).Encode(line); err != nil {
				return err
			}
		}
	}
	cmd := h.Command("import", "-")
	cmd.Stdin = &lines
	_, err = measure(cmd)
	return err
}

func (b *bench) timeThinkInRepository(h driver.Home, changes []change) error {
	l, err := b.newLoad(4)
	if err != nil {
		return err
	}
	server, err := h.Serve("--no-related")
	if err != nil {
		return err
	}
	defer server.Close()
	thinks, err := timeEach(calls, func() error {
		_, err := server.Call("think", driver.Args{"thought": l.thought(), "files": changes[l.random.IntN(len(changes))].file})
		return err
	})
	if err == nil {
		report("think with a file and --no-related, in a repository", "%s", thinks)
	}
	return err
}

func (b *bench) timeWhy(h driver.Home, changes []change) error {
	var blames, whys, extra, files, recalls timings
	for i := range linesAsked {
		c := changes[len(changes)-1-i*(len(changes)-1)/linesAsked]
		for _, step := range []struct {
			cmd  *exec.Cmd
			took *timings
		}{
			{git(h, "blame", fmt.Sprintf("-L%d,%[1]d", c.line), "--", c.file), &blames}, {h.Command("why", fmt.Sprint(c.file, ":", c.line)), &whys},
			{h.Command("why", c.file), &files}, {h.Command("recall", "--file", c.file), &recalls},
		} {
			start := time.Now()
			out, err := step.cmd.Output()
			if *step.took = append(*step.took, time.Since(start)); err != nil {
				return fmt.Errorf("%s: %w", step.cmd, err)
			}
			if step.took == &whys && !bytes.Contains(out, []byte("which wrote this line")) {
				return fmt.Errorf("%s found no thought of its commit", step.cmd)
			}
		}
		extra = append(extra, whys[i]-blames[i])
	}
	report("git blame of one line", "%s", blames)
	report("why PATH:LINE", "%s", whys)
	report("the difference, line by line", "p50 %.0f ms, p90 %.0f ms, most %d ms", extra.at(50), extra.at(90), slices.Max(extra).Milliseconds())
	report("why PATH", "%s", files)
	report("recall --file PATH", "%s", recalls)
	summary, err := measure(h.Command("export", "--commits", "HEAD~5..HEAD", "--format", "summary"))
	report("summary of five commits", "%d ms", summary.took.Milliseconds())
	return err
}

package main_test

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// onTerminal runs a command on a pseudo-terminal, gives each question the next answer, and returns all that the user saw.
func (h home) onTerminal(answers []string, arguments ...string) string {
	h.t.Helper()
	user, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		h.t.Skip("there are no pseudo-terminals:", err)
	}
	defer user.Close()
	check(h.t, unix.IoctlSetPointerInt(int(user.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(user.Fd()), unix.TIOCGPTN)
	check(h.t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(h.t, err)
	cmd := h.Command(arguments...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	check(h.t, cmd.Start())
	check(h.t, terminal.Close())

	var seen strings.Builder
	for screen := bufio.NewReader(user); ; {
		text, err := screen.ReadString(']')
		seen.WriteString(text)
		if err != nil { // the command has ended
			break
		}
		if strings.HasSuffix(text, "[y/N]") {
			if len(answers) == 0 {
				h.t.Fatalf("one question too many:\n%s", &seen)
			}
			fmt.Fprintln(user, answers[0])
			answers = answers[1:]
		}
	}
	if err := cmd.Wait(); err != nil || len(answers) > 0 {
		h.t.Fatalf("%v, with %d answers left:\n%s", err, len(answers), &seen)
	}
	return seen.String()
}

// shopBeforeSetup returns a project with a commit and a conversation, on a machine that also has a conversation of another project.
func shopBeforeSetup(t *testing.T) home {
	h := newHome(t).in("shop")
	h.Env = []string{"PATH=" + os.Getenv("PATH")}
	h.repository("shop", "")
	h.git("shop", "commit", "--allow-empty", "-m", "Add an idempotency key", "-m", answer)
	h.file("post/go.mod", "module post")
	for project, request := range map[string]string{"shop": "Refunds become store credit.", "post": "Parcels go by rail."} {
		c := newChat(project, 1)
		c.line("user", request)
		c.say("Agreed.")
		dir := strings.TrimSuffix(h.Work, "shop") + project
		slug := strings.NewReplacer("/", "-", "_", "-").Replace(dir)
		h.file(".claude/projects/"+slug+"/"+project+".jsonl", strings.ReplaceAll(c.String(), "/gone/shop", dir))
	}
	return h
}

func TestSetupOnATerminalEndsWithAMemory(t *testing.T) {
	t.Parallel()
	h := shopBeforeSetup(t)
	h.run("model", "install", tinyModel(t))
	seen := h.onTerminal([]string{"y", "y", "y", "y"}, "setup", "--hooks")
	notice, _, _ := strings.Cut(seen, "[y/N]")
	contains(t, notice, "stores your request", "capture off", "--no-capture")
	lacks(t, seen, "thinklog import", "⚠")
	if s := h.modelStatus(); s.Entries != 2 || s.Embedded != 2 {
		t.Fatalf("want this project's turn and commit, both embedded; got %+v after:\n%s", s, seen)
	}
	contains(t, seen, "uses your quota, for at most 20 calls a day", "Distilling is on")
	contains(t, h.run("recall", "refunds"), "store credit")
	contains(t, h.run("recall", "idempotency"), "never bill twice")
}

func TestSetupTakesNothingUnasked(t *testing.T) {
	t.Parallel()
	h := shopBeforeSetup(t)
	endpoint, requests := hub(t)
	h.Env = append(h.Env, endpoint)
	for _, seen := range []string{
		h.stderr("setup", "claude-code", "--hooks"),
		h.onTerminal(nil, "setup", "--hooks", "--yes"),
		h.onTerminal([]string{"n", "", "no", ""}, "setup", "claude-code", "--hooks"),
	} {
		contains(t, seen, "thinklog import --from claude-code --conclusions", "thinklog import --from git", "thinklog model install", "thinklog setup --distill")
		lacks(t, seen, "Distilling is on")
	}
	if requests.Load() > 0 || len(h.entries()) > 0 {
		t.Fatalf("got %d requests and the entries %v", requests.Load(), h.described())
	}

	// Without capture, conversations are not offered. The hub's files are not the model's, and that spoils no import.
	seen := h.onTerminal([]string{"y", "y"}, "setup", "claude-code", "--hooks", "--no-capture")
	contains(t, seen, "Imported 1 entry", "Everything works by words", "thinklog model install")
	lacks(t, seen, "past conversations")
}

//go:build unix

package main_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

var refundDecision = thoughts(args{"kind": "decision", "text": refundText, "from": []int{1}})

func TestAFailingModelLeavesTheWorkPending(t *testing.T) {
	t.Parallel()
	h, d := newDistiller(newHome(t))
	h.talk("monday", 1, refundRequest)
	contains(t, h.fail("distill"), "claude-code failed: it is not installed", "still pending")
	contains(t, h.fail("distill", "--with", "claude"), "claude-code failed")
	contains(t, h.refusedUsage("distill", "on"), "setup --distill")
	for script, message := range map[string]string{
		"no-such-model":                          "found",
		"echo 'Please run /login' >&2; exit 1":   "logged out",
		"echo 'Error 429: quota' >&2; exit 1":    "quota",
		"sleep 60":                               "no answer within 2s",
		"yes":                                    "MiB",
		"echo 'I cannot help with that.'":        "not the JSON object",
		`echo '{"error": "overloaded"}'`:         "not the JSON object",
		`echo '{"thoughts": [{"text": "No kind'`: "not the JSON object",
		`echo '{"thoughts": [{"text": "x"}]}'`:   "not the JSON object",
		"echo 'Error: bad body {}'":              "not the JSON object",
		`cat "$HOME/prompts"`:                    "not the JSON object",
	} {
		d.does(script)
		contains(t, h.fail("distill", "--with", d.command, "--timeout", "2s"), message, "still pending")
	}
	if files := append(h.filesWith("Please run"), h.filesWith("model.sh")...); files != nil {
		t.Errorf("the command, or what it printed, is in %v", files)
	}
	contains(t, d.run(refundDecision), "#2 decision")
}

// holds makes the model wait until release is called, and then give its answer. started returns the id of its shell once that runs.
func (d distiller) holds(answer string) (started func() int, release func()) {
	d.answers(answer)
	d.does(`echo $$ > "$HOME/pid"; until [ -e "$HOME/go" ]; do sleep 0.05; done; cat "$HOME/answer"`)
	started = func() (pid int) {
		waitFor(d.h.t, "the model's start", func() bool {
			content, _ := os.ReadFile(d.h.User + "/pid")
			pid, _ = strconv.Atoi(strings.TrimSpace(string(content)))
			return pid != 0
		})
		return pid
	}
	return started, func() { d.h.file("go", "") }
}

func waitFor(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// hasEnded also holds for a process that nobody has waited for yet.
func hasEnded(pid int) bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
}

func TestAKilledRunLeavesNothing(t *testing.T) {
	t.Parallel()
	h, d := newDistiller(newHome(t))
	h.talk("monday", 1, refundRequest)
	started, _ := d.holds(refundDecision)
	run := h.background("distill", "--with", d.command)
	pid := started()
	check(t, run.Process.Kill())
	_ = run.Wait() // it was killed
	waitFor(t, "the model's end", func() bool { return hasEnded(pid) })
	contains(t, d.run(refundDecision), "#2 decision")
}

func TestAnErasureInMidRunBringsNothingBack(t *testing.T) {
	t.Parallel()
	h, d := newDistiller(newHome(t))
	h.talk("monday", 1, refundRequest, "Rename the logo file")
	started, release := d.holds(refundDecision)
	run := h.background("distill", "--with", d.command)
	started()
	h.run("erase", "1", "--yes")
	release()
	h.wait(run)
	contains(t, run.Stderr.(*driver.Log).String(), "the answer was dropped")
	h.wantTexts("Rename the logo file > Understood.")
	d.run("{}")
	contains(t, d.prompts()[1], "logo")
}

func TestASecondRunDoublesNothing(t *testing.T) {
	t.Parallel()
	h, d := newDistiller(newHome(t))
	h.talk("monday", 1, refundRequest)
	started, release := d.holds(refundDecision)
	first := h.background("distill", "--with", d.command)
	started()
	second := h.background("distill", "--with", d.command)
	waitFor(t, "the second run", func() bool { return strings.Contains(second.Stderr.(*driver.Log).String(), "Waiting") })
	release()
	h.wait(first)
	h.wait(second)
	d.wantCalls(1)
	h.wantTexts(refundRequest+" > Understood.", refundText)
}

func TestTwoHostsDoubleNothing(t *testing.T) {
	t.Parallel()
	postgrestest.Require(t)
	h, d := newDistiller(newHome(t))
	_, elsewhere := newDistiller(h.otherHost())
	h.talk("monday", 1, refundRequest)
	started, release := d.holds(refundDecision)
	first := h.background("distill", "--with", d.command)
	started()
	elsewhere.run(thoughts(args{"kind": "decision", "text": "Store credit it is."}))
	release()
	h.wait(first)
	h.wantTexts(refundRequest+" > Understood.", "Store credit it is.")
}

func TestServersDistilWithinTheBudget(t *testing.T) {
	t.Parallel()
	h, d := newDistiller(newHome(t))
	h.talk("monday", 1, refundRequest)
	for _, project := range []string{"post", "bank"} {
		h.run("import", h.file(project+".jsonl", `{"project": "`+project+`", "time": "2026-02-01", "thought": "An old thought."}`))
	}
	c := h.serve()
	h.serve()
	c.think("A conversation that is still under way.")
	contains(t, h.run("doctor"), "distill: off")
	started, release := d.holds(refundDecision)
	contains(t, h.stderr("setup", "--distill", "--daily-calls", "2", "--with", d.command), "daily budget is 2 calls")
	started()
	firstHit(t, c.recall("conversation under way"), 4) // the call holds up no tool
	c.think("Written meanwhile.")
	release()
	waitFor(t, "the second call", func() bool { return len(d.prompts()) == 2 })
	time.Sleep(5 * time.Second) // each server looks twice more
	d.wantCalls(2)
	lacks(t, strings.Join(d.prompts(), ""), "under way")
	contains(t, h.run("doctor"), "today 2 of 2 calls")
	contains(t, h.run("brief", "--project", "shop"), "40 cents")
	contains(t, h.run("distill", "--undo"), "40 cents") // the second call has added nothing
	contains(t, h.stderr("setup", "claude-code", "--distill", "--daily-calls", "1"), "to your command")
	contains(t, h.stderr("setup", "claude-code", "--distill", "--with", "own"), "to the client that was used", "budget is 1 call,")
	h.run("distill", "off")
	contains(t, h.run("doctor"), "distill: off")
}

func TestAServerGivesItsClientOnlyItsOwnProject(t *testing.T) {
	t.Parallel()
	h, d := newDistiller(newHome(t))
	h.talk("monday", 1, refundRequest)
	h.run("setup", "claude-code", "--distill")
	check(t, os.Chmod(h.file("bin/claude", "#!/bin/sh\n"+`cat >> "$HOME/prompts"; echo '{"type": "result", "result": "{}"}'`), 0o700))
	serveIn := func(project string) {
		in := h
		in.Env = append(slices.Clone(h.Env), "THINKLOG_PROJECT="+project)
		in.serve()
	}
	serveIn("post")
	time.Sleep(5 * time.Second) // it looks twice
	d.wantCalls(0)
	serveIn("shop")
	waitFor(t, "the call", func() bool { return len(d.prompts()) == 1 })
}

func TestAServerBacksOffAndLeavesNoProcess(t *testing.T) {
	t.Parallel()
	h, d := newDistiller(newHome(t))
	h.talk("monday", 1, refundRequest)
	started, _ := d.holds(refundDecision)
	h.run("setup", "claude-code", "--distill", "--with", d.command)
	c := h.serve()
	pid := started()
	check(t, c.Close())
	waitFor(t, "the model's end", func() bool { return hasEnded(pid) })

	d.does("echo 'Error 429: quota' >&2; exit 1")
	h.serve()
	h.serve()
	waitFor(t, "doctor's report", func() bool {
		out, _ := h.Run("doctor")
		return strings.Contains(out, "FAIL  distill: your command failed") && strings.Contains(out, "quota")
	})
	h.talk("tuesday", 2, "Rename the logo file")
	time.Sleep(5 * time.Second)
	d.wantCalls(2)
	d.run(refundDecision)
	contains(t, h.run("doctor"), "ok    distill: on")
}

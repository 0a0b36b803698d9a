package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// These are faults that users of similar servers have met.

func hits(t *testing.T, reply string, want ...int) {
	t.Helper()
	if got := driver.Numbers(reply); !slices.Equal(got, want) {
		t.Fatalf("want thoughts %v, got %v:\n%.2000s", want, got, reply)
	}
}

func firstHit(t *testing.T, reply string, want int) {
	t.Helper()
	if got := driver.Numbers(reply); len(got) == 0 || got[0] != want {
		t.Fatalf("want thought %d first, got %v:\n%.2000s", want, got, reply)
	}
}

func TestArgumentsAsModelsSendThem(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c := h.serve()
	contains(t, c.refused("think", args{}), "thought is required")
	contains(t, c.refused("think", args{"thought": " \n "}), "thought", "blank")
	contains(t, c.refused(occam, step(1, "banana", "x")), "thinking_stage", "context_analysis", "reporting_issue")
	contains(t, c.refused(occam, step(1, "context_analysis", "x", "thought_number", "one")), "thought_number", "such as 1")
	if out := h.run("export", "--format", "jsonl"); out+h.run("projects") != "" {
		t.Fatalf("refused calls wrote %s", out)
	}
	contains(t, c.call(occam, step(1, "reporting_issue", "x", "thought_number", "1", "next_thought_needed", "false", "user_request", "r")), "Status: BLOCKED")
	for _, questions := range []string{"Which port?", `["Which port?"]`} {
		a := step(1, "Context Analysis", "x", "userRequest", questions, "needs_clarification", "true", "clarification_questions", questions)
		contains(t, c.ask("tools/call", args{"name": occam, "arguments": a}), `"clarification_questions":["Which port?"]`)
	}
}

func TestAnyTextIsAQuery(t *testing.T) {
	t.Parallel()
	c := newHome(t).serve()
	c.think("don't retry OPS-42 in cmd/api")
	c.think("因为超时所以调整了parseConfig的连接池")
	for _, query := range []string{"don't", "OPS-42", "cmd/api", "in"} {
		hits(t, c.recall(query), 1)
	}
	for _, query := range []string{"超时", "连接池", "parseConfig"} {
		hits(t, c.recall(query), 2)
	}
	for _, query := range []string{`a="b`, "*", "(", "NEAR(", "\x00"} {
		contains(t, c.recall(query), "no match")
	}
}

func TestIdentifiersInAnySpelling(t *testing.T) {
	t.Parallel()
	c := newHome(t).serve()
	c.think("max_retries is read by parseConfig")
	for _, query := range []string{"maxRetries", "max retries", "parse_config"} {
		hits(t, c.recall(query), 1)
	}
	c.think("max retries")
	hits(t, c.recall("max_retries"), 1, 2)
}

func TestQuestionsAndTypos(t *testing.T) {
	t.Parallel()
	c := newHome(t).serve()
	c.think("Amounts are integer cents")
	c.think("connection pool size")
	c.think("We store sessions in the database")
	for _, query := range []string{"why did we store amounts in cents?", "intger amonts"} {
		firstHit(t, c.recall(query), 1)
		lacks(t, c.call("recall", args{"query": query, "limit": 1}), "weak match")
	}
	contains(t, c.recall("swimming pool chlorine schedule"), "weak match")
}

func TestManyProcessesShareANewHome(t *testing.T) {
	t.Parallel()
	processes, each := effort(4, 8), effort(80, 200)
	h := newHome(t)
	servers, numbers := make([]*driver.Stdio, processes), make([][]int, processes)
	var running sync.WaitGroup
	for p := range processes {
		running.Go(func() {
			s, err := h.Serve()
			for i := 0; i < each && err == nil; i++ {
				var reply string
				reply, err = s.Call("think", args{"thought": fmt.Sprintf("writer%d wrote note%dx%d", p, p, i)})
				numbers[p] = append(numbers[p], driver.Numbers(reply)...)
			}
			if servers[p] = s; err != nil {
				t.Error(err)
			}
		})
	}
	if running.Wait(); t.Failed() {
		return
	}
	for i, n := range slices.Sorted(slices.Values(slices.Concat(numbers...))) {
		if n != i+1 {
			t.Fatalf("number %d stands where %d should", n, i+1)
		}
	}
	contains(t, h.run("think", "from the command line"), fmt.Sprintf("#%d ", processes*each+1))
	for _, s := range servers {
		c := client{s, t}
		firstHit(t, c.recall("command line"), processes*each+1)
		for p := range processes {
			for _, i := range []int{0, 77, each - 1} {
				firstHit(t, c.recall(fmt.Sprintf("note%dx%d", p, i)), numbers[p][i])
			}
		}
		check(t, s.Close())
		lacks(t, s.Log.String(), "level=")
	}
	contains(t, h.run("verify"), fmt.Sprint(processes*each+1, " entries"))
}

func TestRecallKeepsToItsBudget(t *testing.T) {
	t.Parallel()
	c := newHome(t).serve("--project", strings.Repeat("long-name-", 20), "--no-related")
	for i := range 200 {
		c.think(fmt.Sprint(strings.Repeat("a\n\x1bb ", 300), "needle ", i, strings.Repeat(" and more words", 300)))
	}
	for _, limit := range []int{1, 10, 50} {
		reply := c.call("recall", args{"query": "needle", "limit": limit})
		if n := utf8.RuneCountInString(reply); n > 10_000 || len(driver.Numbers(reply)) != limit || limit == 1 && n > 2000 {
			t.Errorf("limit %d: %d characters, %d hits", limit, n, len(driver.Numbers(reply)))
		}
		contains(t, reply, "was cut; trace", "More thoughts match")
		lacks(t, reply, "\x1b")
	}
}

func TestLongThoughtIsKeptWhole(t *testing.T) {
	t.Parallel()
	c := newHome(t).serve()
	text := strings.Repeat("Привет 连接池 naïve مرحبا 😀 ", 2400) + "aardvark"
	c.think(text)
	contains(t, c.recall("aardvark"), "> … ", "😀 aardvark")
	whole, pages := "", 0
	for offset := 0; offset >= 0; pages++ {
		page := c.call("trace", args{"id": "#1", "offset": offset})
		if n := utf8.RuneCountInString(page); n > 10_000 {
			t.Fatalf("a page has %d characters", n)
		}
		body, more, _ := strings.Cut(page, "\n\nThere is more: call trace again with offset=")
		if _, err := fmt.Sscanf(more, "%d.", &offset); err != nil {
			offset = -1
		}
		if pages > 0 {
			contains(t, body[:2], "> ")
			body = body[2:]
		}
		whole += body
	}
	if !strings.HasSuffix(whole, "> "+text) {
		t.Errorf("%d pages do not add up to the thought", pages)
	}
	contains(t, c.refused("trace", args{"id": 1, "offset": 1_000_000}), "past the end")
}

func TestLaterDecisionComesFirst(t *testing.T) {
	t.Parallel()
	c := newHome(t).serve()
	c.think("## Decision\nCache invoices in Redis")
	contains(t, c.think("## Decision\nDrop Redis, cache invoices in process"), "supersedes=[1]")
	lacks(t, c.think("## Decision\nCache sessions in Redis"), "supersedes")
	reply := c.recall("invoice cache")
	hits(t, reply, 2, 1, 3)
	if contains(t, reply, "a later decision may replace it: #2"); strings.Count(reply, "may replace") != 1 {
		t.Errorf("a decision on another subject is marked:\n%s", reply)
	}
}

func TestChainOfSupersession(t *testing.T) {
	t.Parallel()
	c := newHome(t).serve()
	c.think("## Decision\nSet retries to 5, since retries are cheap; retries retries.")
	contains(t, c.call("think", args{"thought": "## Decision\nSet retries to 2: five made a storm.", "supersedes": 1}), "Supersedes: #1 Set retries to 5")
	c.call("think", args{"thought": "## Decision\nThree attempts: two lost requests.", "supersedes": "#2"})
	hits(t, c.recall("retries"), 3, 2, 1)
	hits(t, c.call("recall", args{"query": "retries", "limit": 1}), 3)
	for id := 1; id <= 3; id++ {
		contains(t, c.call("trace", args{"id": id}), "are cheap", "made a storm", "lost requests", "superseded by #3")
	}
	contains(t, c.refused("think", args{"thought": "x", "supersedes": 9}), "no thought #9")
	contains(t, c.refused("think", args{"thought": "x", "supersedes": 1, "project": "other"}), "no thought #1")
}

func TestCredentialsNeverReachTheDisk(t *testing.T) {
	t.Parallel()
	key, password := "AKIA"+"IOSFODNN7EXAMPLE", "s3cr3tHunter"
	text := "Use " + key + " and postgres://app:" + password + "@db.example/x"
	h := newHome(t)
	c := h.serve()
	contains(t, c.call("think", args{"thought": text, "tags": key, "session": key}), "credentials redacted")
	contains(t, c.call(occam, step(1, "context_analysis", text, "user_request", text, "needs_clarification", true, "clarification_questions", text)), "redacted")
	h.run("import", h.file("in.jsonl", fmt.Sprintf(`{"thought": %q, "project": %q}`, text, key)))
	for _, secret := range []string{key, password} {
		if files := h.filesWith(secret); files != nil {
			t.Errorf("%s is in %v", secret, files)
		}
		for _, format := range []string{"jsonl", "markdown", "html", "otlp"} {
			lacks(t, h.run("export", "--format", format), secret)
		}
	}
	contains(t, h.run("show", "1"), "postgres://app:[redacted: password]@db.example/x")
	h.run("think", "--no-redact", text)
	contains(t, h.run("show", "4"), text)
}

func TestInterleavedWorkflowsAcrossARestart(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c := h.serve()
	c.call(occam, step(1, "context_analysis", "a1", "user_request", "Task A"))
	c.call(occam, step(1, "context_analysis", "b1", "user_request", "Task B"))
	contains(t, c.refused(occam, step(2, "outcome_definition", "which?")), "w1", "Task A", "w2", "Task B")
	c.call(occam, step(2, "outcome_definition", "a2", "workflow", "w1"))
	check(t, c.Close())
	c = h.serve()
	contains(t, c.recall(""), "workflow=w1, thinking_stage=solution_exploration, thought_number=3")
	contains(t, c.call(occam, step(3, "solution_exploration", "a3")), "Workflow: w1", "Next Stage: simplicity_evaluation")
	contains(t, c.call(occam, step(2, "outcome_definition", "b2")), "Workflow: w2", "Next Stage: solution_exploration")
}

func TestHomeIsPrivate(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	h := newHome(t)
	h.fill(3000)
	h.serve().think("keeps the write-ahead log open")
	check(t, filepath.Walk(h.Dir, func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestConfinedServer(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("think", "--project", "other", "## Decision\nCache invoices in Redis, because totals are slow")
	h.serve("--project", "other").call(occam, step(1, "context_analysis", "elsewhere", "user_request", "hidden"))
	c := h.serve("--project", "own", "--scope", "project")
	lacks(t, c.think("## Decision\nCache invoices in Redis, because the totals are slow"), "Related", "other")
	hits(t, c.call("recall", args{"query": "invoices", "scope": "all", "project": "other"}), 3)
	contains(t, c.refused("trace", args{"id": 1}), "no thought #1")
	contains(t, c.refused(occam, step(2, "outcome_definition", "x", "workflow", "w2")), "no workflow w2")
	contains(t, c.call("think", args{"thought": "misdirected", "project": "other"}), "Project: own", "confined")
}

func TestOutcomeAsModelsSendIt(t *testing.T) {
	t.Parallel()
	c := newHome(t).serve()
	c.think("Raise the pool size.")
	for _, about := range []any{1, "#1", []int{1}} {
		contains(t, c.call("think", args{"thought": fmt.Sprint("No better than ", about), "about": about, "outcome": "Failed"}), "About: #1 ", "[failed: #")
	}
	contains(t, c.refused("think", args{"thought": "x", "about": []int{1, 2}}), "about", "one thought")
	contains(t, c.refused("think", args{"thought": "x", "about": 1, "outcome": "broke"}), "outcome", "retracted")
	contains(t, c.call("recall", args{"query": "pool", "since": "last week"}), "failed: #4")
}

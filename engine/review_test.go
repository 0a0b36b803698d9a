package engine

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// workflow goes through every stage. beforeLast, unless nil, runs before the closing step.
func (r repository) workflow(request string, beforeLast func()) {
	r.t.Helper()
	for i, text := range []string{
		"The handler charges before it answers.", "One event makes one charge.",
		"1. A unique index: the database decides.\n2. An advisory lock: every caller must take it.",
		"I choose the unique index, because nobody can forget it.", "Added it. Verified with a test that sends one event 50 times.",
	} {
		s := Step{Thought: text, Stage: Stages()[i], Number: i + 1, Final: i == 4}
		if i == 0 {
			s.Request, s.Files = request, []string{"pay.py"}
		} else if s.Final && beforeLast != nil {
			beforeLast()
		}
		r.wait(time.Minute)
		if g := r.step(r.caller(), s); g.Refused() {
			r.t.Fatal(g.Text())
		}
	}
}

func (r repository) summary(q Export) string {
	r.t.Helper()
	var out strings.Builder
	q.Format = "summary"
	_, err := r.Export(r.t.Context(), r.caller(), q, &out)
	check(r.t, err)
	return out.String()
}

func TestSummaryOfABranch(t *testing.T) {
	r := newRepository(t)
	r.note("## Decision\nEarlier work.")
	r.commit("old.py", "old")
	r.git("switch -c feature")
	guess := r.note("## Decision\nTake a mutex around `charge`.")
	r.save(Thought{Text: "Three instances share no mutex.", About: guess, Outcome: "failed"})
	r.workflow("Stop <b>double</b> charges", func() {
		r.note("The provider retries after 10 s.")
		r.commit("pay.py", "unique = True")
	})
	replaced := r.note("## Decision\nKeep events for a day.")
	kept := r.save(Thought{Supersedes: []int64{replaced}, Text: "## Options\n- Redis: fast\n- A table: no new service\n## Decision\nDrop Redis for good.\n## Verification\n- Replay old events."})
	r.save(Thought{Text: "The replay passed.", About: kept, Outcome: "worked"})
	want := `## Request

- Stop &lt;b>double&lt;/b> charges (workflow w4, completed)

## Decisions

- I choose the unique index, because nobody can forget it. (entry 7)
- Drop Redis for good. (entry 11)

## Rejected or failed

- **Failed:** Take a mutex around ` + "`charge`" + `. → Three instances share no mutex. (entries 2, 3)
- **Not chosen:** An advisory lock (every caller must take it) (entry 7)
- **Replaced:** Keep events for a day. (entry 10, by entry 11)
- **Options weighed:** Redis; A table (entry 11)

## Verification

- Added it. Verified with a test that sends one event 50 times. (entry 9)
- **Planned:** Replay old events. (entry 11)
- **Worked:** The replay passed. (entry 12)

## Other thoughts

- The provider retries after 10 s. (entry 8)
`
	want = regexp.MustCompile(`(?:entry|entries) \d+(?:, \d+)?`).ReplaceAllStringFunc(want, func(cited string) string {
		return regexp.MustCompile(`\d+`).ReplaceAllStringFunc(cited, func(number string) string { return number + " `" + r.handle(number) + "`" })
	})
	if diff := cmp.Diff(want, r.summary(Export{Filter: Filter{Commits: "main..HEAD"}})); diff != "" {
		t.Error(diff)
	}
	if got := r.summary(Export{ID: "w4"}); !strings.Contains(got, "The provider retries") || strings.Contains(got, "mutex") {
		t.Errorf("the summary of a workflow is:\n%s", got)
	}
	contains(t, r.summary(Export{Filter: Filter{Branch: "other"}}), "No reasoning was recorded")
}

func TestSummaryStaysUnderAPage(t *testing.T) {
	r := newRepository(t)
	long := strings.Repeat("and so on ", 500)
	for i := range 30 {
		r.note(fmt.Sprintf("## Problem\n%d %s\n## Options\n- a%[1]d %[2]s\n- b %[2]s\n## Decision\n%[1]d %[2]s\n## Verification\n%[1]d %[2]s", i, long))
		r.note(fmt.Sprint("```\n# ", i, long))
	}
	got := r.summary(Export{})
	if contains(t, got, "(and 24 more)", "(entry 59 `"+r.handle("59")+"`)"); len(got) > 3000 || strings.Count(got, "\n") > 45 || strings.Count(got, "\n#") != 4 {
		t.Errorf("the summary has %d bytes:\n%s", len(got), got)
	}
}

func TestOnlyAPlainChoiceRejectsTheOtherOptions(t *testing.T) {
	r := newRepository(t)
	for decision, want := range map[string]string{
		"Use a table instead of Redis.":    "**Not chosen:** Redis (fast)",
		"Option A, since a table is slow.": "**Not chosen:** A table (cheap)",
		"B.":                               "**Not chosen:** Redis (fast)",
		"Redis is too much to run.":        "**Options weighed:**",
		"Move from Redis to Postgres.":     "**Options weighed:**",
		"Delete Redis and compute them.":   "**Options weighed:**",
		"Keep Redis out of this.":          "**Options weighed:**",
		"Option A is too slow.":            "**Options weighed:**",
		"Keep them in the database.":       "**Options weighed:**",
	} {
		id := r.note("## Options\n- Redis: fast\n- A table: cheap\n## Decision\n" + decision)
		contains(t, r.summary(Export{ID: fmt.Sprint(id)}), want)
	}
}

func TestSummaryCallsNobody(t *testing.T) {
	r := newRepository(t)
	r.note("Fixes #12 for @team, by `@cache` in C#, as a@example.com asked.")
	contains(t, r.summary(Export{}), "Fixes `#12` for `@team`, by `@cache` in C")
}

func TestAWorkflowCountsForItsOwnBranchOnly(t *testing.T) {
	r := newRepository(t)
	audited := func(commits string) int {
		audits, err := r.Audit(t.Context(), r.caller(), AuditQuery{Filter: Filter{Commits: commits}})
		check(t, err)
		return len(audits)
	}
	r.workflow("Stop double charges", func() { r.commit("pay.py", "unique = True") })
	r.git("switch -c next")
	r.commit("pay.py", "refund = True")
	if own, next := audited("main"), audited("main..next"); own != 1 || next != 0 {
		t.Errorf("the workflow counts %d times for its commit, and %d for the next branch", own, next)
	}

	// CI checks out a merge of the branch into main, with no local branches.
	r.git("switch main")
	r.commit("other.py", "other")
	r.workflow("Work on main that is not committed", nil)
	r.git("clone . ../ci")
	ci := r.at("../ci")
	ci.git("switch --detach")
	ci.git("merge --no-edit origin/next")
	ci.git("update-ref -d refs/remotes/origin/next")
	ci.inRange("origin/main..HEAD", "")
}

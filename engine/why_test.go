package engine

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestALineLeadsToTheThoughtsOfItsCommit(t *testing.T) {
	r := newRepository(t)
	r.note("## Decision\nPool the connections.")
	r.commit("app/db.py", "pool = Pool()")
	first := r.git("rev-parse --short=7 HEAD")
	r.note("Queries hang, so they need a limit.")
	r.commit("app/db.py", "timeout = 5")
	r.commit("app/db.py", "debug = False")
	r.git("config --global blame.ignoreRevsFile .git-blame-ignore-revs")
	r.note("Next, retries.")
	r.write("app/db.py", "retries = 3")
	r.write("app/new.py", "new = True")

	contains(t, r.why("app/db.py:1", "1 commit"), "Written in "+first, "Linked by commit: it was written on main just before "+first+", which wrote this line.")
	r.why("app/db.py:2", "2 commit")
	contains(t, r.why("app/db.py:3", ""), "no recorded reasoning")
	contains(t, r.why("app/db.py:4", "3 commit"), "not committed yet")
	r.why("app/new.py:1", "3 commit")
	r.why("app/db.py:2-9", "3 commit, 2 commit")
	r.why("app/db.py", "1 commit, 3 commit, 2 commit")
	r.why("README", "")
	r.at("app").why("db.py:2", "2 commit")
	r.at("app").why("app/db.py:2", "2 commit")
	r.selects(Query{Text: first}, "1 2")
	r.selects(Query{Text: "why app/db.py:2?"}, "2")
	r.inRange(first, "1")
	r.inRange("HEAD~2..HEAD", "3 2")
	r.inRange("HEAD..HEAD", "")
	r.git("stash -u")
	r.git("stash pop")
	r.commit("app/db.py")
	r.why("app/db.py:4", "3 commit")
	r.git("switch --detach HEAD~1")
	r.note("A fix for the old release.")
	r.commit("app/fix.py", "fixed = True")
	r.why("app/fix.py:1", "4 commit")
	r.why("app/db.py:1", "1 commit")
}

func TestThoughtsBeforeTheFirstCommit(t *testing.T) {
	r := newRepository(t).at("../blog")
	r.write("index.md", "Hello")
	r.git("init -b site")
	r.note("Plain Markdown will do.")
	r.why("index.md:1", "1 commit")
	r.commit("index.md")
	r.why("index.md:1", "1 commit")
}

func TestStandingThoughtsComeFirst(t *testing.T) {
	r := newRepository(t)
	r.note("## Decision\nCache in Redis.")
	r.note("## Decision\nExpire after an hour.")
	r.note("Each view recomputes the totals.")
	r.note("## Decision\nLog less.", "log.py")
	r.commit("cache.py", "cache = Redis()", "ttl = 3600")
	r.save(Thought{Text: "## Decision\nCache in process.", Supersedes: []int64{1}})
	r.save(Thought{Text: "Totals went stale.", About: 2, Outcome: "failed"})
	r.note("This one must stay first.", "cache.py:1")
	r.note("That one is in seconds.", "cache.py:2")
	r.note("cache.py should be split.")
	contains(t, r.why("cache.py:1", "5 replacement, 3 commit, 7 name, 4 commit, 9 name, 2 commit, 1 commit"),
		"in the place of #1", "superseded by #5", "failed: #6", "Followed by #6", "it names cache.py:1.", "only other files", "1 thought about other lines")
	r.about("cache.py", "9 8 7")
	_, err := r.EraseSelected(t.Context(), r.caller(), EraseQuery{IDs: []string{"3"}})
	check(t, err)
	r.why("cache.py:2", "5 replacement, 8 name, 4 commit, 9 name, 2 commit, 1 commit")
}

func TestAFilesStaleDecisionComesWithItsReplacement(t *testing.T) {
	r := newRepository(t)
	old := r.note("## Decision\nCache in Redis.", "cache.py")
	r.save(Thought{Text: "## Decision\nCache in process.", Supersedes: []int64{old}, Files: []string{"memo.py"}})
	found, err := r.Recall(t.Context(), r.caller(), Query{Filter: Filter{File: "cache.py"}})
	check(t, err)
	contains(t, found.Text(), "1 thought", "Followed by #2: Cache in process.")
}

func TestAWorkflowShowsAsItsDecision(t *testing.T) {
	r := newRepository(t)
	r.commit("pay.py", "charge()")
	r.workflow("Stop double charges", nil)
	contains(t, r.why("pay.py", "4 name"), "#1, a step of its workflow")
	r.about("pay.py", "4 1")
}

func TestRenamesAreFollowed(t *testing.T) {
	r := newRepository(t)
	r.note("Keep amounts in cents.")
	r.commit("-old name.py", "cents = 1", "two", "three", "four")
	r.note("Never round here.", "-old name.py")
	r.commit("README", "more")
	r.git("mv --", "-old name.py", "größe.py")
	r.why("größe.py:1", "1 commit, 2 name")
	r.commit("README")
	r.note("größe.py must not import the app.")
	r.commit("README", "still more")
	r.write("src/x")
	r.git("mv --", "größe.py", "src/金额 [1].py")
	r.commit("README")
	r.why("src/金额 [1].py", "3 name, 2 name, 1 commit")
	r.commit("-old name.py", "something else")
	r.note("About the new file of that name.", "-old name.py")
	r.about("src/金额 [1].py", "3 2")
	r.why("src/金额 [1].py:1", "1 commit, 3 name, 2 name")
	r.why("größe.py", "3 name, 2 name, 1 commit")
}

func TestHowAFileCanBeNamed(t *testing.T) {
	r := newRepository(t)
	for _, path := range []string{"app/db.py", "app/main.py", "tools/main.py", "main.py"} {
		r.commit(path, "pass")
	}
	r.git("worktree add ../tree")
	r.note("given from the top", "./app/db.py:3-9")
	r.at("app").note("given from a subfolder", "db.py", `..\main.py`)
	r.note("given in a worktree", filepath.Join(r.dir, "../tree/app/db.py"))
	r.note("db.py and main.py are short")
	r.note(`File "/srv/deploy/app/db.py", line 1`)
	r.note("a rule for the folder", "app/")
	r.note("lib/app/db.py and /usr/lib/python/main.py are others")
	r.think(Caller{Project: "blog"}, "another project's app/db.py")
	r.about("app/db.py", "6 5 4 3 2 1")
	r.at("../tree/app").about("db.py:7", "6 5 4 3 2 1")
	r.about("app/main.py", "6")
	r.about("main.py", "4 2")
	r.about("app", "6 3 2 1")
	r.about("nothing.py", "")
	r.selects(Query{Text: "given", Filter: Filter{File: "main.py"}}, "2")
	r.selects(Query{Scope: "all", Filter: Filter{File: "app/db.py"}}, "8 6 5 4 3 2 1")
	r.selects(Query{Filter: Filter{File: "app/db.py", Branch: "tree"}}, "")

	r.config.Project = "/"
	if found, err := r.Recall(t.Context(), Caller{}, Query{Filter: Filter{File: filepath.Join(r.dir, "main.py")}}); err != nil || len(found.Hits) != 2 {
		t.Errorf("from outside the project: %v\n%s", err, found.Text())
	}
	check(t, os.RemoveAll(filepath.Join(r.dir, "app")))
	r.about("app/", "6 3 2 1")
	r.git("restore app")

	// A caller that gives the project by name still works in the host's working copy.
	r.config.Dir = filepath.Join(r.dir, "app")
	_, err := r.Think(t.Context(), Caller{Project: "shop"}, Thought{Text: "by name", Files: []string{"db.py"}})
	check(t, err)
	r.think(Caller{Project: "blog"}, "not on this branch")
	r.selects(Query{Scope: "all", Limit: 1, Filter: Filter{Branch: "main"}}, "9")
	r.selects(Query{Limit: 1, Filter: Filter{File: "app/db.py"}}, "9")
}

func TestAServerGoesByNamesAlone(t *testing.T) {
	r := newRepository(t)
	r.note("linked only by its commit")
	r.commit("app/db.py", "pass")
	r.config.Remote = true
	r.note("given", `C:\src\shop\app\db.py:1`)
	r.note("db.py is short")
	r.note("a file at the top", "main.py")
	contains(t, r.why("app/db.py:1", "2 name, 3 name"), "Only thoughts that name it")
	r.about("app/main.py", "")
	r.note("a namesake", "tests/db.py")
	r.about("app/db.py", "2")
	if _, err := r.Recall(t.Context(), r.caller(), Query{Filter: Filter{Commits: "HEAD"}}); !errors.Is(err, ErrNotFound) {
		t.Errorf("a server ran git: %v", err)
	}
	r.think(Caller{Project: "blog"}, "a first thought")
	found, err := r.Why(t.Context(), r.withToken(Token{Name: "blog", Projects: []string{"blog"}}), Filter{File: "app/db.py"}, 0)
	if err != nil || len(found.Hits) > 0 {
		t.Errorf("a limited token got %v, %v", found.Hits, err)
	}

	// In a working copy, what the server wrote goes to the commit that changed its files.
	r.config.Remote = false
	r.commit("README", "more")
	r.commit("main.py", "pass")
	r.inRange("HEAD~1", "")
	r.inRange("HEAD", "5 4 3 2")
}

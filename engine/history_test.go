package engine

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestBranchesFromOneCommitAreToldApart(t *testing.T) {
	r := newRepository(t)
	a, b, idle := r.at("../a"), r.at("../b"), r.at("../idle")
	for _, name := range []string{"a", "b", "idle"} {
		r.git("worktree add ../" + name)
	}
	a.note("for a")
	b.note("for b")
	idle.note("never committed")
	r.note("for main")
	b.commit("b.py", "b")
	a.commit("a.py", "a")
	r.commit("m.py", "m")
	a.inRange("main..HEAD", "1")
	a.why("a.py:1", "1 commit")
	for _, name := range []string{"a", "b"} {
		r.git("merge --no-ff --no-edit", name)
		r.git("worktree remove ../" + name)
		r.git("branch -d", name)
	}
	r.forget()
	r.why("a.py:1", "1 commit")
	r.why("b.py:1", "2 commit")
	r.why("m.py:1", "4 commit")
	r.inRange("HEAD~1..HEAD", "2")
}

func TestAThoughtBeforeItsBranchBelongsToIt(t *testing.T) {
	r := newRepository(t)
	r.note("planned on main")
	r.git("switch -c feature")
	r.commit("a.py", "a")
	r.git("switch main")
	r.commit("m.py", "m")
	r.why("m.py:1", "")
	r.inRange("main..feature", "1")
}

// feature makes two commits on a branch, with a thought before each and one after, while main moves on.
func (r repository) feature(files ...string) {
	r.git("switch -c feature")
	r.note("Pool the connections.", files...)
	r.commit("db.py", "pool = Pool()")
	r.note("Limit each query.", files...)
	r.commit("db.py", "timeout = 5")
	r.note("That holds under load.")
	r.git("switch main")
	r.commit("other.py", "other = 1")
}

func TestRebase(t *testing.T) {
	r := newRepository(t)
	r.feature()
	r.git("rebase main feature")
	contains(t, r.why("db.py:1", "1 commit"), "rebased or squashed into")
	r.why("db.py:2", "3 commit, 2 commit")
	r.why("other.py:1", "")
	r.inRange("main..HEAD", "3 2 1")
	r.forget()
	contains(t, r.why("db.py:1", "1 time"), "only by being near in time")
	r.why("db.py:2", "2 time")
	r.why("other.py:1", "")
	r.inRange("main..HEAD", "3 2 1")
	r.git("switch main")
	r.git("merge feature")
	r.git("branch -d feature")
	r.why("db.py:1", "1 time")
	r.why("db.py:2", "2 time")
}

func TestAmend(t *testing.T) {
	r := newRepository(t)
	r.note("first try")
	r.commit("db.py", "pool = Pool()")
	r.note("it lacks a limit")
	r.write("db.py", "timeout = 5")
	r.git("commit -a --amend -m Reworded")
	r.commit("other.py", "other = 1")
	r.why("db.py:2", "2 commit, 1 commit")
	r.why("other.py:1", "")
}

func (r repository) squash() {
	r.git("merge --squash feature")
	r.git("commit -m Pool")
}

func TestSquash(t *testing.T) {
	r := newRepository(t)
	r.feature()
	r.squash()
	for range 2 {
		r.why("db.py:1", "3 commit, 2 commit, 1 commit")
		r.why("other.py:1", "")
		r.inRange("HEAD", "3 2 1")
		r.git("update-ref -d refs/heads/feature")
	}
}

func TestSquashWithoutATraceGoesByPathTimeAndBranch(t *testing.T) {
	r := newRepository(t)
	r.feature("db.py")
	r.squash()
	r.git("branch -D feature")
	r.commit("db.py", "later = True")
	r.forget()
	contains(t, r.why("db.py:1", "2 name, 1 name, 3 time"), "by name and time: it names db.py, and was written on feature before")
	r.why("other.py:1", "")
	r.inRange("HEAD~1", "3 2 1")
	r.inRange("HEAD", "")
}

func TestATeammatesCommitIsNotTheUsers(t *testing.T) {
	r := newRepository(t)
	r.git("switch -c feature")
	r.note("Pool the connections.")
	r.commit("db.py", "pool = Pool()")
	r.git("switch main")
	r.teammateCommits("other.py", "other = 1")
	r.wait(72 * time.Hour)
	r.squash()
	r.git("branch -D feature")
	r.forget()
	r.commit("later.py", "later = 1")
	r.why("db.py:1", "1 time")
	r.why("other.py:1", "")
	r.why("later.py:1", "")
}

func TestWorkThatWasGivenUpExplainsNothing(t *testing.T) {
	r := newRepository(t)
	r.git("switch -c experiment")
	r.note("Try an ORM.")
	r.commit("db.py", "orm = ORM()")
	r.git("switch main")
	r.note("Plain SQL will do.")
	r.commit("db.py", "sql = connect()")
	r.why("db.py:1", "2 commit")
	r.git("branch -D experiment")
	r.why("db.py:1", "2 commit")
	r.forget()
	r.why("db.py:1", "2 commit")
}

func TestShallowClone(t *testing.T) {
	r := newRepository(t)
	r.note("for the first line", "db.py")
	r.commit("db.py", "one")
	r.note("for another file")
	r.commit("other.py", "other")
	r.note("for the second line")
	r.commit("db.py", "two")
	r.git("clone --depth 2", "file://"+r.dir, "../ci")
	ci := r.at("../ci")
	contains(t, ci.why("db.py:1", "1 name"), "git fetch --unshallow")
	ci.why("db.py:2", "3 commit, 1 name")
	ci.inRange("HEAD~1..HEAD", "3")
	for _, commits := range []string{"HEAD~1", "HEAD~3..HEAD"} {
		_, err := ci.Recall(t.Context(), ci.caller(), Query{Filter: Filter{Commits: commits}})
		if err == nil {
			t.Fatalf("%s gave no error", commits)
		}
		contains(t, err.Error(), "git fetch --unshallow")
	}
}

func TestGitRunsNoProgramOfTheRepository(t *testing.T) {
	r := newRepository(t)
	r.feature("db.py")
	r.squash()
	ran := filepath.Join(t.TempDir(), "ran")
	program := filepath.Join(t.TempDir(), "program")
	check(t, os.WriteFile(program, []byte("#!/bin/sh\ntouch "+ran+"\ncat\n"), 0o700))
	for _, key := range []string{"filter.x.clean", "filter.y.process", "diff.x.textconv", "diff.x.command", "diff.external", "core.fsmonitor", "core.pager", "gpg.program"} {
		r.git("config", key, program)
	}
	r.git("config filter.x.required true")
	r.git("config log.showSignature true")
	r.write(".gitattributes", "db.py filter=x diff=x", "other.py filter=y")
	r.write("db.py", "changed = True")
	t.Setenv("GIT_DIR", t.TempDir())
	r.why("db.py", "2 commit, 1 commit, 3 commit")
	r.why("other.py", "")
	r.inRange("HEAD", "3 2 1")
	_, err := r.Recall(t.Context(), r.caller(), Query{Filter: Filter{Commits: "HEAD --output=" + ran}})
	if _, missing := os.Stat(ran); missing == nil || !errors.Is(err, ErrInvalid) {
		t.Errorf("git ran a program, or took an option: %v", err)
	}
}

func TestSiblingsThatAreRebasedOnOneAnother(t *testing.T) {
	r := newRepository(t)
	r.git("switch -c a")
	r.note("for a")
	r.git("switch -c b")
	r.note("for b")
	r.commit("b.py", "b")
	r.git("switch a")
	r.commit("a.py", "a")
	for _, command := range []string{"rebase b", "switch -C main", "branch -d a b"} {
		r.git(command)
		r.why("a.py:1", "1 commit")
		r.why("b.py:1", "2 commit")
	}
}

func TestAStackedBranchKeepsItsOwnThoughts(t *testing.T) {
	r := newRepository(t)
	r.git("switch -c feature")
	r.note("for the lower branch")
	r.commit("db.py", "pool = Pool()")
	r.git("switch -c upper")
	r.note("for the upper branch")
	r.commit("api.py", "api = API()")
	r.git("switch main")
	r.squash()
	r.git("rebase --onto main feature upper")
	r.git("branch -D feature")
	r.why("db.py:1", "1 commit")
	r.inRange("main..upper", "2")
}

func TestABranchNameThatIsUsedAgain(t *testing.T) {
	r := newRepository(t)
	r.git("switch -c feature")
	r.workflow("Stop double charges", func() { r.commit("pay.py", "unique = True") })
	r.git("switch main")
	r.squash()
	r.git("switch -C feature")
	r.commit("other.py", "other")
	for range 2 {
		r.inRange("main..feature", "")
		r.why("pay.py:1", "4 commit")
		r.forget()
	}
}

func TestABranchThatWasRenamedOrAbandoned(t *testing.T) {
	r := newRepository(t)
	r.git("switch -c experiment")
	r.note("never committed", "cache.py")
	r.git("switch -c wip")
	r.git("branch -D experiment")
	r.note("before the new name")
	r.git("branch -m feature")
	r.note("after it")
	r.commit("a.py", "a")
	r.why("a.py:1", "3 commit, 2 commit")
}

func TestPathsDecideBetweenCommitsAfterAThoughtOnTheTrunk(t *testing.T) {
	r := newRepository(t)
	r.note("planned on main", "a.py")
	r.git("switch -c feature")
	r.commit("a.py", "a")
	r.git("switch main")
	r.note("for main", "m.py")
	r.git("switch -c typo")
	r.commit("README", "fixed")
	r.git("switch main")
	r.commit("m.py", "m")
	r.git("rebase main feature")
	r.forget()
	r.inRange("main..feature", "1")
	r.inRange("main..typo", "")
	r.inRange("main", "2")
}

func TestCherryPickAndFixup(t *testing.T) {
	r := newRepository(t)
	r.git("branch release")
	r.commit("a.py", "limit = 1")
	r.git("switch release")
	r.commit("VERSION", "1.1")
	r.note("worth a backport")
	r.git("cherry-pick main")
	r.why("a.py:1", "1 commit")
	r.commit("b.py", "b")
	r.note("the limit is too low here")
	check(t, os.WriteFile(filepath.Join(r.dir, "a.py"), []byte("limit = 2\n"), 0o600))
	r.git("commit -a --fixup HEAD~1")
	r.git("-c sequence.editor=true rebase -i --autosquash HEAD~3")
	r.why("a.py:1", "2 commit, 1 commit")
	r.why("b.py:1", "")
}

func TestAHotfixInBetweenTakesNoThoughts(t *testing.T) {
	r := newRepository(t)
	r.git("switch -c feature")
	r.note("for the feature")
	r.git("switch -c hotfix")
	r.commit("h.py", "h")
	r.git("branch -f main")
	r.git("switch -C feature")
	r.commit("a.py", "a")
	r.why("a.py:1", "1 time")
	r.why("h.py:1", "")
}

func TestASquashWithNothingToGoByIsOnlyNearInTime(t *testing.T) {
	for thoughtOut, other := range map[bool]string{false: "1 time", true: "2 commit"} {
		r := newRepository(t)
		r.git("switch -c feature")
		r.note("Pool the connections.")
		r.commit("db.py", "pool = Pool()")
		r.git("switch main")
		if thoughtOut {
			r.note("for the other file")
		}
		r.commit("other.py", "other = 1")
		r.squash()
		r.git("branch -D feature")
		r.forget()
		r.why("db.py:1", "1 time")
		r.why("other.py:1", other)
	}
}

func TestAnUnrelatedCommitInBetween(t *testing.T) {
	r := newRepository(t)
	r.note("given the file", "a.py")
	r.commit("README", "a typo")
	r.commit("a.py", "a")
	r.why("README:2", "")
	r.inRange("HEAD", "1")
	r.note("as a.py does")
	r.commit("b.py", "b")
	r.commit("a.py", "more")
	r.why("b.py:1", "2 commit")
}

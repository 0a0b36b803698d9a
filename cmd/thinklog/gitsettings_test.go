package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// withGit returns h with git on its PATH.
func (h home) withGit() home {
	h.Env = []string{"PATH=" + os.Getenv("PATH")}
	return h
}

func TestAnUnchangedRepositoryCostsNoGitProcess(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the test needs a shell")
	}
	h := newHome(t)
	h.repository("shop", "https://ci:hunter2secret@code.example/globex/shop")
	h.git("shop", "pack-refs", "--all")
	git, err := exec.LookPath("git")
	check(t, err)
	shop := h.in("shop")
	shop.Env = []string{"PATH=" + filepath.Join(h.User, "bin")}
	// A shell writes the script, since a file that this process has open for writing may be inherited, and then cannot be run.
	script := "#!/bin/sh\necho \"$*\" >> \"$HOME/calls\"\nexec '" + git + "' \"$@\"\n"
	check(t, exec.Command("sh", "-c", `mkdir "$1" && printf %s "$2" > "$1/git" && chmod +x "$1/git"`, "sh", filepath.Join(h.User, "bin"), script).Run())
	h.run("think", "This makes the home.")
	shop.wantProject("shop")
	contains(t, h.read("calls"), "config", "rev-parse")

	h.file("calls", "")
	shop.wantProject("shop")
	shop.run("recall", "note")
	shop.run("brief")
	h.git("shop", "commit", "--allow-empty", "-m", "next")
	shop.wantHead("shop")
	if calls := h.read("calls"); calls != "" {
		t.Errorf("git was run:\n%s", calls)
	}

	if files := h.filesWith("hunter2secret"); files != nil {
		t.Errorf("a remote's password is in %v", files)
	}
	shop.run("erase", "--yes", "--project", "shop")
	if files := h.filesWith("globex"); files != nil {
		t.Errorf("an erased project's remote is in %v", files)
	}
}

func TestAFolderKeepsItsProjectWhileGitCannotBeAsked(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.file(".gitconfig", "[url \"https://code.example/team/\"]\ninsteadOf = team:\n")
	h.repository("shop", "https://code.example/team/shop")
	h.repository("copy", "team:shop")
	h.withGit().in("shop").wantProject("shop")
	h.withGit().in("copy").wantProject("shop")

	h.git("copy", "config", "user.name", "Somebody") // so the cached answer no longer counts
	h.in("copy").wantProject("shop")
	h.withGit().in("copy").wantProject("shop")
	h.file(".gitconfig", "[this is not valid")
	h.withGit().in("copy").wantProject("shop")
	h.withGit().in("shop").wantProject("shop")
}

func TestAnUnknownBranchIsNotSynced(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	if h.gitCommand("shop", strings.Fields("init -b main --ref-format=reftable")...).Run() != nil {
		t.Skip("reftable needs git 2.45")
	}
	h.git("shop", "commit", "--allow-empty", "-m", "start")
	h.withGit().in("shop").run("think", decision("Take payments by card."))
	h.git("shop", "switch", "-c", "spike")
	h.in("shop").run("think", decision("Take payments in shells."))
	h.git("shop", "switch", "main")
	shared := h
	shared.Dir = filepath.Join(h.User, "shop", ".thinklog")
	for _, caller := range []home{h, h.withGit()} {
		caller.in("shop").run("sync", ".thinklog")
		if shared.filesWith("by card") == nil || shared.filesWith("in shells") != nil {
			t.Fatalf("want only main's decision in the folder, with the environment %v", caller.Env)
		}
	}
}

func TestAnUnbornOrRefusedBranchGetsNoOtherBranchsEntries(t *testing.T) {
	t.Parallel()
	h := newHome(t).withGit()
	h.repository("shop", "https://code.example/team/shop")
	shop, shared := h.in("shop"), h
	shared.Dir = filepath.Join(h.User, "shop", ".thinklog")
	shop.run("think", decision("Take payments by card."))
	h.git("shop", "switch", "--orphan", "pages")
	shop.run("think", decision("Publish the manual as plain pages."))
	shop.run("sync", ".thinklog")

	h.git("shop", "commit", "--allow-empty", "-m", "pages")
	shop.Env = append(shop.Env, "GIT_TEST_ASSUME_DIFFERENT_OWNER=1") // git's own way to test safe.directory
	shop.wantProject("shop")
	contains(t, shop.fail("sync", ".thinklog"), "safe.directory")
	h.file(".gitconfig", "[this is not valid")
	contains(t, shop.fail("sync", ".thinklog"), "bad config")
	if shared.filesWith("plain pages") == nil || shared.filesWith("by card") != nil {
		t.Error("want only the decision of the branch pages in the folder")
	}
}

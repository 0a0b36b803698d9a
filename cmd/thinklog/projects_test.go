package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// git runs git in a folder under the scratch user's home, which it creates.
func (h home) git(dir string, arguments ...string) {
	h.t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		h.t.Skip("git is not installed")
	}
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, arguments...)...)
	cmd.Dir, cmd.Env = filepath.Join(h.User, dir), []string{"HOME=" + h.User, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	check(h.t, os.MkdirAll(cmd.Dir, 0o700))
	if out, err := cmd.CombinedOutput(); err != nil {
		h.t.Fatalf("git %v: %v\n%s", arguments, err, out)
	}
}

func (h home) repository(dir, remote string) {
	h.git(dir, "init", "-b", "main")
	h.git(dir, "commit", "--allow-empty", "-m", "start")
	if remote != "" {
		h.git(dir, "remote", "add", "origin", remote)
	}
}

// in returns h with another working directory.
func (h home) in(dir string) home {
	h.Work = filepath.Join(h.User, dir)
	check(h.t, os.MkdirAll(h.Work, 0o700))
	return h
}

func (h home) wantProject(want string, flags ...string) {
	h.t.Helper()
	reply := h.run(append([]string{"think", "a note"}, flags...)...)
	if !strings.Contains(reply, "\nProject: "+want+"\n") {
		h.t.Fatalf("in %s: want project %s:\n%s", h.Work, want, reply)
	}
}

func TestOneRepositoryIsOneProject(t *testing.T) {
	h := newHome(t)
	h.repository("src/shop", "")
	h.in("src/shop").wantProject("shop")
	contains(t, h.run("show", "1"), "on main ")
	h.git("src/shop", "worktree", "add", "../fix", "-b", "fix")
	for _, dir := range []string{"src/shop/cmd/api", "src/fix"} {
		hits(t, h.in(dir).serve().call("recall", args{"query": "note", "scope": "project"}), 1)
	}
	h.git("src", "clone", "shop", "copy")
	h.in("src/copy").wantProject("shop")
	check(t, os.Rename(filepath.Join(h.User, "src/shop"), filepath.Join(h.User, "moved")))
	h.in("moved").wantProject("shop")
	h.git("moved", "remote", "add", "origin", "git@code.example:Team/shop.git")
	h.in("moved").wantProject("shop")
	h.repository("clone", "https://ci:hunter2secret@code.example/team/shop")
	h.in("clone").wantProject("shop")
	h.wantProject("shop", "--project", "SHOP")
	if files := h.filesWith("hunter2secret"); files != nil {
		t.Errorf("a remote's password is in %v", files)
	}
}

func TestUnrelatedRepositoriesAreTwoProjects(t *testing.T) {
	h := newHome(t)
	h.repository("a/app", "")
	h.repository("b/app", "")
	for range 2 {
		h.in("a/app").wantProject("app")
		h.in("b/app").wantProject("b-app")
	}
}

func TestWhereTheProjectComesFrom(t *testing.T) {
	h := newHome(t).in("folder")
	h.wantProject("folder")
	h.Env = []string{"CLAUDE_PROJECT_DIR=" + h.in("claude").Work}
	h.wantProject("claude")
	h.Env = append(h.Env, "THINKLOG_PROJECT=variable")
	h.wantProject("variable")
	h.wantProject("flag", "--project", "flag")
	c := h.serve("--project", "flag")
	contains(t, c.call("think", args{"thought": "x", "project": "argument"}), "Project: argument")
	for _, nowhere := range []string{h.User, "/", "/usr/bin", "${workspaceFolder}", `C:\Windows\System32`} {
		contains(t, c.call("think", args{"thought": "x", "project": nowhere}), "Project: unfiled", "pass project")
	}
}

func TestAFolderThatIsGoneIsNotItsNamesake(t *testing.T) {
	h := newHome(t)
	for _, dir := range []string{"a/app", "b/app"} {
		h.repository(dir, "")
		h.in(dir).run("think", "written in", dir)
	}
	h.run("think", "--project", "web", "known only by name")
	check(t, os.RemoveAll(filepath.Join(h.User, "b")))
	for _, unknown := range []string{"c/app", "c/web"} {
		contains(t, h.fail("erase", "--yes", "--project", filepath.Join(h.User, unknown)), "no project")
	}
	h.run("erase", "--yes", "--project", filepath.Join(h.User, "b/app"))
	hits(t, h.run("recall", "written"), 1)
}

func TestExportCarriesProjectsToTheirClones(t *testing.T) {
	here, there := newHome(t), newHome(t)
	for _, team := range []string{"a", "b"} {
		here.repository(team+"/app", "git@code.example:"+team+"/app.git")
		there.repository(team+"/app", "https://code.example/"+team+"/app")
		here.in(team+"/app").run("think", "written by team", team)
	}
	there.in("b/app").run("think", "already there")
	there.run("import", here.file("export.jsonl", here.run("export", "--format", "jsonl")))
	hits(t, there.in("a/app").run("recall", "--scope", "project", "written"), 2)
	hits(t, there.in("b/app").run("recall", "--scope", "project", "written"), 3)
}

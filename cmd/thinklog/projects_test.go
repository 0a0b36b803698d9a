package main_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// gitCommand returns git in a folder under the scratch user's home, which it creates.
func (h home) gitCommand(dir string, arguments ...string) *exec.Cmd {
	h.t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		h.t.Skip("git is not installed")
	}
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, arguments...)...)
	cmd.Dir, cmd.Env = filepath.Join(h.User, dir), []string{"HOME=" + h.User, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	check(h.t, os.MkdirAll(cmd.Dir, 0o700))
	return cmd
}

// git returns the output of a git command that must succeed.
func (h home) git(dir string, arguments ...string) string {
	h.t.Helper()
	out, err := h.gitCommand(dir, arguments...).CombinedOutput()
	if err != nil {
		h.t.Fatalf("git %v: %v\n%s", arguments, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (h home) repository(dir, remote string) {
	h.git(dir, "init", "-b", "main")
	h.git(dir, "commit", "--allow-empty", "-m", "start "+dir+remote) // two that start alike in one second would count as copies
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
	t.Parallel()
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
	t.Parallel()
	h := newHome(t)
	h.repository("a/app", "")
	h.repository("b/app", "")
	for range 2 {
		h.in("a/app").wantProject("app")
		h.in("b/app").wantProject("b-app")
	}
}

func TestWhereTheProjectComesFrom(t *testing.T) {
	t.Parallel()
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
	t.Parallel()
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
	t.Parallel()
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

func TestClonesOfOneRemoteAreOneProject(t *testing.T) {
	t.Parallel()
	h := newHome(t).withGit()
	h.file(".gitconfig", "[include]\npath = ~/aliases # short names\n[includeIf \"gitdir:~/work/\"]\npath = work-aliases\n")
	h.file("aliases", "[url \"git@code.example:\"]\n\tinsteadOf = ex:\n[url \"git@code.example:team/\"]\n\tInsteadOf = \"ex:t/\"\n")
	h.file("work-aliases", "[url \"https://code.example/team/\"] insteadOf = job:\n")
	for name, clones := range map[string][]string{
		"azure": {
			"git@ssh.dev.azure.com:v3/acme/shop/shop", "https://acme@dev.azure.com/acme/shop/_git/shop", "https://dev.azure.com/acme/_git/shop",
			"https://acme.visualstudio.com/DefaultCollection/shop/_git/shop", "acme@vs-ssh.visualstudio.com:v3/acme/shop/shop",
		},
		"group-a":     {"git@lab.example:a/scm/tools/deploy.git"},
		"group-b":     {"git@lab.example:b/scm/tools/deploy.git"},
		"azure-other": {"https://dev.azure.com/acme/shop/_git/blog"},
		"bitbucket":   {"ssh://git@stash.example:7999/shop/api.git", "https://stash.example/scm/SHOP/api.git", "https://stash.example/bitbucket/scm/shop/api.git"},
		"alias":       {"https://code.example/team/cart", "ex:team/cart.git", "ex:t/cart", "job:cart"},
	} {
		for i, remote := range clones {
			dir := filepath.Join("work", name+strings.Repeat("-again", i))
			h.repository(dir, remote)
			h.in(dir).wantProject(name)
		}
	}
	h.repository("private/cart", "job:cart")
	h.in("private/cart").wantProject("cart")
	h.repository("included", "")
	h.file("included/.git/remotes.conf", "[remote \"origin\"]\nurl = git@code.example:team/cart.git\n")
	h.git("included", "config", "include.path", "remotes.conf")
	h.in("included").wantProject("alias")
	h.file("aliases", "[include]\npath = aliases\n[include]\npath = aliases\n")
	h.in("included").wantProject("alias")
}

func TestARemoteIsKnownHoweverAnExportHasIt(t *testing.T) {
	t.Parallel()
	here, there := newHome(t).withGit(), newHome(t)
	here.file(".gitconfig", "[url \"https://mirror.example/\"]\ninsteadOf = https://code.example/\n[remote \"origin\"]\nurl = https://code.example/all\n")
	here.repository("web", "")
	here.git("web", "config", "remote.origin.url", "https://code.example/team/web")
	here.in("web").wantProject("web")
	here.repository("copy", "")
	here.git("copy", "config", "remote.origin.url", "https://mirror.example/team/web")
	contains(t, here.run("export", "--format", "jsonl"), `"project_remote":"code.example/team/web"`)
	here.in("copy").wantProject("web")

	there.run("import", there.file("old.jsonl", `{"thought": "x", "project": "shop", "project_remote": "ssh.dev.azure.com/v3/acme/shop/shop"}`))
	there.repository("clone", "https://dev.azure.com/acme/shop/_git/shop")
	there.in("clone").wantProject("shop")
}

// wantHead records a thought in dir, and checks that it has the branch and the commit that git names.
func (h home) wantHead(dir string) {
	h.t.Helper()
	h.in(dir).run("think", "a note")
	lines := strings.Split(strings.TrimSpace(h.run("export", "--format", "jsonl")), "\n")
	var got struct{ Branch, Commit string }
	check(h.t, json.Unmarshal([]byte(lines[len(lines)-1]), &got))
	if branch, commit := h.git(dir, "branch", "--show-current"), h.git(dir, "rev-parse", "HEAD"); got.Branch != branch || got.Commit != commit {
		h.t.Fatalf("recorded %+v, but git says %q at %s", got, branch, commit)
	}
}

func TestHeadAmongManyReferences(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{"packed": "", "reftable": "--ref-format=reftable", "sha256": "--ref-format=reftable --object-format=sha256"} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			if flags != "" { // only git can read a reftable
				h = h.withGit()
			}
			if h.gitCommand("shop", strings.Fields("init -b main "+flags)...).Run() != nil {
				t.Skip("reftable needs git 2.45")
			}
			h.git("shop", "commit", "--allow-empty", "-m", "start")
			h.wantHead("shop")
			h.git("shop", "tag", "-a", "-m", "first", "v1")
			var refs strings.Builder
			for i, head := 0, h.git("shop", "rev-parse", "HEAD"); i < 2500; i++ {
				fmt.Fprintf(&refs, "create refs/heads/%s/%s%04d %s\n", strings.Repeat("a", 200), strings.Repeat("b", 200), i, head)
			}
			create := h.gitCommand("shop", "update-ref", "--stdin")
			create.Stdin = strings.NewReader(refs.String())
			check(t, create.Run())
			for _, branch := range []string{"a", "zebra/größe", "mai"} {
				h.git("shop", "switch", "-c", branch)
				h.git("shop", "commit", "--allow-empty", "-m", branch)
				h.wantHead("shop")
				h.git("shop", "pack-refs", "--all")
				h.wantHead("shop")
			}
			h.git("shop", "worktree", "add", "../other", "main")
			h.wantHead("other")
			h.git("shop", "switch", "--detach", "v1")
			h.wantHead("shop")
		})
	}
}

func TestClonesThatFollowAMoveStayTogether(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	for _, name := range []string{"shop", "copy"} {
		h.repository(name, "https://code.example/old/shop")
		h.in(name).wantProject("shop")
	}
	for _, name := range []string{"shop", "copy"} {
		h.git(name, "remote", "set-url", "origin", "https://code.example/new/shop")
		h.in("copy").wantProject("shop")
		h.in("shop").wantProject("shop")
	}
}

func TestANewCloneAfterAMoveIsToldOfMerge(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.repository("old/shop", "https://code.example/old/shop")
	h.in("old/shop").run("think", decision("Take payments by card."))
	h.repository("new/shop", "https://code.example/new/shop")
	moved := h.in("new/shop")
	hint := moved.run("brief")
	contains(t, hint, "`thinklog projects merge . shop`")
	lacks(t, hint, "payments")
	moved.run("projects", "merge", ".", "shop")
	contains(t, moved.run("brief"), "payments")
	lacks(t, moved.run("brief"), "merge")
}

func TestASubmoduleIsBriefedOnItsParent(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.repository("library", "")
	h.repository("shop", "https://code.example/team/shop")
	h.git("shop", "-c", "protocol.file.allow=always", "submodule", "add", filepath.Join(h.User, "library"), "vendor/lib")
	h.repository("shop/nested", "")
	h.in("shop").run("think", decision("Take payments by card."))
	contains(t, h.in("shop/vendor/lib").run("brief"), `Rules and decisions of "shop"`, "payments")
	lacks(t, h.in("shop/nested").run("brief")+h.in("shop/vendor/lib").serve("--scope", "project").recall(""), "payments")
}

func TestRenameAndMerge(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.fill(600) // into shards, and into the projects p0 to p2, which share sessions
	notes := h.in("notes")
	notes.file("notes/AGENTS.md", "# Money\nAmounts are cents.\n")
	notes.run("import", "--from", "markdown", "--project", "p1", "AGENTS.md")
	checkpoint, c := h.file("checkpoint", h.run("checkpoint")), h.serve("--project", "p0", "--scope", "project")
	lacks(t, c.recall("item1"), "Thought #1 ")
	h.token("ci", "--project", "p1")

	contains(t, h.fail("projects", "rename", "p1", "P2"), "projects merge")
	h.run("projects", "rename", "p1", "web")
	h.wantProject("web", "--project", "p1")
	contains(t, h.stderr("projects", "merge", "web", "p0"), "now reach both: ci")
	hits(t, c.call("recall", args{"query": "item1", "limit": 1}), 1)
	h.wantProject("p0", "--project", "web")
	contains(t, h.run("think", "--project", "p0", "--supersedes", "1", "later"), "Supersedes: #1")
	contains(t, h.run("token", "list"), "p0")
	lacks(t, h.run("projects"), "web", "p1")
	h.run("verify", "--checkpoint", checkpoint)
	h.intact()

	notes.file("notes/AGENTS.md", "# Money\nAmounts are whole cents.\n")
	notes.run("import", "--from", "markdown", "--project", "p0", "AGENTS.md")
	contains(t, h.run("recall", "#601"), "superseded by")
	contains(t, h.refusedUsage("erase", "--project", "web", "--yes"), "renamed or merged", `"p0"`)
	h.run("erase", "--project", "p0", "--yes")
	if found := h.filesWith("item1 "); found != nil {
		t.Errorf("text of the merged project is left in %v", found)
	}
	h.intact()
}

func TestDetach(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	for _, name := range []string{"shop", "demo"} {
		h.repository(name, "https://code.example/team/shop")
		h.in(name).wantProject("shop")
	}
	contains(t, h.in("demo/src").run("projects", "detach"), "now the project demo")
	contains(t, h.in("demo").fail("projects", "detach"), "has no entries")
	h.in("demo").wantProject("demo")
	check(t, os.Rename(filepath.Join(h.User, "demo"), filepath.Join(h.User, "moved")))
	h.repository("third", "https://code.example/team/shop")
	for dir, want := range map[string]string{"moved": "demo", "third": "shop", "shop": "shop"} {
		h.in(dir).wantProject(want)
	}
	lacks(t, h.run("export", "--project", "demo", "--format", "jsonl"), "project_remote")
	contains(t, h.in("empty").fail("projects", "detach"), "in no project yet")
}

package main_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Two unrelated codebases never become one project.

// withGit returns a new home in which thinklog can run git.
func withGit(t *testing.T) home {
	h := newHome(t)
	h.Env = []string{"PATH=" + os.Getenv("PATH")}
	return h
}

func (h home) rule(text string) string {
	h.t.Helper()
	return h.run("think", "--tag", "rule", text)
}

// shared syncs into the working folder, and returns all that this has been given.
func (h home) shared(flags ...string) string {
	h.t.Helper()
	h.run(append([]string{"sync", ".thinklog"}, flags...)...)
	return syncedText(h.t, filepath.Join(h.Work, ".thinklog"))
}

// hasOnly fails unless both the brief and a sync into the working folder have own, and neither has other.
func (h home) hasOnly(own, other string) {
	h.t.Helper()
	for _, text := range []string{h.run("brief"), h.shared()} {
		contains(h.t, text, own)
		lacks(h.t, text, other)
	}
	h.run("verify")
}

func TestAnotherCodebaseAtTheSamePath(t *testing.T) {
	t.Parallel()
	repository := func(remote string) func(home) {
		return func(h home) {
			h.git("app", "init", "-b", "main")
			h.git("app", "commit", "--allow-empty", "-m", "start")
			if remote != "" {
				h.git("app", "remote", "add", "origin", remote)
			}
		}
	}
	folder := func(h home) { h.in("app") }
	for name, create := range map[string][2]func(home){
		"no remotes": {repository(""), repository("")}, "the first has a remote": {repository("https://code.example/acme/app"), repository("")},
		"the second has a remote": {repository(""), repository("https://code.example/globex/app")},
		"a folder comes second":   {repository(""), folder}, "a folder comes first": {folder, repository("")}, "two folders": {folder, folder},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := withGit(t)
			create[0](h)
			h = h.in("app")
			h.rule("Acme pays late.")
			h.shared("--everything")
			check(t, os.RemoveAll(h.Work))
			create[1](h)
			lacks(t, h.run("brief"), "Acme")
			contains(t, h.rule("Globex pays early."), "kept apart", "projects merge")
			h.run("think", "a private note")
			h.hasOnly("Globex", "Acme")
			lacks(t, h.shared(), "private")
		})
	}
}

func TestAFolderStaysItsProject(t *testing.T) {
	t.Parallel()
	h := withGit(t).in("app")
	h.rule("Before git.")
	h.git("app", "init", "-b", "main")
	h.rule("Before the first commit.")
	h.git("app", "commit", "--allow-empty", "-m", "start")
	h.rule("Before the move.")
	check(t, os.Rename(h.Work, h.Work+"-old"))
	h.repository("app", "")
	lacks(t, h.run("brief"), "Before")
	contains(t, h.in("app-old").run("brief"), "Before git.", "Before the first commit.", "Before the move.")
}

func TestNamesakesThroughOneFolder(t *testing.T) {
	t.Parallel()
	const acme = "https://code.example/acme/backend"
	for name, remotes := range map[string][2]string{"one remote": {acme, ""}, "no remote": {"", ""}, "one without git": {acme, "none"}, "neither has a remote, one has no git": {"", "none"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box, marks := t.TempDir(), []string{"Acme", "Globex"}
			var homes [2]home
			for i, remote := range remotes {
				homes[i] = withGit(t).in(marks[i] + "/backend")
				if remote != "none" {
					homes[i].repository(marks[i]+"/backend", remote)
				}
				homes[i].rule(marks[i] + " pays.")
			}
			homes[0].run("sync", box)
			contains(t, homes[1].stderr("sync", box), "kept apart")
			homes[0].run("sync", box)
			homes[0].run("import", homes[0].file("all.jsonl", homes[1].run("export", "--format", "jsonl")))
			homes[0].hasOnly("Acme", "Globex")
			homes[1].hasOnly("Globex", "Acme")

			// The namesake may also come first.
			late := withGit(t).in("initech/backend")
			late.run("sync", box)
			late.repository("initech/backend", "")
			late.rule("Initech pays.")
			late.hasOnly("Initech", "Acme")
			late.hasOnly("Initech", "Globex")
		})
	}
}

func TestALocalCloneJoinsItsOriginsProject(t *testing.T) {
	t.Parallel()
	first, box := withGit(t).in("app"), t.TempDir()
	first.repository("app", "")
	first.git("app", "commit", "--allow-empty", "-m", "more")
	first.rule("Of the first.")
	first.run("sync", box)
	for _, syncsFirst := range []bool{true, false} {
		h := withGit(t)
		h.git(".", "clone", first.Work, "app")
		h.git("app", "commit", "--allow-empty", "-m", fmt.Sprint("unpushed ", syncsFirst))
		if syncsFirst {
			h.run("sync", box)
		}
		h.in("app").rule(fmt.Sprint("Of a clone ", syncsFirst))
		h.run("sync", box)
		contains(t, h.in("app").run("brief"), "Of the first.")
	}
	first.run("sync", box)
	contains(t, first.run("brief"), "Of a clone true", "Of a clone false")
}

func TestCommonCommitsAreNotEnough(t *testing.T) {
	t.Parallel()
	template, box := withGit(t).in("template"), t.TempDir()
	template.repository("template", "")
	acme, globex := withGit(t), withGit(t)
	for client, h := range map[string]home{"Acme": acme, "Globex": globex} {
		h.git(".", "clone", template.Work, "backend")
		h.git("backend", "remote", "remove", "origin")
		h.in("backend").rule(client + " pays.")
	}
	syncAll(box, acme, globex)
	globex.in("backend").hasOnly("Globex", "Acme")
}

func TestNamesakesWithoutGitPartOnceOneIsARepository(t *testing.T) {
	t.Parallel()
	acme, globex, box := withGit(t).in("backend"), withGit(t).in("backend"), t.TempDir()
	acme.rule("Acme pays.")
	globex.rule("Globex pays.")
	syncAll(box, acme, globex)
	globex.repository("backend", "")
	contains(t, globex.rule("Globex pays early."), "kept apart")
	globex.hasOnly("Globex pays.", "Acme")
}

func TestCopiesOfOneTemplate(t *testing.T) {
	t.Parallel()
	for name, dirs := range map[string][2]string{"two paths": {"acme", "globex"}, "one path": {"app", "app"}} {
		for _, flags := range []string{"-R", "-Rp"} {
			t.Run(name+" "+flags, func(t *testing.T) {
				t.Parallel()
				h := withGit(t)
				h.repository("template", "")
				for i, client := range []string{"acme", "globex"} {
					check(t, os.RemoveAll(filepath.Join(h.User, dirs[0])))
					check(t, exec.Command("cp", flags, filepath.Join(h.User, "template"), filepath.Join(h.User, dirs[i])).Run())
					h.git(dirs[i], "remote", "add", "origin", "https://code.example/"+client+"/backend")
					h.in(dirs[i]).rule("Bill " + strings.ToUpper(client))
				}
				h.in(dirs[1]).hasOnly("GLOBEX", "ACME")
			})
		}
	}
}

func TestAProjectThatGainsARemoteJoinsItsClones(t *testing.T) {
	t.Parallel()
	a, b, box := withGit(t).in("app"), withGit(t).in("app"), t.TempDir()
	a.repository("app", "")
	a.rule("Before the remote.")
	syncAll(box, a, b)
	a.git("app", "remote", "add", "origin", "https://code.example/me/app")
	b.repository("app", "https://code.example/me/app")
	b.rule("In the clone.")
	a.rule("After the remote.")
	syncAll(box, a, b, a)
	for _, h := range []home{a, b} {
		contains(t, h.run("brief"), "Before the remote.", "In the clone.", "After the remote.")
		h.wantProject("app")
	}
}

const starter = "https://code.example/team/starter"

func (h home) setRemote(dir, name string) {
	h.git(dir, "remote", "set-url", "origin", "https://code.example/"+name)
}

func TestANewCloneOfAStarter(t *testing.T) {
	t.Parallel()
	for _, seenSince := range []bool{true, false} {
		h := withGit(t)
		h.repository("shop", starter)
		h.in("shop").rule("Take cards.")
		h.setRemote("shop", "me/shop")
		if seenSince {
			h.in("shop").wantProject("shop")
		}
		h.repository("blog", starter)
		lacks(t, h.in("blog").run("brief"), "cards")
		h.in("blog").rule("Write weekly.")
		h.in("blog").hasOnly("weekly", "cards")
		h.in("shop").hasOnly("cards", "weekly")
	}
}

func TestClonesOfAStarterPartWithWhatWasWrittenInThem(t *testing.T) {
	t.Parallel()
	for name, remotes := range map[string][2]string{"own names": {"me/shop", "me/blog"}, "the starter's name": {"acme/starter", "globex/starter"}} {
		for _, order := range firstOrAll([]string{"blog", "shop"}, []string{"shop", "blog"}) {
			t.Run(name+" "+order[0], func(t *testing.T) {
				t.Parallel()
				h, marks := withGit(t), map[string]string{"shop": "cards", "blog": "weekly"}
				for _, dir := range []string{"shop", "blog"} {
					h.repository(dir, starter)
					c := h.in(dir).serve()
					c.call("think", args{"thought": "Always " + marks[dir], "tags": "rule", "session": "one"})
					c.call(occam, step(1, "context_analysis", "Read it", "user_request", "Plan for "+marks[dir]))
				}
				h.fill(300) // so that the index has them in a shard
				running := h.in(order[1]).serve()
				running.recall("always")
				h.setRemote("shop", remotes[0])
				h.setRemote("blog", remotes[1])
				for i, dir := range order {
					h.in(dir).hasOnly(marks[dir], marks[order[1-i]])
					h.in(dir).wantProject(dir)
					contains(t, h.in(dir).shared(), "Plan for "+marks[dir])
				}
				lacks(t, running.call("recall", args{"query": "always", "scope": "project"}), marks[order[0]])
				// The clone whose change is seen first leaves, and the running server may see its own at any moment.
				contains(t, h.in("shop").run("doctor")+h.in("blog").run("doctor"), "until it got another remote")
				h.repository("blog-2", "git@code.example:"+remotes[1]+".git")
				h.in("blog-2").wantProject("blog")

				h.run("projects", "merge", "blog", "shop")
				for _, dir := range []string{"blog", "shop", "blog-2"} {
					h.in(dir).wantProject("shop")
				}
				h.run("doctor")
				h.intact()
			})
		}
	}
}

func TestClonesOfAStarterPartInTwoHomes(t *testing.T) {
	t.Parallel()
	for _, remote := range []string{"me/%s", "%s/starter"} {
		box, homes := t.TempDir(), map[string]home{}
		for _, dir := range []string{"shop", "blog"} {
			homes[dir] = withGit(t).in(dir)
			homes[dir].repository(dir, starter)
			homes[dir].rule("Early in " + dir)
		}
		syncAll(box, homes["shop"], homes["blog"], homes["shop"])
		for dir, h := range homes {
			h.setRemote(dir, fmt.Sprintf(remote, dir))
			h.rule("Late in " + dir)
		}
		syncAll(box, homes["shop"], homes["blog"], homes["shop"])
		homes["shop"].hasOnly("Early in shop", "in blog")
		homes["blog"].hasOnly("Early in blog", "in shop")
	}
}

func TestANewCloneOfAStarterInAnotherHome(t *testing.T) {
	t.Parallel()
	h, other, box := withGit(t).in("shop"), withGit(t).in("blog"), t.TempDir()
	h.repository("shop", starter)
	h.rule("Take cards.")
	syncAll(box, h, other)
	h.setRemote("shop", "acme/starter")
	h.rule("Take no cash.")
	syncAll(box, h, other)
	other.repository("blog", starter)
	other.rule("Write weekly.")
	other.hasOnly("weekly", "Take")
}

func TestClonesThatFollowARenameComeTogetherAgain(t *testing.T) {
	t.Parallel()
	h := withGit(t)
	for _, dir := range []string{"shop", "copy"} {
		h.repository(dir, "https://code.example/team/shop")
		h.in(dir).rule("Written in " + dir)
	}
	for _, dir := range []string{"shop", "copy"} {
		h.setRemote(dir, "team/store")
		h.in(dir).wantProject("shop")
	}
	contains(t, h.in("copy").run("brief"), "Written in shop", "Written in copy")
}

func TestAnAgentThatNamesItsFolderMeansThatOne(t *testing.T) {
	t.Parallel()
	h := withGit(t)
	for _, client := range []string{"acme", "globex"} {
		h.repository(client+"/backend", "https://code.example/"+client+"/backend")
		h.in(client+"/backend").serve().call("think", args{"thought": "Bill " + strings.ToUpper(client), "tags": "rule", "project": "backend"})
	}
	h.in("acme/backend").hasOnly("ACME", "GLOBEX")
	h.in("globex/backend").hasOnly("GLOBEX", "ACME")
}

func TestPathsOverHTTP(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	ann, bob, cy, limited := h.token("ann"), h.token("bob"), h.token("cy"), h.token("ci", "--project", "api")
	s := h.serveHTTP()
	for _, c := range []struct{ token, project, want string }{
		{ann, "/srv/acme/backend", "Project: backend"},
		{bob, "/home/bob/backend", "Project: backend"},
		{ann, "/srv/globex/backend", "Project: globex-backend"},
		{ann, "/srv/acme/backend/", "Project: backend"},
		{ann, `C:\initech\Backend`, "Project: initech-Backend"},
		{cy, "/home/cy/backend", "Project: cy-backend"},
		{bob, "/srv/globex/backend", "Project: globex-backend"},
		{limited, "/srv/acme/api", "Project: api"},
		{limited, "/srv/globex/api", "set project to one of: api"},
	} {
		reply, _ := s.Call(c.token, "think", args{"thought": "in " + c.project, "project": c.project})
		contains(t, reply+"\n", c.want+"\n")
	}
	local := withGit(t).in("backend")
	local.Env = append(local.Env, "THINKLOG_TOKEN="+bob)
	local.repository("backend", "https://code.example/hooli/backend")
	local.rule("Of Hooli.")
	lacks(t, local.run("brief")+local.run("sync", s.URL)+local.run("log", "--project", local.Work), "/srv/acme")
	lacks(t, h.run("log", "--project", "backend"), "Hooli")
}

func TestATokensProjectIsNotGuessedAmongRepositories(t *testing.T) {
	t.Parallel()
	h, team := withGit(t), newHome(t)
	h.Env = append(h.Env, "THINKLOG_TOKEN="+team.token("ann", "--project", "backend"))
	for _, client := range []string{"acme", "globex"} {
		h.repository(client+"/backend", "https://code.example/"+client+"/backend")
		h.in(client + "/backend").rule("Bill " + strings.ToUpper(client))
	}
	url := team.serveHTTP().URL
	contains(t, h.refusedUsage("sync", url), "--project")
	h.run("sync", url, "--project", filepath.Join(h.User, "globex", "backend"))
	team.run("think", "--project", "backend", "--tag", "rule", "From the server.")
	h.run("sync", url)
	contains(t, team.run("brief", "--project", "backend"), "GLOBEX")
	lacks(t, team.run("export", "--format", "jsonl"), "ACME")
	h.in("acme/backend").hasOnly("ACME", "From the server")
	h.in("globex/backend").hasOnly("From the server", "ACME")
}

func TestDetachTakesAlongWhatWasWrittenInTheFolder(t *testing.T) {
	t.Parallel()
	h := withGit(t)
	for _, dir := range []string{"shop", "demo"} {
		h.repository(dir, "https://code.example/team/shop")
		h.in(dir).rule("Written in " + dir)
	}
	h.in("demo").run("projects", "detach")
	h.in("demo").hasOnly("Written in demo", "Written in shop")
	h.in("shop").hasOnly("Written in shop", "Written in demo")
}

package project

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// machine is a user's folder with the repository shop, which has one commit.
type machine struct {
	t          *testing.T
	user, path string
	cache      Cache
}

func newMachine(t *testing.T, initFlags ...string) machine {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	m := machine{t, Resolve(t.TempDir()), os.Getenv("PATH"), CacheIn(t.TempDir())}
	for name, value := range map[string]string{"HOME": m.user, "XDG_CONFIG_HOME": "", "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": filepath.Join(m.user, ".gitconfig")} {
		t.Setenv(name, value)
	}
	if err := exec.Command("git", append([]string{"init", "-b", "main", filepath.Join(m.user, "shop")}, initFlags...)...).Run(); err != nil {
		t.Skip("this git cannot make such a repository; reftable needs git 2.45")
	}
	m.git("commit --allow-empty -m start")
	return m
}

func (m machine) git(line string) string {
	m.t.Helper()
	args := append([]string{"-C", filepath.Join(m.user, "shop"), "-c", "user.name=test", "-c", "user.email=test@example.com"}, strings.Fields(line)...)
	out, err := exec.Command("git", args...).CombinedOutput()
	if err != nil {
		m.t.Fatalf("git %s: %v\n%s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

// add appends to a file in the user's folder.
func (m machine) add(name, content string) {
	m.t.Helper()
	path := filepath.Join(m.user, name)
	old, _ := os.ReadFile(path) // it may be new
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, append(old, content...), 0o600)); err != nil {
		m.t.Fatal(err)
	}
}

func (m machine) locate(dir string) Place { return m.cache.Locate(filepath.Join(m.user, dir)) }

func (m machine) withoutGit(cache Cache, dir string) Place {
	m.t.Setenv("PATH", "")
	defer m.t.Setenv("PATH", m.path)
	return cache.Locate(filepath.Join(m.user, dir))
}

// wantRemote also checks that the answer is then known without git.
func (m machine) wantRemote(dir, want string) {
	m.t.Helper()
	for _, p := range []Place{m.locate(dir), m.withoutGit(m.cache, dir)} {
		if p.Remote != want || p.unknown {
			m.t.Fatalf("got %+v, want the remote %q", p, want)
		}
	}
}

func (m machine) wantHead(dir string) {
	m.t.Helper()
	branch, commit := m.git("-C ../"+dir+" branch --show-current"), m.git("-C ../"+dir+" rev-list --ignore-missing -1 HEAD --")
	for _, p := range []Place{m.locate(dir), m.withoutGit(m.cache, dir)} {
		if p.Branch != branch || p.Commit != commit {
			m.t.Fatalf("got %q at %q, but git says %q at %q", p.Branch, p.Commit, branch, commit)
		}
	}
}

const (
	shopURL    = "https://code.example/team/shop"
	shopRemote = "code.example/team/shop"
	origin     = "[remote \"origin\"]\n\turl = "
)

func TestARemoteIsReadAsGitReadsIt(t *testing.T) {
	const config = "shop/.git/config"
	for name, files := range map[string]map[string]string{
		"dotted section":      {config: "[remote.origin]\nurl = " + shopURL},
		"continued line":      {config: origin + "https://code.example/\\\nteam/shop"},
		"quotes and comment":  {config: "[REMOTE \"origin\"] URL = \"" + shopURL + "\" ; ours"},
		"CRLF":                {config: "[remote \"origin\"]\r\n\turl = " + shopURL + "\r\n"},
		"origin comes second": {config: "[remote \"fork\"]\n\turl = https://code.example/me/shop\n" + origin + shopURL},
		"no origin":           {config: "[remote \"a.b\"]\n\turl = " + shopURL, ".gitconfig": origin + "https://code.example/all"},
		"worktree's file":     {config: "[extensions]\nworktreeConfig", "shop/.git/config.worktree": origin + shopURL},
		"include with a BOM":  {config: "[include]\npath = more", "shop/.git/more": "\ufeff" + origin + shopURL},
		"include by branch":   {config: "[includeIf \"onbranch:main\"]\npath = ~/more", "more": origin + shopURL},
		"short name":          {config: origin + "team:shop", ".gitconfig": "[url \"https://code.example/team/\"]\ninsteadOf = team:\n[url \"x\"]\ninsteadOf = te"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.wantRemote("shop", "")
			for file, content := range files {
				m.add(file, content+"\n")
			}
			m.wantRemote("shop", shopRemote)
			p := m.withoutGit(NoCache, "shop")
			if p.Remote != shopRemote && !p.unknown {
				t.Errorf("without git, the remote is taken to be %q", p.Remote)
			}
		})
	}
}

func TestEveryChangeOfTheSettingsIsNoticed(t *testing.T) {
	m := newMachine(t)
	m.git("remote add origin ex:team/shop")
	m.add(".gitconfig", "[include]\npath = first\n[includeIf \"onbranch:topic\"]\npath = topic\n")
	m.wantRemote("shop", "ex/team/shop")
	m.add("first", "[include]\npath = sub/second\n")
	m.wantRemote("shop", "ex/team/shop")
	m.add("sub/second", "[url \"https://code.example/\"]\ninsteadOf = ex:\n")
	m.wantRemote("shop", shopRemote)
	m.git("remote set-url origin ex:team/blog")
	m.wantRemote("shop", "code.example/team/blog")
	m.add("topic", "[url \"https://topic.example/\"]\ninsteadOf = ex:team/\n")
	m.wantRemote("shop", "code.example/team/blog")
	m.git("switch -c topic")
	m.wantRemote("shop", "topic.example/blog")
}

func TestEachWorktreeHasItsOwnSettings(t *testing.T) {
	m := newMachine(t)
	m.git("config extensions.worktreeConfig true")
	m.git("worktree add ../other")
	m.wantRemote("other", "")
	m.git("-C ../other config --worktree remote.origin.url " + shopURL)
	m.wantRemote("other", shopRemote)
	m.wantRemote("shop", "")
}

func TestHeadIsWhatGitSays(t *testing.T) {
	for name, flags := range map[string][]string{"files": nil, "reftable": {"--ref-format=reftable"}} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, flags...)
			for _, line := range []string{
				"pack-refs --all", "commit --allow-empty -m next", "pack-refs --all", "switch --orphan unborn", "commit --allow-empty -m born",
				"tag main", "switch main", "switch --detach", "-c core.preferSymlinkRefs=true switch -c linked", "worktree add ../other unborn",
			} {
				m.git(line)
				m.wantHead("shop")
			}
			m.wantHead("other")
			m.git("-C ../other switch main")
			m.wantHead("other")
		})
	}
}

func TestPackedReferencesNeedNotBeSorted(t *testing.T) {
	m := newMachine(t)
	commit := m.git("rev-parse HEAD")
	if err := os.Remove(filepath.Join(m.user, "shop/.git/refs/heads/main")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"x", "y", "z", "main", "a"} {
		m.add("shop/.git/packed-refs", commit+" refs/heads/"+name+"\n")
	}
	m.wantHead("shop")
	if p := m.withoutGit(NoCache, "shop"); p.Commit != commit {
		t.Errorf("without git, the commit is %q", p.Commit)
	}
}

func TestTheEnvironmentChangesNoAnswer(t *testing.T) {
	m := newMachine(t)
	m.add("shop/.git/config", "[remote.origin]\nurl = "+shopURL+"\n")
	m.git("pack-refs --all")
	m.git("init ../other")
	want := NoCache.Locate(filepath.Join(m.user, "shop"))
	for name, value := range map[string]string{
		"GIT_DIR": filepath.Join(m.user, "other/.git"), "GIT_COMMON_DIR": filepath.Join(m.user, "other/.git"), "GIT_CONFIG": os.DevNull,
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "url.https://elsewhere.example/.insteadOf", "GIT_CONFIG_VALUE_0": "https://",
		"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", // git's own way to test safe.directory
	} {
		t.Setenv(name, value)
	}
	if got := NoCache.Locate(filepath.Join(m.user, "shop")); got != want || got.Remote != shopRemote {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestACacheThatIsDamagedOrCannotBeWrittenDoesNoHarm(t *testing.T) {
	m := newMachine(t)
	m.add("shop/.git/config", "[remote.origin]\nurl = https://me:swordfish@"+shopRemote+"\n")
	m.wantRemote("shop", shopRemote)
	files, _ := filepath.Glob(filepath.Join(string(m.cache), "*"))
	if len(files) != 1 {
		t.Fatalf("the cache holds %v", files)
	}
	content := readStart(files[0], maxFile)
	if strings.Contains(content, "swordfish") {
		t.Errorf("the cache holds a password: %s", content)
	}
	if err := os.Truncate(files[0], int64(len(content)/2)); err != nil {
		t.Fatal(err)
	}
	m.wantRemote("shop", shopRemote)
	m.cache = CacheIn(files[0]) // no folder can be made in a file
	if p := m.locate("shop"); p.Remote != shopRemote {
		t.Errorf("the remote is %q", p.Remote)
	}
}

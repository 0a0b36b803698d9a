package engine

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// repository is a working copy whose thoughts and commits follow the fixture's clock, a minute apart.
type repository struct {
	*fixture
	dir     string
	session string
}

func newRepository(t *testing.T) repository {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	settings := filepath.Join(t.TempDir(), "gitconfig")
	check(t, os.WriteFile(settings, []byte("[user]\nname = laptop\nemail = laptop@example.com\n"), 0o600))
	t.Setenv("GIT_CONFIG_GLOBAL", settings)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := repository{newFixture(t), filepath.Join(t.TempDir(), "shop"), "work"}
	r.write("README", "A shop")
	r.git("init -b main")
	r.commit("README")
	r.git("remote add origin https://code.example/team/shop")
	return r
}

// at returns the same journal from another folder, in another session.
func (r repository) at(dir string) repository {
	return repository{r.fixture, filepath.Join(r.dir, dir), dir}
}

func (r repository) caller() Caller {
	return Caller{Author: "laptop", Session: r.session, Project: r.dir}
}

// git runs the words of command, followed by more arguments.
func (r repository) git(command string, more ...string) string {
	r.t.Helper()
	r.wait(time.Minute)
	cmd, now := exec.Command("git", append(strings.Fields(command), more...)...), fmt.Sprint(r.config.Now().Unix(), " +0000")
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), "GIT_AUTHOR_DATE="+now, "GIT_COMMITTER_DATE="+now)
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", command, err, out)
	}
	return strings.TrimSpace(string(out))
}

// write adds lines to a file.
func (r repository) write(path string, lines ...string) {
	r.t.Helper()
	path = filepath.Join(r.dir, path)
	check(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	before, _ := os.ReadFile(path) // it may be new
	for _, line := range lines {
		before = append(before, line+"\n"...)
	}
	check(r.t, os.WriteFile(path, before, 0o600))
}

// commit adds lines to a file, and commits everything.
func (r repository) commit(path string, lines ...string) {
	r.t.Helper()
	r.write(path, lines...)
	r.git("add -A")
	r.git("commit -m", "Change "+path)
}

func (r repository) teammateCommits(path, line string) {
	r.t.Helper()
	r.write(path, line)
	r.git("add -A")
	r.git("-c user.name=desktop -c user.email=desktop@example.com commit -m", "Change "+path)
}

// forget removes all trace of the commits that no branch has.
func (r repository) forget() {
	r.git("reflog expire --expire=all --all")
	r.git("gc --prune=all")
}

func (r repository) note(text string, files ...string) int64 {
	r.t.Helper()
	return r.save(Thought{Text: text, Files: files})
}

func (r repository) save(t Thought) int64 {
	r.t.Helper()
	r.wait(time.Minute)
	recorded, err := r.Think(r.t.Context(), r.caller(), t)
	check(r.t, err)
	return recorded.ID
}

// why checks each hit's number and link, written as in "2 commit, 1 name", and returns the reply.
func (r repository) why(file, want string) string {
	r.t.Helper()
	found, err := r.Why(r.t.Context(), r.caller(), Filter{File: file}, 0)
	check(r.t, err)
	var got []string
	for _, h := range found.Hits {
		got = append(got, fmt.Sprint(h.ID, " ", h.FoundBy))
	}
	if strings.Join(got, ", ") != want {
		r.t.Errorf("why %s: want %q, got:\n%s", file, want, found.Text())
	}
	return found.Text()
}

// selects checks the numbers of the hits for a query, written as in "2 1".
func (r repository) selects(q Query, want string) {
	r.t.Helper()
	found, err := r.Recall(r.t.Context(), r.caller(), q)
	check(r.t, err)
	var got []string
	for _, h := range found.Hits {
		got = append(got, fmt.Sprint(h.ID))
	}
	if strings.Join(got, " ") != want {
		r.t.Errorf("%+v: want %q, got:\n%s", q, want, found.Text())
	}
}

func (r repository) inRange(commits, want string) {
	r.t.Helper()
	r.selects(Query{Filter: Filter{Commits: commits}}, want)
}

func (r repository) about(file, want string) {
	r.t.Helper()
	r.selects(Query{Filter: Filter{File: file}}, want)
}

package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// facts is what each kind of question gives for one small repository.
type facts struct {
	Commits      []*Commit
	Blame, Edits []Edit
	Named        []string
	Paths        map[string][]string
	Changes      map[string]map[Change]bool
	Versions     []Version
	Graph        Graph
	MadeOn       map[string]string
}

func readFacts(t *testing.T, top string) (f facts) {
	t.Helper()
	const file = "größe/new.txt"
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	r, err := Open(t.Context(), top, filepath.Join(top, ".git"), "topic")
	check(err)
	f.Commits, err = r.Range("main..topic")
	check(err)
	hashes := []string{r.FirstCommit()}
	for _, c := range f.Commits {
		hashes = append(hashes, c.Hash)
	}
	f.Blame, err = r.Blame(file, 0, 0)
	check(err)
	f.Edits, err = r.Edits(file, time.Time{})
	check(err)
	f.Named, err = r.Named("new.txt")
	check(err)
	f.Paths, err = r.Paths(hashes)
	check(err)
	f.Changes, err = r.Changes(hashes, nil)
	check(err)
	f.Versions, err = r.Versions(file, "HEAD")
	check(err)
	log := r.StartLog(time.Time{})
	defer log.Close()
	f.Graph, err = log.Since(time.Time{})
	check(err)
	f.MadeOn = r.MadeOnBranches()
	return f
}

func TestTheUsersSettingsChangeNoAnswer(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	top, settings := t.TempDir(), filepath.Join(t.TempDir(), "gitconfig")
	t.Setenv("GIT_CONFIG_GLOBAL", settings)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	write := func(path, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(line string) {
		args := append([]string{"-c", "user.name=Zoë", "-c", "user.email=zoe@example.com"}, strings.Fields(line)...)
		if err := command(t.Context(), top, args).Run(); err != nil {
			t.Fatalf("git %s: %v", line, err)
		}
	}
	run("init -b main")
	write(filepath.Join(top, "old.txt"), "one\ntwo\nthree\nfour\n")
	write(filepath.Join(top, ".mailmap"), "Other <other@example.com> <zoe@example.com>\n")
	run("add .")
	run("commit -m Anfänge")
	run("switch -c topic")
	if err := os.Mkdir(filepath.Join(top, "größe"), 0o700); err != nil {
		t.Fatal(err)
	}
	run("mv old.txt größe/new.txt")
	run("commit -m Größe")
	write(filepath.Join(top, "größe", "new.txt"), "eins\ntwo\nthree\nvier\n")
	run("commit -a -m Übersetzt")
	run("notes add -m note")

	want := readFacts(t, top)
	if len(want.Commits) != 2 || want.Commits[0].Subject != "Übersetzt" || want.Commits[0].Author.Name != "Zoë" || len(want.Edits) != 3 || len(want.MadeOn) != 3 {
		t.Fatalf("without settings, git says %+v", want)
	}
	for name, content := range map[string]string{
		"output encoding": "[i18n]\nlogOutputEncoding = UTF-16",
		"commit encoding": "[i18n]\ncommitEncoding = ISO-8859-1",
		"colour":          "[color]\nui = always\ndiff = always\nbranch = always",
		"log":             "[log]\nshowSignature\ndecorate = full\ndate = human\nabbrevCommit\nfollow\nshowRoot = false\nmailmap\n[format]\npretty = fuller\n[notes]\ndisplayRef = *",
		"newer date":      "[log]\ndate = of-a-later-git",
		"diff":            "[diff]\nrenames = false\nnoprefix\nmnemonicPrefix\nrelative\ncontext = 9\ninterHunkContext = 9\nsuppressBlankEmpty\nexternal = false",
		"missing files":   "[diff]\norderFile = .order\n[blame]\nignoreRevsFile = .git-blame-ignore-revs",
		"blame":           "[blame]\nshowEmail\nshowRoot\nblankBoundary\ndate = relative\ncoloring = highlightRecent",
		"core":            "[core]\nquotePath = false\nabbrev = 5\npager = false\n[branch]\nsort = -refname\n[column]\nui = always",
	} {
		t.Run(name, func(t *testing.T) {
			write(settings, content+"\n")
			if diff := cmp.Diff(want, readFacts(t, top), cmp.AllowUnexported(Change{})); diff != "" {
				t.Error(diff)
			}
		})
	}
}

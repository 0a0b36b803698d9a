package main_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var markSeeds = flag.Int("mark-seeds", effort(1, 2), "how many runs TestMarksStayWhereTheyBelong makes")

// mark is a text that occurs nowhere else.
type mark struct {
	author   *person
	codebase string
	branch   string
	lasts    bool
	fromFile bool // after a restore, an import may make a second entry of it
	// recalled says that its author has erased it, so that it may go from every home.
	recalled bool
}

// person has a home and some working copies.
type person struct {
	home
	name    string
	folders []*folder
	has     map[string]bool     // the marks that the home has had, and must keep
	erased  map[string][]string // the handles of the entries that had each mark
	backups []string
}

type folder struct {
	dir, codebase string
	branch        string // "" without git
	notes         string // the lines of its JSONL file
}

// office is people who share a folder, a server, exports and one repository.
type office struct {
	*testing.T
	*rand.Rand
	people   []*person
	targets  []string
	exports  []string
	marks    map[string]*mark
	happened map[string]int
}

// Several people write marked texts in several projects and on several branches, and run commands with default flags in random order.
// No mark appears in another project's working copy, none that was erased comes back, and
// none disappears from a home unless its user or the text's author erased it.
func TestMarksStayWhereTheyBelong(t *testing.T) {
	t.Parallel()
	for seed := range *markSeeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			o := &office{T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 0)), marks: map[string]*mark{}, happened: map[string]int{}}
			o.targets = []string{t.TempDir(), newHome(t).serveHTTP("--no-auth").URL}
			for _, name := range []string{"ann", "bob", "eve"} {
				o.hire(name)
			}
			actions := []func(*person, *folder){
				o.think, o.think, o.think, o.think, o.importNotes, o.switchBranch, o.pull, o.syncInto, o.syncInto,
				o.sync, o.sync, o.sync, o.exportInto, o.exportAll, o.importExport, o.erase, o.erase, o.backup, o.restore,
			}
			for range effort(100, 200) {
				p := pick(o, o.people)
				pick(o, actions)(p, pick(o, p.folders))
				o.checkHome(p)
				o.checkFolders(p)
			}
			o.settle()
			t.Log(o.happened)
			for _, event := range []string{"erased its own", "erased another's", "restored", "shared in a repository", "received"} {
				if o.happened[event] == 0 {
					t.Errorf("nobody %s", event)
				}
			}
		})
	}
}

func pick[T any](o *office, items []T) T { return items[o.IntN(len(items))] }

// hire gives a person three folders called backend: a clone of the team's, a repository of their own without a remote, and one with.
// A fourth folder has no git.
func (o *office) hire(name string) {
	p := &person{home: withGit(o.T), name: name, has: map[string]bool{}, erased: map[string][]string{}}
	p.folders = []*folder{
		{dir: "team/backend", codebase: "team", branch: "main"}, {dir: "own/backend", codebase: name + "'s own", branch: "main"},
		{dir: name + "/backend", codebase: name + "'s client", branch: "main"}, {dir: "notes-" + name, codebase: name + "'s notes"},
	}
	p.file(".config/git/ignore", "out/\nnotes.jsonl\n")
	if len(o.people) == 0 {
		p.repository("team/backend", "https://code.example/team/backend")
	} else {
		p.git("team", "clone", filepath.Join(o.people[0].User, "team", "backend"))
		p.setRemote("team/backend", "team/backend")
	}
	p.git("own/backend", "init", "-b", "main")
	p.git("own/backend", "commit", "--allow-empty", "-m", name)
	p.repository(name+"/backend", "https://code.example/"+name+"/backend")
	for _, f := range p.folders {
		if f.branch != "" {
			p.git(f.dir, "branch", "spike-"+name)
		}
		o.think(p, f)
	}
	o.people = append(o.people, p)
}

func (o *office) newMark(m mark) string {
	text := fmt.Sprintf("zq%dqz", len(o.marks))
	o.marks[text] = &m
	return text
}

func (o *office) think(p *person, f *folder) {
	kind := o.IntN(3)
	text := o.newMark(mark{author: p, codebase: f.codebase, branch: f.branch, lasts: kind > 0})
	p.in(f.dir).run([][]string{{"think", text}, {"think", "--tag", "rule", text}, {"think", decision(text)}}[kind]...)
}

func (o *office) importNotes(p *person, f *folder) {
	f.notes += fmt.Sprintf("{\"thought\": %q, \"tags\": \"rule\"}\n", o.newMark(mark{author: p, codebase: f.codebase, lasts: true, fromFile: true}))
	p.in(f.dir).run("import", p.file(f.dir+"/notes.jsonl", f.notes))
}

// switchBranch goes between main and a spike that is never merged.
func (o *office) switchBranch(p *person, f *folder) {
	if f.branch == "" {
		return
	}
	f.branch = map[bool]string{true: "spike-" + p.name, false: "main"}[f.branch == "main"]
	p.git(f.dir, "switch", f.branch)
}

func (o *office) pull(p *person, _ *folder) {
	team := p.folders[0]
	if team.branch != "main" {
		o.switchBranch(p, team)
	}
	p.git(team.dir, "pull", "--no-rebase", "--no-edit", filepath.Join(pick(o, o.people).User, team.dir), "main")
}

func (o *office) syncInto(p *person, f *folder) {
	if strings.Contains(p.in(f.dir).run("sync", ".thinklog"), "(of ") {
		o.happened["shared in a repository"]++
	}
	if f.branch != "" {
		p.git(f.dir, "add", "-A")
		p.git(f.dir, "commit", "--allow-empty", "-m", "Sync")
	}
}

func (o *office) sync(p *person, f *folder) {
	if !strings.Contains(p.in(f.dir).run("sync", pick(o, o.targets)), "received 0") {
		o.happened["received"]++
	}
}

// exportInto writes into one folder, from that or another.
func (o *office) exportInto(p *person, f *folder) {
	format := pick(o, []string{"summary", "markdown", "html", "madr", "jsonl", "otlp"})
	out := filepath.Join(p.in(f.dir+"/out").Work, format)
	p.in(pick(o, p.folders).dir).run("export", "--format", format, "-o", out)
}

func (o *office) exportAll(p *person, f *folder) {
	o.exports = append(o.exports, filepath.Join(o.TempDir(), "all.jsonl"))
	p.in(f.dir).run("export", "-o", o.exports[len(o.exports)-1])
}

func (o *office) importExport(p *person, f *folder) {
	if len(o.exports) > 0 {
		p.in(f.dir).run("import", pick(o, o.exports))
	}
}

var anyMark = regexp.MustCompile(`zq\d+qz`)

func (o *office) erase(p *person, _ *folder) {
	uids := map[string][]string{}
	for _, e := range p.entries() {
		if text := anyMark.FindString(e.Thought); text != "" {
			uids[text] = append(uids[text], "@"+e.UID)
		}
	}
	if len(uids) == 0 {
		return
	}
	text := pick(o, slices.Sorted(maps.Keys(uids)))
	p.run(append([]string{"erase", "--yes"}, uids[text]...)...)
	p.erased[text] = append(p.erased[text], uids[text]...)
	if m := o.marks[text]; m.author == p {
		m.recalled = true
		o.happened["erased its own"]++
	} else {
		o.happened["erased another's"]++
	}
}

func (o *office) backup(p *person, _ *folder) { p.backups = append(p.backups, p.backup()) }

func (o *office) restore(p *person, _ *folder) {
	if len(p.backups) == 0 {
		return
	}
	p.run("restore", pick(o, p.backups), "--yes")
	o.happened["restored"]++
	// A line that was imported again after an earlier restore is two entries, and erasing one leaves the other.
	for _, e := range p.entries() {
		if text := anyMark.FindString(e.Thought); text != "" && o.marks[text].fromFile && !slices.Contains(p.erased[text], "@"+e.UID) {
			delete(p.erased, text)
		}
	}
}

// marksIn returns the marks in the files below a folder whose paths have a part, outside git's own.
func (o *office) marksIn(dir, part string) map[string]bool {
	found := map[string]bool{}
	check(o.T, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Name() == ".git" {
			return fs.SkipDir
		}
		if err != nil || d.IsDir() || !strings.Contains(path[len(dir):], part) {
			return err
		}
		content, err := os.ReadFile(path)
		for _, text := range anyMark.FindAllString(string(content), -1) {
			found[text] = true
		}
		return err
	}))
	return found
}

// checkHome counts what a restore has set aside as still there.
func (o *office) checkHome(p *person) map[string]bool {
	o.Helper()
	present, all := o.marksIn(p.Dir, ".before-"), p.all()
	for _, text := range anyMark.FindAllString(all, -1) {
		present[text] = true
	}
	for text, m := range o.marks {
		switch {
		case present[text] && p.erased[text] != nil && (!m.fromFile || strings.Contains(all, text) && m.author == p):
			o.Fatalf("%s erased %s, and it is back", p.name, text)
		case !present[text] && p.has[text] && p.erased[text] == nil && !m.recalled:
			o.Fatalf("%s has lost %s, which %s wrote", p.name, text, m.author.name)
		}
	}
	maps.Copy(p.has, present)
	return present
}

func (o *office) checkFolders(p *person) {
	o.Helper()
	for _, f := range p.folders {
		dir := filepath.Join(p.User, f.dir)
		for text := range o.marksIn(dir, "") {
			if m := o.marks[text]; m.codebase != f.codebase {
				o.Fatalf("%s is of %s, and is in %s's %s", text, m.codebase, p.name, f.dir)
			}
		}
		for text := range o.marksIn(dir, ".thinklog") {
			if m := o.marks[text]; !m.lasts || strings.HasPrefix(m.branch, "spike") && m.branch != f.branch {
				o.Fatalf("%s (%+v) is on the branch %s of %s's %s", text, *m, f.branch, p.name, f.dir)
			}
		}
	}
}

// settle has everyone sync. Then what its author erased is in no home, and the team's clones are one project.
func (o *office) settle() {
	for range 3 {
		for _, p := range o.people {
			for _, target := range o.targets {
				p.run("sync", target)
			}
		}
	}
	for _, p := range o.people {
		present, all, team := o.checkHome(p), p.all(), p.in("team/backend").run("export")
		for text, m := range o.marks {
			if present[text] && m.recalled && !m.fromFile {
				o.Errorf("%s still has %s, which its author erased", p.name, text)
			}
			if strings.Contains(all, text) && strings.Contains(team, text) != (m.codebase == "team") {
				o.Errorf("%s has %s, which is of %s, in the wrong project", p.name, text, m.codebase)
			}
		}
		p.run("verify")
	}
}

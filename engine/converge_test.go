package engine

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// team is journals that share a folder and a server.
type team struct {
	*testing.T
	*rand.Rand
	members  []*fixture
	server   *fixture
	folder   string
	url      string
	texts    int
	erased   []string // a word of each text that was erased
	repair   func()   // finishes the file that is half copied, or is nil
	outcomes *outcomes
}

// outcomes counts what the runs came to, so that the test cannot pass by doing nothing.
type outcomes struct{ runs, erased, superseded, forked, cutShort int }

var seeds = flag.Int("seeds", defaultSeeds(), "how many runs TestJournalsConverge makes")

func defaultSeeds() int {
	if os.Getenv("THINKLOG_TEST_THOROUGH") != "" {
		return 12
	}
	return 2
}

// A seed fixes what is done and in which order. Where a kill falls, and the uids, still vary.
func TestJournalsConverge(t *testing.T) {
	var seen outcomes
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			tm := &team{T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 0)), server: newFixture(t), folder: t.TempDir(), outcomes: &seen}
			tm.url = tm.server.serve()
			for range 3 + tm.IntN(3) {
				f := newFixture(t)
				f.wait(time.Duration(tm.IntN(120)-60) * time.Minute) // no two clocks agree
				tm.members = append(tm.members, f)
			}
			for range 100 {
				tm.act(oneOf(tm, tm.members...))
			}
			tm.settle()
			tm.compare()
			seen.runs++
		})
	}
	if t.Logf("%+v", seen); seen.runs > 5 && min(seen.erased, seen.superseded, seen.forked, seen.cutShort) == 0 {
		t.Error("the runs did too little")
	}
}

func oneOf[T any](tm *team, items ...T) T { return items[tm.IntN(len(items))] }

func (tm *team) act(f *fixture) {
	for _, member := range tm.members {
		member.wait(time.Second)
	}
	oneOf(tm, tm.think, tm.think, tm.link, tm.step, tm.step, tm.step, tm.erase, tm.sync, tm.sync, tm.sync, tm.sync, tm.kill, tm.halfCopy)(f)
}

func (tm *team) newText() string {
	tm.texts++
	return fmt.Sprintf("zq%dqz is the text", tm.texts)
}

// pick returns a thought or a step of f, if it has one.
func (tm *team) pick(f *fixture) (Entry, bool) {
	entries := slices.DeleteFunc(f.entries(), func(e Entry) bool { return e.Kind != "thought" && e.Kind != "step" })
	if len(entries) == 0 {
		return Entry{}, false
	}
	return oneOf(tm, entries...), true
}

func (tm *team) think(f *fixture) {
	t := Thought{Text: oneOf(tm, "", "## Decision\n") + tm.newText()}
	switch old, ok := tm.pick(f); tm.IntN(4) {
	case 0:
		if ok {
			t.SupersedesHandles = []string{"@" + old.UID}
		}
	case 1, 2:
		if ok {
			t.About, t.Outcome = old.ID, oneOf(tm, Outcomes()...)
		}
	}
	f.record("work", t)
}

func (tm *team) link(f *fixture) {
	old, _ := tm.pick(f)
	if newer, ok := tm.pick(f); ok {
		if _, err := f.Supersede(tm.Context(), in("work"), "@"+old.UID, "@"+newer.UID); !errors.Is(err, ErrInvalid) {
			check(tm, err)
		}
	}
}

// step mostly goes on with a workflow that any member may have started.
func (tm *team) step(f *fixture) {
	open, _, err := f.ListWorkflows(tm.Context(), Caller{}, WorkflowQuery{}, 0, 2)
	check(tm, err)
	var last Guidance
	if len(open) > 0 {
		w := oneOf(tm, open...)
		last = Guidance{Workflow: w.Handle, NextStage: w.Due, NextNumber: w.NextNumber}
	}
	s := rapid.Custom(func(t *rapid.T) Step { return randomStep(t, last) }).Example(tm.Int())
	s.Thought = tm.newText()
	f.step(in("work"), s)
}

func (tm *team) erase(f *fixture) {
	if e, ok := tm.pick(f); ok && !e.Erased {
		_, err := f.EraseSelected(tm.Context(), in("work"), EraseQuery{IDs: []string{"@" + e.UID}, Everywhere: true})
		check(tm, err)
		tm.erased = append(tm.erased, e.Thought[strings.Index(e.Thought, "zq"):strings.Index(e.Thought, " is")])
	}
}

func (tm *team) request() Sync {
	return Sync{Target: oneOf(tm, tm.folder, tm.folder, tm.url), AcceptErasures: oneOf(tm, true, false)}
}

func (tm *team) sync(f *fixture) { f.sync(tm.request()) }

// kill ends a sync at some point, and puts back what the journal knew of its targets before, as if the process had died.
func (tm *team) kill(f *fixture) {
	dir, before := filepath.Join(f.config.Home, "sync"), tm.TempDir()
	check(tm, errors.Join(os.MkdirAll(dir, 0o700), os.CopyFS(before, os.DirFS(dir))))
	ctx, cancel := context.WithTimeout(tm.Context(), time.Duration(tm.IntN(5000))*time.Microsecond)
	defer cancel()
	if _, err := f.Sync(ctx, tm.request()); err != nil {
		tm.outcomes.cutShort++
	}
	check(tm, errors.Join(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(before))))
}

// halfCopy cuts a file short. The whole comes later, even if its writer has changed it since, or else never.
func (tm *team) halfCopy(*fixture) {
	if tm.repair != nil {
		tm.repair()
		tm.repair = nil
	}
	files, _ := filepath.Glob(filepath.Join(tm.folder, "*", "*.jsonl"))
	if len(files) == 0 {
		return
	}
	path := oneOf(tm, files...)
	whole, err := os.ReadFile(path)
	check(tm, errors.Join(err, os.Truncate(path, int64(len(whole)*tm.IntN(100)/100))))
	tm.repair = func() { check(tm, os.WriteFile(path, whole, 0o600)) }
}

// settle syncs until a whole round does nothing.
func (tm *team) settle() {
	for round, quiet := 0, false; !quiet; round++ {
		if quiet = true; round == 6 {
			tm.Fatal("the journals never come to rest")
		}
		for _, f := range tm.members {
			for _, target := range []string{tm.folder, tm.url} {
				s := f.sync(Sync{Target: target, AcceptErasures: true})
				quiet = quiet && s.Sent+s.Received+s.Erased+s.Waiting == 0
			}
		}
	}
}

// agreed is what must be the same in every journal.
type agreed struct {
	Text, Outcome, Status, Due string
	Erased, Decision           bool
	SupersededBy, Steps        []string
	NextNumber, Accepted       int
}

func (tm *team) agreedBy(f *fixture) map[string]agreed {
	all := map[string]agreed{}
	for _, line := range f.entries() {
		if line.Kind == "erasure" { // each journal has its own record of what it erased
			continue
		}
		e := f.entry("@" + line.UID)
		a := agreed{Text: e.Thought, Outcome: e.LatestOutcome, Erased: e.Erased, Decision: e.Decision}
		for _, id := range e.SupersededBy {
			a.SupersededBy = append(a.SupersededBy, e.UIDs[id])
		}
		slices.Sort(a.SupersededBy)
		all[e.UID] = a
	}
	workflows, _, err := f.ListWorkflows(tm.Context(), Caller{}, WorkflowQuery{}, 0, 0)
	check(tm, err)
	for _, w := range workflows {
		trace, err := f.Trace(tm.Context(), Caller{}, w.Handle, 0, 0)
		check(tm, err)
		a := agreed{Text: w.Request, Status: w.Status, Due: w.Due, NextNumber: w.NextNumber, Accepted: w.Steps}
		for _, e := range trace.Entries {
			a.Steps = append(a.Steps, e.UID)
		}
		if !slices.IsSortedFunc(trace.Entries, func(a, b Entry) int { return int(a.ID - b.ID) }) {
			tm.outcomes.forked++
		}
		all["workflow "+trace.UID] = a
	}
	return all
}

func (tm *team) compare() {
	want, withText := tm.agreedBy(tm.server), 0
	for _, a := range want {
		tm.outcomes.superseded += len(a.SupersededBy)
		if strings.Contains(a.Text, "zq") && a.Steps == nil {
			withText++
		}
	}
	written := 0
	for _, f := range tm.members {
		if diff := cmp.Diff(want, tm.agreedBy(f)); diff != "" {
			tm.Fatalf("a journal differs from the server's:\n%s", diff)
		}
		for _, e := range f.entries() {
			if e.Kind != "erasure" && e.Kind != "link" && !f.entry("@"+e.UID).Imported {
				written++
			}
		}
	}
	tm.erased = slices.Compact(slices.Sorted(slices.Values(tm.erased)))
	if tm.outcomes.erased += len(tm.erased); withText != written-len(tm.erased) {
		tm.Fatalf("%d texts were written and %d erased, and %d are left", written, len(tm.erased), withText)
	}
	lacksOnDisk(tm.T, tm.folder, tm.erased...)
	for _, f := range append(tm.members, tm.server) {
		_, err := f.Verify(tm.Context(), nil)
		check(tm, err)
		lacksOnDisk(tm.T, f.config.Home, tm.erased...)
	}
}

func lacksOnDisk(t *testing.T, dir string, texts ...string) {
	t.Helper()
	check(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if i := slices.IndexFunc(texts, func(text string) bool { return strings.Contains(string(content), text) }); i >= 0 {
			return fmt.Errorf("%s holds %q", path, texts[i])
		}
		return err
	}))
}

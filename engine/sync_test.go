package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// serve offers the journal's sync routes on loopback, and returns their URL. A request without a token may do anything.
func (f *fixture) serve() string {
	server := httptest.NewServer(f.SyncHandler(func(r *http.Request) Caller {
		c, _ := f.Authenticate(r.Context(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		return c
	}))
	f.t.Cleanup(server.Close)
	return server.URL
}

func (f *fixture) sync(q Sync) Synced {
	f.t.Helper()
	s, err := f.Sync(f.t.Context(), q)
	check(f.t, err)
	return s
}

// wantSync checks the counts of a sync, and returns its warnings.
func (f *fixture) wantSync(q Sync, received, sent, erased int) (warnings string) {
	f.t.Helper()
	q.Warn = func(text string) { warnings += text + "\n" }
	if s := f.sync(q); s.Received != received || s.Sent != sent || s.Erased != erased {
		f.t.Fatalf("want %d received, %d sent and %d erased, got %+v\n%s", received, sent, erased, s, warnings)
	}
	return warnings
}

func (f *fixture) entries() (entries []Entry) {
	f.t.Helper()
	for line := range strings.Lines(f.export(Export{Format: "jsonl"})) {
		var e Entry
		check(f.t, json.Unmarshal([]byte(line), &e))
		entries = append(entries, e)
	}
	return entries
}

func (f *fixture) eraseSelected(q EraseQuery) int {
	f.t.Helper()
	erased, err := f.EraseSelected(f.t.Context(), Caller{}, q)
	check(f.t, err)
	return erased.Entries
}

// filesIn returns the paths of a folder's JSONL files, and all their text.
func filesIn(t *testing.T, folder string) (paths []string, text string) {
	paths, _ = filepath.Glob(filepath.Join(folder, "*", "*.jsonl"))
	for _, path := range paths {
		content, err := os.ReadFile(path)
		check(t, err)
		text += string(content)
	}
	return paths, text
}

func TestTwoMachinesStepOneWorkflow(t *testing.T) {
	a, b := newFixture(t), newFixture(t)
	a.step(in("a"), nth(1, "Cache the rates"))
	exchange := func(from, to *fixture, reversed bool) {
		lines := slices.Collect(strings.Lines(from.export(Export{Format: "jsonl"})))
		if reversed {
			slices.Reverse(lines)
		}
		_, err := to.Import(t.Context(), Caller{}, Import{Files: file(strings.Join(lines, ""))})
		check(t, err)
	}
	b.wait(-time.Hour) // its steps still follow those that it has
	exchange(a, b, false)
	a.wait(time.Minute)
	a.step(in("a"), Step{Thought: "No access.", Number: 2, Stage: "reporting_issue", Final: true, Workflow: "w1"})
	next := nth(2, "")
	next.Workflow = a.handle("1")
	b.step(in("b"), next)
	exchange(a, b, false)
	exchange(b, a, false)
	late := newFixture(t)
	exchange(a, late, true)
	for _, f := range []*fixture{a, b, late} {
		f.eraseSelected(EraseQuery{IDs: []string{a.handle("2")}}) // and with it, the time that a copy claims
		all, _, err := f.ListWorkflows(t.Context(), Caller{}, WorkflowQuery{}, 0, 0)
		if check(t, err); len(all) != 1 || all[0].Status != "BLOCKED" || all[0].Steps != 3 || all[0].Request != "Cache the rates" {
			t.Errorf("got %+v", all)
		}
		contains(t, f.show("w"+a.handle("1")), "BLOCKED")
		_, err = f.Verify(t.Context(), nil)
		check(t, err)
	}
}

func TestDecisionsOnly(t *testing.T) {
	a, b, q := newFixture(t), newFixture(t), Sync{Target: t.TempDir(), DecisionsOnly: true}
	a.notes("## Decision\nUse Redis.", "private musing", "A table will do.")
	a.record("a", Thought{Text: "private remark", About: 1})
	a.record("a", Thought{Text: "private outcome", About: 2, Outcome: "failed"})
	for n := 1; n <= 3; n++ {
		a.step(in("a"), nth(n, "Cache the rates"))
	}
	a.wantSync(q, 0, 1, 0)
	a.step(in("a"), nth(4, "")) // the choice, which brings the steps before it
	report := a.record("a", Thought{Text: "Redis lost the carts.", About: 1, Outcome: "failed"})
	a.record("a", Thought{Text: "That was the network.", About: report.ID, Outcome: "retracted"})
	_, err := a.Supersede(t.Context(), in("a"), "1", "3")
	check(t, err)
	a.eraseSelected(EraseQuery{IDs: []string{"2"}})
	a.wantSync(q, 0, 8, 0)
	b.wantSync(q, 9, 0, 0)
	if e := b.entry(a.handle("1")); len(e.SupersededBy) != 1 || e.LatestOutcome != "" {
		t.Errorf("got %+v", e)
	}
	_, text := filesIn(t, q.Target)
	lacks(t, text, "private", a.entry("2").UID+`","kind`, `"id"`)
	a.wantSync(Sync{Target: q.Target}, 0, 0, 0)
	a.wantSync(Sync{Target: q.Target, Everything: true}, 0, 3, 0)
}

func TestErasureOfOwnTextWaits(t *testing.T) {
	a, b, q := newFixture(t), newFixture(t), Sync{Target: t.TempDir()}
	a.notes("the code is swordfish")
	a.importAt(time.Now(), "the pin is marlin") // this journal is its only source too
	a.wantSync(q, 0, 2, 0)
	_, stale := filesIn(t, q.Target)
	b.wantSync(q, 2, 0, 0)
	b.eraseSelected(EraseQuery{IDs: []string{"1", "2"}, Everywhere: true})
	contains(t, b.wantSync(q, 0, 2, 0), "erased text is still in 1 file that other journals wrote")
	if s := a.sync(Sync{Target: q.Target, DryRun: true}); s.Waiting != 2 {
		t.Errorf("a dry run says %+v", s)
	}
	if s := a.sync(q); s.Waiting != 2 || s.Erased != 0 || !strings.Contains(s.WaitingPreview[0], "swordfish") {
		t.Errorf("got %+v", s)
	}
	a.recall(Query{Text: "swordfish"}, 1)
	other := Sync{Target: t.TempDir()}
	a.sync(other)
	lacksOnDisk(t, q.Target, "swordfish", "marlin")
	lacksOnDisk(t, other.Target, "swordfish", "marlin")

	// The text may arrive after its erasure.
	late := newFixture(t)
	late.sync(other)
	check(t, os.WriteFile(filepath.Join(other.Target, "stale.jsonl"), []byte(stale), 0o600))
	late.wantSync(other, 0, 0, 0)
	a.wantSync(Sync{Target: q.Target, AcceptErasures: true}, 0, 0, 2)
	for _, f := range []*fixture{a, b, late} {
		lacksOnDisk(t, f.config.Home, "swordfish", "marlin")
	}
}

func TestErasureOfAProjectTravels(t *testing.T) {
	a, b, folder := newFixture(t), newFixture(t), t.TempDir()
	b.notes("its own")
	a.notes("the code is swordfish")
	a.wantSync(Sync{Target: folder, Projects: []string{"app"}}, 0, 1, 0)
	b.wantSync(Sync{Target: folder, Projects: []string{"app"}, DecisionsOnly: true}, 1, 0, 0)
	a.eraseSelected(EraseQuery{Filter: Filter{Project: "app"}})
	a.wantSync(Sync{Target: folder, Projects: []string{"app"}}, 0, 1, 0)
	b.wantSync(Sync{Target: folder, Projects: []string{"app"}, DecisionsOnly: true}, 0, 0, 1)
	lacksOnDisk(t, folder, "swordfish")
	lacksOnDisk(t, b.config.Home, "swordfish")
}

func TestSelectionBindsBothDirections(t *testing.T) {
	a, b, folder := newFixture(t), newFixture(t), t.TempDir()
	a.notes("of app")
	a.think(Caller{Project: "web"}, "of web")
	a.sync(Sync{Target: folder})
	b.think(Caller{Project: "diary"}, "of diary")
	if s := b.sync(Sync{Target: folder, Projects: []string{"web"}, Keep: true}); s.Received != 1 || s.Sent != 0 || s.LeftOut != 1 {
		t.Errorf("got %+v", s)
	}
	b.wantSync(Sync{Target: folder, Keep: true}, 0, 0, 0) // as it was kept
	b.wantSync(Sync{Target: folder}, 0, 0, 0)
	if _, err := b.Sync(t.Context(), Sync{Target: folder, Projects: []string{"wbe"}}); !errors.Is(err, ErrNotFound) {
		t.Errorf("a misspelled project gives %v", err)
	}
	b.wantSync(Sync{Target: folder, AllProjects: true}, 1, 1, 0)

	b.sync(Sync{Target: folder, DecisionsOnly: true, Keep: true})
	b.think(Caller{Project: "web"}, "no decision")
	b.wantSync(Sync{Target: folder, Projects: []string{"web"}}, 0, 0, 0)
	b.wantSync(Sync{Target: folder, AllProjects: true, Keep: true}, 0, 0, 0)
}

func TestBadFilesArePassedOver(t *testing.T) {
	a, q := newFixture(t), Sync{Target: t.TempDir()}
	a.notes("first", "second")
	a.sync(q)
	paths, good := filesIn(t, q.Target)
	first, second, _ := strings.Cut(good, "\n")
	for content, want := range map[string]string{
		good[:len(good)-20]:                   "line 2: the object or one of its strings is never closed",
		first + "\n<<<<<<< HEAD\n":            "line 2: not a JSON object",
		first + "\n" + `{"thought":"no uid"}`: "line 2: a sync needs an entry's uid",
		first + "\n" + strings.Replace(second, "second", strings.Repeat("x", 100_001), 1): "line 2: thought has 100001 characters",
		first + strings.Repeat("\n"+first, 10_000):                                        "line 10001: a sync takes 10000 entries",
		first + strings.Repeat(" ", 33<<20):                                               "line 2: a sync takes 32 MiB",
	} {
		check(t, os.WriteFile(paths[0], []byte(content), 0o600))
		b := newFixture(t)
		contains(t, b.wantSync(q, 0, 0, 0), paths[0], want)
		check(t, os.WriteFile(paths[0], []byte(good), 0o600))
		b.wantSync(q, 2, 0, 0)
	}
	check(t, os.Truncate(paths[0], 30))
	contains(t, a.wantSync(q, 0, 2, 0), "is written again")
	if _, text := filesIn(t, q.Target); text != good {
		t.Errorf("the folder now has:\n%s", text)
	}
}

func TestDamagedOwnFileStaysIfItIsTheLastCopy(t *testing.T) {
	a, q, backup := newFixture(t), Sync{Target: t.TempDir()}, filepath.Join(t.TempDir(), "backup.db")
	a.notes("first")
	check(t, a.Backup(t.Context(), backup))
	a.notes("only in the folder")
	a.sync(q)
	_, err := a.Restore(t.Context(), backup, false)
	check(t, err)
	paths, good := filesIn(t, q.Target)
	check(t, os.WriteFile(paths[0], []byte("<<<<<<< HEAD\n"+good), 0o600))
	contains(t, a.wantSync(q, 0, 1, 0), "was passed over")
	_, text := filesIn(t, q.Target)
	contains(t, text, "only in the folder")
}

func TestLineOfALaterReleaseDoesNotHoldUpTheOthers(t *testing.T) {
	const later = `{"uid":"0123456789abcdef0123456789abcdef","kind":"order","time":"2030-01-01T00:00:00Z","project":"app"}` + "\n"
	for _, viaServer := range []bool{false, true} {
		a, b, q := newFixture(t), newFixture(t), Sync{Target: t.TempDir()}
		if viaServer {
			handler := a.SyncHandler(func(*http.Request) Caller { return Caller{} })
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				reply := httptest.NewRecorder()
				handler.ServeHTTP(reply, r)
				maps.Copy(w.Header(), reply.Header())
				w.Header().Del("Content-Length")
				if fmt.Fprint(w, reply.Body); r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/entries") {
					fmt.Fprint(w, later)
				}
			}))
			defer server.Close()
			q.Target = server.URL
		}
		own := t.TempDir()
		publish := func() {
			if !viaServer {
				a.sync(Sync{Target: own})
				_, text := filesIn(t, own)
				check(t, os.WriteFile(filepath.Join(q.Target, "newer.jsonl"), []byte(later+text), 0o600))
			}
		}
		a.notes("the code is swordfish")
		publish()
		contains(t, b.wantSync(q, 1, 0, 0), "upgrade thinklog")
		contains(t, b.wantSync(q, 0, 0, 0), "upgrade thinklog")
		a.eraseSelected(EraseQuery{IDs: []string{"1"}})
		publish()
		if warnings := b.wantSync(q, 0, 0, 1); !viaServer {
			contains(t, warnings, "newer.jsonl")
			check(t, os.Remove(filepath.Join(q.Target, "newer.jsonl")))
			lacks(t, b.wantSync(q, 0, 1, 0), "upgrade thinklog")
		}
	}
}

func TestTokenThatCannotBeTriedIsNotKept(t *testing.T) {
	var down atomic.Bool
	var got atomic.Value
	handler := newFixture(t).SyncHandler(func(*http.Request) Caller { return Caller{} })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got.Store(r.Header.Get("Authorization")); down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer server.Close()
	f, warnings := newFixture(t), ""
	q := Sync{Target: server.URL, Token: "old", Keep: true, Warn: func(text string) { warnings += text }}
	f.sync(q)
	down.Store(true)
	q.Token = "new"
	if _, err := f.Sync(t.Context(), q); err == nil {
		t.Fatal("the sync succeeded without a server")
	}
	contains(t, warnings, "the old one is still kept")
	down.Store(false)
	if f.sync(Sync{Target: server.URL}); got.Load() != "Bearer old" {
		t.Errorf("the server got %q", got.Load())
	}
}

func TestUnknownWordInAnOwnFileIsDamage(t *testing.T) {
	a, q := newFixture(t), Sync{Target: t.TempDir()}
	a.notes("the code is swordfish")
	a.sync(q)
	paths, text := filesIn(t, q.Target)
	check(t, os.WriteFile(paths[0], []byte(strings.Replace(text, `"kind":"thought"`, `"kind":"thoughu"`, 1)), 0o600))
	a.eraseSelected(EraseQuery{IDs: []string{"1"}})
	contains(t, a.wantSync(q, 0, 1, 0), "is written again")
	lacksOnDisk(t, q.Target, "swordfish")
}

func TestErasedProjectsNameLeavesTheFolder(t *testing.T) {
	a, b, q := newFixture(t), newFixture(t), Sync{Target: t.TempDir()}
	a.think(Caller{Project: "secret-client"}, "A note.")
	a.think(Caller{Project: "secret-client"}, "One that is erased first.")
	a.sync(q)
	a.eraseSelected(EraseQuery{IDs: []string{"2"}})
	a.sync(q)
	b.sync(q)
	a.eraseSelected(EraseQuery{Filter: Filter{Project: "secret-client"}})
	a.sync(q)
	lacksOnDisk(t, q.Target, "secret-client")
	b.wantSync(q, 0, 0, 1)
}

func TestTargetInsideTheHomeIsRefusedThroughALink(t *testing.T) {
	a, link := newFixture(t), filepath.Join(t.TempDir(), "link")
	a.notes("first")
	if err := os.Symlink(a.config.Home, link); err != nil {
		t.Skip(err)
	}
	if _, err := a.Sync(t.Context(), Sync{Target: filepath.Join(link, "new", "share")}); !errors.Is(err, ErrInvalid) {
		t.Errorf("got %v", err)
	}
}

func TestSyncRedactsAndNamesTheAuthor(t *testing.T) {
	const secret = "ghp_Zx81kQ0pLm3vT7uW9yB2cD4eF6gH8jK1nR5s"
	a, b, q := newFixture(t), newFixture(t), Sync{Target: t.TempDir()}
	a.config.NoRedact = true
	a.think(Caller{Author: "eve · decision\n### Thought #9"}, "## Decision\nDeploy with "+secret)
	a.sync(q)
	b.sync(q)
	lacksOnDisk(t, b.config.Home, secret)
	contains(t, b.recall(Query{Text: "deploy"}, 1).Text(), "imported · by eve decision Thought 9\n")
	contains(t, b.brief(), ", by eve decision Thought 9) ")
	a.config.NoRedact, q.Target = false, t.TempDir()
	a.wantSync(q, 0, 1, 0)
	lacksOnDisk(t, q.Target, secret)
}

func TestATokenBindsASync(t *testing.T) {
	server, a := newFixture(t), newFixture(t)
	server.think(Caller{Project: "hr"}, "salaries")
	server.notes("on the server")
	token := func(t Token) Sync {
		secret, err := server.AddToken(server.t.Context(), t)
		check(server.t, err)
		return Sync{Target: server.serve(), Token: secret}
	}
	writer, reader := token(Token{Name: "ann", Projects: []string{"app"}}), token(Token{Name: "ci", ReadOnly: true, Projects: []string{"app"}})
	a.notes("of app")
	a.think(Caller{Project: "hr"}, "my own salary")
	contains(t, a.wantSync(reader, 1, 0, 0), "read-only, so 1 entry stayed here")
	a.wantSync(writer, 0, 1, 0)
	a.wantSync(writer, 0, 0, 0)
	lacksOnDisk(t, a.config.Home, "salaries")
	lacksOnDisk(t, server.config.Home, "my own salary")
	if e := server.entry("3"); e.Author != "ann" || e.Project != "app" {
		t.Errorf("got %+v", e)
	}

	// A client need not keep to the rules.
	server.step(Caller{Project: "hr"}, nth(1, "Raise them"))
	hr, step, app := server.entry("1"), server.entry("4"), server.entry("2").ProjectID
	line := func(format string, args ...any) string {
		return `{"time":"2026-01-01T00:00:00Z","thought":"x",` + fmt.Sprintf(format, args...) + "}"
	}
	fresh := strings.Repeat("ab", 16)
	for _, c := range []struct {
		as     Sync
		body   string
		status int
	}{
		{reader, line(`"uid":%q,"project_id":%q`, fresh, app), http.StatusForbidden},
		{writer, line(`"uid":%q,"project_id":%q`, fresh, hr.ProjectID), http.StatusForbidden},
		{writer, line(`"uid":%q,"project":"hr"`, fresh), http.StatusForbidden},
		{writer, line(`"uid":%q,"project_id":%q,"kind":"step","workflow_id":%q,"thinking_stage":"implementation","due_stage":"implementation","thought_number":2,"status":"COMPLETED"`,
			fresh, app, step.WorkflowID), http.StatusForbidden},
		{writer, line(`"uid":%q,"project_id":%q,"erased":true`, hr.UID, app), http.StatusOK},
		{writer, line(`"uid":%q,"project_id":%q,"kind":"erasure","erases":[%q]`, fresh, app, hr.UID), http.StatusOK},
		{writer, "\n{", http.StatusBadRequest},
	} {
		req, _ := http.NewRequest(http.MethodPost, c.as.Target+"/sync/entries", strings.NewReader(c.body))
		req.Header.Set("Authorization", "Bearer "+c.as.Token)
		reply, err := http.DefaultClient.Do(req)
		if check(t, err); reply.Body.Close() != nil || reply.StatusCode != c.status {
			t.Errorf("got %d for %s", reply.StatusCode, c.body)
		}
	}
	if waiting, err := server.AcceptErasures(t.Context(), true); waiting.Entries != 0 || len(server.entries()) != 4 || err != nil {
		t.Errorf("the server has %+v, and %+v waits: %v", server.entries(), waiting, err)
	}
}

func TestAServerPassesOnAnErasureThatItHasNotAccepted(t *testing.T) {
	server, a, b := newFixture(t), newFixture(t), newFixture(t)
	q := Sync{Target: server.serve()}
	server.notes("the code is swordfish")
	a.sync(q)
	b.sync(q)
	a.eraseSelected(EraseQuery{IDs: []string{"1"}, Everywhere: true})
	a.wantSync(q, 0, 1, 0)
	b.wantSync(q, 0, 0, 1)
	server.recall(Query{Text: "swordfish"}, 1)
	_, err := server.AcceptErasures(t.Context(), false)
	check(t, err)
	lacksOnDisk(t, server.config.Home, "swordfish")
}

func TestSyncAfterARestore(t *testing.T) {
	server, a := newFixture(t), newFixture(t)
	for _, c := range []struct {
		restored *fixture
		target   string
	}{{server, server.serve()}, {a, t.TempDir()}} {
		q, backup := Sync{Target: c.target}, filepath.Join(t.TempDir(), "backup.db")
		a.notes("before " + c.target)
		a.sync(q)
		check(t, c.restored.Backup(t.Context(), backup))
		a.notes("after " + c.target)
		a.sync(q)
		_, err := c.restored.Restore(t.Context(), backup, false)
		check(t, err)
		c.restored.notes("under the same number " + c.target)
		a.wantSync(q, 1, 1, 0)
	}
}

func TestATargetGetsBackWhatItLost(t *testing.T) {
	server, a, backup := newFixture(t), newFixture(t), filepath.Join(t.TempDir(), "backup.db")
	q, folder := Sync{Target: server.serve()}, Sync{Target: t.TempDir()}
	server.notes("before the backup")
	check(t, server.Backup(t.Context(), backup))
	server.notes("after the backup")
	server.sync(folder)
	a.wantSync(q, 2, 0, 0)
	_, err := server.Restore(t.Context(), backup, false)
	check(t, err)
	a.wantSync(q, 0, 1, 0)

	b := newFixture(t)
	b.wantSync(folder, 2, 0, 0)
	check(t, os.RemoveAll(folder.Target))
	b.wantSync(folder, 0, 2, 0)
}

func TestAServersFaultsAreReported(t *testing.T) {
	const token = "thinklog_SECRETSECRET"
	var serve http.HandlerFunc
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(w, r) }))
	defer server.Close()
	entries := func(more, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Thinklog-After", "0")
			if w.Header().Set("Thinklog-More", more); r.URL.Path == "/sync" {
				fmt.Fprint(w, `{"thinklog_sync":1}`)
			} else {
				fmt.Fprint(w, body)
			}
		}
	}
	f := newFixture(t)
	for i, c := range []struct {
		serve http.HandlerFunc
		want  string
	}{
		{http.NotFound, "does not answer as a thinklog server"},
		{http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect).ServeHTTP, "redirects"},
		{func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, r.Header.Get("Authorization"), http.StatusBadGateway)
		}, "502: Bearer [token]"},
		{entries("false", "\n"+`{"thought":7}`), "/sync/entries?after=0 was refused: line 2: thought is a JSON number"},
		{entries("true", ""), "does not answer as a thinklog server"},
	} {
		serve = c.serve
		if _, err := f.Sync(t.Context(), Sync{Target: server.URL, Token: token}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("case %d: want %q, got %v", i, c.want, err)
		}
	}
	// These are refused before any connection is made.
	for _, target := range []string{"http://thinklog.invalid", "http://localhost.invalid", "ftp://thinklog.invalid", "thinklog.invalid:7700",
		"https://me:" + token + "@thinklog.invalid", "https://thinklog.invalid/?token=" + token, filepath.Join(f.config.Home, "shared")} {
		if _, err := f.Sync(t.Context(), Sync{Target: target, Token: token}); !errors.Is(err, ErrInvalid) || strings.Contains(err.Error(), token) {
			t.Errorf("%s gives %v", target, err)
		}
	}
}

func TestHandles(t *testing.T) {
	f := newFixture(t)
	uid := func(last string) string { return "1a2b3c4d" + strings.Repeat(last, 24) }
	_, err := f.Import(t.Context(), Caller{}, Import{Files: file(fmt.Sprintf(
		`{"uid":%q,"thought":"first"}{"uid":%q,"thought":"second"}{"uid":%q,"thought":"hidden","project":"hr"}`, uid("0"), uid("1"), uid("f")))})
	check(t, err)
	f.recall(Query{Text: "@1A2B3C4D1"}, 2)
	f.record("a", Thought{Text: "third", SupersedesHandles: []string{"@1a2b3c4d0"}, AboutHandle: "@" + uid("1"), Outcome: "worked"})
	if e := f.entry("4"); !slices.Equal(e.Replaces, []int64{1}) || !slices.Equal(e.AboutIDs, []int64{2}) {
		t.Errorf("got %+v", e)
	}
	contains(t, f.show("4"), " · "+f.handle("4")+"\n")
	contains(t, f.export(Export{ID: "4", Format: "markdown"}), "Supersedes entry 1 `@1a2b3c4d`")
	limited := f.withToken(Token{Name: "ci", Projects: []string{"app"}})
	for id, want := range map[string]error{"@1a2b3c4d": ErrInvalid, "@1a2b3c4": ErrInvalid, "@1a2b3c4de": ErrNotFound, "@1a2b3c4df": ErrNotFound, "w@1a2b3c4d0": ErrNotFound} {
		if _, err := f.Trace(t.Context(), limited, id, 0, 0); !errors.Is(err, want) {
			t.Errorf("%s gives %v", id, err)
		}
	}
}

func TestEraseByFilters(t *testing.T) {
	f := newFixture(t)
	f.notes("## Decision\nUse Redis.", "an old musing")
	f.record("a", Thought{Text: "Redis lost the carts.", About: 1, Outcome: "failed"})
	f.record("a", Thought{Text: "Never push on Friday.", Tags: []string{"Rule"}})
	f.wait(time.Hour)
	old := Filter{Until: f.config.Now()}
	f.notes("a new musing")
	if _, err := f.EraseSelected(t.Context(), Caller{}, EraseQuery{IDs: []string{"2", "99"}}); !errors.Is(err, ErrNotFound) {
		t.Errorf("an unknown id gives %v", err)
	}
	if _, err := f.EraseSelected(t.Context(), Caller{}, EraseQuery{Filter: Filter{Tag: " "}, KeepDecisions: true}); !errors.Is(err, ErrInvalid) {
		t.Errorf("an empty filter gives %v", err)
	}
	for i, c := range []struct {
		q    EraseQuery
		want int
	}{
		{EraseQuery{Filter: Filter{Tag: "unused"}}, 0},
		{EraseQuery{Filter: old, DryRun: true}, 4},
		{EraseQuery{IDs: []string{"1"}, KeepDecisions: true}, 0},
		{EraseQuery{Filter: old, KeepDecisions: true}, 1},
		{EraseQuery{Filter: Filter{Project: "app"}, KeepDecisions: true}, 1},
		{EraseQuery{IDs: []string{"3", "4", "3"}}, 2},
	} {
		if got := f.eraseSelected(c.q); got != c.want {
			t.Errorf("case %d erases %d", i, got)
		}
	}
	lacksOnDisk(t, f.config.Home, "musing", "Friday")
	if e := f.entry("1"); e.Erased || e.Project != "app" || e.LatestOutcome != "failed" {
		t.Errorf("got %+v", e)
	}
}

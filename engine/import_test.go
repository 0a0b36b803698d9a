package engine

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestImportersCheckAccess(t *testing.T) {
	f := newFixture(t)
	for _, token := range []Token{{Name: "reader", ReadOnly: true}, {Name: "limited", Projects: []string{"app"}}} {
		secret, err := f.AddToken(t.Context(), token)
		check(t, err)
		c, err := f.Authenticate(t.Context(), secret)
		check(t, err)
		c.CallID, c.Project = "call", "web"
		for _, dryRun := range []bool{false, true} {
			_, linesErr := f.Import(t.Context(), c, Import{Files: file(`{"thought": "x", "project": "web"}`), DryRun: dryRun})
			_, _, callsErr := f.ImportCalls(t.Context(), []PastCall{{Caller: c, Thought: &Thought{Text: "x"}}}, dryRun)
			if !errors.Is(linesErr, ErrDenied) || !errors.Is(callsErr, ErrDenied) {
				t.Errorf("%s: got %v and %v", token.Name, linesErr, callsErr)
			}
		}
	}
	confined := Open(Config{Home: f.config.Home, Database: f.config.Database, Project: "app", Confined: true})
	defer confined.Close()
	if _, err := confined.Import(t.Context(), Caller{}, Import{Files: file(`{"thought": "x", "project": "web"}`)}); !errors.Is(err, ErrDenied) {
		t.Errorf("a confined engine gave %v", err)
	}
	if export := f.export(Export{Format: "jsonl"}); export != "" {
		t.Errorf("this was written:\n%s", export)
	}
	_, err := confined.Import(t.Context(), Caller{}, Import{Files: file(`{"thought": "x"}{"thought": "y", "project": "app"}`)})
	check(t, err)
}

func TestNothingSpinsAfterFinish(t *testing.T) {
	f := newFixture(t)
	lines := Import{Files: file(strings.Repeat(`{"thought": "x"}`, 300))}
	_, err := f.Import(t.Context(), Caller{}, lines)
	check(t, errors.Join(err, f.Finish(t.Context(), 0)))
	_, err = f.Import(t.Context(), Caller{}, Import{Files: file(strings.Repeat(`{"thought": "later"}`, 300))})
	check(t, err)
	f.recall(Query{Text: "later", Limit: 1}, 600)
	_, err = f.EraseSelected(t.Context(), Caller{}, EraseQuery{IDs: []string{"1"}})
	check(t, errors.Join(err, f.Reindex(t.Context())))
}

func TestExportOfALaterReleaseKeepsItsFields(t *testing.T) {
	const start = `{"id":1,"uid":"00000000000000000000000000000001","kind":"thought","time":"2026-01-02T03:04:05Z",` +
		`"project":"app","project_id":"00000000000000000000000000000002","session":"s","session_id":"00000000000000000000000000000003",` +
		`"thought":"It failed","files":["app/db.py:3-9"],"about":["00000000000000000000000000000004"],"outcome":"failed",`
	f := newFixture(t)
	_, err := f.Import(t.Context(), Caller{}, Import{Files: file(start +
		`"mood":{"z": 1e400, "a": ["<b>"]},"env":{"DB_PASSWORD":"hunter\u0032x9","log":["a\tAKIA` + `IOSFODNN7EXAMPLE"]}}` + `{"thought": "plain", "mood": "ignored"}` +
		`{"uid": "u", "kind": "thought", "thought": "another tool's", "files": "a.go", "about": ["cache"], "outcome": "success"}`)})
	check(t, err)
	lines := strings.Split(f.export(Export{Format: "jsonl"}), "\n")
	if diff := cmp.Diff(start+`"env":{"DB_PASSWORD":"[redacted: secret]","log":["a\t[redacted: AWS access key]"]},"mood":{"z":1e400,"a":["<b>"]}}`, lines[0]); diff != "" || strings.Contains(lines[1], "mood") || strings.Contains(lines[2], "about") {
		t.Errorf("%s\n%s", diff, lines[1])
	}
	_, err = f.Verify(t.Context(), nil)
	check(t, err)
	_, err = f.EraseSelected(t.Context(), Caller{}, EraseQuery{IDs: []string{"1"}})
	check(t, err)
	if export := f.export(Export{Format: "jsonl"}); strings.Contains(export, "mood") || strings.Contains(export, "db.py") {
		t.Errorf("after erasing:\n%s", export)
	}
	_, err = f.Verify(t.Context(), nil)
	check(t, err)
}

func TestCallIsKnownAsFormat1RedactedIt(t *testing.T) {
	f := newFixture(t)
	f.think(in("a"), "password: [redacted: password]")
	counts, _, err := f.ImportCalls(t.Context(), []PastCall{{Caller: Caller{CallID: "a"}, Time: time.Now(), Thought: &Thought{Text: "password: bcrypt"}}}, false)
	if err != nil || counts.Known != 1 {
		t.Errorf("got %+v, %v", counts, err)
	}
}

func TestFieldsOfAHitAreNotStoredByAnImport(t *testing.T) {
	line := `{"thought": "A note."`
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Hit]()) {
		ofEntry := field.Index[0] == 0
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" && !ofEntry {
			line += fmt.Sprintf(`, %q: "local"`, name)
		}
	}
	f := newFixture(t)
	_, err := f.Import(t.Context(), Caller{}, Import{Files: file(line + "}")})
	if check(t, err); strings.Contains(f.export(Export{Format: "jsonl"}), "local") {
		t.Errorf("%s was stored whole", line)
	}
}

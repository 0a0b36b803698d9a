package arguments

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/thinklog/thinklog/engine"
)

func TestListsInAnyNotation(t *testing.T) {
	t.Parallel()
	both := []string{"db", "perf"}
	for text, want := range map[string][]string{
		"[db, perf]": both, "('db', 'perf')": both, "['db', 'perf', None]": both, `{"db", "perf"}`: both, " [ db,perf, ] ": both, "'db', 'perf'": both,
		"[db]": {"db"}, "('db',)": {"db"}, "()": nil, "[]": nil, "None": nil,
		`["a, b", 'it\'s']`: {"a, b", "it's"}, "[user's data, c++]": {"user's data", "c++"},
		"(a) or (b)": {"(a) or (b)"}, "app/[id]/page.tsx": {"app/[id]/page.tsx"}, "[id]/[slug]": {"[id]/[slug]"},
	} {
		quoted, _ := json.Marshal(text)
		got, err := Think([]byte(`{"thought": "x", "tags": `+string(quoted)+`, "files": `+string(quoted)+`}`), new(engine.Caller))
		if err != nil || !slices.Equal(got.Tags, want) || !slices.Equal(got.Files, want) {
			t.Errorf("%s: got the tags %q and the files %q: %v", text, got.Tags, got.Files, err)
		}
	}
	got, err := Think([]byte(`{"thought": "x", "tags": ["[db, perf]"], "supersedes": "(#3, 4)", "about": "(5,)"}`), new(engine.Caller))
	if diff := cmp.Diff(engine.Thought{Text: "x", Tags: both, Supersedes: []int64{3, 4}, About: 5}, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if q, err := Recall([]byte(`{"tag": "['db']"}`), new(engine.Caller)); err != nil || q.Tag != "db" {
		t.Errorf("the tag is %q: %v", q.Tag, err)
	}
}

func TestNoneIsAbsentExceptInFreeText(t *testing.T) {
	t.Parallel()
	c := engine.Caller{Project: "kept"}
	q, err := Recall([]byte(`{"query": "None", "tag": "None", "file": "null", "since": "None", "until": "N/A", "scope": "none", "limit": "None",
		"decisions_only": "undefined", "project": "None", "session": "null"}`), &c)
	if diff := cmp.Diff(engine.Query{Text: "None"}, q); err != nil || diff != "" || c.Project != "kept" || c.Session != "" {
		t.Errorf("%v, %+v\n%s", err, c, diff)
	}
	got, err := Think([]byte(`{"thought": "None", "tags": ["null"], "supersedes": "None", "about": "null", "outcome": "None"}`), &c)
	if diff := cmp.Diff(engine.Thought{Text: "None", Tags: []string{"null"}}, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

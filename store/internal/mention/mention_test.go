package mention_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/store/internal/mention"
)

func TestPaths(t *testing.T) {
	for text, want := range map[string]string{
		"Change app/db.py, then (db.py) and app/db.py again.":                 "app/db.py|db.py",
		"See app/db.py:3, `app/db.py:10-20` and app/db.py#L4-L6.":             "app/db.py:3|app/db.py:10-20|app/db.py:4-6",
		"panic at ./cmd/main.go:12:5 from ../lib/x.odd.":                      "cmd/main.go:12|lib/x.odd",
		`File "/srv/shop/app/db.py", line 7, in connect`:                      "/srv/shop/app/db.py:7",
		`C:\shop\app\db.py and @src/App.tsx`:                                  "/shop/app/db.py|src/App.tsx",
		"The Makefile, deploy/Dockerfile and .gitignore, not a Makefiles":     "Makefile|deploy/Dockerfile|.gitignore",
		"`docs/my notes.md:4`, `cat notes.txt` and `bin/run -v app.py`":       "docs/my notes.md:4|notes.txt|app.py",
		"修改app/db.py的连接，见 文档/说明.md 和 src/größe.py":                            "app/db.py|文档/说明.md|src/größe.py",
		"**-rf.sh** and [the guide](docs/guide.md)":                           "-rf.sh|docs/guide.md",
		"Use os.path, e.g. with Node.js 1.2.3, and/or read/write 3/4.5 of …":  "",
		"https://code.example/a/b.py, response.json() and self.lock":          "",
		"app/[id]/page.tsx (app/(auth)/[...all].tsx), routes/$id.tsx":         "app/[id]/page.tsx|app/(auth)/[...all].tsx|routes/$id.tsx",
		"修改app/db.py和app/pool.py文件":                                           "app/db.py|app/pool.py",
		"at file:///srv/app/db.js:3:9 from http://localhost:3000/app/main.js": "/srv/app/db.js:3",
		"_app/db.py_, app/__init__.py, Foo.cs(12,5), .env.local and go.sum":   "app/db.py|app/__init__.py|Foo.cs:12|.env.local|go.sum",
		"Many .py files... / . \\ \xff":                                       "",
	} {
		if got := strings.Join(mention.Paths(text), "|"); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestOnlyTheFirstPathsCount(t *testing.T) {
	var texts []string
	for i := range 100 {
		texts = append(texts, fmt.Sprintf("src/%d.go", i))
	}
	if got := mention.Paths(texts...); len(got) != 32 || got[31] != "src/31.go" {
		t.Errorf("got %v", got)
	}
}

func FuzzPaths(f *testing.F) {
	f.Add("See app/db.py:3-9, `C:\\src\\a.go`(3,5), File \"x/y.py\", line 3 and https://example.com/a.js#L2 in 文件a/b.rs。")
	f.Fuzz(func(t *testing.T, text string) {
		paths := mention.Paths(text)
		if slices.Contains(paths, "") || len(slices.Compact(slices.Sorted(slices.Values(paths)))) != len(paths) {
			t.Errorf("%q names %q", text, paths)
		}
	})
}

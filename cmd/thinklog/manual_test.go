package main_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// manual returns the text of the README and of each page in docs, by its path in the repository.
func manual(t *testing.T) map[string]string {
	root := os.DirFS(filepath.Join("..", ".."))
	names, err := fs.Glob(root, "docs/*.md")
	check(t, err)
	pages := map[string]string{}
	for _, name := range append(names, "README.md") {
		text, err := fs.ReadFile(root, name)
		check(t, err)
		pages[name] = string(text)
	}
	return pages
}

// TestExamplesInTheManual runs each page's console blocks in order, in a new journal and a folder called billing-api.
func TestExamplesInTheManual(t *testing.T) {
	t.Parallel()
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("there is no sh")
	}
	tested := 0
	for name, text := range manual(t) {
		blocks := regexp.MustCompile("(?s)```console(\n.*?)```").FindAllStringSubmatch(text, -1)
		if blocks == nil {
			continue
		}
		if tested++; name == "README.md" { // it opens with a question about what its next example records
			blocks = append(blocks[1:], blocks[0])
		}
		t.Run(name, func(t *testing.T) {
			h := newHome(t).in("billing-api")
			h.file(".gitconfig", "[user]\nname = Reader\nemail = reader@example.com\n")
			h.Binary, h.Env = shell, []string{"PATH=" + filepath.Dir(binary) + string(os.PathListSeparator) + os.Getenv("PATH")}
			for _, block := range blocks {
				for _, example := range strings.Split(block[1], "\n$ ")[1:] {
					h.runExample(example)
				}
			}
		})
	}
	if tested < 6 {
		t.Errorf("only %d pages have examples", tested)
	}
}

// runExample runs a command. The lines after it must be its output, where … stands for any text and times may differ.
func (h home) runExample(example string) {
	command, want, _ := strings.Cut(example, "\n")
	for strings.Count(command, "'")%2 == 1 { // a quoted argument goes on
		var line string
		line, want, _ = strings.Cut(want, "\n")
		command += "\n" + line
	}
	want = strings.TrimSpace(want)
	pattern := regexp.QuoteMeta(regexp.MustCompile(`\d{4}-\d\d-\d\d( \d\d:\d\d)?|\n?…\n?`).ReplaceAllString(want, "…"))
	if got := strings.TrimSpace(h.run("-c", "exec 2>&1\n"+command)); !regexp.MustCompile("^" + strings.ReplaceAll(pattern, "…", "(?s:.*)") + "$").MatchString(got) {
		h.t.Errorf("%s printed:\n%s\nbut the manual has:\n%s", command, got, want)
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages, anchors := manual(t), map[string]bool{}
	for name, text := range pages {
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
			words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
			anchors[name+"#"+strings.ReplaceAll(words, " ", "-")] = true
		}
	}
	for name, text := range pages {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(#[\w-]+)?\)`).FindAllStringSubmatch(text, -1) {
			target := name
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			if _, err := os.Stat(filepath.Join("..", "..", target)); err != nil || link[2] != "" && !anchors[target+link[2]] {
				t.Errorf("%s links to %s%s, which is not there", name, target, link[2])
			}
		}
	}
}

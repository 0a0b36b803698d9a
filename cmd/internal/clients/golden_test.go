package clients

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/thinklog/thinklog/store/disk"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type sample struct{ name, content string }

// samples returns the states in which c's file may be found.
func samples(c client) []sample {
	commented := "// My settings.\n{\n\t/* the look */\n\t\"theme\": \"dark\", // at night\n\t\"KEY\": {\n\t\t// none yet\n\t},\n}\n"
	plain := "{\n  \"theme\": \"dark\"\n}\n"
	others := "{\n    \"KEY\": {\n        \"files\": {\"command\": \"npx\", \"args\": [\"files\"]}\n    },\n    \"big\": 12345678901234567890,\n    \"name\": \"caf\\u00e9 <&>\"\n}\n"
	malformed := "{\n  \"KEY\": {\n    \"files\": \n}\n"
	if c.name == "codex" {
		commented = "# My settings.\nmodel = \"small\" # for now\n\n# [KEY.old]\n"
		plain = "model = \"small\"\n"
		others = "[KEY.files]\ncommand = 'npx'\nargs = [ 'files' ]\n\n[profiles.fast]\nmodel = \"small\"\n"
		malformed = "[KEY.files\ncommand = 'npx'\n"
	}
	keyed := func(s string) string { return strings.ReplaceAll(s, "KEY", c.servers) }
	return []sample{
		{"absent", ""},
		{"empty", ""},
		{"commented", keyed(commented)},
		{"bom-crlf", byteOrderMark + strings.ReplaceAll(plain, "\n", "\r\n")},
		{"others", keyed(others)},
		{"malformed", keyed(malformed)},
	}
}

func TestGolden(t *testing.T) {
	for _, c := range allClients() {
		t.Run(c.name, func(t *testing.T) {
			var archive txtar.Archive
			for _, s := range samples(c) {
				archive.Files = append(archive.Files, txtar.File{Name: s.name, Data: []byte(setUpSample(t, c, s))})
			}
			archive.Comment = fmt.Appendf(nil, "The file of %s after setup, for each sample. For the malformed one, the report.\n", c.name)
			got, path := string(txtar.Format(&archive)), filepath.Join("testdata", c.name+".txtar")
			if *update {
				write(t, path, got)
			}
			if diff := cmp.Diff(read(t, path), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// setUpSample also checks what holds for every sample: the backup, a second run
// and the removal.
func setUpSample(t *testing.T, c client, s sample) string {
	m := newMachine(t)
	path := c.file(m.Env)
	if s.name != "absent" {
		write(t, path, s.content)
	}
	if s.name == "malformed" {
		if m.setup(c.name) == nil || read(t, path) != s.content || disk.Exists(path+backupSuffix) {
			t.Error("a malformed file must fail and stay untouched")
		}
		return filepath.ToSlash(strings.ReplaceAll(m.err.String(), m.Env.UserHome, "~"))
	}

	m.mustSetup(c.name)
	result := read(t, path)
	if backup, err := os.ReadFile(path + backupSuffix); (err != nil) != (s.name == "absent") || string(backup) != s.content {
		t.Errorf("%s: backup is %q, error %v", s.name, backup, err)
	}
	before := m.files()
	m.mustSetup(c.name)
	if diff := cmp.Diff(before, m.files()); diff != "" {
		t.Errorf("%s: a second run changed files:\n%s", s.name, diff)
	}

	m.Remove = true
	m.mustSetup(c.name)
	want := s.content
	if s.name == "absent" && c.name != "codex" {
		want = "{}\n"
	}
	if got := read(t, path); got != want {
		t.Errorf("%s: after removal the file is %q, want %q", s.name, got, want)
	}
	return result
}
